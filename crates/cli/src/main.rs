fn main() -> std::process::ExitCode {
    strict_cli::strict()
}
