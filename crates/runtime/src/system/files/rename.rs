//! Moves a file, also to another file system.

use std::fs::{self, File, FileTimes};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::delete::check_removable;
use super::draft::Draft;
use super::folder_of;
use super::replace::{MOST_LINKS, copy_owner};

/// Replaces a file at the target. A failure leaves both as they were.
pub(crate) fn move_file(source: &Path, target: &Path) -> io::Result<()> {
    if is_same_entry(source, target) {
        return fs::rename(source, target);
    }
    if leads_to(source, target) {
        return Err(io::Error::other("both paths lead to one file"));
    }
    match fs::rename(source, target) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => move_across_devices(source, target),
        result => result,
    }
}

/// Whether the paths spell one name in one folder, as `notes` and `./notes` do, and on some systems `Notes`.
fn is_same_entry(source: &Path, target: &Path) -> bool {
    let real = |path: &Path| {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        Some((folder_of(path).canonicalize().ok()?, name))
    };
    is_same_file(source, target) && real(source) == real(target)
}

/// Whether the source is the target by another name, or a symbolic link that needs it. Renaming would then leave the
/// source, or put a link to itself in the place of the data.
fn leads_to(source: &Path, target: &Path) -> bool {
    let mut step = source.to_path_buf();
    for _ in 0..MOST_LINKS {
        if is_same_file(&step, target) {
            return true;
        }
        let Ok(next) = fs::read_link(&step) else { break };
        step = folder_of(&step).join(next);
    }
    false
}

/// A symbolic link is a file of its own here.
#[cfg(unix)]
fn is_same_file(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let (Ok(one), Ok(other)) = (one.symlink_metadata(), other.symlink_metadata()) else { return false };
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(windows)]
fn is_same_file(one: &Path, other: &Path) -> bool {
    use crate::system::windows::files::identity;
    matches!((identity(one), identity(other)), (Ok(one), Ok(other)) if one == other)
}

fn move_across_devices(source: &Path, target: &Path) -> io::Result<()> {
    let metadata = source.symlink_metadata()?;
    if !metadata.is_file() && !metadata.is_symlink() {
        return Err(io::Error::other("only a file or a link can move to another file system"));
    }
    if metadata.is_file() && target.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return Err(io::Error::other("it is a device or a pipe, which a file does not replace"));
    }
    check_removable(source, false)?;
    if metadata.is_symlink() {
        copy_link(source, target)?
    } else {
        copy_file(source, &metadata, target)?
    }
    fs::remove_file(source)
}

fn copy_file(source: &Path, metadata: &fs::Metadata, target: &Path) -> io::Result<()> {
    let draft = Draft::new(target, 0o600)?;
    let mut copy = draft.file();
    io::copy(&mut File::open(source)?, &mut copy)?;
    // Like `mv`, this keeps as much of these as the user and the other file system allow.
    if copy_owner(metadata, copy).is_ok() {
        _ = copy.set_permissions(metadata.permissions());
    } else {
        _ = copy.set_permissions(without_privileges(metadata.permissions()));
    }
    _ = copy.set_times(FileTimes::new().set_accessed(metadata.accessed()?).set_modified(metadata.modified()?));
    // The only other copy is about to go.
    copy.sync_all()?;
    draft.publish()
}

/// A set-user-id program must not gain the rights of a new owner.
fn without_privileges(permissions: fs::Permissions) -> fs::Permissions {
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        fs::Permissions::from_mode(permissions.mode() & 0o777)
    };
    permissions
}

#[cfg(unix)]
fn copy_link(source: &Path, target: &Path) -> io::Result<()> {
    let content = fs::read_link(source)?;
    let (name, ()) = super::draft::TemporaryName::beside(target, |path| std::os::unix::fs::symlink(content, path))?;
    name.rename(target)
}

#[cfg(not(unix))]
fn copy_link(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::CrossesDevices.into())
}
