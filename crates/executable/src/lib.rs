//! Makes a standalone executable with no compiler and no linker, by joining a payload to a *carrier* that exists.
//!
//! A program's carrier is the launcher, and that of tests is the tester. `build.rs` embeds them.

mod elf;
mod format;
mod mach_o;
mod output;
mod patch;
mod pe;

use std::borrow::Cow;
use std::path::PathBuf;
use std::{env, fmt, fs, io};

use strict_runtime::native::{Image, Target};

use format::Format;
pub use output::write;
use patch::Patch;
pub use strict_launcher::payload;

/// Each with the name of its target.
type Carriers = [(&'static str, &'static [u8])];

static LAUNCHERS: &Carriers = include!(concat!(env!("OUT_DIR"), "/launcher.rs"));
static TESTERS: &Carriers = include!(concat!(env!("OUT_DIR"), "/tester.rs"));

pub struct Executable {
    carrier: Cow<'static, [u8]>,
    patch: Patch,
}

impl Executable {
    pub fn size(&self) -> usize {
        self.patch.size()
    }
}

#[derive(Debug)]
pub enum Error {
    /// This computer is none of the targets.
    UnknownHost,
    NoCarrier(Target),
    /// The path, and what is there.
    Occupied(PathBuf, &'static str),
    NamedAsSource(PathBuf),
    Unwritable(PathBuf, io::Error),
    UnreadableSelf(io::Error),
    /// A packer or the like has changed the carrier.
    UnknownLayout,
}

/// An executable that runs the image's first entry as a program.
pub fn program(target: Target, image: &Image) -> Result<Executable, Error> {
    join(target, find(LAUNCHERS, target)?.into(), &image.to_bytes())
}

/// An executable in which `payload::own` gives these tests.
pub fn tests(target: Target, tests: &[u8]) -> Result<Executable, Error> {
    match find(TESTERS, target) {
        // A tester would add minutes to a build from source, and `strict` can do all that it does.
        Err(_) if Target::HOST == Some(target) => {
            join(target, read_self().map_err(Error::UnreadableSelf)?.into(), tests)
        }
        tester => join(target, tester?.into(), tests),
    }
}

pub fn check_support(target: Target) -> Result<(), Error> {
    find(LAUNCHERS, target).map(drop)
}

fn find(carriers: &Carriers, target: Target) -> Result<&'static [u8], Error> {
    let found = carriers.iter().find(|(name, _)| *name == target.name());
    found.map(|&(_, carrier)| carrier).ok_or(Error::NoCarrier(target))
}

fn join(target: Target, carrier: Cow<'static, [u8]>, payload: &[u8]) -> Result<Executable, Error> {
    let patch = Format::of_system(target.system()).join(&carrier, payload).ok_or(Error::UnknownLayout)?;
    Ok(Executable { carrier, patch })
}

fn read_self() -> io::Result<Vec<u8>> {
    // Unlike its path, this link still leads to the running file after an update has replaced it.
    if cfg!(target_os = "linux") { fs::read("/proc/self/exe") } else { fs::read(env::current_exe()?) }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const ADVICE: &str = "choose another name with `-o`";
        match self {
            Error::UnknownHost => write!(
                out,
                "`strict build` cannot make executables for {} on {}; use `strict run`, or name a `--target`",
                env::consts::OS,
                env::consts::ARCH
            ),
            Error::NoCarrier(target) => write!(
                out,
                "this `strict` was compiled from source, and has no launcher for {target}; install a release, which \
                 builds for every system (see docs/install.md), or compile one with `release/binaries` in a checkout"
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
