//! The `strict` command. It reads arguments and prints; the work is done by `strict-project`.

mod arguments;
mod commands;
mod coverage;
mod output;
mod progress;
mod style;
mod watch;

use std::process::ExitCode;

use clap::Parser;
use strict_project::BackEnd;

use arguments::{Arguments, Command};

const WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Test(test) => commands::test(&test),
        Command::Run(run) => commands::run(&run.file_and_arguments, &run.testing, run.vm.then_some(BackEnd::Vm)),
        Command::File(file_and_arguments) => commands::run_file(&file_and_arguments),
        Command::Watch { folder, testing } => watch::watch(&folder, &testing),
        Command::Eval { expression } => commands::eval(&expression),
        Command::Check(check) => style::check(&check),
        Command::Format(format) => style::format(&format),
        Command::Explain { rule } => style::explain(rule.as_deref()),
        Command::Version => commands::version(),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        output::print_error(&format!("error: {}\n", output::Printable(&error.to_string())));
        WRONG_USAGE
    }))
}
