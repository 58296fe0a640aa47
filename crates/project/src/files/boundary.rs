//! Where a project ends. That decides which types its code finds, and which files its unit tests may read.
//!
//! All paths here are absolute, and without links.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static HOME: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::home_dir()?.canonicalize().ok());

/// Whether the folder holds much besides a project: it is the user's home, or the top of the file system.
/// Each folder in it is a project by itself, and the sources directly in it see only each other.
pub(crate) fn is_shared(folder: &Path) -> bool {
    folder.parent().is_none() || HOME.as_deref() == Some(folder)
}

pub(super) fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists() && !is_shared(folder)
}

/// The folder and those around it that one project could span, innermost first.
fn enclosing(folder: &Path) -> impl Iterator<Item = &Path> {
    folder.ancestors().take_while(|around| !is_shared(around))
}

pub(super) fn repository_of(folder: &Path) -> Option<&Path> {
    enclosing(folder).find(|around| is_repository(around))
}

/// The root of a folder's project: its repository, or else the folder that the user has named, which holds it.
pub(super) fn root_of<'a>(folder: &'a Path, named: &Path) -> &'a Path {
    let outermost_named = || enclosing(folder).take_while(|around| around.starts_with(named)).last();
    repository_of(folder).or_else(outermost_named).unwrap_or(folder)
}

/// Whether the path is part of the project with this root. A home within a project is not.
pub(crate) fn belongs_to(root: &Path, path: &Path) -> bool {
    path.starts_with(root) && !path.ancestors().take_while(|around| around.starts_with(root)).any(is_shared)
}
