//! Lets text that is not on disk stand in for a file.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use strict_analysis::sources::FileId;

use super::read::Content;
use super::{EMBEDDED, EXTENSION, Files, Part, Place, Target};
use crate::{Scope, UsageError};

/// A source file's path with the links in its folder resolved. The file need not exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourcePath {
    folder: PathBuf,
    name: String,
}

impl SourcePath {
    pub fn new(path: &Path) -> Result<SourcePath, UsageError> {
        let is_source = path.extension().is_some_and(|extension| extension == EXTENSION) && !path.is_dir();
        let (Some(parent), Some(name), true) = (path.parent(), path.file_stem(), is_source) else {
            return Err(UsageError::NotASourceFile(path.into()));
        };
        let folder = Path::new(".").join(parent).canonicalize().map_err(UsageError::unreadable(parent))?;
        Ok(SourcePath { folder, name: name.to_string_lossy().into() })
    }

    /// For a path that is absolute and has no links in its folder.
    pub fn of_real(path: &Path) -> Option<SourcePath> {
        let is_source = path.is_absolute() && path.extension()? == EXTENSION;
        let (folder, name) = (path.parent()?.into(), path.file_stem()?.to_string_lossy().into());
        is_source.then_some(SourcePath { folder, name })
    }

    pub fn has_folder(&self) -> bool {
        self.folder.is_dir()
    }
}

impl Files {
    pub fn find(&self, path: &SourcePath) -> Option<FileId> {
        path.folder.starts_with(&self.root).then(|| self.in_folder(self.folder(&path.folder), &path.name))?
    }

    pub fn replace_text(&mut self, file: FileId, bytes: &[u8]) {
        let file = self.files.get_mut(file.0 as usize - EMBEDDED).expect("ids come from this list");
        (file.content, file.digest) = (Content::of_bytes(bytes).into(), OnceLock::new());
        self.project_digest.take();
    }

    /// Makes a file that is not on disk one of its folder's types.
    fn enlist(&mut self, path: &SourcePath) -> FileId {
        let folder = self.folder(&path.folder);
        let mut listing = self.files_in(folder).to_vec();
        let file = self.add_from_disk(folder, format!("{}.{EXTENSION}", path.name).as_ref(), false);
        listing.insert(listing.partition_point(|&other| *self.name(other) < *path.name), file);
        self.folders.get_mut(folder.0).expect("ids come from this list").files = Ok(listing).into();
        self.everywhere.take();
        (self.type_names, self.namesakes) = Default::default();
        file
    }
}

impl Target {
    /// One file with the given text, in its own project.
    pub fn open_unsaved(path: &Path, text: &[u8]) -> Result<Target, UsageError> {
        let source = SourcePath::new(path)?;
        let mut files = Place::new(path.parent().unwrap_or(path))?.files();
        let file = files.find(&source).unwrap_or_else(|| files.enlist(&source));
        files.replace_text(file, text);
        Ok(Target::of_file(files, file))
    }

    /// As `open` would in the folder `current`, except that a file need not exist.
    pub fn open_from(path: &Path, current: &Path) -> Result<Target, UsageError> {
        if path.is_dir() {
            let start = Place::seen_from(path, current.into())?;
            return Target::of_folder(path, start);
        }
        let source = SourcePath::new(path)?;
        let mut files = Place::seen_from(&source.folder, current.into())?.files();
        let file = files.find(&source).unwrap_or_else(|| files.enlist(&source));
        Ok(Target::of_file(files, file))
    }

    /// A file that is not on disk is tested too, if it lies in the target's folder.
    pub fn put_unsaved(&mut self, path: &SourcePath, text: &str) {
        let innermost =
            self.parts.iter().rposition(|part| path.folder.starts_with(&part.files.root) && !part.files.has_own_base());
        for (position, Part { files, covered }) in self.parts.iter_mut().enumerate() {
            if !path.folder.starts_with(&files.root) {
                continue;
            }
            let file = files.find(path).unwrap_or_else(|| {
                let file = files.enlist(path);
                let is_covered = self.scope == Scope::Folder && path.folder.starts_with(&files.start.path);
                covered.extend((is_covered && innermost == Some(position)).then_some(file));
                file
            });
            files.replace_text(file, text.as_bytes());
        }
    }
}
