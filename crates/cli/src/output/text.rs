//! A test report for people. Scripts read it too, so the form of each line is fixed.

use std::fmt::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use strict_project::{
    Counts, Detail, Difference, Entry, Failure, FileReport, NamedValue, Reuse, Scope, Status, TestReport, TestResult,
};

use super::{Palette, Printable, diagnostic, lines, milliseconds, mutants, values};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();
const CACHED: &str = " (cached)";

/// Which files of a folder get a line with their verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Files {
    Failed,
    All,
}

pub fn report(report: &TestReport, duration: Duration, files: Files, palette: Palette) -> String {
    let mut page = Page { out: String::new(), palette };
    page.report(report, duration, files).expect("a string takes any text");
    page.out
}

/// Only the entries, without verdicts and counts.
pub fn diagnostics(report: &TestReport, palette: Palette) -> String {
    let mut page = Page { out: String::new(), palette };
    report.files.iter().try_for_each(|file| page.entries(file)).expect("a string takes any text");
    page.out
}

/// One test or diagnostic, without colours.
pub(super) fn entry(path: &str, entry: &Entry) -> String {
    let mut page = Page { out: String::new(), palette: Palette::Plain };
    page.entry(path, entry).expect("a string takes any text");
    page.out
}

/// What the report says of a failed test below its first line, or of a diagnostic.
pub(super) fn explanation(path: &str, entry: &Entry) -> String {
    let whole = self::entry(path, entry);
    let lines = whole.trim_end().lines();
    match entry {
        Entry::Test(_) => {
            lines.skip(1).map(|line| line.strip_prefix("  ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
        }
        Entry::Diagnostic(_) => whole.trim_end().into(),
    }
}

struct Page {
    out: String,
    palette: Palette,
}

impl Page {
    fn report(&mut self, report: &TestReport, duration: Duration, files: Files) -> fmt::Result {
        for file in &report.files {
            if let (Files::All, Reuse::Missed(miss)) = (files, &file.reuse) {
                writeln!(self.out, "Cache not used for {}: {}", Printable(&file.path), Printable(&miss.to_string()))?;
            }
            self.entries(file)?;
            if file.counts.failed > 0 {
                let verdict = self.palette.paint(BAD, format!("{} tests failed", file.counts.failed));
                writeln!(self.out, "{verdict} in {}", Printable(&file.path))?;
            } else if files == Files::All && report.scope != Scope::File && file.counts.faults() == 0 {
                self.all_passed(&file.path, if file.is_cached() { CACHED } else { "" })?;
            }
        }
        lines::timed(report).try_for_each(|line| writeln!(self.out, "{}", lines::text_line(line)))?;
        for (path, line) in values::executed(report) {
            writeln!(self.out, "{}", Printable(&values::text_line(path, line)))?;
        }
        self.mutants(report)?;
        if report.counts.faults() == 0 {
            self.all_passed(&report.path, if report.is_cached() { CACHED } else { "" })?;
        }
        let Counts { passed, failed, skipped, errors, cached } = report.counts;
        write!(self.out, "{passed} passed, {failed} failed")?;
        for (count, what) in [(skipped, "skipped"), (errors, "errors")] {
            if count > 0 {
                write!(self.out, ", {count} {what}")?;
            }
        }
        writeln!(self.out, " ({cached} cached, {:.1} ms)", milliseconds(duration))
    }

    fn mutants(&mut self, report: &TestReport) -> fmt::Result {
        for mutant in mutants::alive(report) {
            let (heading, style) =
                (mutants::heading(mutant), if mutant.fate.is_survivor() { BAD } else { Style::new() });
            let heading = self.palette.paint(style, Printable(&heading));
            writeln!(self.out, "{}:line {}: {heading}", Printable(&mutant.path), mutant.line)?;
            mutants::advice(mutant).iter().try_for_each(|advice| writeln!(self.out, "  {}", Printable(advice)))?;
        }
        report.mutants.iter().try_for_each(|all| writeln!(self.out, "Mutants: {}", mutants::totals(all)))
    }

    fn all_passed(&mut self, path: &str, remark: &str) -> fmt::Result {
        writeln!(self.out, "{} in {}{remark}", self.palette.paint(GOOD, "All tests passed"), Printable(path))
    }

    fn entries(&mut self, file: &FileReport) -> fmt::Result {
        file.entries.iter().try_for_each(|entry| self.entry(&file.path, entry))
    }

    fn entry(&mut self, path: &str, entry: &Entry) -> fmt::Result {
        match entry {
            Entry::Test(test) => self.test(path, test),
            Entry::Diagnostic(found) => diagnostic::write(&mut self.out, path, found, self.palette),
        }
    }

    fn test(&mut self, path: &str, test: &TestResult) -> fmt::Result {
        let verdict = match test.status {
            Status::Passed => self.palette.paint(GOOD, "Test passed:"),
            Status::Failed(_) => self.palette.paint(BAD, "Test failed:"),
            Status::Skipped => return Ok(()),
        };
        let (expression, method, path) = (Printable(&test.expression), Printable(&test.method), Printable(path));
        let (line, time) = (test.line, milliseconds(test.duration));
        write!(self.out, "{verdict} {expression} in {method} at {path}:line {line}")?;
        if test.cached {
            writeln!(self.out, "{CACHED}")?
        } else {
            writeln!(self.out, " ({time:.2} ms)")?
        }
        let as_test = test.detail.as_deref().map(|detail| self.row_or_cases(detail)).transpose()?.flatten();
        if let Status::Failed(failure) = &test.status {
            self.failure(failure)?;
        }
        as_test.iter().try_for_each(|line| self.detail("as a test", line))
    }

    /// Gives the test line that ends the report of a false property.
    fn row_or_cases<'d>(&mut self, detail: &'d Detail) -> Result<Option<&'d str>, fmt::Error> {
        let named = |NamedValue { name, code }: &NamedValue| format!("{name} = {}", Printable(code));
        match detail {
            Detail::Row { number, values } => {
                writeln!(self.out, "  row {number}: {}", values.iter().map(named).collect::<Vec<_>>().join(", "))?;
            }
            Detail::Cases { cases, discarded, counterexample: None, .. } => {
                writeln!(self.out, "  {cases} cases, {discarded} discarded")?;
            }
            Detail::Cases { cases, seed, counterexample: Some(found), .. } => {
                writeln!(self.out, "  falsified after {cases} cases, seed {seed}")?;
                found.values.iter().try_for_each(|value| writeln!(self.out, "  {}", named(value)))?;
                return Ok(found.as_test.as_deref());
            }
        }
        Ok(None)
    }

    fn failure(&mut self, failure: &Failure) -> fmt::Result {
        self.detail("got", &failure.got)?;
        for frame in &failure.trace {
            writeln!(self.out, "\t{}", Printable(&frame.to_string()))?;
        }
        failure.expected.iter().try_for_each(|expected| self.detail("expected", expected))?;
        failure.difference.iter().try_for_each(|difference| self.detail("first difference", &describe(difference)))?;
        failure.note.iter().try_for_each(|note| self.detail("note", note))?;
        failure.log.lines().try_for_each(|line| self.detail("log", line))
    }

    fn detail(&mut self, label: &str, text: &str) -> fmt::Result {
        writeln!(self.out, "  {label}: {}", Printable(text))
    }
}

pub(super) fn describe(Difference { path, text_position, got, expected }: &Difference) -> String {
    let place = match text_position {
        Some(position) if path.is_empty() => format!("character {position}"),
        Some(position) => format!("{path}, character {position}"),
        None => path.clone(),
    };
    format!("at {place}: {got} instead of {expected}")
}
