//! The file that an executable is written to: whole or not at all, and never over anything but an earlier build.

use std::fs::File;
use std::io;
use std::path::Path;

use object::ReadCache;
use strict_runtime::Draft;
use strict_runtime::paths::as_opened;

use crate::format::has_payload;
use crate::{Error, Executable};

const PERMISSIONS: u32 = 0o777;

pub fn write(path: &Path, executable: &Executable) -> Result<(), Error> {
    let output = Output(path);
    output.check()?;
    output.replace(executable).map_err(|error| output.unwritable(error))
}

struct Output<'a>(&'a Path);

impl Output<'_> {
    fn check(&self) -> Result<(), Error> {
        let occupied = |what| Err(Error::Occupied(self.0.into(), what));
        let opened = as_opened(self.0).map_err(|error| self.unwritable(error))?;
        if opened.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("strict")) {
            return Err(Error::NamedAsSource(self.0.into()));
        }
        match self.0.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(self.unwritable(error)),
            Ok(found) if found.is_dir() => occupied("a folder"),
            Ok(found) if found.is_file() && self.is_replaceable().map_err(|error| self.unwritable(error))? => Ok(()),
            Ok(_) => occupied("not an executable that Strict built"),
        }
    }

    /// An empty file loses nothing, and is what `mktemp` leaves.
    fn is_replaceable(&self) -> io::Result<bool> {
        let file = File::open(self.0)?;
        // Only the headers are read, since the file may be huge.
        Ok(file.metadata()?.len() == 0 || has_payload(&ReadCache::new(file)))
    }

    /// Always with a new file, because the old one may be running.
    fn replace(&self, executable: &Executable) -> io::Result<()> {
        let draft = Draft::new(self.0, PERMISSIONS)?;
        executable.patch.write(&executable.carrier, draft.file())?;
        draft.publish()
    }

    fn unwritable(&self, error: io::Error) -> Error {
        Error::Unwritable(self.0.into(), error)
    }
}
