//! What is kept of one file's run: its inputs, its passed tests, and its program.

use serde::{Deserialize, Serialize};
use strict_workspace::Digest;

use super::Miss;
use super::inputs::FileInputs;
use super::passes::Passes;

#[derive(Clone, PartialEq)]
pub struct FileRecord {
    pub(super) head: Head,
    /// Encoded, since most runs need only their number.
    passes: Vec<u8>,
    /// The encoded IR. Empty unless the head has `Program::Code`.
    pub(super) code: Vec<u8>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub inputs: FileInputs,
    pub passed: u32,
    pub has_slow_tests: bool,
    pub program: Program,
}

/// What a cache holds of its file's `Run`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Program {
    None,
    /// With the digest of the code, by which its images name it.
    Code(Digest),
    /// There was no room for it, or the record is not written.
    LeftOut,
}

impl FileRecord {
    pub(super) fn new(head: Head, passes: &Passes, code: Vec<u8>) -> FileRecord {
        FileRecord { head, passes: encode(passes), code }
    }

    pub fn inputs(&self) -> &FileInputs {
        &self.head.inputs
    }

    pub(super) fn passes(&self) -> Result<Passes, Miss> {
        postcard::from_bytes(&self.passes).map_err(|_| Miss::Damaged)
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        [&encode(&(&self.head, self.passes.len()))[..], &self.passes, &self.code].concat()
    }

    pub(super) fn decode(bytes: &[u8]) -> Result<FileRecord, Miss> {
        let ((head, length), rest) = postcard::take_from_bytes(bytes).map_err(|_| Miss::Damaged)?;
        let (passes, code) = rest.split_at_checked(length).ok_or(Miss::Damaged)?;
        Ok(FileRecord { head, passes: passes.into(), code: code.into() })
    }
}

pub(super) fn encode(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data always encodes")
}
