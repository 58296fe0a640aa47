//! The toolchain's one way to files. `Disk` is the real one, and `InMemory` serves browsers and tests.
//!
//! Code that should work in a browser tests paths with `has_root`, since `is_absolute` is always false there.

#[cfg(not(target_family = "wasm"))]
mod disk;
mod in_memory;
#[cfg(not(target_family = "wasm"))]
mod key;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use strict_runtime::Host;

pub use in_memory::InMemory;

pub type FileSystemRef = Arc<dyn FileSystem>;

/// The disk. WebAssembly has none, so there it is an empty folder in memory.
pub fn default_file_system() -> &'static FileSystemRef {
    #[cfg(not(target_family = "wasm"))]
    static DEFAULT: LazyLock<FileSystemRef> = LazyLock::new(|| Arc::new(disk::Disk));
    #[cfg(target_family = "wasm")]
    static DEFAULT: LazyLock<FileSystemRef> = LazyLock::new(|| Arc::new(InMemory::new(|| 0.0, || 0)));
    &DEFAULT
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// Such as a pipe or a device, which could keep a reader waiting for ever.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct FileInfo {
    pub kind: FileKind,
    pub length: u64,
    pub is_read_only: bool,
}

pub struct FolderEntry {
    pub name: OsString,
    /// A link is not followed.
    pub kind: FileKind,
}

pub type FolderEntries = Box<dyn Iterator<Item = io::Result<FolderEntry>>>;

/// What running code finds on standard input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StandardInput {
    Inherited,
    Empty,
}

/// Relative paths start at the current folder. A real path is absolute, and has no links.
pub trait FileSystem: Send + Sync {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf>;
    /// Of what a link leads to.
    fn info(&self, path: &Path) -> io::Result<FileInfo>;
    /// Of a link itself.
    fn link_info(&self, path: &Path) -> io::Result<FileInfo>;
    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;
    /// No more than the first `most` bytes.
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>>;
    /// In any order.
    fn list(&self, folder: &Path) -> io::Result<FolderEntries>;

    /// Writes a file whole or not at all, through any link.
    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// Puts a new read-only file in the place of whatever has the path.
    fn replace_read_only(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// Fails if anything has the path. Others may see the file half written.
    fn create(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// With any missing parents.
    fn create_folder(&self, path: &Path) -> io::Result<()>;
    /// Gives the real path of a new empty folder, which the caller removes.
    fn create_temporary_folder(&self) -> io::Result<PathBuf>;
    fn remove_file(&self, path: &Path) -> io::Result<()>;
    fn remove_empty_folder(&self, path: &Path) -> io::Result<()>;

    /// The outside world for running code, with no restriction: these files, the clock and randomness.
    /// Its relative paths start at `folder`, if one is given.
    fn host(&self, folder: Option<&Path>, input: StandardInput) -> Box<dyn Host>;

    /// The folder for what Strict keeps for this user, and can make again. It need not exist.
    fn user_folder(&self) -> Option<PathBuf>;

    /// The real path of the user's home.
    fn home_folder(&self) -> Option<&Path> {
        None
    }

    /// The user's secret key, which signs caches. Nothing until `key_or_new` has made one.
    fn key(&self) -> Option<[u8; 16]> {
        None
    }

    /// Nothing if the user has no place for one.
    fn key_or_new(&self) -> Option<[u8; 16]> {
        None
    }

    /// Whether a real path is that of the key, which no test may read.
    fn is_key(&self, _real: &Path) -> bool {
        false
    }

    fn current_folder(&self) -> io::Result<PathBuf> {
        self.real_path(Path::new("."))
    }

    /// The path that is looked up. On Windows that is another, without `..`.
    fn as_opened(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }

    /// The name under which its folder lists what the path leads to. That may differ where letter case is ignored.
    fn listed_name(&self, path: &Path) -> Option<OsString> {
        self.link_info(path).ok().and(path.file_name()).map(OsString::from)
    }

    /// The path with its last name as the folder lists it, if it leads somewhere. A file's name is that of a type.
    fn with_listed_name(&self, path: &Path) -> PathBuf {
        match self.listed_name(path) {
            Some(listed) if path.file_name() != Some(&listed) => path.with_file_name(listed),
            _ => path.into(),
        }
    }

    /// An absolute path with the links in its folder resolved, as far as that exists.
    fn with_real_folder(&self, path: &Path) -> PathBuf {
        let resolve = |folder: &Path| Some(self.real_path(folder).ok()?.join(path.strip_prefix(folder).ok()?));
        path.ancestors().skip(1).find_map(resolve).unwrap_or_else(|| path.into())
    }

    fn is_file(&self, path: &Path) -> bool {
        self.info(path).is_ok_and(|info| info.kind == FileKind::File)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.info(path).is_ok_and(|info| info.kind == FileKind::Folder)
    }

    fn is_link(&self, path: &Path) -> bool {
        self.link_info(path).is_ok_and(|info| info.kind == FileKind::Link)
    }
}
