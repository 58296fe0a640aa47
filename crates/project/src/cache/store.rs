//! A record as a `.strictbinary` file: a mark, the compiler's identity, a checksum, a signature, and the encoded record.
//!
//! The checksum tells damage from a cache that is sound but someone else's, whose program may still be run.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use super::key::{Key, Signature};
use super::{Miss, Record};
use crate::digest::Digest;
use crate::files::start_of;

pub(crate) const EXTENSION: &str = "strictbinary";
const MARK: &[u8; 8] = b"\0Strict\n";
const COMPILER: &[u8; 16] = include_bytes!(concat!(env!("OUT_DIR"), "/compiler"));
const MOST_BYTES: usize = 256 << 20;

pub(super) fn load(path: &Path) -> Result<Record, Miss> {
    Record::decode(&load_body(path)?)
}

/// Only what this user has written.
pub(super) fn load_body(path: &Path) -> Result<Vec<u8>, Miss> {
    let (signature, body) = load_signed(path)?;
    let key = Key::existing().ok_or(Miss::NoKey)?;
    if signature == key.sign([COMPILER, &body]) { Ok(body) } else { Err(Miss::OtherKey) }
}

/// Whoever wrote it. Its claims about tests are not to be believed.
pub(super) fn load_untrusted(path: &Path) -> Result<Record, Miss> {
    Record::decode(&load_signed(path)?.1)
}

fn load_signed(path: &Path) -> Result<(Signature, Vec<u8>), Miss> {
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
    let (&checksum, rest) = rest.split_first_chunk().ok_or(Miss::Damaged)?;
    let (&signature, body) = rest.split_first_chunk().ok_or(Miss::Damaged)?;
    if Digest(checksum) != Digest::of_bytes(body) {
        return Err(Miss::Damaged);
    }
    Ok((signature, bytes.split_off(bytes.len() - body.len())))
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
    if body.len() < MOST_BYTES
        && let Ok(mut file) = create(path)
        && file.write_all(&cache_with_body(body)).is_err()
    {
        _ = fs::remove_file(path);
    }
}

/// The bytes of a cache file as this user writes them. Tests use it to get bad bodies as far as the decoder.
#[doc(hidden)]
pub fn cache_with_body(body: &[u8]) -> Vec<u8> {
    let signature = Key::existing_or_new().map(|key| key.sign([COMPILER, body])).unwrap_or_default();
    [MARK, &COMPILER[..], &Digest::of_bytes(body).0, &signature, body].concat()
}

/// Writing into the old file would follow a link, and mix with what another run writes.
fn create(path: &Path) -> io::Result<File> {
    match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists && is_replaceable(path) => {
            fs::remove_file(path)?;
            File::create_new(path)
        }
        created => created,
    }
}

/// A cache, however damaged, is empty or binary. A link or a text is a person's work.
fn is_replaceable(path: &Path) -> bool {
    let is_text = |start: &[u8]| {
        // The last character may be cut off.
        let is_utf8 = str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none());
        is_utf8 && !start.is_empty() && !start.contains(&0)
    };
    path.symlink_metadata().is_ok_and(|found| found.is_file()) && start_of(path).is_ok_and(|start| !is_text(&start))
}
