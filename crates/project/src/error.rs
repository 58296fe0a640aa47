//! Why a command could not start.

use std::io;
use std::path::PathBuf;

use crate::{Miss, PathError};

#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("`{}` has no method named `{}`", .0.display(), .1)]
    NoSuchMethod(PathBuf, String),
    #[error("`{}` in `{}` has no tests; write them first, below its header", .1, .0.display())]
    MethodWithoutTests(PathBuf, String),
    #[error("cannot run `{}`: {}; `strict test` on its source writes it anew", .0.display(), .1)]
    UnusableCache(PathBuf, Miss),
    #[error("`{}` holds no program: it is not the cache of a project's file with a `Run`", .0.display())]
    NoProgramInCache(PathBuf),
    #[error("the program was left out of `{}` to save room; `strict test` on its source alone puts it in", .0.display())]
    ProgramLeftOutOfCache(PathBuf),
    #[cfg(not(target_family = "wasm"))]
    #[error("{0}; `strict run` and `strict test` work without it")]
    NoNativeCode(#[from] strict_native::Unsupported),
    #[error("cannot start native code: {0}")]
    CannotStart(io::Error),
    #[error("this executable is damaged")]
    DamagedExecutable,
    #[error("`{}` exists already, and is left as it is", .0.display())]
    AlreadyExists(PathBuf),
    #[error("no type can be named after `{}`; use ASCII letters, as in `WordCount`", .0.display())]
    NoTypeName(PathBuf),
    #[error("`{0}` is a base type; choose another name")]
    NameOfBaseType(String),
}
