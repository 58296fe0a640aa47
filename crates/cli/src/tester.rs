//! The executable that test executables are copies of. The linker leaves out the compiler, which it never calls.

fn main() -> std::process::ExitCode {
    strict_cli::tester()
}
