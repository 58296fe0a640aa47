//! Where a project ends. That decides which types its code finds, and which files its unit tests may read.
//!
//! All paths here are absolute, and without links.

use std::ffi::OsStr;
use std::path::Path;

use crate::FileSystemRef;

/// The folders of version control. They may hold credentials, and copies of sources.
const HISTORIES: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

pub(crate) fn is_history(name: &OsStr) -> bool {
    HISTORIES.iter().any(|history| name.eq_ignore_ascii_case(history))
}

/// Whether the folder holds much besides a project: it is the user's home, or the top of the file system.
/// Each folder in it is a project by itself, and the sources directly in it see only each other.
pub fn is_shared(fs: &FileSystemRef, folder: &Path) -> bool {
    folder.parent().is_none() || fs.home_folder() == Some(folder)
}

pub(crate) fn is_repository(fs: &FileSystemRef, folder: &Path) -> bool {
    fs.info(&folder.join(".git")).is_ok() && !is_shared(fs, folder)
}

/// The folder and those around it that one project could span, innermost first.
fn enclosing<'a>(fs: &FileSystemRef, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
    folder.ancestors().take_while(|around| !is_shared(fs, around))
}

pub(crate) fn repository_of<'a>(fs: &FileSystemRef, folder: &'a Path) -> Option<&'a Path> {
    enclosing(fs, folder).find(|around| is_repository(fs, around))
}

/// The root of a folder's project: its repository, or else the folder that the user has named, which holds it.
pub(crate) fn root_of<'a>(fs: &FileSystemRef, folder: &'a Path, named: &Path) -> &'a Path {
    let outermost_named = || enclosing(fs, folder).take_while(|around| around.starts_with(named)).last();
    repository_of(fs, folder).or_else(outermost_named).unwrap_or(folder)
}

/// Whether the path is part of the project with this root. A history or a home within a project is not.
pub(crate) fn belongs_to(fs: &FileSystemRef, root: &Path, path: &Path) -> bool {
    let Ok(below) = path.strip_prefix(root) else { return false };
    let mut way_up = path.ancestors().take_while(|around| around.starts_with(root));
    !below.iter().any(is_history) && !way_up.any(|around| is_shared(fs, around))
}

/// Whether the unit tests of the project may read the path. A repository that was cloned into the project is another
/// project. A submodule, whose `.git` is a file, is part of it.
pub fn is_open_to_tests(fs: &FileSystemRef, root: &Path, path: &Path) -> bool {
    let mut below_root = path.ancestors().take_while(|around| *around != root);
    belongs_to(fs, root, path) && !fs.is_key(path) && !below_root.any(|around| fs.is_folder(&around.join(".git")))
}
