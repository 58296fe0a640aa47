//! Lets text that is not on disk stand in for a file.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use strict_analysis::sources::FileId;

use super::read::Content;
use super::{EMBEDDED, EXTENSION, Files};
use crate::{FileSystemRef, Part, PathError, Place, Scope, Target};

/// A source file's path with the links in its folder resolved. The file need not exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourcePath {
    folder: PathBuf,
    name: String,
}

impl SourcePath {
    pub fn new(fs: &FileSystemRef, path: &Path) -> Result<SourcePath, PathError> {
        let path = &fs.with_listed_name(path);
        let is_source = path.extension().is_some_and(|extension| extension == EXTENSION) && !fs.is_folder(path);
        let (Some(parent), Some(name), true) = (path.parent(), path.file_stem(), is_source) else {
            return Err(PathError::NotASourceFile(path.into()));
        };
        let folder = fs.real_path(&Path::new(".").join(parent)).map_err(PathError::unreadable(parent))?;
        Ok(SourcePath { folder, name: name.to_string_lossy().into() })
    }

    /// For a path that is absolute and has no links in its folder.
    pub fn of_real(path: &Path) -> Option<SourcePath> {
        let is_source = path.has_root() && path.extension()? == EXTENSION;
        let (folder, name) = (path.parent()?.into(), path.file_stem()?.to_string_lossy().into());
        is_source.then_some(SourcePath { folder, name })
    }

    pub fn has_folder(&self, fs: &FileSystemRef) -> bool {
        fs.is_folder(&self.folder)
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

    /// A source file and its project. If a text is given, the file has that, and need not exist.
    pub fn open_with(fs: &FileSystemRef, path: &Path, unsaved: Option<&[u8]>) -> Result<(Files, FileId), PathError> {
        let Some(text) = unsaved else { return Files::open(fs, path) };
        let source = SourcePath::new(fs, path)?;
        let mut files = Place::new(fs, path.parent().unwrap_or(path))?.files();
        let file = files.find(&source).unwrap_or_else(|| files.enlist(&source));
        files.replace_text(file, text);
        Ok((files, file))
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
    /// As `open` would in the folder `current`, except that a file need not exist.
    pub fn open_from(fs: &FileSystemRef, path: &Path, current: &Path) -> Result<Target, PathError> {
        if fs.is_folder(path) {
            let start = Place::seen_from(fs, path, current.into())?;
            return Target::of_folder(path, start);
        }
        let source = SourcePath::new(fs, path)?;
        let mut files = Place::seen_from(fs, &source.folder, current.into())?.files();
        let file = files.find(&source).unwrap_or_else(|| files.enlist(&source));
        Ok(Target::of_file(path, files, file))
    }

    /// For a target that is one file.
    pub fn into_file(mut self) -> (Files, FileId) {
        let Part { files, covered } = self.parts.pop().expect("one file is one part");
        (files, covered[0])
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
