//! What a git repository tracks and ignores, read from its files, so that no git needs to be installed.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use crate::FileSystemRef;
use crate::file_system::FileKind;

/// An index of this size lists millions of files.
const MOST_BYTES: usize = 512 << 20;

pub(super) struct Repository {
    fs: FileSystemRef,
    pub root: PathBuf,
    /// `.git`, or the folder that a file of that name points to, as in work trees and submodules.
    own_folder: PathBuf,
    /// What the index lists that is, or could hold, a source.
    tracked: OnceCell<BTreeMap<PathBuf, Tracked>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tracked {
    Source,
    Submodule,
    /// A source or a whole folder that a sparse checkout leaves out.
    Sparse,
}

/// Whether a person could take the name for that of a source.
pub(super) fn looks_like_source(name: &OsStr) -> bool {
    name.as_encoded_bytes().last_chunk::<7>().is_some_and(|end| end.eq_ignore_ascii_case(b".strict"))
}

impl Repository {
    pub fn new(fs: &FileSystemRef, root: &Path) -> Repository {
        let marker = root.join(".git");
        let own_folder = pointer(fs, &marker, "gitdir: ").map_or(marker, |folder| root.join(folder));
        Repository { fs: fs.clone(), root: root.into(), own_folder, tracked: OnceCell::new() }
    }

    /// The rules of `info/exclude`. The user's global list is never read, so that it changes no verdict.
    pub fn excluded(&self) -> Gitignore {
        rules(&self.fs, &self.root, &self.exclude_file())
    }

    fn exclude_file(&self) -> PathBuf {
        let shared = pointer(&self.fs, &self.own_folder.join("commondir"), "").unwrap_or_default();
        self.own_folder.join(shared).join("info/exclude")
    }

    /// The files of git that decide which sources belong to the project.
    pub fn inputs(&self) -> [PathBuf; 2] {
        [self.exclude_file(), self.own_folder.join("index")]
    }

    /// Whether git tracks a source or a submodule at the path or below it.
    pub fn tracks_sources_in(&self, path: &Path) -> bool {
        self.tracked().range(path.to_owned()..).next().is_some_and(|(first, _)| first.starts_with(path))
    }

    /// The submodules and sources that git has not checked out, each as the outermost folder that is missing.
    pub fn absent(&self) -> Vec<(PathBuf, Tracked)> {
        let exists = |path: &Path| self.fs.link_info(path).is_ok();
        let is_empty = |folder: &Path| self.fs.list(folder).into_iter().flatten().next().is_none();
        // Most repositories can have none, and then their index need not be read.
        if !exists(&self.root.join(".gitmodules")) && !exists(&self.own_folder.join("info/sparse-checkout")) {
            return Vec::new();
        }
        let mut absent = Vec::new();
        for (path, &kind) in self.tracked() {
            let missing = match kind {
                Tracked::Source => None,
                Tracked::Submodule => Some(&**path).filter(|path| is_empty(path)),
                Tracked::Sparse => path.ancestors().take_while(|around| !exists(around)).last(),
            };
            absent.extend(missing.map(|path| (path.to_owned(), kind)));
        }
        absent.dedup();
        absent
    }

    fn tracked(&self) -> &BTreeMap<PathBuf, Tracked> {
        self.tracked.get_or_init(|| self.read_tracked())
    }

