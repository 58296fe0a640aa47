//! Changes to the file system that lose nothing when they fail.

pub(crate) mod append;
pub(crate) mod delete;
pub(crate) mod draft;
pub(crate) mod rename;
pub(crate) mod replace;

use std::path::Path;

/// The folder that holds what the path names.
fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
