//! Why a path cannot be used.

use std::io;
use std::path::{Path, PathBuf};

use crate::LeftOut;

#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("{}", why_unreadable(.0, .1))]
    Unreadable(PathBuf, io::Error),
    #[error("cannot write `{}`: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
    #[error("`{}` is not a .strict file", .0.display())]
    NotASourceFile(PathBuf),
    #[error("the folder `{}` holds no .strict files{}", .0.display(), listed(.1))]
    NoSourceFiles(PathBuf, Vec<LeftOut>),
    #[error("`{}` is no earlier report, and is left as it is; choose another name", .0.display())]
    NotAReport(PathBuf),
    #[error("cannot write `{}`: a link on that path leads out of the project, or nowhere", .0.display())]
    LinkLeadsOut(PathBuf),
}

impl PathError {
    pub fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> PathError {
        move |error| PathError::Unwritable(path.into(), error)
    }

    pub fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> PathError {
        move |error| PathError::Unreadable(path.into(), error)
    }
}

fn why_unreadable(path: &Path, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => format!("there is no file or folder `{}`", path.display()),
        _ => format!("cannot read `{}`: {error}", path.display()),
    }
}

fn listed(left_out: &[LeftOut]) -> String {
    left_out.iter().map(|LeftOut { path, reason }| format!("; `{path}` is left out: {reason}")).collect()
}
