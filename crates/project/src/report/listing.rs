//! Counts the verdicts of one test in its file's report, and lists those that the options ask for.

use std::time::Duration;

use strict_analysis::Test;
use strict_testing::{CoveringTest, Judgement, Verdict};

use crate::options::{Keep, Options};
use crate::report::{Entry, FileReport, Status, TestResult, logs};

pub(crate) struct Listing<'l> {
    test: &'l Test<'l>,
    source: &'l str,
    options: &'l Options<'l>,
    report: &'l mut FileReport,
    has_failed: bool,
    duration: Duration,
}

impl<'l> Listing<'l> {
    pub fn new(test: &'l Test, source: &'l str, options: &'l Options, report: &'l mut FileReport) -> Self {
        Listing { test, source, options, report, has_failed: false, duration: Duration::ZERO }
    }

    pub fn add(&mut self, Judgement { verdict, line, span, detail, duration, memory }: Judgement) {
        let status = match verdict {
            Verdict::Passed => Status::Passed,
            Verdict::Failed(mut failure) => {
                logs::add(&mut failure, &mut self.report.logged_bytes);
                Status::Failed(failure)
            }
        };
        self.has_failed |= status != Status::Passed;
        self.duration += duration;
        self.report.memory += memory;
        if count(self.options, &status, self.report) {
            let (method, expression) = (self.test.method.into(), span.text(self.source).into());
            let result = TestResult { line, method, expression, status, detail, cached: false, duration, memory };
            self.report.entries.push(Entry::Test(result));
        }
    }

    pub fn skip(self) {
        if count(self.options, &Status::Skipped, self.report) {
            let Test { line, method, span, .. } = *self.test;
            let result = TestResult::unmeasured(line, method.into(), span.text(self.source).into(), Status::Skipped);
            self.report.entries.push(Entry::Test(result));
        }
    }

    pub fn covering_test(&self) -> CoveringTest {
        CoveringTest {
            path: self.report.path.clone(),
            line: self.test.line,
            expression: self.test.span.text(self.source).into(),
            method: self.test.method.into(),
            is_slow: self.test.slow,
            has_failed: self.has_failed,
            duration: self.duration,
        }
    }
}

/// Counts a test, and says whether the report lists it too.
pub(crate) fn count(options: &Options, status: &Status, report: &mut FileReport) -> bool {
    report.counts.count(status);
    if let Some(progress) = options.progress {
        progress.finish_test(status);
    }
    options.keep == Keep::All || matches!(status, Status::Failed(_))
}
