//! Which changes on disk can change an engine's results, for a front door that watches the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use strict_project::cache::EXTENSION;
use strict_workspace::{FileSystemRef, Place, default_file_system, file_system::FileKind, is_source_name};

/// As many as systems follow before they give up on a path.
const MOST_LINKS: usize = 40;

/// All paths are absolute, and have no links before their last part.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interests {
    /// Each is to be watched by itself, without its sub-folders.
    pub folders: BTreeSet<PathBuf>,
    /// The files and folders that tests asked about, and the files that linked sources lead to.
    read: BTreeSet<PathBuf>,
    /// The folders and links on the way to those.
    passed: BTreeSet<PathBuf>,
    /// Hidden and ignored folders. Only a source in one matters, since it has to be named as left out.
    skipped: BTreeSet<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiskChange {
    Written,
    /// Created, deleted or renamed.
    Moved,
}

impl Interests {
    pub(crate) fn of_project(place: Place, reads: impl Iterator<Item = PathBuf>) -> Interests {
        let files = place.files();
        let fs = files.file_system();
        let mut interests =
            Interests { folders: files.project_folders().into_iter().collect(), ..Interests::default() };
        // This path also tells when the folder becomes a repository.
        let mut paths = vec![files.root().join(".git/info/exclude")];
        paths.extend_from_slice(files.git_files());
        for folder in &interests.folders {
            let entries = fs.list(folder).into_iter().flatten().flatten();
            let links = entries.filter(|entry| entry.kind == FileKind::Link && is_source_name(&entry.name));
            paths.extend(links.map(|link| folder.join(link.name)));
        }
        interests.add_reads(fs, files.root(), paths.into_iter().chain(reads));
        interests.skipped = files.skipped_folders().cloned().collect();
        interests.folders.extend(interests.skipped.iter().cloned());
        interests
    }

    /// For a folder that is gone, and may come back.
    pub(crate) fn of_missing(fs: &FileSystemRef, folder: &Path) -> Interests {
        let mut interests = Interests::default();
        if let Some(around) = folder.ancestors().find(|around| fs.is_folder(around)) {
            interests.follow(fs, around, folder);
        }
        interests
    }

    pub(crate) fn add_reads(&mut self, fs: &FileSystemRef, root: &Path, paths: impl Iterator<Item = PathBuf>) {
        for path in paths.collect::<BTreeSet<_>>() {
            let end = self.follow(fs, root, &path);
            // A test may list a hidden or ignored folder.
            self.folders.extend(fs.is_folder(&end).then(|| end.clone()));
            self.read.insert(end);
        }
    }

    pub(crate) fn absorb(&mut self, other: Interests) {
        self.folders.extend(other.folders);
        self.read.extend(other.read);
        self.passed.extend(other.passed);
        self.skipped.extend(other.skipped);
    }

    /// Whether the file matters on disk even while unsaved text stands in for it as a source.
    pub fn is_read(&self, path: &Path) -> bool {
        path.ancestors().take(2).any(|path| self.read.contains(path))
    }

    /// Where the path leads, whether or not that exists. Any step on the way there can change it.
    fn follow(&mut self, fs: &FileSystemRef, root: &Path, path: &Path) -> PathBuf {
        let (mut reached, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return reached };
            let after = parts.as_path().to_owned();
            match part {
                std::path::Component::ParentDir => _ = reached.pop(),
                std::path::Component::CurDir => {}
                _ => reached.push(part),
            }
            rest = after;
            if root.starts_with(&reached) {
                continue;
            }
            self.folders.extend(reached.parent().filter(|folder| fs.is_folder(folder)).map(Path::to_owned));
            self.passed.insert(reached.clone());
            if let (Ok(target), ..MOST_LINKS) = (fs.read_link(&reached), links) {
                (rest, links) = (target.join(rest), links + 1);
                reached.pop();
            }
        }
    }

    /// Whether a change on disk matters.
    pub fn concern(&self, path: &Path, change: DiskChange) -> bool {
        let Some(name) = path.file_name() else { return true };
        if is_source_name(name) || name == ".gitignore" || self.read.contains(path) {
            return true;
        }
        if change == DiskChange::Written || path.extension().is_some_and(|extension| extension == EXTENSION) {
            return false;
        }
        let is_listed = path.parent().is_some_and(|folder| self.read.contains(folder));
        let is_in_skipped = path.parent().is_some_and(|folder| self.skipped.contains(folder));
        let is_new_folder = || !is_in_skipped && default_file_system().is_folder(path);
        is_listed || self.passed.contains(path) || self.folders.contains(path) || is_new_folder()
    }
}
