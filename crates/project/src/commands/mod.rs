//! One file for each piece of work that a front door can ask for by path.

#[cfg(not(target_family = "wasm"))]
pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod dependents;
pub(crate) mod execute;
pub(crate) mod format;
pub(crate) mod misnamed_entry;
pub(crate) mod repl;
pub(crate) mod scaffold;
pub(crate) mod suggestions;
pub mod suite;

use std::path::Path;

use strict_workspace::{PathError, Target, default_file_system};

/// A file or a folder on disk. If a text is given, it is a file with that text, which need not exist.
pub fn target(path: &Path, unsaved: Option<&[u8]>) -> Result<Target, PathError> {
    Target::open(default_file_system(), path, unsaved)
}
