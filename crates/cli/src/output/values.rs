//! What each executed line computed, in the words that the text report, JSON and the page share.

use serde::Serialize;
use strict_project::{LineCoverage, TestReport, Values};

/// The executed lines of the tested files, each with its path, unless they have times instead of values.
pub fn executed(report: &TestReport) -> impl Iterator<Item = (&str, &LineCoverage)> {
    let files = report.coverage.iter().flat_map(|coverage| coverage.tested_files());
    files.flat_map(|file| {
        file.lines.iter().filter(|line| line.has_run() && line.time.is_none()).map(|line| (file.path.as_str(), line))
    })
}

pub fn text_line(path: &str, LineCoverage { line, hits, values, .. }: &LineCoverage) -> String {
    let separator = match values {
        Values::None => "",
        Values::Same(_) => ": ",
        Values::Each { .. } => ", ",
    };
    format!("Value {path}:line {line} hit {hits} times{separator}{values}")
}

#[derive(Serialize)]
pub struct Fields<'a> {
    file: &'a str,
    line: u32,
    hits: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    each: Option<&'a [String]>,
    tests: Vec<TestPlace<'a>>,
}

#[derive(Serialize)]
struct TestPlace<'a> {
    file: &'a str,
    line: u32,
}

/// The `value` objects of the JSON report.
pub fn fields(report: &TestReport) -> impl Iterator<Item = Fields<'_>> {
    let lines = report.coverage.iter().flat_map(|coverage| executed(report).map(move |line| (coverage, line)));
    lines.map(|(coverage, (file, line))| {
        let (value, each) = match &line.values {
            Values::None => (None, None),
            Values::Same(calculation) => (Some(calculation.as_str()), None),
            Values::Each { first, .. } => (None, Some(first.as_slice())),
        };
        let tests = line.tests.iter().map(|&test| coverage.test(test));
        let tests = tests.map(|test| TestPlace { file: &test.path, line: test.line }).collect();
        Fields { file, line: line.line, hits: line.hits, value, each, tests }
    })
}
