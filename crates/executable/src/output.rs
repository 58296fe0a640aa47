//! The file that an executable is written to: whole or not at all, and never over anything but an executable.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::Error;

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
        let mut options = fs::OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
        let mut beside =
            tempfile::Builder::new().prefix(".strict-").make_in(self.folder(), |path| options.open(path))?;
        beside.as_file_mut().write_all(executable)?;
        // The system refuses to run a file that is still open for writing, so it is closed first.
        Ok(beside.into_temp_path().persist(self.0)?)
    }

    fn folder(&self) -> &Path {
        self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    fn unwritable(&self, error: io::Error) -> Error {
        Error::Unwritable(self.0.into(), error)
    }
}