    /// An index that cannot be read tracks nothing. The folders in question are then named as left out.
    fn read_tracked(&self) -> BTreeMap<PathBuf, Tracked> {
        let mut tracked = BTreeMap::new();
        let mut read_index = |name: &str| {
            let bytes = read_file(&self.fs, &self.own_folder.join(name))?;
            // The index does not say which hash it uses. With the wrong length its entries do not add up.
            let index = HASH_BYTES.into_iter().find_map(|hash_bytes| Index::parse(&bytes, hash_bytes))?;
            tracked.extend(index.tracked.into_iter().map(|(path, kind)| (self.root.join(path), kind)));
            index.shared_index
        };
        if let Some(shared_index) = read_index("index") {
            read_index(&shared_index);
        }
        tracked
    }
}

/// The rules in a file, for the paths below `folder`. Like git, this follows no link to the file.
pub(super) fn rules(fs: &FileSystemRef, folder: &Path, file: &Path) -> Gitignore {
    let mut builder = ignore::gitignore::GitignoreBuilder::new(folder);
    let bytes = read_file(fs, file).unwrap_or_default();
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        // A line that is no pattern ignores nothing.
        _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Nothing for what is no file, since reading a pipe could wait for ever.
fn read_file(fs: &FileSystemRef, path: &Path) -> Option<Vec<u8>> {
    fs.link_info(path).ok().filter(|info| info.kind == FileKind::File && info.length <= MOST_BYTES as u64)?;
    fs.read(path, MOST_BYTES).ok()
}

#[cfg(unix)]
fn as_path(bytes: &[u8]) -> Option<&Path> {
    Some(Path::new(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)))
}

#[cfg(not(unix))]
fn as_path(bytes: &[u8]) -> Option<&Path> {
    str::from_utf8(bytes).ok().map(Path::new)
}

/// The path that a file of one line holds after the prefix.
fn pointer(fs: &FileSystemRef, file: &Path, prefix: &str) -> Option<PathBuf> {
    Some(String::from_utf8(read_file(fs, file)?).ok()?.strip_prefix(prefix)?.trim_end().into())
}

/// For SHA-1 and SHA-256.
const HASH_BYTES: [usize; 2] = [20, 32];
const SUBMODULE_MODE: u32 = 0o160_000;
const FOLDER_MODE: u32 = 0o040_000;
const SKIP_WORKTREE: u16 = 0x4000;
const HAS_EXTENDED_FLAGS: u16 = 0x4000;
/// The flags end in the length of the path, or in this for a longer one.
const LONGEST_COUNTED: usize = 0xfff;

/// What matters here of an index file, in the versions 2 to 4 of git's `gitformat-index(5)`.
struct Index {
    tracked: Vec<(PathBuf, Tracked)>,
    /// The file that holds the other entries of a split index.
    shared_index: Option<String>,
}

impl Index {
    fn parse(bytes: &[u8], hash_bytes: usize) -> Option<Index> {
        let mut reader = Reader(bytes.strip_prefix(b"DIRC")?);
        let (version, count) = (reader.number()?, reader.number()?);
        let (mut tracked, mut path) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let (mode, is_sparse) = reader.entry(version, hash_bytes, &mut path)?;
            // No system opens a longer path, and version 4 could repeat one at little cost.
            let Some(path) = as_path(&path).filter(|_| path.len() <= LONGEST_COUNTED) else { continue };
            if mode == SUBMODULE_MODE {
                tracked.push((path.into(), Tracked::Submodule));
            } else if mode == FOLDER_MODE || path.file_name().is_some_and(looks_like_source) {
                tracked.push((path.into(), if is_sparse { Tracked::Sparse } else { Tracked::Source }));
            }
        }
        let mut shared_index = None;
        // Extensions follow, and then a checksum.
        while reader.0.len() != hash_bytes {
            let (signature, length) = (reader.bytes(4)?, reader.number()?);
            let content = reader.bytes(length as usize)?;
            if signature == b"link" {
                let hash: String = content.get(..hash_bytes)?.iter().map(|byte| format!("{byte:02x}")).collect();
                shared_index = Some(format!("sharedindex.{hash}"));
            }
        }
        Some(Index { tracked, shared_index })
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Turns the previous entry's path into this one's, and gives its mode and whether git leaves it out of the work tree.
    fn entry(&mut self, version: u32, hash_bytes: usize, path: &mut Vec<u8>) -> Option<(u32, bool)> {
        let length_before = self.0.len();
        // Two times, the device and the inode.
        self.bytes(24)?;
        let mode = self.number()?;
        // The owner, the group, the size and the content's hash.
        self.bytes(12 + hash_bytes)?;
        let flags = self.flags()?;
        let is_sparse = flags & HAS_EXTENDED_FLAGS != 0 && self.flags()? & SKIP_WORKTREE != 0;
        match version {
            2 | 3 => {
                path.clear();
                path.extend(self.up_to_zero()?);
                let length = length_before - self.0.len();
                self.bytes(length.next_multiple_of(8) - length)?;
            }
            4 => {
                path.truncate(path.len().checked_sub(self.variable_number()?)?);
                path.extend(self.up_to_zero()?);
            }
            _ => return None,
        }
        (path.len().min(LONGEST_COUNTED) == usize::from(flags) & LONGEST_COUNTED).then_some((mode, is_sparse))
    }

    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn flags(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.bytes(2)?.try_into().ok()?))
    }

    fn number(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.bytes(4)?.try_into().ok()?))
    }

    /// Seven bits a byte, the highest first. Each byte that is not the last has its top bit set, and counts one more.
    fn variable_number(&mut self) -> Option<usize> {
        let mut number = 0usize;
        loop {
            let byte = *self.0.split_off_first()?;
            number += usize::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    /// Also takes the zero.
    fn up_to_zero(&mut self) -> Option<&'a [u8]> {
        let length = self.0.iter().position(|&byte| byte == 0)?;
        Some(&self.bytes(length + 1)?[..length])
    }
}
