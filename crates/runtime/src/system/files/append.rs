//! Adds to the end of a file: all of the bytes, or none.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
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
    let outcome = check_size_limit(before.len(), content).and_then(|()| write_counting(&file, content, &mut written));
    // The file can be cut back only if all that it has gained is ours.
    if outcome.is_err() && file.seek(SeekFrom::End(0)).is_ok_and(|end| end == before.len() + written as u64) {
        _ = if is_new && before.len() == 0 { fs::remove_file(&path) } else { cut_back(&file, &path, before.len()) };
    }
    outcome
}

fn cut_back(file: &File, path: &Path, length: u64) -> io::Result<()> {
    // On Windows, a handle for appending cannot do that.
    if cfg!(windows) { File::options().write(true).open(path)?.set_len(length) } else { file.set_len(length) }
}

/// As `write_all`, but `written` also tells how far a failure came.
fn write_counting(mut file: &File, content: &[u8], written: &mut usize) -> io::Result<()> {
    while *written < content.len() {
        match file.write(&content[*written..]) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => *written += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// At the limit of `ulimit -f`, the system writes the part that fits, and then ends the process with a signal.
#[cfg(unix)]
fn check_size_limit(length: u64, added: &[u8]) -> io::Result<()> {
    use rustix::process::{Resource, getrlimit};
    match getrlimit(Resource::Fsize).current {
        Some(limit) if !added.is_empty() && length + added.len() as u64 > limit => Err(rustix::io::Errno::FBIG.into()),
        _ => Ok(()),
    }
}

#[cfg(not(unix))]
fn check_size_limit(_length: u64, _added: &[u8]) -> io::Result<()> {
    Ok(())
}
