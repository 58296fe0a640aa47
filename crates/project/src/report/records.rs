//! A report as the records that docs/json.md describes. The front doors choose among them and serialise them.

use std::num::NonZeroUsize;
use std::ops::Not;
use std::time::Duration;

use serde::{Serialize, Serializer};
use strict_testing::{Detail, Failure, LineCoverage, NamedValue, Values};

use crate::mutants::{Fate, Mutant};
use crate::report::wording::describe_difference;
use crate::report::{Diagnostic, TestResult};

/// To the microsecond.
pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

/// To the nanosecond, since one line or one test can take far less than a microsecond.
pub fn exact_milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

#[derive(Serialize)]
pub struct TestRecord<'r> {
    file: &'r str,
    line: u32,
    status: &'static str,
    method: &'r str,
    expression: &'r str,
    cached: bool,
    ms: f64,
    #[serde(flatten)]
    failure: Option<FailureFields<'r>>,
    #[serde(flatten)]
    detail: Option<DetailFields<'r>>,
}

impl<'r> TestRecord<'r> {
    pub fn new(file: &'r str, test: &'r TestResult) -> Self {
        TestRecord {
            file,
            line: test.line,
            status: test.status.name(),
            method: &test.method,
            expression: &test.expression,
            cached: test.cached,
            ms: milliseconds(test.duration),
            failure: test.failure().map(FailureFields::new),
            detail: test.detail.as_deref().map(DetailFields::new),
        }
    }
}

#[derive(Serialize)]
struct FailureFields<'r> {
    got: &'r str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trace: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    log: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    log_bytes_left_out: Option<NonZeroUsize>,
}

impl<'r> FailureFields<'r> {
    fn new(failure: &'r Failure) -> Self {
        FailureFields {
            got: &failure.got,
            trace: failure.trace.iter().map(ToString::to_string).collect(),
            expected: failure.expected.as_deref(),
            difference: failure.difference.as_ref().map(describe_difference),
            note: failure.note,
            log: &failure.log,
            log_bytes_left_out: NonZeroUsize::new(failure.log_bytes_left_out),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum DetailFields<'r> {
    Row {
        row: u32,
        values: CodeByName<'r>,
    },
    Cases {
        cases: u32,
        discarded: u32,
        seed: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        values: Option<CodeByName<'r>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        as_test: Option<&'r str>,
    },
}

impl<'r> DetailFields<'r> {
    fn new(detail: &'r Detail) -> Self {
        match *detail {
            Detail::Row { number, ref values } => DetailFields::Row { row: number, values: CodeByName(values) },
            Detail::Cases { cases, discarded, seed, ref counterexample } => {
                let values = counterexample.as_ref().map(|found| CodeByName(&found.values));
                let as_test = counterexample.as_ref().and_then(|found| found.as_test.as_deref());
                DetailFields::Cases { cases, discarded, seed, values, as_test }
            }
        }
    }
}

struct CodeByName<'r>(&'r [NamedValue]);

impl Serialize for CodeByName<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|value| (&value.name, &value.code)))
    }
}

#[derive(Serialize)]
pub struct DiagnosticRecord<'r> {
    file: &'r str,
    line: u32,
    column: u32,
    rule: &'static str,
    message: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'r str>,
}

impl<'r> DiagnosticRecord<'r> {
    pub fn new(file: &'r str, Diagnostic { rule, line, column, message, hint, .. }: &'r Diagnostic) -> Self {
        DiagnosticRecord { file, line: *line, column: *column, rule: rule.name(), message, hint: hint.as_deref() }
    }
}

/// What a line computed.
#[derive(Serialize)]
pub struct ValueRecord<'r> {
    line: u32,
    hits: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    each: Option<&'r [String]>,
}

impl<'r> ValueRecord<'r> {
    pub fn new(line: &'r LineCoverage) -> Self {
        let (value, each) = match &line.values {
            Values::None => (None, None),
            Values::Same(calculation) => (Some(calculation.as_str()), None),
            Values::Each { first, .. } => (None, Some(first.as_slice())),
        };
        ValueRecord { line: line.line, hits: line.hits, value, each }
    }
}

#[derive(Serialize)]
pub struct MutantRecord<'r> {
    file: &'r str,
    line: u32,
    status: &'static str,
    method: &'r str,
    change: &'r str,
    cached: bool,
    #[serde(skip_serializing_if = "Not::not")]
    over_budget: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    killing_test: Option<&'r str>,
}

impl<'r> MutantRecord<'r> {
    pub fn new(mutant: &'r Mutant) -> Self {
        MutantRecord {
            file: &mutant.path,
            line: mutant.line,
            status: mutant.fate.name(),
            method: &mutant.method,
            change: &mutant.change,
            cached: mutant.cached,
            over_budget: mutant.fate == Fate::OverBudget,
            killing_test: mutant.killing_test(),
        }
    }
}
