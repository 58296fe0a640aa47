//! Gives a file new content, and keeps the old content if that fails.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::folder_of;
#[cfg(windows)]
use crate::system::windows::files as windows;

/// Linux follows no more links than this in one path.
pub(super) const MOST_LINKS: usize = 40;

/// Like `fs::write`, but a failure leaves the old content, or no file if there was none.
///
/// Symbolic links are followed. The file keeps its owner, permissions, extended attributes and hard links. Devices,
/// pipes and `/dev/stdout` just receive the bytes.
///
/// As a rule a complete new file takes the old one's place in one step, which is safe against a kill too. Where a new
/// file could not stand in for the old one, the old one is overwritten, and restored after a failure.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = match destination(path) {
        Destination::StandardOutput => return write_through(io::stdout().lock(), content),
        Destination::StandardError => return write_through(io::stderr().lock(), content),
        // A device of Windows refuses to be cut to length.
        Destination::Kernel => return File::options().write(true).truncate(cfg!(unix)).open(path)?.write_all(content),
        Destination::Entry(path) => path,
    };
    // Opening the file asks the system whether we may write it, which a rename would not.
    let old = match File::options().write(true).open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return fill(Draft::new(&path, 0o666)?, content),
        old => old?,
    };
    let metadata = old.metadata()?;
    if !metadata.is_file() {
        return write_through(old, content);
    }
    let Some(draft) = stand_in(&path, &old, &metadata)? else { return overwrite(&path, &old, metadata.len(), content) };
    // Most file systems of Windows replace no file that is open.
    drop(old);
    match fill(draft, content) {
        Err(error) if is_refusal(&error) || is_held(&error) => {
            overwrite(&path, &File::options().write(true).open(&path)?, metadata.len(), content)
        }
        result => result,
    }
}

/// A file cannot be renamed over while it is mounted by itself, as in containers, or open in a program on Windows.
fn is_held(error: &io::Error) -> bool {
    #[cfg(windows)]
    if windows::is_in_use(error) {
        return true;
    }
    error.kind() == ErrorKind::ResourceBusy
}

/// Where the symbolic links at the end of a path lead.
pub(super) enum Destination {
    /// Written through the process's own descriptor, to keep its position in a file that it is redirected to.
    StandardOutput,
    StandardError,
    /// A setting of the kernel, another open descriptor or a device of Windows, which only looks like a file in a folder.
    Kernel,
    /// It may be missing.
    Entry(PathBuf),
}

pub(super) fn destination(path: &Path) -> Destination {
    #[cfg(windows)]
    if windows::is_device(path) {
        return Destination::Kernel;
    }
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        let folder = folder_of(&path).canonicalize().unwrap_or_default();
        if ["/proc", "/sys", "/dev/fd"].iter().any(|top| folder.starts_with(top)) {
            let is_own = Path::new("/dev/fd").canonicalize().is_ok_and(|own| own == folder);
            return match path.file_name().and_then(|name| name.to_str()) {
                Some("1") if is_own => Destination::StandardOutput,
                Some("2") if is_own => Destination::StandardError,
                _ => Destination::Kernel,
            };
        }
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    Destination::Entry(path)
}

pub(crate) fn write_through(mut stream: impl Write, content: &[u8]) -> io::Result<()> {
    stream.write_all(content)?;
    stream.flush()
}

fn fill(draft: Draft, content: &[u8]) -> io::Result<()> {
    draft.file().write_all(content)?;
    draft.publish()
}

fn is_refusal(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

/// An empty draft that differs from the old file in nothing else, if there can be one.
fn stand_in(path: &Path, old: &File, metadata: &fs::Metadata) -> io::Result<Option<Draft>> {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(metadata) > 1 {
        return Ok(None);
    }
    #[cfg(windows)]
    if windows::identity_and_links(old).is_ok_and(|(_, links)| links > 1) || windows::has_named_streams(old) {
        return Ok(None);
    }
    let draft = match Draft::new(path, 0o600) {
        Err(error) if is_refusal(&error) => return Ok(None),
        draft => draft?,
    };
    #[cfg(target_vendor = "apple")]
    copy_access_list(old, draft.file());
    let is_alike = copy_owner(metadata, draft.file()).is_ok()
        && draft.file().set_permissions(metadata.permissions()).is_ok()
        && extended_attributes(old) == extended_attributes(draft.file());
    Ok(is_alike.then_some(draft))
}

#[cfg(unix)]
pub(super) fn copy_owner(from: &fs::Metadata, to: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(to, Some(from.uid()), Some(from.gid()))
}

/// On macOS that is no extended attribute. A file system without such lists has nothing to copy.
#[cfg(target_vendor = "apple")]
fn copy_access_list(from: &File, to: &File) {
    use std::os::fd::AsRawFd;
    // SAFETY: both descriptors are open, and the call needs no state.
    unsafe { libc::fcopyfile(from.as_raw_fd(), to.as_raw_fd(), std::ptr::null_mut(), libc::COPYFILE_ACL) };
}

#[cfg(not(unix))]
pub(super) fn copy_owner(_: &fs::Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

/// Names and values. On Linux, access control lists and security labels are among them.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn extended_attributes(file: &File) -> Vec<(Vec<u8>, Vec<u8>)> {
    use rustix::fs::{fgetxattr, flistxattr};

    let names = sized_then_filled(|buffer| flistxattr(file, buffer));
    let mut attributes = Vec::new();
    for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        attributes.push((name.to_vec(), sized_then_filled(|buffer| fgetxattr(file, name, buffer))));
    }
    attributes.sort_unstable();
    attributes
}

/// For a call that gives the size that it needs when its buffer is empty. A failure gives no bytes.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn sized_then_filled(call: impl Fn(&mut [u8]) -> rustix::io::Result<usize>) -> Vec<u8> {
    let mut bytes = vec![0; call(&mut []).unwrap_or(0)];
    if !bytes.is_empty() {
        let length = call(&mut bytes).unwrap_or(0);
        bytes.truncate(length);
    }
    bytes
}

#[cfg(windows)]
fn extended_attributes(file: &File) -> Vec<u8> {
    windows::security(file)
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple", windows)))]
fn extended_attributes(_: &File) -> Vec<(Vec<u8>, Vec<u8>)> {
    Vec::new()
}

/// Writes from back to front, so that a size limit or a full disk is met before any old byte is touched.
fn overwrite(path: &Path, mut file: &File, old_length: u64, content: &[u8]) -> io::Result<()> {
    let last = content.len().saturating_sub(1);
    let overlap = last.min(usize::try_from(old_length).unwrap_or(usize::MAX));
    let mut saved = Vec::new();
    match File::open(path) {
        Ok(reader) => _ = reader.take(content.len() as u64).read_to_end(&mut saved)?,
        // A file may be writable and not readable.
        Err(error) if is_refusal(&error) => {}
        Err(error) => return Err(error),
    }
    let mut write_at = |start: usize, bytes: &[u8]| {
        file.seek(SeekFrom::Start(start as u64))?;
        file.write_all(bytes)
    };
    let written = write_at(last, &content[last..])
        .and_then(|()| write_at(overlap, &content[overlap..last]))
        .and_then(|()| write_at(0, &content[..overlap]));
    if written.is_err() {
        _ = write_at(0, &saved);
        _ = file.set_len(old_length);
        return written;
    }
    file.set_len(content.len() as u64)
}
