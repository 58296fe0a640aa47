//! The outside world as one trait, which a sandbox or a recorder can wrap.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// Becomes the error `<name>: <detail>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub name: &'static str,
    pub detail: String,
}

impl Failure {
    /// The name with which `write_output` reports that nobody reads any more, which ends the program quietly.
    pub const OUTPUT_CLOSED: &str = "OutputClosed";
    /// The name with which a host reports more bytes than `most`, which stops the program.
    pub const TOO_LARGE: &str = "OutOfMemory";
    /// The name with which a sandbox refuses, which stops the test.
    pub const REFUSED: &str = "Refused";

    pub fn new(name: &'static str, detail: impl Into<String>) -> Failure {
        Failure { name, detail: detail.into() }
    }
}

pub type HostResult<T> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Directory,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metadata {
    pub kind: EntryKind,
    pub length: u64,
    /// In Unix seconds.
    pub modified: f64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirectoryEntry {
    pub name: OsString,
    pub kind: EntryKind,
}

/// A change to the file system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    Write(&'a [u8]),
    /// To the end of the file, which is created if need be.
    Append(&'a [u8]),
    /// To this path.
    Rename(&'a str),
    DeleteFile,
    /// With any missing parents.
    CreateDirectory,
    /// With all that it holds.
    DeleteDirectory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// With its line break. Empty only at the end of the input.
    Line,
    All,
    /// The bytes of one character or escape sequence. Empty if none comes within the time, and the failure
    /// `EndOfInput` at the end.
    Key(Duration),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProcessOutput {
    pub exit_code: i32,
    pub output: Vec<u8>,
    pub error: Vec<u8>,
}

/// Holds a file's lock until it is dropped.
pub type Lock = Box<dyn std::any::Any>;

/// Paths are as the program wrote them, or absolute once it has changed its folder. `most` is the number of bytes that the program has room for.
pub trait Host {
    fn read_file(&mut self, path: &str, most: usize) -> HostResult<Vec<u8>>;
    /// `None` if nothing is there.
    fn metadata(&mut self, path: &str) -> HostResult<Option<Metadata>>;
    /// In any order.
    fn list_directory(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>>;
    fn current_directory(&mut self) -> HostResult<String>;
    fn temporary_directory(&mut self) -> HostResult<String>;
    fn variable(&mut self, name: &str) -> HostResult<Option<String>>;
    /// In Unix seconds.
    fn now(&mut self) -> HostResult<f64>;
    /// The seconds since the host was made, on a clock that never goes back.
    fn elapsed(&mut self) -> HostResult<f64>;
    /// Where the numbers of `Random` start.
    fn random_seed(&mut self) -> u64;

    fn change(&mut self, path: &str, change: Change) -> HostResult<()>;
    /// Creates the file if need be. `None` if its lock is held already.
    fn lock(&mut self, path: &str) -> HostResult<Option<Lock>> {
        Err(Failure::new("AccessDenied", format!("{path} cannot be locked here")))
    }
    /// What all spellings of a file's path have in common, to find its lock by. The program never sees it.
    fn lock_key(&mut self, path: &str) -> Option<PathBuf> {
        Some(path.into())
    }
    /// The absolute path of a folder that the program wants to work in. The host's own folder never changes.
    fn locate_directory(&mut self, path: &str) -> HostResult<String> {
        Err(Failure::new("AccessDenied", format!("{path} cannot become the current folder here")))
    }
    /// It runs in the `folder`, or else in the host's.
    fn run_tool(
        &mut self,
        name: &str,
        arguments: &[String],
        folder: Option<&str>,
        time: Duration,
        most: usize,
    ) -> HostResult<ProcessOutput>;
    fn wait(&mut self, time: Duration) -> HostResult<()>;
    fn read_input(&mut self, amount: Input, most: usize) -> HostResult<Vec<u8>>;

    fn write_output(&mut self, bytes: &[u8]) -> HostResult<()>;

    /// For standard error.
    fn write_complaint(&mut self, bytes: &[u8]) -> HostResult<()> {
        self.write_output(bytes)
    }

    /// How code that reads an error's trace sees the path of a source.
    fn path_in_trace(&self, shown: &str) -> String {
        shown.into()
    }

    fn output_is_terminal(&mut self) -> bool {
        false
    }

    fn input_is_terminal(&mut self) -> bool {
        false
    }
}
