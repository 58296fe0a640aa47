//! Each command, from its arguments to its exit code. Here is what they share.

pub mod build;
mod coverage;
pub mod doc;
pub mod mcp;
mod misnamed_entry;
pub mod repl;
mod report_file;
pub mod run;
pub mod setup;
pub mod style;
pub mod suggest;
pub mod test;
pub mod watch;

use std::error::Error;
use std::io::{self, Read};
use std::time::Instant;

use strict_project::{BackEnd, Caching, Keep, Options, Progress, SOURCE_BYTES, Sampling, TestReport, Untested};
pub use strict_runtime::process::FAILURE;

use crate::arguments::{Format, Testing};
use crate::output::{self, Palette, Stream};

/// An exit code, or why the command could not do its work.
pub type Outcome = Result<u8, Box<dyn Error>>;

/// Shells give the codes above this one meanings of their own.
pub const MOST_FAULTS: usize = 120;
pub const UNSAVED: &str = "-";

/// One byte past the limit is enough to have the text refused.
pub fn standard_input() -> Result<Vec<u8>, String> {
    let mut text = Vec::new();
    let read = io::stdin().take(SOURCE_BYTES as u64 + 1).read_to_end(&mut text);
    read.map(|_| text).map_err(|error| format!("cannot read standard input: {error}"))
}

fn back_end_in(variable: &str) -> Result<Option<BackEnd>, String> {
    match std::env::var_os(variable).unwrap_or_default().to_string_lossy().as_ref() {
        "" => Ok(None),
        "native" => Ok(Some(BackEnd::Native)),
        "threads" => Ok(Some(BackEnd::Threads)),
        "unoptimised" => Ok(Some(BackEnd::Unoptimised)),
        "vm" => Ok(Some(BackEnd::Vm)),
        other => Err(format!("{variable} is `{other}`, but must be `native`, `threads`, `unoptimised` or `vm`")),
    }
}

pub fn version() -> Outcome {
    print(concat!("strict ", env!("CARGO_PKG_VERSION"), "\n"))
}

pub fn options<'a>(testing: &Testing, progress: Option<&'a Progress>) -> Options<'a> {
    testing.base_library.apply();
    Options {
        untested: if testing.allow_untested { Untested::Allowed } else { Untested::Refused },
        keep: if testing.verbose || testing.format != Format::Text { Keep::All } else { Keep::Notable },
        caching: if testing.no_cache { Caching::Off } else { Caching::ReadAndWrite },
        jobs: testing.jobs,
        progress,
        sampling: Sampling { seed: testing.seed, cases: testing.cases, ..Sampling::default() },
        ..Options::default()
    }
}

pub fn print_report(report: &TestReport, testing: &Testing, started: Instant) -> Outcome {
    print(&render(report, testing, started))?;
    Ok(report.counts.faults().min(MOST_FAULTS) as u8)
}

pub fn render(report: &TestReport, testing: &Testing, started: Instant) -> String {
    match testing.format {
        Format::Text => output::text::report(report, started.elapsed(), testing.verbose, Palette::of(Stream::Output)),
        Format::Json => output::json::report(report, started.elapsed()),
        Format::Junit => output::junit::report(report, started.elapsed()),
    }
}

pub fn print(text: &str) -> Outcome {
    output::print(text).map_err(|error| format!("cannot write to standard output: {error}"))?;
    Ok(0)
}
