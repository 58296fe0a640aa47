//! Why a path cannot be used.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::LeftOut;

#[derive(Debug)]
pub enum PathError {
    Unreadable(PathBuf, io::Error),
    Unwritable(PathBuf, io::Error),
    NotASourceFile(PathBuf),
    NoSourceFiles(EmptyFolder),
    NotAReport(PathBuf),
    LinkLeadsOut(PathBuf),
}

/// A folder in which a command found no source to cover.
#[derive(Debug)]
pub struct EmptyFolder {
    pub path: PathBuf,
    pub left_out: Vec<LeftOut>,
}

impl PathError {
    pub fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> PathError {
        move |error| PathError::Unwritable(path.into(), error)
    }

    pub fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> PathError {
        move |error| PathError::Unreadable(path.into(), error)
    }
}

impl fmt::Display for PathError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PathError::Unreadable(path, error) if error.kind() == io::ErrorKind::NotFound => {
                write!(out, "there is no file or folder `{}`", path.display())
            }
            PathError::Unreadable(path, error) => write!(out, "cannot read `{}`: {error}", path.display()),
            PathError::Unwritable(path, error) => write!(out, "cannot write `{}`: {error}", path.display()),
            PathError::NotASourceFile(path) => write!(out, "`{}` is not a .strict file", path.display()),
            PathError::NoSourceFiles(EmptyFolder { path, left_out }) => {
                write!(out, "the folder `{}` holds no .strict files", path.display())?;
                left_out.iter().try_for_each(|LeftOut { path, reason }| write!(out, "; `{path}` is left out: {reason}"))
            }
            PathError::NotAReport(path) => {
                write!(out, "`{}` is no earlier report, and is left as it is; choose another name", path.display())
            }
            PathError::LinkLeadsOut(path) => {
                let path = path.display();
                write!(out, "cannot write `{path}`: a link on that path leads out of the project, or nowhere")
            }
        }
    }
}

impl std::error::Error for PathError {}
