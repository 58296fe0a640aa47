//! The files of this computer.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File, FileType, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use strict_runtime::{Host, SystemHost, paths};
use tempfile::{NamedTempFile, TempDir};

use super::{FileInfo, FileKind, FileSystem, FolderEntries, FolderEntry, StandardInput, key};

pub(super) struct Disk;

impl FileSystem for Disk {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        paths::real_path(path)
    }

    fn as_opened(&self, path: &Path) -> io::Result<PathBuf> {
        paths::as_opened(path)
    }

    fn listed_name(&self, path: &Path) -> Option<OsString> {
        paths::listed_name(path)
    }

    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        path.metadata().map(info_of)
    }

    fn link_info(&self, path: &Path) -> io::Result<FileInfo> {
        path.symlink_metadata().map(info_of)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        path.read_link()
    }

    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let length = file.metadata()?.len().min(most as u64);
        // The spare byte lets the read that finds the end go ahead without growing the buffer.
        let mut bytes = Vec::with_capacity(length as usize + 1);
        file.take(most as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<FolderEntries> {
        Ok(Box::new(folder.read_dir()?.map(|entry| {
            let entry = entry?;
            Ok(FolderEntry { name: entry.file_name(), kind: entry.file_type().map_or(FileKind::Other, kind_of) })
        })))
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        strict_runtime::replace_file(path, bytes)
    }

    fn replace_read_only(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        let mut permissions = file.as_file().metadata()?.permissions();
        permissions.set_readonly(true);
        // Windows replaces no read-only file.
        if cfg!(windows) {
            _ = fs::remove_file(path);
        }
        file.persist(path)?.set_permissions(permissions)
    }

    fn create(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        File::create_new(path)?.write_all(bytes).inspect_err(|_| _ = fs::remove_file(path))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn create_temporary_folder(&self) -> io::Result<PathBuf> {
        paths::real_path(&TempDir::new()?.keep())
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn remove_empty_folder(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path)
    }

    fn host(&self, folder: Option<&Path>, input: StandardInput) -> Box<dyn Host> {
        let host = folder.map_or_else(SystemHost::new, SystemHost::in_folder);
        Box::new(if input == StandardInput::Empty { host.without_input() } else { host })
    }

    fn user_folder(&self) -> Option<PathBuf> {
        key::user_folder()
    }

    fn home_folder(&self) -> Option<&Path> {
        static HOME: LazyLock<Option<PathBuf>> = LazyLock::new(|| paths::real_path(&env::home_dir()?).ok());
        HOME.as_deref()
    }

    fn key(&self) -> Option<[u8; 16]> {
        key::existing()
    }

    fn key_or_new(&self) -> Option<[u8; 16]> {
        key::existing_or_new()
    }

    fn is_key(&self, real: &Path) -> bool {
        key::is_key(real)
    }

    fn current_folder(&self) -> io::Result<PathBuf> {
        paths::real_path(&env::current_dir()?)
    }
}

fn info_of(found: Metadata) -> FileInfo {
    FileInfo { kind: kind_of(found.file_type()), length: found.len(), is_read_only: found.permissions().readonly() }
}

fn kind_of(kind: FileType) -> FileKind {
    match kind {
        _ if kind.is_file() => FileKind::File,
        _ if kind.is_dir() => FileKind::Folder,
        _ if kind.is_symlink() => FileKind::Link,
        _ => FileKind::Other,
    }
}
