//! A new file that appears under its name only when it is whole.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use super::folder_of;

/// On Linux a draft has no name while it is written, so even a process that is killed leaves nothing behind. Where
/// the file system cannot do that, it has a hidden name, which is removed when the draft is dropped.
pub struct Draft {
    file: File,
    target: PathBuf,
    name: Option<TemporaryName>,
}

impl Draft {
    /// An empty file that is to become `target`. Its Unix permissions are `mode` less the process's umask.
    pub fn new(target: &Path, mode: u32) -> io::Result<Draft> {
        let mut options = OpenOptions::new();
        options.write(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
        #[cfg(not(unix))]
        let _ = mode;
        if let Ok(file) = unnamed::create(folder_of(target), options.clone()) {
            return Ok(Draft { file, target: target.into(), name: None });
        }
        let (name, file) = TemporaryName::beside(target, |path| options.create_new(true).open(path))?;
        Ok(Draft { file, target: target.into(), name: Some(name) })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Takes the place of whatever has the target's name, in one step. A link there is replaced, not followed.
    pub fn publish(self) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None => match unnamed::link(&self.file, &self.target) {
                // Only a rename can replace a file, and it needs a name to start from.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    TemporaryName::beside(&self.target, |path| unnamed::link(&self.file, path))?.0
                }
                result => return result,
            },
        };
        close(self.file)?;
        name.rename(&self.target)
    }
}

/// A hidden entry of a folder, which is removed unless it gets a lasting name.
pub(super) struct TemporaryName(Option<PathBuf>);

impl TemporaryName {
    /// `create` makes the entry, and must fail if the path is taken.
    pub fn beside<T>(target: &Path, create: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<(TemporaryName, T)> {
        let path = folder_of(target).join(format!(".strict-{:016x}", RandomState::new().hash_one(())));
        let created = create(&path)?;
        Ok((TemporaryName(Some(path)), created))
    }

    pub fn rename(mut self, target: &Path) -> io::Result<()> {
        if let Some(path) = &self.0 {
            fs::rename(path, target)?;
        }
        self.0 = None;
        Ok(())
    }
}

impl Drop for TemporaryName {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            _ = fs::remove_file(path);
        }
    }
}

/// A network file system may report a failed write only now, and dropping a `File` would hide that.
#[cfg(unix)]
fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is ours to close.
    match unsafe { libc::close(std::os::fd::IntoRawFd::into_raw_fd(file)) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(not(unix))]
fn close(_: File) -> io::Result<()> {
    Ok(())
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;
    use std::sync::LazyLock;

    use rustix::fs::{AtFlags, CWD, linkat};

    /// The only way to a file without a name leads through this folder.
    const DESCRIPTORS: &str = "/proc/self/fd";

    pub fn create(folder: &Path, mut options: OpenOptions) -> io::Result<File> {
        static CAN_LINK: LazyLock<bool> = LazyLock::new(|| Path::new(DESCRIPTORS).is_dir());
        if !*CAN_LINK {
            return Err(io::ErrorKind::Unsupported.into());
        }
        options.custom_flags(libc::O_TMPFILE).open(folder)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path, _: OpenOptions) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
