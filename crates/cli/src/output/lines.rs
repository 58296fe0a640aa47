//! How often each line ran, with what it computed or how long it took.

use serde::Serialize;
use strict_project::records::exact_milliseconds;
use strict_project::{LineCoverage, LineTime, TestReport, Values};

#[derive(Serialize)]
pub struct TimedLine<'r> {
    file: &'r str,
    line: u32,
    hits: u64,
    ms: f64,
    self_ms: f64,
}

/// The lines of code in the tested files, each with its path.
fn recorded(report: &TestReport) -> impl Iterator<Item = (&str, &LineCoverage)> {
    let files = report.coverage.iter().flat_map(|coverage| coverage.tested_files());
    files.flat_map(|file| file.lines.iter().map(|line| (file.path.as_str(), line)))
}

/// The lines that ran, unless they have times instead of values.
pub fn with_values(report: &TestReport) -> impl Iterator<Item = (&str, &LineCoverage)> {
    recorded(report).filter(|(_, line)| line.has_run() && line.time.is_none())
}

/// Every line, if they were timed.
pub fn timed(report: &TestReport) -> impl Iterator<Item = TimedLine<'_>> {
    recorded(report).filter_map(|(file, &LineCoverage { line, hits, time, .. })| {
        let LineTime { total, own } = time?;
        Some(TimedLine { file, line, hits, ms: exact_milliseconds(total), self_ms: exact_milliseconds(own) })
    })
}

pub fn value_text(path: &str, LineCoverage { line, hits, values, .. }: &LineCoverage) -> String {
    let separator = match values {
        Values::None => "",
        Values::Same(_) => ": ",
        Values::Each { .. } => ", ",
    };
    format!("Value {path}:line {line} hit {hits} times{separator}{values}")
}

pub fn time_text(TimedLine { file, line, hits, ms, self_ms }: TimedLine) -> String {
    format!("Line {file}:{line} executed {hits} times in {ms:.3} ms (self {self_ms:.3} ms)")
}
