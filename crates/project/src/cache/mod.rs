//! Reuses results, from `.strictbinary` files or from memory. `inputs` says when that is right.
//!
//! A file whose inputs are unchanged keeps its whole result, without being analysed. Any other file is analysed, and
//! each of its tests runs unless its fingerprint is among the recorded passes.

mod bundle;
pub mod inputs;
mod passes;
mod record;
pub(crate) mod store;
mod tester;

use std::fmt;

pub(crate) use bundle::Bundle;
pub(crate) use inputs::ReadLog;
pub(crate) use passes::PassCache;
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Miss {
    NoCache,
    Unreadable(String),
    NotACache,
    Damaged,
    OtherVersion,
    /// It is not signed with the key of this user.
    OtherKey,
    NoKey,
    OtherOptions,
    /// Its tests read files, and the way to those starts elsewhere now.
    Moved,
    ProgramLeftOut,
    /// A source, or a file or folder that a test read.
    Changed(String),
    OtherMeaning(String),
    /// The file reaches too many others to list them, and some file of the project changed.
    ProjectChanged,
    NotRepeatable,
    SlowTests,
    SomeTestsOnly,
}

impl fmt::Display for Miss {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Miss::NoCache => write!(out, "there is none"),
            Miss::Unreadable(reason) => write!(out, "it cannot be read: {reason}"),
            Miss::NotACache => write!(out, "it is not a cache of Strict"),
            Miss::Damaged => write!(out, "it is damaged or cut short"),
            Miss::OtherVersion => write!(out, "another version of Strict wrote it"),
            Miss::OtherKey => write!(out, "it is not signed with your key"),
            Miss::NoKey => write!(out, "you have no key to check it with"),
            Miss::Moved => write!(out, "the file has another place in the project"),
            Miss::ProgramLeftOut => write!(out, "it does not hold the program"),
            Miss::OtherOptions => write!(out, "it was written with other options"),
            Miss::Changed(path) => write!(out, "{path} has changed"),
            Miss::OtherMeaning(name) => write!(out, "the name {name} leads to another file"),
            Miss::ProjectChanged => write!(out, "a file of the project has changed"),
            Miss::NotRepeatable => write!(out, "a test read the clock, the current folder, Random or a trace"),
            Miss::SlowTests => write!(out, "the file has slow tests"),
            Miss::SomeTestsOnly => write!(out, "only some of its tests were asked for"),
        }
    }
}
