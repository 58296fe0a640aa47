//! The commands that run code in the real outside world: `run`, a bare file, and `eval` of an expression.

use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

use clap::CommandFactory;
use strict_project::{BackEnd, Ending, Execution, Options};
use strict_runtime::native::Threads;
use strict_runtime::process;

use crate::arguments::{Arguments, Testing};
use crate::commands::{FAILURE, Outcome, back_end_in, misnamed_entry, options, print, print_report};
use crate::output::progress::ProgressLine;
use crate::output::{self, Palette, Stream};

/// `strict <file>`, where the first word may as well be a mistyped command.
pub fn run_file(file_and_arguments: &[OsString]) -> Outcome {
    let first = Path::new(&file_and_arguments[0]);
    if first.extension().is_none() {
        let advice =
            meant_command(first).map_or("see `strict help`".into(), |meant| format!("did you mean `strict {meant}`?"));
        return Err(format!("`{}` is neither a command nor a .strict file; {advice}", first.display()).into());
    }
    run(file_and_arguments, &Testing::default(), None)
}

/// The source file or the command that a word without an extension stands for.
fn meant_command(word: &Path) -> Option<String> {
    let source = word.with_extension("strict");
    if source.is_file() {
        return Some(source.display().to_string());
    }
    let word = word.to_str()?;
    let habit = match word {
        "init" | "create" => "new",
        "fmt" => "format",
        "repl" | "shell" => "eval",
        "lint" | "fix" => "check",
        "compile" => "build",
        _ => word,
    };
    let commands = Arguments::command();
    let mut names = commands.get_subcommands().map(|command| command.get_name());
    names.find(|name| strsim::osa_distance(name, habit) <= 1).map(str::to_owned)
}

pub fn run(file_and_arguments: &[OsString], testing: &Testing, back_end: Option<BackEnd>) -> Outcome {
    let started = Instant::now();
    let back_end = back_end.or(back_end_in("STRICT_BACK_END")?).unwrap_or_default();
    let arguments = process::text_arguments(&file_and_arguments[1..])?;
    let line = ProgressLine::start();
    let file = Path::new(&file_and_arguments[0]);
    let options = Options { back_end, threads: Threads::from_environment()?, ..options(testing, line.progress()) };
    let execution = strict_project::run(file, &arguments, &options, || line.finish());
    line.finish();
    match execution? {
        Execution::Tested(report) => {
            print_report(&report, testing, started).inspect(|_| misnamed_entry::point_out(file))
        }
        Execution::Ran(ending, _) => conclude(ending, |result| Ok(process::exit_code(result))),
    }
}

pub fn eval(expression: &str) -> Outcome {
    match strict_project::evaluate(expression)? {
        Execution::Tested(report) => {
            output::print_error(&output::text::diagnostics(&report, Palette::of(Stream::Error)));
            Ok(FAILURE)
        }
        Execution::Ran(ending, _) => conclude(ending, |code| print(&(code + "\n"))),
    }
}

fn conclude<T>(ending: Ending<T>, finished: impl FnOnce(T) -> Outcome) -> Outcome {
    match ending {
        Ending::Finished(value) => finished(value),
        Ending::Stopped(reason) => Ok(process::report_stop(reason)),
        Ending::Raised(error) => Ok(process::report_error(&error)),
    }
}
