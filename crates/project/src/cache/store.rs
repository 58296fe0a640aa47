//! A `.strictbinary` file: a mark, the compiler's identity, and sections. The first holds the record, and each other
//! one an image. A section is a length, a checksum, a signature and a body.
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
use super::record::{self, Program};
use super::{FileRecord, Miss};

pub const EXTENSION: &str = "strictbinary";
const MARK: &[u8; 8] = b"\0Strict\n";
const COMPILER: &[u8; 16] = include_bytes!(concat!(env!("OUT_DIR"), "/compiler"));
const MOST_BYTES: usize = 256 << 20;
/// Few records are longer, so one read mostly gets the whole record, and little of what follows it.
const USUAL_RECORD_BYTES: usize = 64 << 10;
/// Enough to tell a text from a cache.
const START_BYTES: usize = 1024;

/// A message authentication code: SipHash-2-4 with 128 bits of output.
type Signature = [u8; 16];

/// It is signed too, so that no record can pass for an image.
#[derive(Clone, Copy)]
enum Content {
    Record,
    Image,
}

struct Section<'b> {
    checksum: Digest,
    signature: Signature,
    body: &'b [u8],
}

impl<'b> Section<'b> {
    const HEADER_BYTES: usize = size_of::<u32>() + size_of::<Digest>() + size_of::<Signature>();

    /// Of the body of the section that starts here.
    fn length(bytes: &[u8]) -> Option<usize> {
        Some(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
    }

    fn take(bytes: &mut &'b [u8]) -> Option<Section<'b>> {
        let (&checksum, rest) = bytes.get(size_of::<u32>()..)?.split_first_chunk()?;
        let (&signature, rest) = rest.split_first_chunk()?;
        let body;
        (body, *bytes) = rest.split_at_checked(Section::length(bytes)?)?;
        Some(Section { checksum: Digest(checksum), signature, body })
    }

    fn write(content: Content, body: &[u8], key: Option<[u8; 16]>, bytes: &mut Vec<u8>) {
        bytes.extend((body.len() as u32).to_le_bytes());
        bytes.extend(Digest::of_bytes(body).0);
        bytes.extend(key.map(|key| sign(&key, content, body)).unwrap_or_default());
        bytes.extend_from_slice(body);
    }
}

/// A cache of this compiler, in memory.
pub(super) struct CacheFile<'a> {
    fs: &'a FileSystemRef,
    bytes: Vec<u8>,
}

impl<'a> CacheFile<'a> {
    const SECTIONS_START: usize = MARK.len() + COMPILER.len();

    pub fn read(fs: &'a FileSystemRef, path: &Path) -> Result<Self, Miss> {
        CacheFile::read_start(fs, path, MOST_BYTES)
    }

    /// Tests need no image, however large it is.
    fn read_record(fs: &'a FileSystemRef, path: &Path) -> Result<Self, Miss> {
        let start = CacheFile::read_start(fs, path, USUAL_RECORD_BYTES)?;
        let length = Section::length(start.sections()).ok_or(Miss::Damaged)?;
        let end = length.saturating_add(CacheFile::SECTIONS_START + Section::HEADER_BYTES);
        if end <= start.bytes.len() { Ok(start) } else { CacheFile::read_start(fs, path, end) }
    }

    fn read_start(fs: &'a FileSystemRef, path: &Path, most: usize) -> Result<Self, Miss> {
        let bytes = read(fs, path, most).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Miss::NoCache,
            _ => Miss::Unreadable(error.to_string()),
        })?;
        let rest =
            bytes.strip_prefix(MARK).ok_or(if MARK.starts_with(&bytes) { Miss::Damaged } else { Miss::NotACache })?;
        if rest.first_chunk().ok_or(Miss::Damaged)? != COMPILER {
            return Err(Miss::OtherVersion);
        }
        Ok(CacheFile { fs, bytes })
    }

    fn sections(&self) -> &[u8] {
        &self.bytes[CacheFile::SECTIONS_START..]
    }

    fn record(&self) -> Result<Section<'_>, Miss> {
        let is_whole = |section: &Section| section.checksum == Digest::of_bytes(section.body);
        Section::take(&mut self.sections()).filter(is_whole).ok_or(Miss::Damaged)
    }

    /// Only what this user has written.
    pub fn own_record(&self) -> Result<&[u8], Miss> {
        let Section { signature, body, .. } = self.record()?;
        let key = self.fs.key().ok_or(Miss::NoKey)?;
        if signature == sign(&key, Content::Record, body) { Ok(body) } else { Err(Miss::OtherKey) }
    }

    /// Only those that this user has written, and that are whole.
    pub fn own_images(&self) -> impl Iterator<Item = &[u8]> {
        let (key, mut rest) = (self.fs.key(), self.sections());
        let is_own =
            move |image: &Section| key.is_some_and(|key| image.signature == sign(&key, Content::Image, image.body));
        std::iter::from_fn(move || Section::take(&mut rest)).skip(1).filter(is_own).map(|image| image.body)
    }
}

