//! Reuses results, from `.strictbinary` files or from memory. `inputs` says when that is right.
//!
//! A file whose inputs are unchanged keeps its whole result, without being analysed. Any other file is analysed, and
//! each of its tests runs unless its fingerprint is among the recorded passes.
//!
//! The cache of a file with a `Run` also holds its `program` as IR, and the `images` that were compiled of that.

#[cfg(not(target_family = "wasm"))]
mod images;
pub mod inputs;
mod passes;
mod program;
mod record;
pub(crate) mod store;
mod tester;

#[cfg(not(target_family = "wasm"))]
pub(crate) use images::{ImageCache, ImageKind};
pub(crate) use inputs::ReadLog;
pub(crate) use passes::PassCache;
pub(crate) use program::CachedProgram;
pub use record::FileRecord;
pub use store::{EXTENSION, cache_with_body};
pub use tester::{Tested, Tester};

/// Whether a run may use `.strictbinary` files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Caching {
    #[default]
    Off,
    Read,
    ReadAndWrite,
}

impl Caching {
    pub fn without_writing(self) -> Caching {
        if self == Caching::Off { Caching::Off } else { Caching::Read }
    }
}

/// What became of a file's earlier result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Reuse {
    #[default]
    NotTried,
    Whole,
    /// The file was analysed again. Single tests may have been reused all the same.
    Missed(Miss),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Miss {
    #[error("there is none")]
    NoCache,
    #[error("it cannot be read: {0}")]
    Unreadable(String),
    #[error("it is not a cache of Strict")]
    NotACache,
    #[error("it is damaged or cut short")]
    Damaged,
    #[error("another version of Strict wrote it")]
    OtherVersion,
    /// It is not signed with the key of this user.
    #[error("it is not signed with your key")]
    OtherKey,
    #[error("you have no key to check it with")]
    NoKey,
    #[error("it was written with other options")]
    OtherOptions,
    /// Its tests read files, and the way to those starts elsewhere now.
    #[error("the file has another place in the project")]
    Moved,
    #[error("it does not hold the program")]
    ProgramLeftOut,
    /// A source, or a file or folder that a test read.
    #[error("{0} has changed")]
    Changed(String),
    #[error("the name {0} leads to another file")]
    OtherMeaning(String),
    /// The file reaches too many others to list them, and some file of the project changed.
    #[error("a file of the project has changed")]
    ProjectChanged,
    #[error("a test read the clock, the current folder, Random or a trace")]
    NotRepeatable,
    #[error("the file has slow tests")]
    SlowTests,
    #[error("only some of its tests were asked for")]
    SomeTestsOnly,
}
