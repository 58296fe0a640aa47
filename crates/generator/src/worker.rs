//! The process that runs programs, one after the other. If the toolchain crashes or hangs, only this process does.

use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::panic;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strict_project::{BackEnd, Ending, Entry, Execution, Memory, Options, Sampling, TestReport};

/// Starts the line that follows a program's output. No generated text holds this character.
pub(crate) const END_OF_OUTPUT: char = '\u{1e}';

const CASES_OF_A_PROPERTY: u32 = 5;

/// What runs a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Route {
    Vm,
    Unoptimised,
    Optimised,
    /// Optimised, and threads share every loop that they can.
    Threads,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) enum Request {
    Run(PathBuf, Route),
    Test(PathBuf, Route),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Outcome {
    /// The program ended, perhaps with this report of an error.
    Ran { error: Option<String>, shared_loops: u64 },
    /// The compile errors and failed tests.
    Refused(Vec<Complaint>),
    /// A panic, a crash, a hang, a leak, or a run on another route.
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
            Request::Test(folder, route) => test(&folder, route),
        })?;
    }
    Ok(())
}

fn answer(outcome: &Outcome) -> io::Result<()> {
    writeln!(io::stdout(), "{END_OF_OUTPUT}{}", serde_json::to_string(outcome)?)
}

fn options(route: Route) -> Options<'static> {
    let back_end = match route {
        Route::Vm => BackEnd::Vm,
        Route::Unoptimised => BackEnd::Unoptimised,
        Route::Optimised => BackEnd::Native,
        Route::Threads => BackEnd::Threads,
    };
    let sampling = Sampling { cases: NonZeroU32::new(CASES_OF_A_PROPERTY), ..Sampling::default() };
    Options { back_end, sampling, jobs: Some(NonZeroUsize::MIN), ..Options::default() }
}

fn run(file: &Path, route: Route) -> Outcome {
    match strict_project::run(file, &[], &options(route), || ()) {
        Err(error) => {
            Outcome::Refused(vec![Complaint { rule: "Usage".into(), message: error.to_string(), place: String::new() }])
        }
        Ok(Execution::Tested(report)) => complaints(&report),
        Ok(Execution::Ran(_, memory)) if memory.leaked_bytes > 0 => {
            Outcome::Broke(format!("leaked {} bytes", memory.leaked_bytes))
        }
        Ok(Execution::Ran(_, memory)) if route != Route::Vm && !memory.is_native_program => {
            Outcome::Broke("fell back to the VM".into())
        }
        Ok(Execution::Ran(ending, Memory { shared_loops, .. })) => match ending {
            Ending::Finished(_) => Outcome::Ran { error: None, shared_loops },
            Ending::Raised(error) => Outcome::Ran { error: Some(error.to_string()), shared_loops },
            Ending::Stopped(reason) => Outcome::Broke(reason.name().into()),
        },
    }
}

fn test(folder: &Path, route: Route) -> Outcome {
    let options = options(route);
    let options = Options { test_back_end: (route != Route::Vm).then_some(options.back_end), ..options };
    strict_project::test(folder, &options).map_or_else(|error| Outcome::Broke(error.to_string()), |it| complaints(&it))
}

fn complaints(report: &TestReport) -> Outcome {
    let mut found = Vec::new();
    for (path, entry) in report.entries() {
        let (rule, message) = match entry {
            Entry::Diagnostic(diagnostic) => (diagnostic.rule.name(), diagnostic.message.clone()),
            Entry::Test(test) if let Some(failure) = test.failure() => ("FailedTest", format!("{failure:?}")),
            Entry::Test(_) => continue,
        };
        found.push(Complaint { rule: rule.into(), message, place: format!("{path}:{}", entry.line()) });
    }
    Outcome::Refused(found)
}
