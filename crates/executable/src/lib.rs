//! Makes a standalone executable with no compiler and no linker, by joining a payload to one that exists.

mod elf;
mod output;

use std::path::PathBuf;
use std::{env, fmt, fs, io};

use strict_runtime::native::{self, Image};

pub use output::write;
pub use strict_launcher::payload;

static LAUNCHER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/launcher"));

#[derive(Debug)]
pub enum Error {
    Unsupported,
    /// The path, and what is there.
    Occupied(PathBuf, &'static str),
    NamedAsSource(PathBuf),
    Unwritable(PathBuf, io::Error),
    UnreadableSelf(io::Error),
    /// A packer or the like has changed the running executable.
    UnknownLayout,
}

/// An executable that runs the image's first entry as a program.
pub fn program(image: &Image) -> Result<Vec<u8>, Error> {
    elf::join(LAUNCHER, &image.to_bytes()).ok_or(Error::UnknownLayout)
}

/// A copy of the running executable, in which `payload::own` gives these bytes.
pub fn copy_of_self(payload: &[u8]) -> Result<Vec<u8>, Error> {
    // Unlike its path, this link still leads to the running file after an update has replaced it.
    let own = fs::read("/proc/self/exe").map_err(Error::UnreadableSelf)?;
    elf::join(&own, payload).ok_or(Error::UnknownLayout)
}

pub fn check_support() -> Result<(), Error> {
    if payload::IS_SUPPORTED && native::IS_SUPPORTED { Ok(()) } else { Err(Error::Unsupported) }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const ADVICE: &str = "choose another name with `-o`";
        match self {
            Error::Unsupported => write!(
                out,
                "`strict build` cannot make executables for {} on {} yet; use `strict run`",
                env::consts::OS,
                env::consts::ARCH
            ),
            Error::Occupied(path, what) => write!(out, "`{}` is {what}, and is left alone; {ADVICE}", path.display()),
            Error::NamedAsSource(path) => write!(out, "`{}` is the name of a source; {ADVICE}", path.display()),
            Error::Unwritable(path, error) => write!(out, "cannot write `{}`: {error}", path.display()),
            Error::UnreadableSelf(error) => write!(out, "cannot read the running executable to copy it: {error}"),
            Error::UnknownLayout => write!(out, "this executable has been packed or changed, so it cannot be copied"),
        }
    }
}

impl std::error::Error for Error {}
