//! Reuse test by test, within a file that had to be analysed again.

use rustc_hash::FxHashMap;
use strict_analysis::{Fingerprints, Test, TestForm};
use strict_driver::Runner;
use strict_testing::Sampling;
use strict_workspace::{Digest, Files};

use super::reads::{Answered, ReadLog, Rereader};
use super::record::{Pass, Passed};
use crate::access::sandbox::Sandbox;
use crate::report::{Entry, Status, TestResult};

pub struct Ledger<'a> {
    fingerprints: Fingerprints<'a>,
    sampling: Sampling,
    pub(super) rereader: Rereader,
    log: ReadLog,
    /// That of the test which is running.
    fingerprint: Digest,
    pub(super) page: Page,
}

/// What the ledger holds about one file.
#[derive(Default)]
pub(super) struct Page {
    earlier: FxHashMap<Digest, Pass>,
    pub passes: Vec<Pass>,
    pub reads: Vec<Answered>,
    pub any_unrepeatable: bool,
}

impl Page {
    pub fn after(earlier: Vec<Pass>) -> Page {
        let earlier = earlier.into_iter().map(|pass| (pass.fingerprint, pass)).collect();
        Page { earlier, ..Page::default() }
    }
}

impl<'a> Ledger<'a> {
    pub(super) fn new(files: &'a Files, sampling: Sampling) -> Self {
        Ledger {
            fingerprints: Fingerprints::new(|file| u128::from_le_bytes(files.identity(file).0)),
            sampling,
            rereader: Rereader::new(files),
            log: ReadLog::default(),
            fingerprint: Digest::default(),
            page: Page::default(),
        }
    }

    /// The outside world for the tests that it notes.
    pub(crate) fn sandbox(&self, files: &Files) -> Sandbox {
        Sandbox::of(files).noting_reads_in(self.log.clone())
    }

    /// The results of a loaded test, if it passed before. If not, it is to be run and then given to `note`.
    pub fn recall(&mut self, runner: &mut Runner, test: &Test, source: &str) -> Option<Vec<TestResult>> {
        let sampling = matches!(test.form, TestForm::Property(_)).then_some(self.sampling);
        let reached = self.fingerprints.of_test(runner.program(), test);
        self.fingerprint = Digest::of((reached, sampling, test.span.text(source)));
        let earlier = self.page.earlier.get(&self.fingerprint)?;
        self.rereader.confirm(&earlier.reads).ok()?;
        let pass = Pass { line: test.line, method: test.method.into(), ..earlier.clone() };
        self.page.reads.extend_from_slice(&pass.reads);
        self.page.passes.push(pass.clone());
        Some(pass.into_results().collect())
    }

    pub fn note(&mut self, runner: &mut Runner, test: &Test, entries: &[Entry]) {
        let (reads, is_unrepeatable) = (self.log.take(), runner.take_unrepeatable());
        self.page.reads.extend_from_slice(&reads);
        self.page.any_unrepeatable |= is_unrepeatable;
        let verdicts = entries.iter().map(|entry| match entry {
            Entry::Test(result) if result.status == Status::Passed => Some(Passed::new(result, test.line)),
            _ => None,
        });
        if let Some(verdicts) = verdicts.collect::<Option<_>>().filter(|_| !is_unrepeatable) {
            let (fingerprint, method) = (self.fingerprint, test.method.into());
            self.page.passes.push(Pass { fingerprint, reads, line: test.line, method, verdicts });
        }
    }
}
