//! The files and folders that tests read, as questions that can be asked again.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strict_runtime::{DirectoryEntry, Host, HostResult, Metadata};
use strict_workspace::{Digest, Files};

use crate::Miss;
use crate::access::sandbox::Sandbox;

/// No test has room for more.
const MOST_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum ReadKind {
    Content,
    Metadata,
    Listing,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FileRead {
    kind: ReadKind,
    pub path: String,
    answer: Digest,
}

/// Where a sandbox notes its answers.
#[derive(Clone, Default)]
pub(crate) struct ReadLog(Rc<RefCell<BTreeSet<FileRead>>>);

impl ReadLog {
    pub fn content(&self, path: &str, answer: &HostResult<Vec<u8>>) {
        self.note(ReadKind::Content, path, answer, |bytes| Digest::of_bytes(bytes));
    }

    /// Without the time, which makes a test that looks at it unrepeatable.
    pub fn metadata(&self, path: &str, answer: &HostResult<Option<Metadata>>) {
        self.note(ReadKind::Metadata, path, answer, |found| {
            Digest::of(found.map(|found| (found.kind as u8, found.length)))
        });
    }

    pub fn listing(&self, path: &str, answer: &HostResult<Vec<DirectoryEntry>>) {
        self.note(ReadKind::Listing, path, answer, |entries| {
            let mut entries: Vec<_> = entries.iter().map(|entry| (&entry.name, entry.kind as u8)).collect();
            entries.sort_unstable();
            Digest::of(entries)
        });
    }

    fn note<T>(&self, kind: ReadKind, path: &str, answer: &HostResult<T>, digest: impl FnOnce(&T) -> Digest) {
        let answer = Digest::of(answer.as_ref().map(digest).map_err(|failure| (failure.name, &failure.detail)));
        self.0.borrow_mut().insert(FileRead { kind, path: path.into(), answer });
    }

    pub fn take(&self) -> Vec<FileRead> {
        self.0.take().into_iter().collect()
    }
}

/// Asks each question once in a run, through a sandbox like that of the tests.
pub(crate) struct ReadChecker {
    sandbox: Sandbox,
    log: ReadLog,
    answers: FxHashMap<(ReadKind, String), Digest>,
}

impl ReadChecker {
    pub fn new(files: &Files) -> ReadChecker {
        let log = ReadLog::default();
        ReadChecker { sandbox: Sandbox::of(files).noting_reads_in(log.clone()), log, answers: FxHashMap::default() }
    }

    pub fn check(&mut self, reads: &[FileRead]) -> Result<(), Miss> {
        match reads.iter().find(|earlier| self.answer(earlier.kind, &earlier.path) != earlier.answer) {
            Some(changed) => Err(Miss::Changed(changed.path.clone())),
            None => Ok(()),
        }
    }

    fn answer(&mut self, kind: ReadKind, path: &str) -> Digest {
        *self.answers.entry((kind, path.into())).or_insert_with(|| {
            match kind {
                ReadKind::Content => drop(self.sandbox.read_file(path, MOST_BYTES)),
                ReadKind::Metadata => drop(self.sandbox.metadata(path)),
                ReadKind::Listing => drop(self.sandbox.list_directory(path)),
            }
            self.log.take().pop().expect("the sandbox notes every read").answer
        })
    }
}
