//! How often each line ran and how long it took, for the text report and JSON.

use serde::Serialize;
use strict_project::{LineCoverage, LineTime, TestReport};

use super::Printable;

#[derive(Serialize)]
pub struct Fields<'a> {
    file: &'a str,
    line: u32,
    hits: u64,
    ms: f64,
    self_ms: f64,
}

/// Every line of code in the tested files, if they were timed.
pub fn timed(report: &TestReport) -> impl Iterator<Item = Fields<'_>> {
    report.coverage.iter().flat_map(|coverage| coverage.tested_files()).flat_map(|file| {
        file.lines.iter().filter_map(|&LineCoverage { line, hits, time, .. }| {
            let LineTime { total, own } = time?;
            // A line can take far less than the microsecond that other times are given to.
            let [ms, self_ms] = [total, own].map(|time| time.as_nanos() as f64 / 1e6);
            Some(Fields { file: &file.path, line, hits, ms, self_ms })
        })
    })
}

pub fn text_line(Fields { file, line, hits, ms, self_ms }: Fields) -> String {
    format!("Line {}:{line} executed {hits} times in {ms:.3} ms (self {self_ms:.3} ms)", Printable(file))
}
