//! Which changes on disk can change an engine's results, for a front door that watches the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::UsageError;
use crate::cache::EXTENSION;
use crate::files::{Place, is_source_name};

/// All paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Interests {
    /// Each is to be watched by itself, without its sub-folders.
    pub folders: BTreeSet<PathBuf>,
    /// The files and folders that tests asked about.
    read: BTreeSet<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiskChange {
    Written,
    /// Created, deleted or renamed.
    Moved,
}

impl Interests {
    pub(crate) fn new(folder: &Path, reads: impl Iterator<Item = PathBuf>) -> Result<Interests, UsageError> {
        let mut folders: BTreeSet<_> = Place::new(folder)?.files().project_folders().into_iter().collect();
        let mut read: BTreeSet<_> = reads.collect();
        read.extend(read.iter().filter_map(|path| path.canonicalize().ok()).collect::<Vec<_>>());
        // A test may read inside a hidden or ignored folder, or ask about one that is still to be made.
        let nearest =
            read.iter().filter_map(|path| path.ancestors().find(|folder| folder.is_dir())?.canonicalize().ok());
        folders.extend(nearest);
        Ok(Interests { folders, read })
    }

    pub fn concern(&self, path: &Path, change: DiskChange) -> bool {
        let Some(name) = path.file_name() else { return true };
        if is_source_name(name) || name == ".gitignore" || self.read.contains(path) {
            return true;
        }
        if change == DiskChange::Written || path.extension().is_some_and(|extension| extension == EXTENSION) {
            return false;
        }
        let is_listed = path.parent().is_some_and(|folder| self.read.contains(folder));
        is_listed || self.folders.contains(path) || path.is_dir()
    }
}
