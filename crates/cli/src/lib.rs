//! The `strict` command. It reads arguments and prints; the work is done by `strict-project`.

mod arguments;
mod commands;
mod output;

use std::process::ExitCode;

use clap::Parser;
use strict_executable::payload;
use strict_project::BackEnd;
use strict_runtime::process;

use arguments::{Arguments, Command};
use commands::{build, doc, mcp, repl, run, setup, style, suggest, test, watch};

/// Without a tester for its own system, `strict` makes test executables of itself. So it too may carry tests.
pub fn strict() -> ExitCode {
    exit_code(payload::own().map_or_else(command, build::run_built_tests))
}

pub fn tester() -> ExitCode {
    exit_code(build::run_built_tests(payload::own().unwrap_or_default()))
}

fn exit_code(outcome: commands::Outcome) -> ExitCode {
    ExitCode::from(outcome.unwrap_or_else(|error| process::report_wrong_usage(&error.to_string())))
}

fn command() -> commands::Outcome {
    match Arguments::parse().command {
        Command::Test(arguments) => test::test(&arguments),
        Command::Run(run) => run::run(&run.file_and_arguments, &run.testing, run.vm.then_some(BackEnd::Vm)),
        Command::File(file_and_arguments) => run::run_file(&file_and_arguments),
        Command::Build(arguments) => build::build(&arguments),
        Command::Watch { folder, testing } => watch::watch(&folder, &testing),
        Command::Eval { expression } => expression.map_or_else(repl::repl, |text| run::eval(&text)),
        Command::Check(check) => style::check(&check),
        Command::Format(format) => style::format(&format),
        Command::Explain { rule } => style::explain(rule.as_deref()),
        Command::Suggest(arguments) => suggest::suggest(&arguments),
        Command::Doc(arguments) => doc::doc(&arguments),
        Command::Mcp(arguments) => mcp::mcp(arguments),
        Command::Lsp { client_process, base_library, .. } => {
            base_library.apply();
            Ok(strict_lsp::serve(client_process)?)
        }
        Command::New { folder } => setup::new(&folder),
        Command::Completions { shell } => setup::completions(shell),
        Command::Version => commands::version(),
    }
}
