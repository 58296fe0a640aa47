//! The folders and documents that an editor has open, and where each document counts as a file.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use strict_analysis::sources::FileId;
use strict_project::{Keep, Options, Scope, Selection, Untested, UsageError};
use strict_testing::Sampling;
use strict_workspace::{FileSystemRef, Files, Part, PathError, Place, SourcePath, Target, default_file_system};

const UNTITLED: &str = "Untitled.strict";
/// Each takes tens of milliseconds, and all results of the file wait for them.
const MOST_STOPPED_ROWS: u32 = 3;

/// All paths come from `real_path`. A document that is no file goes by any relative path.
#[derive(Clone)]
pub struct Workspace {
    pub(crate) fs: FileSystemRef,
    pub folders: Vec<PathBuf>,
    pub documents: BTreeMap<PathBuf, Arc<str>>,
    pub untested: Untested,
    /// The project of the documents that are no files, if no folder is open.
    empty_folder: Arc<OnceLock<Option<TemporaryFolder>>>,
}

struct TemporaryFolder(FileSystemRef, PathBuf);

impl TemporaryFolder {
    fn remove(&self) {
        _ = self.0.remove_empty_folder(&self.1);
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        self.remove();
    }
}

impl Default for Workspace {
    fn default() -> Workspace {
        Workspace::new(default_file_system().clone())
    }
}

/// Where a document is tested.
#[derive(Clone, PartialEq)]
pub(super) struct Home {
    pub path: PathBuf,
    pub source: SourcePath,
    /// What the current folder is to a command: the project's root, unless a repository holds the file.
    pub current: PathBuf,
    /// It is no source file, or its folder is gone. No other file sees it.
    pub is_borrowed: bool,
}

/// A file's absolute path with the links in its folder resolved, as far as that exists, and its name as on disk.
pub fn real_path(path: &Path) -> PathBuf {
    let fs = default_file_system();
    fs.with_real_folder(&fs.with_listed_name(path))
}

/// For real paths. Comparing bytes is quicker, but on Windows their separators may differ.
pub fn is_same_path(one: &Path, other: &Path) -> bool {
    if cfg!(windows) { one == other } else { one.as_os_str() == other.as_os_str() }
}

impl Workspace {
    pub fn new(fs: FileSystemRef) -> Workspace {
        let (folders, documents, untested, empty_folder) = Default::default();
        Workspace { fs, folders, documents, untested, empty_folder }
    }

    /// For the end of the process, when other threads may still hold copies.
    pub fn remove_temporary_folder(&self) {
        if let Some(Some(folder)) = self.empty_folder.get() {
            folder.remove();
        }
    }

    /// The folders that lie in no other.
    pub(super) fn outermost_folders(&self) -> impl Iterator<Item = &PathBuf> {
        let is_inside = |folder: &Path| self.folders.iter().any(|other| other != folder && folder.starts_with(other));
        self.folders.iter().filter(move |folder| !is_inside(folder))
    }

    pub(super) fn home(&self, path: &Path) -> Result<Home, UsageError> {
        let around = self.outermost_folders().find(|folder| path.starts_with(folder) && self.fs.is_folder(folder));
        if let (Ok(source), Some(folder), true) = (SourcePath::new(&self.fs, path), path.parent(), path.has_root()) {
            let path = self.fs.with_real_folder(path);
            let current = around.cloned().unwrap_or_else(|| path.parent().unwrap_or(folder).into());
            return Ok(Home { path, source, current, is_borrowed: false });
        }
        let create = || Some(TemporaryFolder(self.fs.clone(), self.fs.create_temporary_folder().ok()?));
        let empty = || Some(self.empty_folder.get_or_init(create).as_ref()?.1.clone());
        let folder = around
            .or_else(|| self.outermost_folders().find(|folder| self.fs.is_folder(folder)))
            .cloned()
            .or_else(empty);
        let current = folder.ok_or_else(|| PathError::NotASourceFile(path.into()))?;
        let is_source = path.extension().is_some_and(|extension| extension == "strict");
        let path = current.join(path.file_name().filter(|_| is_source).unwrap_or(UNTITLED.as_ref()));
        Ok(Home { source: SourcePath::new(&self.fs, &path)?, path, current, is_borrowed: true })
    }

    /// The file's project, with the documents in the place of their files.
    pub(crate) fn open(&self, path: &Path) -> Result<(Files, FileId), UsageError> {
        let home = self.home(path)?;
        let mut target = Target::open_from(&self.fs, &home.path, &home.current)?;
        self.put_documents(&mut target);
        if let Some(text) = self.documents.get(path).filter(|_| home.is_borrowed) {
            target.put_unsaved(&home.source, text);
        }
        Ok(target.into_file())
    }

    /// The project of each folder, with the documents in the place of their files.
    pub(crate) fn open_folders(&self) -> impl Iterator<Item = Files> {
        self.outermost_folders().filter_map(|folder| {
            let files = Place::seen_from(&self.fs, folder, folder.clone()).ok()?.files();
            let parts = vec![Part { files, covered: Vec::new() }];
            let mut target = Target { path: folder.clone(), scope: Scope::File, parts, left_out: Vec::new() };
            self.put_documents(&mut target);
            Some(target.parts.pop()?.files)
        })
    }

    fn put_documents(&self, target: &mut Target) {
        for (path, text) in self.documents.iter().filter(|(path, _)| path.has_root()) {
            if let Ok(source) = SourcePath::new(&self.fs, path) {
                target.put_unsaved(&source, text);
            }
        }
    }

    /// No cache on disk is read or written: results stay in memory, and opening a folder must add no files to it.
    pub(super) fn options(&self, jobs: Option<NonZeroUsize>) -> Options<'static> {
        let sampling = Sampling { most_stopped_rows: NonZeroU32::new(MOST_STOPPED_ROWS), ..Sampling::default() };
        Options {
            selection: Selection::Unit,
            untested: self.untested,
            keep: Keep::All,
            jobs,
            sampling,
            ..Options::default()
        }
    }
}
