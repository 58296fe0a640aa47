//! A record as a `.strictbinary` file: a mark, the compiler's identity, a checksum, a signature, and the encoded record.
//!
//! The checksum tells damage from a cache that is sound but someone else's, whose program may still be run.

use std::hash::Hasher;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use siphasher::sip128::{Hasher128, SipHasher24};
use strict_analysis::sources::FileId;
use strict_workspace::file_system::FileKind;
use strict_workspace::{Digest, FileSystemRef, Files, default_file_system};

use super::inputs::ResultTable;
use super::{FileRecord, Miss, record};

pub const EXTENSION: &str = "strictbinary";
const MARK: &[u8; 8] = b"\0Strict\n";
const COMPILER: &[u8; 16] = include_bytes!(concat!(env!("OUT_DIR"), "/compiler"));
const MOST_BYTES: usize = 256 << 20;
/// Enough to tell a text from a cache.
const START_BYTES: usize = 1024;

/// A message authentication code: SipHash-2-4 with 128 bits of output.
type Signature = [u8; 16];

pub(crate) fn path_for(files: &Files, file: FileId) -> PathBuf {
    files.path(file).with_extension(EXTENSION)
}

pub(super) fn load(fs: &FileSystemRef, path: &Path) -> Result<FileRecord, Miss> {
    FileRecord::decode(&load_body(fs, path)?)
}

/// A cache that cannot be used is empty.
pub(crate) fn load_table<T: DeserializeOwned>(fs: &FileSystemRef, path: &Path) -> ResultTable<T> {
    load_body(fs, path).ok().and_then(|body| postcard::from_bytes(&body).ok()).unwrap_or_default()
}

pub(crate) fn save_table(fs: &FileSystemRef, path: &Path, table: &ResultTable<impl Serialize>) {
    save(fs, path, &record::encode(table));
}

/// Only what this user has written.
fn load_body(fs: &FileSystemRef, path: &Path) -> Result<Vec<u8>, Miss> {
    let (signature, body) = load_signed(fs, path)?;
    let key = fs.key().ok_or(Miss::NoKey)?;
    if signature == sign(&key, &body) { Ok(body) } else { Err(Miss::OtherKey) }
}

/// Whoever wrote it. Its claims about tests are not to be believed.
pub(super) fn load_untrusted(fs: &FileSystemRef, path: &Path) -> Result<FileRecord, Miss> {
    FileRecord::decode(&load_signed(fs, path)?.1)
}

fn load_signed(fs: &FileSystemRef, path: &Path) -> Result<(Signature, Vec<u8>), Miss> {
    let mut bytes = read(fs, path).map_err(|error| match error.kind() {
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

fn read(fs: &FileSystemRef, path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe could wait for ever.
    let info = fs.info(path)?;
    if info.kind != FileKind::File {
        return Err(io::Error::other("it is not a file"));
    }
    if info.length > MOST_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    fs.read(path, info.length as usize)
}

/// A failure costs only the cache. The checksum makes a file that was left half written a miss.
pub(super) fn save(fs: &FileSystemRef, path: &Path, body: &[u8]) {
    if body.len() >= MOST_BYTES {
        return;
    }
    let bytes = signed(fs, body);
    let is_taken = fs.create(path, &bytes).is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists);
    // Writing into the old file would follow a link, and mix with what another run writes.
    if is_taken && is_replaceable(fs, path) && fs.remove_file(path).is_ok() {
        _ = fs.create(path, &bytes);
    }
}

fn signed(fs: &FileSystemRef, body: &[u8]) -> Vec<u8> {
    let signature = fs.key_or_new().map(|key| sign(&key, body)).unwrap_or_default();
    [MARK, &COMPILER[..], &Digest::of_bytes(body).0, &signature, body].concat()
}

fn sign(key: &[u8; 16], body: &[u8]) -> Signature {
    let mut hasher = SipHasher24::new_with_key(key);
    hasher.write(COMPILER);
    hasher.write(body);
    hasher.finish128().as_bytes()
}

/// The bytes of a cache file as this user writes them. Tests use it to get bad bodies as far as the decoder.
#[doc(hidden)]
pub fn cache_with_body(body: &[u8]) -> Vec<u8> {
    signed(default_file_system(), body)
}

/// A cache, however damaged, is empty or binary. A link or a text is a person's work.
fn is_replaceable(fs: &FileSystemRef, path: &Path) -> bool {
    let is_text = |start: &[u8]| {
        // The last character may be cut off.
        let is_utf8 = str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none());
        is_utf8 && !start.is_empty() && !start.contains(&0)
    };
    let is_file = fs.link_info(path).is_ok_and(|info| info.kind == FileKind::File);
    is_file && fs.read(path, START_BYTES).is_ok_and(|start| !is_text(&start))
}
