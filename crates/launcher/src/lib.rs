//! The launcher: the executable that every built program is a copy of. It runs the image in its payload.

// A sanitizer has to see each block, so a debug build keeps glibc's.
#[cfg(any(target_env = "musl", all(target_os = "linux", feature = "mimalloc", not(debug_assertions))))]
mod allocator;
pub mod payload;

use std::process::ExitCode;

use strict_runtime::native::{Image, Machine, Program, Threads, on_large_stack};
use strict_runtime::{Argument, Budget, RunOutcome, SystemHost, Value, process};

pub fn main() -> ExitCode {
    ExitCode::from(launch().unwrap_or_else(|complaint| process::report_wrong_usage(&complaint)))
}

fn launch() -> Result<u8, String> {
    let arguments = process::text_arguments(&std::env::args_os().skip(1).collect::<Vec<_>>())?;
    let threads = Threads::from_environment()?;
    let image = payload::own().and_then(Image::from_bytes).ok_or("this executable is damaged")?;
    // SAFETY: `strict build` has put the whole image of a program into this executable.
    let outcome = unsafe { Program::load(image) }.and_then(|program| {
        on_large_stack([&program], |stack| {
            let mut machine = Machine::new(&program, Box::new(SystemHost::new()), stack);
            machine.use_threads(threads);
            // SAFETY: the first entry of a program takes the command line.
            let outcome = unsafe { machine.run(0, &[Argument::Texts(&arguments)], Budget::UNLIMITED) };
            machine.runtime_mut().finish_program(outcome)
        })
    });
    Ok(match outcome.map_err(|error| format!("cannot start the program: {error}"))? {
        RunOutcome::Returned(Value::Number(result)) => process::exit_code(result),
        RunOutcome::Returned(_) => unreachable!("an entry gives a Number"),
        RunOutcome::Raised(error) => process::report_error(&error),
        RunOutcome::Stopped(reason) => process::report_stop(reason),
    })
}
