//! A record as a `.strictbinary` file: a mark, the compiler's identity, a checksum, and the encoded record.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use super::{Miss, Record};
use crate::digest::Digest;

pub(crate) const EXTENSION: &str = "strictbinary";
const MARK: &[u8; 8] = b"\0Strict\n";
const COMPILER: &[u8; 16] = include_bytes!(concat!(env!("OUT_DIR"), "/compiler"));
const MOST_BYTES: usize = 256 << 20;

pub(crate) fn load(path: &Path) -> Result<Record, Miss> {
    Record::decode(&load_body(path)?)
}

pub(super) fn load_body(path: &Path) -> Result<Vec<u8>, Miss> {
    let mut bytes = read(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Miss::NoCache,
        _ => Miss::Unreadable(error.to_string()),
    })?;
    let rest =
        bytes.strip_prefix(MARK).ok_or(if MARK.starts_with(&bytes) { Miss::Damaged } else { Miss::NotACache })?;
    let (compiler, rest) = rest.split_first_chunk().ok_or(Miss::Damaged)?;
    if compiler != COMPILER {
        return Err(Miss::OtherVersion);
    }
    match rest.split_first_chunk() {
        Some((&checksum, body)) if Digest(checksum) == Digest::of_bytes(body) => {
            Ok(bytes.split_off(bytes.len() - body.len()))
        }
        _ => Err(Miss::Damaged),
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe could wait for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > MOST_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn save(path: &Path, record: &Record) {
    save_body(path, &record.encode());
}

/// A failure costs only the cache. The checksum makes a file that was left half written a miss.
pub(super) fn save_body(path: &Path, body: &[u8]) {
    // Writing into the old file would follow a link, and mix with what another run writes.
    _ = fs::remove_file(path);
    if body.len() < MOST_BYTES
        && let Ok(mut file) = File::create_new(path)
        && file.write_all(&[MARK, &COMPILER[..], &Digest::of_bytes(body).0, body].concat()).is_err()
    {
        _ = fs::remove_file(path);
    }
}
