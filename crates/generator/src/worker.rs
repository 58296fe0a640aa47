//! The process that runs programs, one after the other. If the toolchain crashes or hangs, only this process does.

use std::io::{self, Write};
use std::panic;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strict_project::{BackEnd, Ending, Entry, Execution, Options, Status, TestReport};

/// Starts the line that follows a program's output. No generated text holds this character.
pub(crate) const END_OF_OUTPUT: char = '\u{1e}';

/// What runs a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Route {
    Vm,
    Unoptimised,
    Optimised,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) enum Request {
    Run(PathBuf, Route),
    Test(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Outcome {
    Finished,
    /// With this report of the error.
    Raised(String),
    /// The compile errors and failed tests.
    Refused(Vec<Complaint>),
    /// A panic, a crash, a hang or a leak.
    Broke(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Complaint {
    pub rule: String,
    pub message: String,
    pub place: String,
}

/// Answers the requests on standard input until it ends.
pub fn serve() -> io::Result<()> {
    panic::set_hook(Box::new(|panic| {
        // Whoever asked sees the process end either way.
        answer(&Outcome::Broke(panic.to_string())).ok();
        std::process::exit(1);
    }));
    for line in io::stdin().lines() {
        answer(&match serde_json::from_str(&line?)? {
            Request::Run(file, route) => run(&file, route),
            Request::Test(folder) => test(&folder),
        })?;
    }
    Ok(())
}

fn answer(outcome: &Outcome) -> io::Result<()> {
    writeln!(io::stdout(), "{END_OF_OUTPUT}{}", serde_json::to_string(outcome)?)
}

fn run(file: &Path, route: Route) -> Outcome {
    let back_end = match route {
        Route::Vm => BackEnd::Vm,
        Route::Unoptimised => BackEnd::Unoptimised,
        Route::Optimised => BackEnd::Native,
    };
    match strict_project::run(file, &[], &Options { back_end, ..Options::default() }, || ()) {
        Err(error) => {
            Outcome::Refused(vec![Complaint { rule: "Usage".into(), message: error.to_string(), place: String::new() }])
        }
        Ok(Execution::Tested(report)) => complaints(&report),
        Ok(Execution::Ran(_, memory)) if memory.leaked_bytes > 0 => {
            Outcome::Broke(format!("leaked {} bytes", memory.leaked_bytes))
        }
        Ok(Execution::Ran(Ending::Finished(_), _)) => Outcome::Finished,
        Ok(Execution::Ran(Ending::Raised(error), _)) => Outcome::Raised(error.to_string()),
        Ok(Execution::Ran(Ending::Stopped(reason), _)) => Outcome::Broke(reason.name().into()),
    }
}

fn test(folder: &Path) -> Outcome {
    let options = Options { jobs: Some(std::num::NonZeroUsize::MIN), ..Options::default() };
    strict_project::test(folder, &options).map_or_else(|error| Outcome::Broke(error.to_string()), |it| complaints(&it))
}

fn complaints(report: &TestReport) -> Outcome {
    let mut found = Vec::new();
    for file in &report.files {
        for entry in &file.entries {
            let (rule, message, line) = match entry {
                Entry::Diagnostic(diagnostic) => (diagnostic.rule.name(), diagnostic.message.clone(), diagnostic.line),
                Entry::Test(test) if let Status::Failed(failure) = &test.status => {
                    ("FailedTest", format!("{failure:?}"), test.line)
                }
                Entry::Test(_) => continue,
            };
            found.push(Complaint { rule: rule.into(), message, place: format!("{}:{line}", file.path) });
        }
    }
    Outcome::Refused(found)
}
