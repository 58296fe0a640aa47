//! The file that an executable is written to: whole or not at all, and never over anything but an earlier build.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use strict_runtime::Draft;

use crate::Error;
use crate::format::Format;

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
            Ok(_) => occupied("not an executable that Strict built"),
        }
    }

    /// An empty file loses nothing, and is what `mktemp` leaves.
    fn is_replaceable(&self) -> io::Result<bool> {
        let mut file = File::open(self.0)?;
        let mut content = Vec::new();
        // Other files are not read further, since they may be huge.
        (&file).take(Format::MAGIC_BYTES).read_to_end(&mut content)?;
        let Some(format) = Format::of_file(&content) else { return Ok(content.is_empty()) };
        file.read_to_end(&mut content)?;
        Ok(format.has_payload(&content))
    }

    /// Always with a new file, because the old one may be running.
    fn replace(&self, executable: &[u8]) -> io::Result<()> {
        let draft = Draft::new(self.0, PERMISSIONS)?;
        draft.file().write_all(executable)?;
        draft.publish()
    }

    fn unwritable(&self, error: io::Error) -> Error {
        Error::Unwritable(self.0.into(), error)
    }
}
