//! A test report for programs: one JSON object a line, the summary last.

use std::time::Duration;

use serde::Serialize;
use strict_project::records::{DiagnosticRecord, MutantRecord, TestRecord, ValueRecord};
use strict_project::{Counts, Entry, LeftOut, TestReport};

use super::{lines, milliseconds};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum JsonLine<'r> {
    Test(TestRecord<'r>),
    Diagnostic(DiagnosticRecord<'r>),
    Value {
        file: &'r str,
        #[serde(flatten)]
        record: ValueRecord<'r>,
        tests: Vec<Place<'r>>,
    },
    Line(lines::TimedLine<'r>),
    Mutant(MutantRecord<'r>),
    LeftOut(&'r LeftOut),
    Summary {
        #[serde(flatten)]
        counts: Counts,
        ms: f64,
    },
}

#[derive(Serialize)]
struct Place<'r> {
    file: &'r str,
    line: u32,
}

pub fn report(report: &TestReport, duration: Duration) -> String {
    let mut out = Vec::new();
    let mut write = |line: JsonLine| {
        serde_json::to_writer(&mut out, &line).expect("texts and finite numbers always encode");
        out.push(b'\n');
    };
    for (file, entry) in report.entries() {
        write(match entry {
            Entry::Test(test) => JsonLine::Test(TestRecord::new(file, test)),
            Entry::Diagnostic(diagnostic) => JsonLine::Diagnostic(DiagnosticRecord::new(file, diagnostic)),
        });
    }
    if let Some(coverage) = &report.coverage {
        for (file, line) in lines::with_values(report) {
            let tests = line.tests.iter().map(|&test| coverage.test(test));
            let tests = tests.map(|test| Place { file: &test.path, line: test.line }).collect();
            write(JsonLine::Value { file, record: ValueRecord::new(line), tests });
        }
    }
    for line in lines::timed(report) {
        write(JsonLine::Line(line));
    }
    for mutant in report.mutants.iter().flatten() {
        write(JsonLine::Mutant(MutantRecord::new(mutant)));
    }
    for left_out in &report.left_out {
        write(JsonLine::LeftOut(left_out));
    }
    write(JsonLine::Summary { counts: report.counts, ms: milliseconds(duration) });
    String::from_utf8(out).expect("JSON is UTF-8")
}
