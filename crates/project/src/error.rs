//! Why a command could not start.

use std::path::PathBuf;
use std::{fmt, io};

use crate::{Miss, PathError};

#[derive(Debug)]
pub enum UsageError {
    Path(PathError),
    NoSuchMethod(PathBuf, String),
    MethodWithoutTests(PathBuf, String),
    UnusableCache(PathBuf, Miss),
    NoProgramInCache(PathBuf),
    ProgramLeftOutOfCache(PathBuf),
    #[cfg(not(target_family = "wasm"))]
    NoNativeCode(strict_native::Unsupported),
    CannotStart(io::Error),
    DamagedExecutable,
    AlreadyExists(PathBuf),
    NoTypeName(PathBuf),
    NameOfBaseType(String),
}

impl From<PathError> for UsageError {
    fn from(error: PathError) -> UsageError {
        UsageError::Path(error)
    }
}

impl fmt::Display for UsageError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            UsageError::Path(error) => error.fmt(out),
            UsageError::ProgramLeftOutOfCache(path) => write!(
                out,
                "the program was left out of `{}` to save room; `strict test` on its source alone puts it in",
                path.display()
            ),
            UsageError::UnusableCache(path, miss) => {
                write!(out, "cannot run `{}`: {miss}; `strict test` on its source writes it anew", path.display())
            }
            UsageError::NoProgramInCache(path) => {
                write!(
                    out,
                    "`{}` holds no program: it is not the cache of a project's file with a `Run`",
                    path.display()
                )
            }
            #[cfg(not(target_family = "wasm"))]
            UsageError::NoNativeCode(reason) => write!(out, "{reason}; `strict run` and `strict test` work without it"),
            UsageError::CannotStart(error) => write!(out, "cannot start native code: {error}"),
            UsageError::DamagedExecutable => write!(out, "this executable is damaged"),
            UsageError::MethodWithoutTests(path, name) => {
                write!(out, "`{name}` in `{}` has no tests; write them first, below its header", path.display())
            }
            UsageError::AlreadyExists(path) => write!(out, "`{}` exists already, and is left as it is", path.display()),
            UsageError::NoTypeName(path) => {
                write!(out, "no type can be named after `{}`; use ASCII letters, as in `WordCount`", path.display())
            }
            UsageError::NameOfBaseType(name) => write!(out, "`{name}` is a base type; choose another name"),
            UsageError::NoSuchMethod(path, name) => write!(out, "`{}` has no method named `{name}`", path.display()),
        }
    }
}

impl std::error::Error for UsageError {}
