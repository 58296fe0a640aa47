//! The files and folders that tests read, as questions that can be asked again.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use strict_runtime::{DirectoryEntry, Host, HostResult, Metadata};
use strict_workspace::{Digest, Files};

use super::Miss;
use crate::access::sandbox::Sandbox;

/// No test has room for more.
const MOST_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Read {
    Content,
    Metadata,
    Listing,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Answered {
    read: Read,
    pub path: String,
    answer: Digest,
}

/// Where a sandbox notes its answers.
#[derive(Clone, Default)]
pub struct ReadLog(Rc<RefCell<FxHashSet<(Read, String, Digest)>>>);

impl ReadLog {
    pub fn content(&self, path: &str, answer: &HostResult<Vec<u8>>) {
        self.note(Read::Content, path, answer, |bytes| Digest::of_bytes(bytes));
    }

    /// Without the time, which makes a test that looks at it unrepeatable.
    pub fn metadata(&self, path: &str, answer: &HostResult<Option<Metadata>>) {
        self.note(Read::Metadata, path, answer, |found| {
            Digest::of(found.map(|found| (found.kind as u8, found.length)))
        });
    }

    pub fn listing(&self, path: &str, answer: &HostResult<Vec<DirectoryEntry>>) {
        self.note(Read::Listing, path, answer, |entries| {
            let mut entries: Vec<_> = entries.iter().map(|entry| (&entry.name, entry.kind as u8)).collect();
            entries.sort_unstable();
            Digest::of(entries)
        });
    }

    fn note<T>(&self, read: Read, path: &str, answer: &HostResult<T>, digest: impl FnOnce(&T) -> Digest) {
        let answer = Digest::of(answer.as_ref().map(digest).map_err(|failure| (failure.name, &failure.detail)));
        self.0.borrow_mut().insert((read, path.into(), answer));
    }

    pub(super) fn take(&self) -> Vec<Answered> {
        let mut reads: Vec<_> =
            self.0.take().into_iter().map(|(read, path, answer)| Answered { read, path, answer }).collect();
        reads.sort_unstable();
        reads
    }
}

/// Asks each question once in a run, through a sandbox like that of the tests.
pub(super) struct Rereader {
    sandbox: Sandbox,
    log: ReadLog,
    answers: FxHashMap<(Read, String), Digest>,
}

impl Rereader {
    pub fn new(files: &Files) -> Rereader {
        let log = ReadLog::default();
        Rereader { sandbox: Sandbox::of(files).noting_reads_in(log.clone()), log, answers: FxHashMap::default() }
    }

    pub fn confirm(&mut self, reads: &[Answered]) -> Result<(), Miss> {
        match reads.iter().find(|earlier| self.answer(earlier.read, &earlier.path) != earlier.answer) {
            Some(changed) => Err(Miss::Changed(changed.path.clone())),
            None => Ok(()),
        }
    }

    fn answer(&mut self, read: Read, path: &str) -> Digest {
        *self.answers.entry((read, path.into())).or_insert_with(|| {
            match read {
                Read::Content => drop(self.sandbox.read_file(path, MOST_BYTES)),
                Read::Metadata => drop(self.sandbox.metadata(path)),
                Read::Listing => drop(self.sandbox.list_directory(path)),
            }
            self.log.take().pop().expect("the sandbox notes every read").answer
        })
    }
}
