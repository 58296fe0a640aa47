//! What differs between the paths of the systems: separators, prefixes and letter case.

use std::ffi::OsString;
use std::io;
use std::path::{self, Component, Path, PathBuf, Prefix};

/// The path as reports show it and programs get it: with `/`, which Windows takes too.
pub fn with_slashes(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if cfg!(windows) && !text.starts_with(r"\\?\") => text.replace('\\', "/").into(),
        _ => path.into(),
    }
}

/// The same as a text.
pub fn shown(path: &Path) -> String {
    with_slashes(path).to_string_lossy().into()
}

/// What stands before the names of a folder's entries. On Windows `C:` is a drive's current folder, and `C:/` its root.
pub(crate) fn prefix_of_entries(folder: &str) -> String {
    let is_whole = folder.ends_with(path::is_separator) || (cfg!(windows) && folder.ends_with(':'));
    shown(folder.as_ref()) + if is_whole { "" } else { "/" }
}

/// Absolute, and without links. Unlike `canonicalize` on Windows, it has the form in which people write it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    Ok(without_verbatim_prefix(&real).unwrap_or(real))
}

/// Nothing if the plain form would mean another file, as it does for a name that ends in a dot.
fn without_verbatim_prefix(path: &Path) -> Option<PathBuf> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    let plain = match prefix.kind() {
        Prefix::VerbatimDisk(_) => path.to_str()?.strip_prefix(r"\\?\")?.to_owned(),
        Prefix::VerbatimUNC(..) => path.to_str()?.replacen(r"\\?\UNC\", r"\\", 1),
        _ => return None,
    };
    path::absolute(&plain).ok().filter(|opened| opened.as_os_str() == plain.as_str())
}

/// The path that the system looks up. Windows first resolves `..`, final dots and names such as `NUL` by their text
/// alone, whatever is on disk. Other systems take a path step by step.
pub fn as_opened(path: &Path) -> io::Result<PathBuf> {
    if cfg!(windows) { path::absolute(path) } else { Ok(path.into()) }
}

/// Whether Windows has refused a name that no file can have, such as one with a `?`.
pub fn is_impossible_name(error: &io::Error) -> bool {
    const ERROR_INVALID_NAME: i32 = 123;
    const ERROR_BAD_PATHNAME: i32 = 161;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ERROR_INVALID_NAME | ERROR_BAD_PATHNAME))
}

/// The name under which its folder lists what the path leads to. Where letter case is ignored, that may be another
/// than the path's own. Nothing if the path leads nowhere, or to something that is not listed.
pub fn listed_name(path: &Path) -> Option<OsString> {
    let name = path.file_name()?;
    let is_link = path.symlink_metadata().ok()?.is_symlink();
    #[cfg(windows)]
    if !is_link {
        return crate::system::windows::files::listed_name(path);
    }
    // There a real path has the listed names.
    if cfg!(target_vendor = "apple") && !is_link && path.canonicalize().is_ok_and(|real| real.ends_with(name)) {
        return Some(name.into());
    }
    // Listing a large folder is slow, and needless if the name in other letters leads nowhere.
    let Some(text) = name.to_str() else { return Some(name.into()) };
    let (lower, upper) = (text.to_lowercase(), text.to_uppercase());
    let other = if text == lower { &upper } else { &lower };
    if other == text || path.with_file_name(other).symlink_metadata().is_err() {
        return Some(name.into());
    }
    let mut found = None;
    for entry in path.with_file_name(".").read_dir().ok()? {
        let listed = entry.ok()?.file_name();
        if listed == name {
            return Some(listed);
        }
        if listed.to_string_lossy().to_lowercase() == lower {
            found = Some(listed);
        }
    }
    found
}
