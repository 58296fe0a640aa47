//! Reuse test by test, within a file that had to be analysed again.

use std::mem::take;

use serde::{Deserialize, Serialize};
use strict_analysis::Test;
use strict_driver::Runner;
use strict_testing::Detail;
use strict_workspace::{Digest, Files};

use super::inputs::{Cached, FileRead, InputTracker, ReadLog, ResultTable};
use crate::Options;
use crate::report::{Entry, Status, TestResult};

/// A test whose verdicts were all passes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct PassedTest {
    pub line: u32,
    method: String,
    verdicts: Vec<PassedVerdict>,
}

#[derive(Clone, Serialize, Deserialize)]
struct PassedVerdict {
    lines_below: u32,
    expression: String,
    detail: Option<Box<Detail>>,
}

/// In the order of the tests, each with its fingerprint.
pub(super) type Passes = Vec<(Digest, Cached<PassedTest>)>;

pub(crate) struct PassCache<'a> {
    pub(super) tracker: InputTracker<'a>,
    /// Where the sandbox notes what the running test reads.
    pub log: ReadLog,
    /// Those of the file that is being tested.
    pub(super) earlier: ResultTable<PassedTest>,
    run: FileRun,
}

/// What the tests of one file did, also those that were reused.
#[derive(Default)]
pub(super) struct FileRun {
    pub passes: Passes,
    pub reads: Vec<FileRead>,
    pub any_unrepeatable: bool,
}

impl<'a> PassCache<'a> {
    pub(super) fn new(files: &'a Files, options: &Options) -> Self {
        let (log, earlier, run) = Default::default();
        PassCache { tracker: InputTracker::new(files, options), log, earlier, run }
    }

    /// The results of a loaded test, if it passed before. If not, gives the fingerprint to `insert` it under.
    pub fn get(&mut self, runner: &mut Runner, test: &Test, source: &str) -> Result<Vec<TestResult>, Digest> {
        let fingerprint = self.tracker.fingerprint(runner.program(), test, test.span.text(source));
        let mut pass = self.earlier.get(fingerprint, &mut self.tracker).ok_or(fingerprint)?.clone();
        (pass.result.line, pass.result.method) = (test.line, test.method.into());
        self.run.reads.extend_from_slice(&pass.reads);
        self.run.passes.push((fingerprint, pass.clone()));
        Ok(pass.result.into_results().collect())
    }

    /// For a test that has just run, and given these entries.
    pub fn insert(&mut self, fingerprint: Digest, runner: &mut Runner, test: &Test, entries: &[Entry]) {
        let (reads, is_unrepeatable) = (self.log.take(), runner.take_unrepeatable());
        self.run.reads.extend_from_slice(&reads);
        self.run.any_unrepeatable |= is_unrepeatable;
        let verdicts = entries.iter().map(|entry| match entry {
            Entry::Test(TestResult { status: Status::Passed, line, expression, detail, .. }) => {
                let lines_below = line.wrapping_sub(test.line);
                Some(PassedVerdict { lines_below, expression: expression.clone(), detail: detail.clone() })
            }
            _ => None,
        });
        if let Some(verdicts) = verdicts.collect::<Option<_>>().filter(|_| !is_unrepeatable) {
            let result = PassedTest { line: test.line, method: test.method.into(), verdicts };
            self.run.passes.push((fingerprint, Cached { result, reads }));
        }
    }

    pub(super) fn finish_file(&mut self) -> FileRun {
        self.run.reads.sort_unstable();
        self.run.reads.dedup();
        take(&mut self.run)
    }
}

impl PassedTest {
    pub fn into_results(self) -> impl Iterator<Item = TestResult> {
        self.verdicts.into_iter().map(move |PassedVerdict { lines_below, expression, detail }| {
            let line = self.line.wrapping_add(lines_below);
            let result = TestResult::unmeasured(line, self.method.clone(), expression, Status::Passed);
            TestResult { detail, cached: true, ..result }
        })
    }
}
