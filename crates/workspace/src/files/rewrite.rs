//! Replaces a source file's text, whole or not at all.

use std::io;
use std::path::Path;

use strict_analysis::sources::FileId;

use super::read::Content;
use super::{Files, Storage};
use crate::{FileSystemRef, PathError};

impl Files {
    pub fn has_byte_order_mark(&self, file: FileId) -> bool {
        matches!(self.storage(file), Storage::Disk(file) if matches!(file.content.get(), Some(Content::Marked(_))))
    }

    /// `original` is the text that `changed` was made from.
    pub fn rewrite(&self, file: FileId, original: &str, changed: &str) -> Result<(), PathError> {
        let path = self.path(file);
        replace(self.file_system(), path, original, changed).map_err(PathError::unwritable(path))
    }
}

fn replace(fs: &FileSystemRef, path: &Path, original: &str, changed: &str) -> io::Result<()> {
    if fs.info(path)?.is_read_only {
        return Err(io::Error::other("it is read-only"));
    }
    // Two links may lead to one file, which is then changed already.
    if !Content::read(fs, path).into_text().is_some_and(|text| text == original || text == changed) {
        return Err(io::Error::other("something else changed it in the meantime"));
    }
    fs.replace(path, changed.as_bytes())
}
