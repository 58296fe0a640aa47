//! A test report for programs: one JSON object a line, the summary last.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Serialize;
use strict_project::{Counts, Detail, Entry, Failure, NamedValue, Status, TestReport};

use super::{lines, milliseconds, mutants, values};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Line<'a> {
    Test {
        file: &'a str,
        line: u32,
        status: &'static str,
        method: &'a str,
        expression: &'a str,
        cached: bool,
        ms: f64,
        #[serde(flatten)]
        failure: Option<FailureFields<'a>>,
        #[serde(flatten)]
        detail: Option<DetailFields<'a>>,
    },
    Diagnostic {
        file: &'a str,
        line: u32,
        column: u32,
        rule: &'static str,
        message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        hint: Option<&'a str>,
    },
    Value(values::Fields<'a>),
    #[serde(rename = "line")]
    Timed(lines::Fields<'a>),
    Mutant(mutants::Fields<'a>),
    #[serde(rename = "left_out")]
    LeftOut {
        path: &'a str,
        reason: &'static str,
    },
    Summary {
        passed: usize,
        failed: usize,
        skipped: usize,
        errors: usize,
        cached: usize,
        ms: f64,
    },
}

#[derive(Serialize)]
struct FailureFields<'a> {
    got: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trace: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    log: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    log_bytes_left_out: Option<NonZeroUsize>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum DetailFields<'a> {
    Row {
        row: u32,
        values: Values<'a>,
    },
    Cases {
        cases: u32,
        discarded: u32,
        seed: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        values: Option<Values<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        as_test: Option<&'a str>,
    },
}

/// An object with the `Code` of each name.
struct Values<'a>(&'a [NamedValue]);

impl Serialize for Values<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|value| (&value.name, &value.code)))
    }
}

pub fn report(report: &TestReport, duration: Duration) -> String {
    let Counts { passed, failed, skipped, errors, cached } = report.counts;
    let summary = Line::Summary { passed, failed, skipped, errors, cached, ms: milliseconds(duration) };
    let entries = report.files.iter().flat_map(|file| file.entries.iter().map(|entry| line(&file.path, entry)));
    let encode = |line| serde_json::to_string(&line).expect("texts and finite numbers always encode") + "\n";
    let recorded = values::fields(report).map(Line::Value).chain(lines::timed(report).map(Line::Timed));
    let judged = mutants::fields(report).map(Line::Mutant);
    let left_out = report.left_out.iter().map(|left| Line::LeftOut { path: &left.path, reason: left.reason });
    entries.chain(recorded).chain(judged).chain(left_out).chain([summary]).map(encode).collect()
}

fn line<'a>(file: &'a str, entry: &'a Entry) -> Line<'a> {
    match entry {
        Entry::Test(test) => {
            let (status, failure) = match &test.status {
                Status::Passed => ("passed", None),
                Status::Failed(failure) => ("failed", Some(failure_fields(failure))),
                Status::Skipped => ("skipped", None),
            };
            let detail = test.detail.as_deref().map(detail_fields);
            let (method, expression, ms) = (&test.method, &test.expression, milliseconds(test.duration));
            Line::Test { file, line: test.line, status, method, expression, cached: test.cached, ms, failure, detail }
        }
        Entry::Diagnostic(found) => Line::Diagnostic {
            file,
            line: found.line,
            column: found.column,
            rule: found.rule.name(),
            message: &found.message,
            hint: found.hint.as_deref(),
        },
    }
}

fn detail_fields(detail: &Detail) -> DetailFields<'_> {
    match *detail {
        Detail::Row { number, ref values } => DetailFields::Row { row: number, values: Values(values) },
        Detail::Cases { cases, discarded, seed, ref counterexample } => {
            let values = counterexample.as_ref().map(|found| Values(&found.values));
            let as_test = counterexample.as_ref().and_then(|found| found.as_test.as_deref());
            DetailFields::Cases { cases, discarded, seed, values, as_test }
        }
    }
}

fn failure_fields(failure: &Failure) -> FailureFields<'_> {
    FailureFields {
        got: &failure.got,
        trace: failure.trace.iter().map(ToString::to_string).collect(),
        expected: failure.expected.as_deref(),
        difference: failure.difference.as_ref().map(strict_project::describe_difference),
        note: failure.note,
        log: &failure.log,
        log_bytes_left_out: NonZeroUsize::new(failure.log_bytes_left_out),
    }
}
