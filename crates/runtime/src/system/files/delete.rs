//! Deletes a folder, after making sure that all of it can go.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf, is_separator};
use std::{env, fs};

use super::folder_of;
use crate::paths::with_slashes;

pub(crate) enum Obstacle {
    /// Why the folder is left alone, although the system would start on it.
    Refused(String),
    /// What the system said about the folder, or about the entry at this path within it.
    System(io::Error, Option<PathBuf>),
}

impl From<io::Error> for Obstacle {
    fn from(error: io::Error) -> Obstacle {
        Obstacle::System(error, None)
    }
}

/// A link is deleted itself, also one to a folder, which Windows takes for a folder.
pub(crate) fn delete_file(path: &Path) -> io::Result<()> {
    if cfg!(windows) && path.is_symlink() && fs::remove_dir(path).is_ok() {
        return Ok(());
    }
    fs::remove_file(path)
}

/// A symbolic link is deleted itself, whether the path names it or the folder holds it. No link is followed on the
/// way, but for those that lead to `current`, the program's own folder, and to the other places that the user has set up.
pub(crate) fn delete_directory(path: &Path, current: Option<&Path>) -> Result<(), Obstacle> {
    // `Path` drops a final `/` or `/.`, and either makes the system follow a link.
    let written = path.to_string_lossy();
    let trimmed = written.trim_end_matches(is_separator);
    let name = match path.file_name() {
        Some(name) if trimmed.rsplit(is_separator).next() != Some(".") => name,
        _ => {
            path.metadata()?;
            return Err(Obstacle::Refused("the path must end in the folder's own name".into()));
        }
    };
    if let Some(link) = link_on_the_way(path, current) {
        let link = current.and_then(|current| link.strip_prefix(current).ok()).unwrap_or(link);
        let link = with_slashes(link);
        return Err(Obstacle::Refused(format!("{} is a link, and nothing is deleted through a link", link.display())));
    }
    // The path may lead through the folder, as `old/sub/../../old` does, and would then break halfway.
    let top = folder_of(path).canonicalize()?.join(name);
    let kind = top.symlink_metadata()?.file_type();
    if kind.is_symlink() && trimmed.len() < written.len() {
        return Err(Obstacle::Refused("it is a link, and nothing is deleted through a link".into()));
    }
    if top.metadata().is_ok_and(|found| !found.is_dir()) {
        return Err(io::Error::from(ErrorKind::NotADirectory).into());
    }
    if kind.is_dir() {
        check_tree(&top)?;
    }
    Ok(fs::remove_dir_all(top)?)
}

/// A link that the system or the user has laid out does not count: one in the root, such as `/tmp` on macOS, and one
/// in the path of the current, the home or the temporary folder. Nothing below those could be deleted otherwise.
fn link_on_the_way<'a>(path: &'a Path, current: Option<&Path>) -> Option<&'a Path> {
    let from_shell = env::var_os("PWD").map(PathBuf::from);
    let places = [current.map(PathBuf::from), from_shell, env::home_dir(), Some(env::temp_dir())];
    let is_laid_out = |link: &Path| {
        let is_in_root = link.is_absolute() && link.parent().is_some_and(|folder| folder.parent().is_none());
        is_in_root || places.iter().flatten().any(|place| place.starts_with(link))
    };
    path.ancestors().skip(1).find(|step| step.is_symlink() && !is_laid_out(step))
}

fn check_tree(top: &Path) -> Result<(), Obstacle> {
    if let Some(mounted) = mount_points().into_iter().find(|point| point.starts_with(top)) {
        return Err(Obstacle::Refused(format!("a file system is mounted at {}", mounted.display())));
    }
    let obstacle = |path: &Path, error| {
        let within = path.strip_prefix(top).ok().filter(|_| path != top);
        Obstacle::System(error, within.map(Path::to_path_buf))
    };
    let mut folders = vec![top.to_path_buf()];
    while let Some(folder) = folders.pop() {
        let entries = check_removable(&folder, true).and_then(|()| fs::read_dir(&folder));
        for entry in entries.map_err(|error| obstacle(&folder, error))? {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type()?.is_dir() {
                folders.push(path);
            } else {
                check_removable(&path, false).map_err(|error| obstacle(&path, error))?;
            }
        }
    }
    Ok(())
}

/// Asks the kernel by removing the entry as the wrong kind. Linux complains about the kind only after permissions,
/// sticky folders, immutable files and read-only mounts have passed.
#[cfg(target_os = "linux")]
pub(super) fn check_removable(path: &Path, is_directory: bool) -> io::Result<()> {
    let attempt = if is_directory { fs::remove_file(path) } else { fs::remove_dir(path) };
    match attempt {
        Err(error) if !matches!(error.kind(), ErrorKind::IsADirectory | ErrorKind::NotADirectory) => Err(error),
        _ => Ok(()),
    }
}

#[cfg(all(unix, not(target_os = "linux")))]
pub(super) fn check_removable(path: &Path, _is_directory: bool) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;

    use rustix::fs::{Access, access};

    let folder = folder_of(path);
    if path.symlink_metadata()?.dev() != folder.metadata()?.dev() {
        return Err(io::Error::other("a file system is mounted there"));
    }
    Ok(access(folder, Access::WRITE_OK | Access::EXEC_OK)?)
}

#[cfg(windows)]
pub(super) fn check_removable(path: &Path, _is_directory: bool) -> io::Result<()> {
    crate::system::windows::files::check_removable(path)
}

/// Only Linux lists them.
fn mount_points() -> Vec<PathBuf> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let table = fs::read("/proc/self/mounts").unwrap_or_default();
    let mut points = Vec::new();
    for line in String::from_utf8_lossy(&table).lines() {
        let escaped = line.split(' ').nth(1).unwrap_or_default();
        points.push(
            escaped.replace(r"\040", " ").replace(r"\011", "\t").replace(r"\012", "\n").replace(r"\134", r"\").into(),
        );
    }
    points
}
