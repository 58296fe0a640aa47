//! What is kept of one file's run: its inputs and its passed tests.

use serde::{Deserialize, Serialize};

use super::Miss;
use super::inputs::FileInputs;
use super::passes::Passes;

#[derive(Clone, PartialEq)]
pub struct FileRecord {
    pub(super) head: Head,
    /// Encoded, since most runs need only their number.
    passes: Vec<u8>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub inputs: FileInputs,
    pub passed: u32,
    pub has_slow_tests: bool,
    pub program: Program,
}

/// What a cache holds of its file's `Run`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Program {
    None,
    /// The text of each file that the inputs list.
    Texts(Vec<String>),
    /// There was no room for it.
    LeftOut,
}

impl FileRecord {
    pub(super) fn new(head: Head, passes: &Passes) -> FileRecord {
        FileRecord { head, passes: encode(passes) }
    }

    pub fn inputs(&self) -> &FileInputs {
        &self.head.inputs
    }

    pub(super) fn passes(&self) -> Result<Passes, Miss> {
        postcard::from_bytes(&self.passes).map_err(|_| Miss::Damaged)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        [&encode(&self.head)[..], &self.passes].concat()
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<FileRecord, Miss> {
        let (head, passes) = postcard::take_from_bytes(bytes).map_err(|_| Miss::Damaged)?;
        Ok(FileRecord { head, passes: passes.into() })
    }
}

pub(super) fn encode(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data always encodes")
}
