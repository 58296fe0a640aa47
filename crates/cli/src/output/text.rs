//! A test report for people. Scripts read it too, so the form of each line is fixed.

use std::fmt::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use strict_project::{Counts, Entry, Explained, LeftOut, Reuse, Scope, Status, TestReport, TestResult};

use super::{Palette, Printable, diagnostic, lines, milliseconds, mutants, written};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();
const NOTABLE: Style = AnsiColor::Yellow.on_default();
const CACHED: &str = " (cached)";

/// A verbose report gives every file of a folder a line with its verdict, and not only those that failed.
pub fn report(report: &TestReport, duration: Duration, is_verbose: bool, palette: Palette) -> String {
    written(|out| TextReport { out, palette }.report(report, duration, is_verbose))
}

/// Only the entries, without verdicts and counts.
pub fn diagnostics(report: &TestReport, palette: Palette) -> String {
    written(|out| {
        let mut text = TextReport { out, palette };
        report.entries().try_for_each(|(path, entry)| text.entry(path, entry))?;
        text.left_out(report)
    })
}

/// One test or diagnostic, without colours.
pub(super) fn entry(path: &str, entry: &Entry) -> String {
    written(|out| TextReport { out, palette: Palette::Plain }.entry(path, entry))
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

struct TextReport<'o> {
    out: &'o mut String,
    palette: Palette,
}

impl TextReport<'_> {
    fn report(&mut self, report: &TestReport, duration: Duration, is_verbose: bool) -> fmt::Result {
        for file in &report.files {
            if is_verbose && let Reuse::Missed(miss) = &file.reuse {
                writeln!(self.out, "Cache not used for {}: {}", Printable(&file.path), Printable(&miss.to_string()))?;
            }
            file.entries.iter().try_for_each(|entry| self.entry(&file.path, entry))?;
            if file.counts.failed > 0 {
                let verdict = self.palette.paint(BAD, format!("{} tests failed", file.counts.failed));
                writeln!(self.out, "{verdict} in {}", Printable(&file.path))?;
            } else if is_verbose && report.scope != Scope::File && file.counts.faults() == 0 {
                self.without_faults(&file.path, file.counts, file.is_cached())?;
            }
        }
        for line in lines::timed(report) {
            writeln!(self.out, "{}", Printable(&lines::time_text(line)))?;
        }
        for (path, line) in lines::with_values(report) {
            writeln!(self.out, "{}", Printable(&lines::value_text(path, line)))?;
        }
        self.mutants(report)?;
        self.left_out(report)?;
        if report.counts.faults() == 0 {
            self.without_faults(&report.path, report.counts, report.is_cached())?;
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
            let style = if mutant.fate.is_survivor() { BAD } else { Style::new() };
            let heading = mutants::heading(mutant);
            let heading = self.palette.paint(style, Printable(&heading));
            writeln!(self.out, "{}:line {}: {heading}", Printable(&mutant.path), mutant.line)?;
            if let Some(advice) = mutant.advice() {
                writeln!(self.out, "  {}", Printable(&advice))?;
            }
        }
        let Some(all) = &report.mutants else { return Ok(()) };
        writeln!(self.out, "Mutants: {}", mutants::totals(all))?;
        mutants::remarks(all).iter().try_for_each(|remark| writeln!(self.out, "  {remark}"))
    }

    fn left_out(&mut self, report: &TestReport) -> fmt::Result {
        for LeftOut { path, reason } in &report.left_out {
            writeln!(self.out, "{} {}: {reason}", self.palette.paint(NOTABLE, "Left out"), Printable(path))?;
        }
        Ok(())
    }

    fn without_faults(&mut self, path: &str, counts: Counts, is_cached: bool) -> fmt::Result {
        if counts.passed == 0 {
            return writeln!(self.out, "{} in {}", self.palette.paint(NOTABLE, "No tests ran"), Printable(path));
        }
        let remark = if is_cached { CACHED } else { "" };
        writeln!(self.out, "{} in {}{remark}", self.palette.paint(GOOD, "All tests passed"), Printable(path))
    }

    fn entry(&mut self, path: &str, entry: &Entry) -> fmt::Result {
        match entry {
            Entry::Test(test) => self.test(path, test),
            Entry::Diagnostic(found) => diagnostic::write(self.out, path, found, self.palette),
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
        test.explanation().iter().try_for_each(|line| match line {
            Explained::Fact(fact) => writeln!(self.out, "  {}", Printable(fact)),
            Explained::TraceLine(frame) => writeln!(self.out, "\t{}", Printable(frame)),
        })
    }
}
