//! Why a command could not start.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{LeftOut, Miss};

#[derive(Debug)]
pub enum UsageError {
    Unreadable(PathBuf, io::Error),
    Unwritable(PathBuf, io::Error),
    NotASourceFile(PathBuf),
    NoSourceFiles(EmptyFolder),
    NoSuchMethod(PathBuf, String),
    MethodWithoutTests(PathBuf, String),
    UnusableCache(PathBuf, Miss),
    NoProgramInCache(PathBuf),
    ProgramLeftOutOfCache(PathBuf),
    NoNativeCode(strict_native::Unsupported),
    CannotStart(io::Error),
    DamagedExecutable,
    AlreadyExists(PathBuf),
    NotAReport(PathBuf),
    LinkLeadsOut(PathBuf),
    NoTypeName(PathBuf),
    NameOfBaseType(String),
}

/// A folder in which a command found no source to cover.
#[derive(Debug)]
pub struct EmptyFolder {
    pub path: PathBuf,
    pub left_out: Vec<LeftOut>,
}

impl UsageError {
    pub(crate) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> UsageError {
        move |error| UsageError::Unwritable(path.into(), error)
    }

    pub(crate) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> UsageError {
        move |error| UsageError::Unreadable(path.into(), error)
    }
}

impl fmt::Display for UsageError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            UsageError::Unreadable(path, error) if error.kind() == io::ErrorKind::NotFound => {
                write!(out, "there is no file or folder `{}`", path.display())
            }
            UsageError::Unreadable(path, error) => write!(out, "cannot read `{}`: {error}", path.display()),
            UsageError::Unwritable(path, error) => write!(out, "cannot write `{}`: {error}", path.display()),
            UsageError::NotASourceFile(path) => write!(out, "`{}` is not a .strict file", path.display()),
            UsageError::NoSourceFiles(EmptyFolder { path, left_out }) => {
                write!(out, "the folder `{}` holds no .strict files", path.display())?;
                left_out.iter().try_for_each(|LeftOut { path, reason }| write!(out, "; `{path}` is left out: {reason}"))
            }
            UsageError::NotAReport(path) => {
                write!(out, "`{}` is no earlier report, and is left as it is; choose another name", path.display())
            }
            UsageError::LinkLeadsOut(path) => {
                write!(
                    out,
                    "cannot write `{}`: a link on that path leads out of the project, or nowhere",
                    path.display()
                )
            }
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