pub(crate) fn path_for(files: &Files, file: FileId) -> PathBuf {
    files.path(file).with_extension(EXTENSION)
}

pub(super) fn load(fs: &FileSystemRef, path: &Path) -> Result<FileRecord, Miss> {
    FileRecord::decode(CacheFile::read_record(fs, path)?.own_record()?)
}

/// Whoever wrote it. Its claims about tests are not to be believed.
pub(super) fn load_untrusted(fs: &FileSystemRef, path: &Path) -> Result<FileRecord, Miss> {
    FileRecord::decode(CacheFile::read_record(fs, path)?.record()?.body)
}

/// A cache that cannot be used is empty.
pub(crate) fn load_table<T: DeserializeOwned>(fs: &FileSystemRef, path: &Path) -> ResultTable<T> {
    let table = || postcard::from_bytes(CacheFile::read(fs, path).ok()?.own_record().ok()?).ok();
    table().unwrap_or_default()
}

pub(crate) fn save_table(fs: &FileSystemRef, path: &Path, table: &ResultTable<impl Serialize>) {
    save(fs, path, &record::encode(table), &[]);
}

/// Takes the place of `earlier`, whose images stay if the program does.
pub(super) fn save_record(fs: &FileSystemRef, path: &Path, record: &FileRecord, earlier: Option<&FileRecord>) {
    let program = record.head.program;
    let has_same_code = matches!(program, Program::Code(_)) && earlier.is_some_and(|it| it.head.program == program);
    let old = has_same_code.then(|| CacheFile::read(fs, path).ok()).flatten();
    let images: Vec<_> = old.iter().flat_map(CacheFile::own_images).collect();
    save(fs, path, &record.encode(), &images);
}

fn read(fs: &FileSystemRef, path: &Path, most: usize) -> io::Result<Vec<u8>> {
    // Opening a pipe could wait for ever.
    let info = fs.info(path)?;
    if info.kind != FileKind::File {
        return Err(io::Error::other("it is not a file"));
    }
    if info.length > MOST_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    fs.read(path, most.min(info.length as usize))
}

/// A failure costs only the cache. The checksum makes a file that was left half written a miss.
pub(super) fn save(fs: &FileSystemRef, path: &Path, record: &[u8], images: &[&[u8]]) {
    let bytes = signed(fs, record, images);
    if bytes.len() > MOST_BYTES {
        return;
    }
    let is_taken = fs.create(path, &bytes).is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists);
    // Writing into the old file would follow a link, and mix with what another run writes.
    if is_taken && is_replaceable(fs, path) && fs.remove_file(path).is_ok() {
        _ = fs.create(path, &bytes);
    }
}

fn signed(fs: &FileSystemRef, record: &[u8], images: &[&[u8]]) -> Vec<u8> {
    let (key, mut bytes) = (fs.key_or_new(), [&MARK[..], COMPILER].concat());
    Section::write(Content::Record, record, key, &mut bytes);
    for image in images {
        Section::write(Content::Image, image, key, &mut bytes);
    }
    bytes
}

fn sign(key: &[u8; 16], content: Content, body: &[u8]) -> Signature {
    let mut hasher = SipHasher24::new_with_key(key);
    hasher.write(COMPILER);
    hasher.write_u64(content as u64);
    hasher.write(body);
    hasher.finish128().as_bytes()
}

/// The bytes of a cache file as this user writes them. Tests use it to get bad bodies as far as the decoder.
#[doc(hidden)]
pub fn cache_with_body(body: &[u8]) -> Vec<u8> {
    signed(default_file_system(), body, &[])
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
