//! Adds to the end of a file: all of the bytes, or none.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::Path;

use super::replace::{Destination, destination, write_through};

/// Creates the file if need be. What other processes append at the same time is kept.
pub(crate) fn append_to_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = match destination(path) {
        Destination::StandardOutput => return write_through(io::stdout().lock(), content),
        Destination::StandardError => return write_through(io::stderr().lock(), content),
        Destination::Kernel => return File::options().append(true).open(path)?.write_all(content),
        Destination::Entry(path) => path,
    };
    let (mut file, is_new) = match File::options().append(true).open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            (File::options().append(true).create(true).open(&path)?, true)
        }
        file => (file?, false),
    };
    let before = file.metadata()?;
    if !before.is_file() {
        return file.write_all(content);
    }
    let mut written = 0;
    while written < content.len() {
        let error = match file.write(&content[written..]) {
            Ok(0) => ErrorKind::WriteZero.into(),
            Ok(count) => {
                written += count;
                continue;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => error,
        };
        // The file can be cut back only if all that it has gained is ours.
        let is_ours = file.seek(io::SeekFrom::End(0)).is_ok_and(|end| end == before.len() + written as u64);
        if is_ours && is_new && before.len() == 0 {
            _ = fs::remove_file(&path);
        } else if is_ours {
            _ = file.set_len(before.len());
        }
        return Err(error);
    }
    Ok(())
}
