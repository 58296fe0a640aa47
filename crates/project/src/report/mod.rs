//! The results of a run of tests, as data that borrows nothing.

pub(crate) mod listing;
pub(crate) mod logs;
pub mod problems;
pub mod records;
pub(crate) mod wording;

use std::ops::{AddAssign, Range};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use strict_syntax::Rule;
use strict_testing::{Coverage, Detail, Failure, Memory};
pub use strict_workspace::{LeftOut, Scope};

use crate::cache::Reuse;
use crate::mutants::Mutant;
use crate::options::Keep;

#[derive(Clone, Debug)]
pub struct TestReport {
    /// What was tested, as it was given.
    pub path: String,
    pub scope: Scope,
    /// In the order of their paths. Besides the tested files, those whose errors a test met.
    pub files: Vec<FileReport>,
    pub counts: Counts,
    /// Summed over all tests.
    pub memory: Memory,
    /// With `Record::Lines`.
    pub coverage: Option<Coverage>,
    /// With `Mutation::On`. Each survivor is among the failures of `counts`.
    pub mutants: Option<Vec<Mutant>>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, Default)]
pub struct FileReport {
    pub path: String,
    /// In line order.
    pub entries: Vec<Entry>,
    pub counts: Counts,
    pub memory: Memory,
    pub reuse: Reuse,
    /// What its failed tests logged, with what was left out of that.
    pub logged_bytes: usize,
}

#[derive(Clone, Debug)]
pub enum Entry {
    Test(TestResult),
    Diagnostic(Diagnostic),
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub line: u32,
    pub method: String,
    pub expression: String,
    pub status: Status,
    /// The row of a table, or the cases of a property.
    pub detail: Option<Box<Detail>>,
    /// It did not run: it passed before, and nothing that it reaches has changed.
    pub cached: bool,
    pub duration: Duration,
    pub memory: Memory,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed(Box<Failure>),
    /// It is slow and only unit tests were asked for, or it needs a method that does not compile.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub rule: Rule,
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    pub message: String,
    pub hint: Option<String>,
    /// Absent if the file has no text there.
    pub excerpt: Option<Excerpt>,
}

/// A diagnostic's line, cut down to the surroundings of the mark if it is very long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub errors: usize,
    /// The passed tests whose results were reused.
    pub cached: usize,
}

impl Counts {
    /// Failed tests and errors.
    pub fn faults(self) -> usize {
        self.failed + self.errors
    }

    pub fn count(&mut self, status: &Status) {
        match status {
            Status::Passed => self.passed += 1,
            Status::Failed(_) => self.failed += 1,
            Status::Skipped => self.skipped += 1,
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.skipped += other.skipped;
        self.errors += other.errors;
        self.cached += other.cached;
    }
}

impl TestResult {
    /// Of a test that has not run just now.
    pub(crate) fn unmeasured(line: u32, method: String, expression: String, status: Status) -> TestResult {
        let (detail, cached, duration, memory) = Default::default();
        TestResult { line, method, expression, status, detail, cached, duration, memory }
    }
}

impl Entry {
    pub fn line(&self) -> u32 {
        self.position().0
    }

    /// A diagnostic or a failed test.
    pub fn is_fault(&self) -> bool {
        match self {
            Entry::Test(test) => test.failure().is_some(),
            Entry::Diagnostic(_) => true,
        }
    }

    pub fn into_test(self) -> Option<TestResult> {
        if let Entry::Test(test) = self { Some(test) } else { None }
    }

    fn position(&self) -> (u32, u32) {
        match self {
            Entry::Test(test) => (test.line, 0),
            Entry::Diagnostic(diagnostic) => (diagnostic.line, diagnostic.column),
        }
    }
}

impl FileReport {
    /// Whether it passed without running any test.
    pub fn is_cached(&self) -> bool {
        let Counts { passed, cached, .. } = self.counts;
        self.counts.faults() == 0 && cached == passed && (cached > 0 || self.reuse == Reuse::Whole)
    }

    /// A copy with only the entries that are asked for.
    pub fn keeping(&self, keep: Keep) -> FileReport {
        let entries = match keep {
            Keep::All => self.entries.clone(),
            Keep::Notable if self.counts.faults() == 0 => Vec::new(),
            Keep::Notable => self.entries.iter().filter(|entry| entry.is_fault()).cloned().collect(),
        };
        FileReport { path: self.path.clone(), entries, reuse: self.reuse.clone(), ..*self }
    }

    /// The report as a later run gives it that reuses all of it.
    pub fn reused(mut self) -> FileReport {
        (self.counts.cached, self.reuse) = (self.counts.passed, Reuse::Whole);
        for entry in &mut self.entries {
            if let Entry::Test(test @ TestResult { status: Status::Passed, .. }) = entry {
                (test.cached, test.duration) = (true, Duration::ZERO);
            }
        }
        self
    }
}

impl TestReport {
    /// The entries of all files, each with its file's path.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.files.iter().flat_map(|file| file.entries.iter().map(|entry| (file.path.as_str(), entry)))
    }

    pub fn is_cached(&self) -> bool {
        !self.files.is_empty() && self.files.iter().all(FileReport::is_cached)
    }

    /// Drops the entries that `Keep::Notable` would not have listed.
    pub fn keep_notable(&mut self) {
        if self.scope != Scope::File {
            self.files.iter_mut().for_each(|file| *file = file.keeping(Keep::Notable));
        }
    }

    /// Puts the parts in order, and joins those of the same file.
    pub fn new(path: &Path, scope: Scope, mut files: Vec<FileReport>) -> TestReport {
        let path = strict_runtime::paths::shown(path);
        logs::limit(files.iter_mut());
        files.sort_by(|first, second| Path::new(&first.path).cmp(Path::new(&second.path)));
        files.dedup_by(|part, whole| {
            let is_same_file = part.path == whole.path;
            if is_same_file {
                whole.entries.append(&mut part.entries);
                whole.counts += part.counts;
                whole.memory += part.memory;
                whole.logged_bytes += part.logged_bytes;
            }
            is_same_file
        });
        let (mut counts, mut memory) = (Counts::default(), Memory::default());
        for file in &mut files {
            file.entries.sort_by_key(Entry::position);
            // A file that belongs to two projects, one inside the other, can have an error reported by both.
            let listed = file.entries.len();
            file.entries.dedup_by(
                |one, other| matches!((one, other), (Entry::Diagnostic(one), Entry::Diagnostic(other)) if one == other),
            );
            file.counts.errors -= listed - file.entries.len();
            counts += file.counts;
            memory += file.memory;
        }
        TestReport { path, scope, files, counts, memory, coverage: None, mutants: None, left_out: Vec::new() }
    }
}
