//! Gives the embedded library's files a place on disk, where an editor can open them.

use std::io;
use std::path::{Path, PathBuf};

use strict_analysis::sources::FileId;
use strict_library::{BASE, BUNDLED, File};
use strict_workspace::{Digest, FileSystemRef};

/// Hidden, so that a project around it does not take the copies for its own types.
const PREFIX: &str = ".strict-library-";

/// Whether the path is that of a read-only copy of a library file. Such a file belongs to no project.
pub fn is_library_copy(path: &Path) -> bool {
    let folder = path.ancestors().nth(2).and_then(Path::file_name);
    folder.is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

/// The embedded file that a copy shows, unless another version of the library wrote it.
pub(super) fn original_of(path: &Path) -> Option<FileId> {
    let is_it = |file: &File| path.ends_with(relative_path(file));
    BASE.iter().chain(BUNDLED).position(is_it).map(|position| FileId(position as u32))
}

/// Writes the copy, unless it is there and intact.
pub(super) fn copy_of(fs: &FileSystemRef, file: FileId) -> io::Result<PathBuf> {
    let file = BASE.iter().chain(BUNDLED).nth(file.0 as usize).expect("an embedded file");
    let folder = fs.user_folder().ok_or_else(|| io::Error::other("there is no home folder; set XDG_CACHE_HOME"))?;
    let path = folder.join(relative_path(file));
    if fs.read(&path, file.text.len() + 1).is_ok_and(|bytes| bytes == file.text.as_bytes()) {
        return Ok(path);
    }
    fs.create_folder(path.parent().expect("the path ends in a file's name"))?;
    fs.replace_read_only(&path, file.text.as_bytes())?;
    Ok(path)
}

/// It depends on the text, so that several versions of the toolchain can share the folder.
fn relative_path(file: &File) -> PathBuf {
    let digest: String =
        Digest::of_bytes(file.text.as_bytes()).0[..4].iter().map(|byte| format!("{byte:02x}")).collect();
    Path::new(&format!("{PREFIX}{digest}")).join(file.path)
}
