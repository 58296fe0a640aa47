//! The one rule for reuse: a result holds for as long as its inputs are the same.
//!
//! A result has two kinds of input: code, and the files that the code read while it ran. One that saw anything else,
//! such as the clock, is never reused. Files are compared by reading them again (`reads`). Code is compared by hash,
//! in one of two ways:
//!
//! - A test or a mutant has a *fingerprint*: the hash of all checked code that it can reach. Its result is a `Cached`
//!   in a `ResultTable`, under that fingerprint. This is exact, but the file has to be analysed first.
//! - A whole file has `FileInputs`, which list the sources and bodies that its analysis read (`sources`). They can be
//!   checked without any analysis. An editor need not even do that while an edit misses their `Dependencies`,
//!   and after one within bodies it tests only the `methods` that read those.

mod bodies;
mod methods;
mod reads;
pub(super) mod sources;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strict_analysis::sources::FileId;
use strict_analysis::{Fingerprints, Program, Test, TestForm};
use strict_testing::Sampling;
use strict_workspace::{Digest, Files};

use super::Miss;
use crate::Options;
pub use bodies::changed_bodies;
pub use methods::MethodInputs;
pub(crate) use reads::{FileRead, ReadChecker, ReadLog};
pub use sources::{Dependencies, SourceInputs};

/// A result, and the files that were read for it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cached<T> {
    pub result: T,
    pub reads: Vec<FileRead>,
}

/// Results by the fingerprints of their code.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct ResultTable<T>(pub BTreeMap<Digest, Cached<T>>);

impl<T> Default for ResultTable<T> {
    fn default() -> Self {
        ResultTable(BTreeMap::new())
    }
}

impl<T> ResultTable<T> {
    /// The result for this code, unless a file that it read has changed.
    pub fn get(&self, fingerprint: Digest, tracker: &mut InputTracker) -> Option<&Cached<T>> {
        self.0.get(&fingerprint).filter(|cached| tracker.reads.check(&cached.reads).is_ok())
    }
}

/// All that the result of a whole file depends on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FileInputs {
    pub(super) options: Digest,
    pub(super) sources: SourceInputs,
    /// Of all tests.
    pub(super) reads: Vec<FileRead>,
    /// From the root. It decides which paths the tests tried.
    pub(super) folder: String,
    /// No test saw anything that is not listed here.
    pub(super) is_repeatable: bool,
}

impl FileInputs {
    /// Checks that none has changed.
    pub(super) fn check(&self, file: FileId, tracker: &mut InputTracker) -> Result<Option<Dependencies>, Miss> {
        if self.options != tracker.options {
            return Err(Miss::OtherOptions);
        }
        let dependencies = self.sources.check(tracker.files, file)?;
        if self.has_moved(tracker.files, file) {
            return Err(Miss::Moved);
        }
        tracker.reads.check(&self.reads)?;
        if self.is_repeatable { Ok(dependencies) } else { Err(Miss::NotRepeatable) }
    }

    /// Whether the file's tests would now try other paths beside it.
    pub(super) fn has_moved(&self, files: &Files, file: FileId) -> bool {
        !self.reads.is_empty() && self.folder != files.folder_from_root(file)
    }

    pub fn sources(&self) -> &SourceInputs {
        &self.sources
    }

    pub fn are_only_sources(&self) -> bool {
        self.is_repeatable && self.reads.is_empty()
    }

    /// The paths that the tests asked about, as they wrote them.
    pub fn paths_read(&self) -> impl Iterator<Item = &str> {
        self.reads.iter().map(|read| &*read.path)
    }
}

/// One thread's view of the inputs as they are now.
pub(crate) struct InputTracker<'a> {
    files: &'a Files,
    sampling: Sampling,
    /// Of the options that can change a verdict.
    pub options: Digest,
    pub fingerprints: Fingerprints<'a>,
    reads: ReadChecker,
}

impl<'a> InputTracker<'a> {
    pub fn new(files: &'a Files, &Options { untested, sampling, .. }: &Options) -> Self {
        let fingerprints = Fingerprints::new(|file| u128::from_le_bytes(files.identity(file).0));
        let options = Digest::of((untested as u8, sampling));
        InputTracker { files, sampling, options, fingerprints, reads: ReadChecker::new(files) }
    }

    /// Of a loaded test. `quoted` is the source text that its result repeats, if any.
    pub fn fingerprint(&mut self, program: &mut Program, test: &Test, quoted: &str) -> Digest {
        let sampling = matches!(test.form, TestForm::Property(_)).then_some(self.sampling);
        Digest::of((self.fingerprints.of_test(program, test), sampling, quoted))
    }
}
