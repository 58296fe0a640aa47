//! `strict test`.

use std::path::Path;
use std::time::Instant;

use strict_project::{Caching, Mutation, Options, Record, Selection};

use crate::arguments::Test;
use crate::commands::coverage::CoverageFiles;
use crate::commands::{Outcome, UNSAVED, back_end_in, options, print_report, standard_input};
use crate::output::progress::ProgressLine;

/// What the word after the path asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode<'a> {
    All,
    Unit,
    Values,
    Lines,
    Mutants,
    Full,
    Method(&'a str),
}

impl Mode<'_> {
    fn named(word: &str) -> Option<Self> {
        match word {
            "unit" => Some(Mode::Unit),
            "values" => Some(Mode::Values),
            "lines" => Some(Mode::Lines),
            "mutants" => Some(Mode::Mutants),
            "full" => Some(Mode::Full),
            _ => None,
        }
    }
}

/// A mode may stand alone, unless a file or a folder has its name.
fn path_and_mode(Test { path, mode, .. }: &Test) -> (&Path, Mode<'_>) {
    match mode.as_deref() {
        None if let Some(mode) = path.to_str().and_then(Mode::named)
            && !path.exists() =>
        {
            (Path::new("."), mode)
        }
        None | Some(UNSAVED) => (path, Mode::All),
        Some(word) => (path, Mode::named(word).unwrap_or(Mode::Method(word))),
    }
}

pub fn test(arguments: &Test) -> Outcome {
    let started = Instant::now();
    let (path, mode) = path_and_mode(arguments);
    let is_unsaved = arguments.mode.as_deref() == Some(UNSAVED) || arguments.unsaved.is_some();
    let text = is_unsaved.then(standard_input).transpose()?;
    let selection = match mode {
        Mode::Unit => Selection::Unit,
        Mode::Method(name) => Selection::Method(name),
        _ => Selection::All,
    };
    let shows_lines = matches!(mode, Mode::Values | Mode::Lines);
    let files = CoverageFiles::of(arguments, path)?;
    let record = match mode {
        Mode::Lines => Record::Times,
        _ if shows_lines || files.are_wanted() => Record::Lines,
        _ => Record::Nothing,
    };
    let line = ProgressLine::start();
    let test_back_end = back_end_in("STRICT_TEST_BACK_END")?;
    let shown = Options { test_back_end, ..options(&arguments.testing, line.progress()) };
    let mutation = if matches!(mode, Mode::Mutants | Mode::Full) { Mutation::On } else { Mutation::Off };
    let caching = if mode == Mode::Full { Caching::Off } else { shown.caching };
    let keep = files.keep(shown.keep);
    let options = Options { selection, shard: arguments.shard, record, mutation, caching, keep, ..shown };
    let report = strict_project::test_with(path, text.as_deref(), &options);
    line.finish();
    let mut report = report?;
    let written = files.write(&report, started.elapsed());
    if !shows_lines {
        report.coverage = None;
    }
    if options.keep != shown.keep {
        report.keep_notable();
    }
    let code = print_report(&report, &arguments.testing, started)?;
    written.map(|()| code).map_err(Into::into)
}
