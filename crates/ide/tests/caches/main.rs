//! Whatever happens to a project or to its caches, a run that reuses results equals a fresh one.

mod bodies;
mod damage;
mod edits;
mod engine;
mod programs;
mod project;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;

use strict_project::{Caching, Counts, Entry, Keep, Options, Sampling, TestReport};

fn options(caching: Caching) -> Options<'static> {
    let sampling = Sampling { cases: NonZeroU32::new(10), ..Sampling::default() };
    Options { caching, sampling, keep: Keep::All, jobs: NonZeroUsize::new(1), ..Options::default() }
}

fn test(path: &Path, caching: Caching) -> TestReport {
    strict_project::test(path, &options(caching)).unwrap()
}

/// All that a report says, except times and what was reused.
fn verdicts(report: &TestReport) -> Vec<String> {
    let mut lines = Vec::new();
    for file in &report.files {
        lines.push(format!("{} {:?}", file.path, Counts { cached: 0, ..file.counts }));
        lines.extend(file.entries.iter().map(|entry| match entry {
            Entry::Test(test) => {
                format!("{:?}", (test.line, &test.method, &test.expression, &test.status, &test.detail))
            }
            Entry::Diagnostic(diagnostic) => format!("{diagnostic:?}"),
        }));
    }
    lines
}

#[track_caller]
fn assert_same(reused: &TestReport, fresh: &TestReport, context: &str) {
    let (reused, fresh) = (verdicts(reused), verdicts(fresh));
    let first = (0..reused.len().max(fresh.len())).find(|&line| reused.get(line) != fresh.get(line));
    assert_eq!(first.map(|line| reused.get(line)), first.map(|line| fresh.get(line)), "{context}");
}
