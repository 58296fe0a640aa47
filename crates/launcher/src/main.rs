fn main() -> std::process::ExitCode {
    strict_launcher::main()
}
