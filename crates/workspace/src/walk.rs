//! Walks a tree of folders. It enters no link, and a hidden or ignored folder only for the sources that git tracks.

use std::ffi::OsStr;
use std::iter;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::Match;
use ignore::gitignore::Gitignore;

use crate::file_system::{FileKind, FolderEntry};
use crate::git::{self, Repository, Tracked};
use crate::{FileSystemRef, boundary, is_source_name};

#[derive(Clone, Default)]
pub(super) struct Walk {
    /// Sorted, so each stands before its sub-folders. A folder that cannot be read is among them.
    pub folders: Vec<PathBuf>,
    /// All else that is a source or could hold some, sorted.
    pub skipped: Vec<(PathBuf, Skip)>,
    /// The files of git that it rests on.
    pub git_files: Vec<PathBuf>,
}

/// Why the walk passed something over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Skip {
    IgnoredFolder,
    HiddenFolder,
    LinkedFolder,
    HiddenFile,
    DanglingLink,
    NoFile,
    OtherCase,
    History,
    EmptySubmodule,
    NotCheckedOut,
}

/// What the folders around one say about its entries.
#[derive(Clone, Default)]
struct Surroundings {
    repository: Option<Rc<Repository>>,
    ignores: Option<Rc<Ignores>>,
    /// The folder is entered only for what git tracks in it.
    skip: Option<Skip>,
}

/// One file's rules, which come before those of the folders around it.
struct Ignores {
    rules: Gitignore,
    outer: Option<Rc<Ignores>>,
}

impl Walk {
    /// `top` is absolute, and without links. It is entered even if it is hidden or ignored.
    pub fn of(fs: &FileSystemRef, top: &Path) -> Walk {
        let mut walk = Walk::default();
        let mut pending = vec![(top.to_owned(), Surroundings::of(fs, top))];
        while let Some((folder, around)) = pending.pop() {
            let entries: Vec<FolderEntry> = fs.list(&folder).into_iter().flatten().flatten().collect();
            let around = around.inside(fs, &folder, |name| entries.iter().any(|entry| entry.name == name));
            if let Some(repository) = &around.repository
                && (folder == top || folder == repository.root)
            {
                walk.add_repository(repository, top);
            }
            for entry in &entries {
                if entry.kind == FileKind::File && (is_source_name(&entry.name) || !git::looks_like_source(&entry.name))
                {
                    continue;
                }
                let path = folder.join(&entry.name);
                if boundary::is_history(&entry.name) {
                    let has_sources = entry.name != ".git" && around.tracks_sources_in(&path);
                    walk.skipped.extend(has_sources.then_some((path, Skip::History)));
                } else if entry.kind == FileKind::Folder {
                    match around.skip_of_folder(&path, &entry.name) {
                        Some(skip) if !around.tracks_sources_in(&path) => walk.skipped.push((path, skip)),
                        skip => pending.push((path, Surroundings { skip, ..around.clone() })),
                    }
                } else if let Some(skip) = around.skip_of_file(fs, &path, &entry.name) {
                    walk.skipped.push((path, skip));
                }
            }
            walk.folders.push(folder);
        }
        walk.folders.sort_unstable();
        walk.skipped.sort_unstable();
        walk
    }

    fn add_repository(&mut self, repository: &Repository, top: &Path) {
        self.git_files.extend(repository.inputs());
        for (path, kind) in repository.absent().into_iter().filter(|(path, _)| path.starts_with(top)) {
            let skip = if kind == Tracked::Submodule { Skip::EmptySubmodule } else { Skip::NotCheckedOut };
            self.skipped.push((path, skip));
        }
    }
}

impl Surroundings {
    /// What the folders above `top` say.
    fn of(fs: &FileSystemRef, top: &Path) -> Surroundings {
        let Some(root) = boundary::repository_of(fs, top) else { return Surroundings::default() };
        let above: Vec<&Path> = top.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).collect();
        above.iter().rev().fold(Surroundings::default(), |around, folder| around.inside(fs, folder, |_| true))
    }

    /// With what the folder itself says. `may_have` spares looking for entries that are not there.
    fn inside(mut self, fs: &FileSystemRef, folder: &Path, may_have: impl Fn(&str) -> bool) -> Surroundings {
        if boundary::is_shared(fs, folder) {
            return Surroundings::default();
        }
        if may_have(".git") && boundary::is_repository(fs, folder) {
            let repository = Repository::new(fs, folder);
            let ignores = Ignores { rules: repository.excluded(), outer: None };
            self = Surroundings { repository: Some(repository.into()), ignores: Some(ignores.into()), skip: None };
        }
        if self.repository.is_some() && may_have(".gitignore") {
            let rules = git::rules(fs, folder, &folder.join(".gitignore"));
            self.ignores = Some(Ignores { rules, outer: self.ignores.take() }.into());
        }
        self
    }

    fn skip_of_folder(&self, folder: &Path, name: &OsStr) -> Option<Skip> {
        let files = iter::successors(self.ignores.as_deref(), |ignores| ignores.outer.as_deref());
        let verdict = files.map(|ignores| ignores.rules.matched(folder, true)).find(|verdict| !verdict.is_none());
        self.skip.or(match verdict {
            Some(Match::Ignore(_)) => Some(Skip::IgnoredFolder),
            Some(_) => None,
            None => name.as_encoded_bytes().starts_with(b".").then_some(Skip::HiddenFolder),
        })
    }

    /// For an entry that is no folder. Nothing if it is a usable source, or has nothing to do with sources.
    fn skip_of_file(&self, fs: &FileSystemRef, path: &Path, name: &OsStr) -> Option<Skip> {
        let starts_with = |start: &str| name.as_encoded_bytes().starts_with(start.as_bytes());
        // The locks of Emacs and the resource forks of macOS.
        if (starts_with(".#") || starts_with("._")) && !self.tracks_sources_in(path) {
            return None;
        }
        match fs.info(path).map(|target| target.kind) {
            Ok(FileKind::Folder) => Some(Skip::LinkedFolder),
            // Whatever its name, it may have stood for a folder.
            Err(_) => Some(Skip::DanglingLink),
            Ok(_) if !git::looks_like_source(name) => None,
            Ok(_) if starts_with(".") => Some(Skip::HiddenFile),
            Ok(_) if !is_source_name(name) => Some(Skip::OtherCase),
            Ok(kind) => (kind != FileKind::File).then_some(Skip::NoFile),
        }
    }

    fn tracks_sources_in(&self, folder: &Path) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.tracks_sources_in(folder))
    }
}
