//! The file that an executable is written to: whole or not at all, and never over anything but an executable.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::Error;

#[cfg(unix)]
const PERMISSIONS: u32 = 0o777;

pub fn write(path: &Path, executable: &[u8]) -> Result<(), Error> {
    let output = Output(path);
    output.check()?;
    output.replace(executable).map_err(|error| output.unwritable(error))
}

struct Output<'a>(&'a Path);

impl Output<'_> {
    fn check(&self) -> Result<(), Error> {
        let occupied = |what| Err(Error::Occupied(self.0.into(), what));
        if self.0.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("strict")) {
            return Err(Error::NamedAsSource(self.0.into()));
        }
        match self.0.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(self.unwritable(error)),
            Ok(found) if found.is_dir() => occupied("a folder"),
            Ok(found) if found.is_file() && self.is_replaceable().map_err(|error| self.unwritable(error))? => Ok(()),
            Ok(_) => occupied("not an executable"),
        }
    }

    /// An empty file loses nothing, and is what `mktemp` leaves.
    fn is_replaceable(&self) -> io::Result<bool> {
        let mut start = Vec::new();
        File::open(self.0)?.take(object::elf::ELFMAG.len() as u64).read_to_end(&mut start)?;
        Ok(start.is_empty() || start == object::elf::ELFMAG)
    }

    fn replace(&self, executable: &[u8]) -> io::Result<()> {
        let beside = self.write_unnamed(executable).or_else(|_| self.write_named(executable))?;
        // The system refuses to run a file that is still open for writing, so it is closed first.
        Ok(beside.into_temp_path().persist(self.0)?)
    }

    /// The file gets a name only when it is whole, so that a build that is killed leaves nothing behind.
    #[cfg(target_os = "linux")]
    fn write_unnamed(&self, executable: &[u8]) -> io::Result<NamedTempFile<()>> {
        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
        use std::os::fd::AsRawFd;

        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let mut file = File::from(open(self.folder(), flags, Mode::from(PERMISSIONS))?);
        file.write_all(executable)?;
        let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
        self.beside(|path| Ok(linkat(CWD, &unnamed, CWD, path, AtFlags::SYMLINK_FOLLOW)?))
    }

    #[cfg(not(target_os = "linux"))]
    fn write_unnamed(&self, _executable: &[u8]) -> io::Result<NamedTempFile<()>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// For a file system that has no files without names.
    fn write_named(&self, executable: &[u8]) -> io::Result<NamedTempFile<()>> {
        let mut options = fs::OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, PERMISSIONS);
        let (mut file, path) = self.beside(|path| options.open(path))?.into_parts();
        file.write_all(executable)?;
        Ok(NamedTempFile::from_parts((), path))
    }

    fn beside<T>(&self, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
        tempfile::Builder::new().prefix(".strict-").make_in(self.folder(), create)
    }

    fn folder(&self) -> &Path {
        self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    fn unwritable(&self, error: io::Error) -> Error {
        Error::Unwritable(self.0.into(), error)
    }
}
