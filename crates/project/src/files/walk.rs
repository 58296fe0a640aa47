//! Walks a tree of folders, leaving out hidden and git-ignored ones.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

/// `top` and the folders below it, each before its sub-folders. A folder that cannot be read is given, without them.
pub(super) fn folders(top: &Path) -> Vec<PathBuf> {
    let walk = WalkBuilder::new(top)
        .ignore(false)
        // One person's own ignore list must not change a verdict.
        .git_global(false)
        .filter_entry(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()))
        .build();
    let mut folders: Vec<_> = walk.flatten().map(|entry| entry.into_path()).collect();
    folders.sort_unstable();
    folders
}
