//! Each command, from its arguments to its exit code.

pub mod build;
pub mod coverage;
pub mod doc;
pub mod mcp;
pub mod misnamed_entry;
pub mod repl;
pub mod setup;
pub mod style;
pub mod suggest;
pub mod watch;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::time::Instant;

use clap::CommandFactory;
use strict_project::{
    BackEnd, Caching, Ending, Execution, Keep, Mutation, Options, Progress, Record, SOURCE_BYTES, Sampling, Selection,
    TestReport, Untested,
};
use strict_runtime::native::Threads;
use strict_runtime::process;
pub use strict_runtime::process::FAILURE;

use crate::arguments::{Arguments, Format, Test, Testing};
use crate::commands::coverage::CoverageFiles;
use crate::output::progress::ProgressLine;
use crate::output::{self, Palette, Stream};

/// An exit code, or why the command could not do its work.
pub type Outcome = Result<u8, Box<dyn Error>>;

/// Shells give the codes above this one meanings of their own.
pub const MOST_FAULTS: usize = 120;
pub const UNSAVED: &str = "-";

pub fn test(arguments: &Test) -> Outcome {
    let started = Instant::now();
    let (path, mode) = match arguments.mode.as_deref() {
        None if let mode @ Some("unit" | "values" | "lines" | "mutants" | "full") = arguments.path.to_str()
            && !arguments.path.exists() =>
        {
            (Path::new("."), mode)
        }
        mode => (arguments.path.as_path(), mode),
    };
    let is_unsaved = mode == Some(UNSAVED) || arguments.unsaved.is_some();
    let text = is_unsaved.then(standard_input).transpose()?;
    let selection = match mode {
        None | Some(UNSAVED | "values" | "lines" | "mutants" | "full") => Selection::All,
        Some("unit") => Selection::Unit,
        Some(method) => Selection::Method(method),
    };
    let (shows_lines, files) = (matches!(mode, Some("values" | "lines")), CoverageFiles::of(arguments)?);
    let record = match mode {
        Some("lines") => Record::Times,
        _ if shows_lines || files.are_wanted() => Record::Lines,
        _ => Record::Nothing,
    };
    let line = ProgressLine::start();
    let test_back_end = back_end_in("STRICT_TEST_BACK_END")?;
    let shown = Options { test_back_end, ..options(&arguments.testing, line.progress()) };
    let mutation = if matches!(mode, Some("mutants" | "full")) { Mutation::On } else { Mutation::Off };
    let (caching, keep) = (if mode == Some("full") { Caching::Off } else { shown.caching }, files.keep(shown.keep));
    let options = Options { selection, shard: arguments.shard, record, mutation, caching, keep, ..shown };
    let report = match text {
        Some(text) => strict_project::test_unsaved(path, &text, &options),
        None => strict_project::test(path, &options),
    };
    line.finish();
    let mut report = report?;
    let written = files.write(&report, started.elapsed());
    report.coverage.take_if(|_| !shows_lines);
    if options.keep != shown.keep {
        report.keep_notable();
    }
    let code = print_report(&report, &arguments.testing, started)?;
    written.map(|()| code).map_err(Into::into)
}

/// One byte past the limit is enough to have the text refused.
pub fn standard_input() -> Result<Vec<u8>, String> {
    let mut text = Vec::new();
    let read = io::stdin().take(SOURCE_BYTES as u64 + 1).read_to_end(&mut text);
    read.map(|_| text).map_err(|error| format!("cannot read standard input: {error}"))
}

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
    let execution = strict_project::run(file, &arguments, &options, || {
        line.finish();
        strict_runtime::shed_idle_pages();
    });
    line.finish();
    match execution? {
        Execution::Tested(report) => {
            print_report(&report, testing, started).inspect(|_| crate::commands::misnamed_entry::point_out(file))
        }
        Execution::Ran(ending, _) => conclude(ending, |result| Ok(process::exit_code(result))),
    }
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

pub fn eval(expression: &str) -> Outcome {
    match strict_project::evaluate(expression)? {
        Execution::Tested(report) => {
            output::print_error(&output::text::diagnostics(&report, Palette::of(Stream::Error)));
            Ok(FAILURE)
        }
        Execution::Ran(ending, _) => conclude(ending, |code| print(&(code + "\n"))),
    }
}

pub fn version() -> Outcome {
    print(concat!("strict ", env!("CARGO_PKG_VERSION"), "\n"))
}

pub fn options<'a>(testing: &Testing, progress: Option<&'a Progress>) -> Options<'a> {
    Options {
        selection: Selection::All,
        untested: if testing.allow_untested { Untested::Allowed } else { Untested::Refused },
        keep: if testing.verbose || testing.format != Format::Text { Keep::All } else { Keep::Notable },
        caching: if testing.no_cache { Caching::Off } else { Caching::ReadAndWrite },
        record: Record::Nothing,
        mutation: Mutation::Off,
        back_end: BackEnd::default(),
        threads: Threads::default(),
        test_back_end: None,
        jobs: testing.jobs,
        progress,
        sampling: Sampling { seed: testing.seed, cases: testing.cases, ..Sampling::default() },
        recorded_file: None,
        mutated_name: None,
        shard: None,
        cancelled: None,
    }
}

fn conclude<T>(ending: Ending<T>, finished: impl FnOnce(T) -> Outcome) -> Outcome {
    match ending {
        Ending::Finished(value) => finished(value),
        Ending::Stopped(reason) => Ok(process::report_stop(reason)),
        Ending::Raised(error) => Ok(process::report_error(&error)),
    }
}

pub fn print_report(report: &TestReport, testing: &Testing, started: Instant) -> Outcome {
    print(&render(report, testing, started))?;
    Ok(report.counts.faults().min(MOST_FAULTS) as u8)
}

pub fn render(report: &TestReport, testing: &Testing, started: Instant) -> String {
    let files = if testing.verbose { output::text::Files::All } else { output::text::Files::Failed };
    match testing.format {
        Format::Text => output::text::report(report, started.elapsed(), files, Palette::of(Stream::Output)),
        Format::Json => output::json::report(report, started.elapsed()),
        Format::Junit => output::junit::report(report, started.elapsed()),
    }
}

pub fn print(text: &str) -> Outcome {
    output::print(text).map_err(|error| format!("cannot write to standard output: {error}"))?;
    Ok(0)
}
