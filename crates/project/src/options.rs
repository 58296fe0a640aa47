//! What a front door can choose about a run of tests, and how it follows one.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use strict_analysis::sources::FileId;
use strict_testing::Sampling;

use crate::cache::Caching;
use crate::shard::Shard;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub selection: Selection<'a>,
    pub untested: Untested,
    pub keep: Keep,
    pub back_end: BackEnd,
    /// For the loops of a program. Tests stay on one thread each.
    #[cfg(not(target_family = "wasm"))]
    pub threads: strict_runtime::native::Threads,
    /// Runs the tests elsewhere than on the VM, to compare the two. Optimised code has no budget of steps.
    pub test_back_end: Option<BackEnd>,
    pub caching: Caching,
    pub record: Record,
    /// Only this file's lines are recorded, and of other files only the tests that can reach it run.
    pub recorded_file: Option<FileId>,
    pub mutation: Mutation,
    /// Only the methods and constants of this name get mutants.
    pub mutated_name: Option<&'a str>,
    /// The most threads to use; without it, one for each core.
    pub jobs: Option<NonZeroUsize>,
    pub progress: Option<&'a Progress>,
    pub sampling: Sampling,
    pub shard: Option<Shard>,
    /// Once another thread sets this, code on the VM stops and no further test starts, and the results are not to be trusted.
    pub cancelled: Option<&'a AtomicBool>,
}

impl Options<'_> {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.is_some_and(|cancelled| cancelled.load(Relaxed))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Selection<'a> {
    #[default]
    All,
    /// Slow tests are skipped.
    Unit,
    /// Only the methods of this name.
    Method(&'a str),
    /// The same without slow tests, and with all errors of the files that have such a method.
    UnitOf(&'a str),
}

impl<'a> Selection<'a> {
    pub fn method(self) -> Option<&'a str> {
        match self {
            Selection::Method(name) | Selection::UnitOf(name) => Some(name),
            Selection::All | Selection::Unit => None,
        }
    }

    pub fn skips_slow_tests(self) -> bool {
        matches!(self, Selection::Unit | Selection::UnitOf(_))
    }
}

/// Whether a method without a test is the error `MethodMustHaveTest`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Untested {
    #[default]
    Refused,
    Allowed,
}

/// What `test` finds out besides the verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Record {
    #[default]
    Nothing,
    /// The report gets its `coverage`. Every test runs afresh, and no cache is read or written.
    Lines,
    /// The same on native code, where lines get times instead of values.
    Times,
}

/// What runs a program. Where there can be no native code, it is always the VM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackEnd {
    #[default]
    Native,
    /// Native code in which threads share every loop that they can, however small, the first times that it runs.
    Threads,
    /// Native code without the optimiser.
    Unoptimised,
    Vm,
}

/// Whether `test` goes on to judge mutants once all tests have passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mutation {
    #[default]
    Off,
    On,
}

/// Which tests a report lists. All are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// Every test of a single file, and the failed ones of several.
    #[default]
    Notable,
    All,
}

/// How far a run has come. Another thread may read it at any time.
#[derive(Debug, Default)]
pub struct Progress {
    files: AtomicUsize,
    files_done: AtomicUsize,
    passed: AtomicUsize,
    failed: AtomicUsize,
}

/// Such as `3/10 files, 25 passed, 0 failed`, of all files that are known so far.
impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = [&self.files_done, &self.files, &self.passed, &self.failed];
        let [done, files, passed, failed] = counts.map(|count| count.load(Relaxed));
        write!(out, "{done}/{files} files, {passed} passed, {failed} failed")
    }
}

impl Progress {
    pub fn expect_files(&self, count: usize) {
        self.files.fetch_add(count, Relaxed);
    }

    pub fn finish_file(&self) {
        self.files_done.fetch_add(1, Relaxed);
    }

    pub fn reuse_file(&self, passed: usize) {
        self.passed.fetch_add(passed, Relaxed);
        self.finish_file();
    }

    pub fn finish_test(&self, status: &crate::Status) {
        match status {
            crate::Status::Passed => self.passed.fetch_add(1, Relaxed),
            crate::Status::Failed(_) => self.failed.fetch_add(1, Relaxed),
            crate::Status::Skipped => 0,
        };
    }
}

/// Whether a method's title in a report is meant by a name. `to` stands for all conversions.
pub fn is_called(title: &str, name: &str) -> bool {
    title == name || title.split(' ').next() == Some(name)
}
