//! Moves a file, also to another file system.

use std::fs::{self, File, FileTimes};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::delete::check_removable;
use super::draft::Draft;
use super::replace::copy_owner;

/// Replaces a file at the target. A failure leaves both as they were.
pub(crate) fn move_file(source: &Path, target: &Path) -> io::Result<()> {
    match fs::rename(source, target) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
        result => return result,
    }
    let metadata = source.symlink_metadata()?;
    if !metadata.is_file() && !metadata.is_symlink() {
        return Err(io::Error::other("only a file or a link can move to another file system"));
    }
    if let Ok(found) = target.metadata()
        && metadata.is_file()
    {
        check_target(&metadata, &found)?;
    }
    check_removable(source, false)?;
    if metadata.is_symlink() {
        copy_link(source, target)?
    } else {
        copy_file(source, &metadata, target)?
    }
    fs::remove_file(source)
}

/// Two mounts may show one file, and deleting the source would then delete its copy.
fn check_target(source: &fs::Metadata, target: &fs::Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if (source.dev(), source.ino()) == (target.dev(), target.ino()) {
            return Err(io::Error::other("both paths lead to one file"));
        }
    }
    if !target.is_file() && !target.is_dir() {
        return Err(io::Error::other("it is a device or a pipe, which a file does not replace"));
    }
    Ok(())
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
