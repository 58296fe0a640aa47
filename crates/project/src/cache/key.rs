//! The user's secret key. Only a cache that was signed with it may claim that a test has passed.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, hash::Hasher};

use siphasher::sip128::{Hasher128, SipHasher24};
use strict_runtime::Draft;

/// A message authentication code: SipHash-2-4 with 128 bits of output.
pub(super) type Signature = [u8; 16];

pub(super) struct Key([u8; 16]);

static KEY: OnceLock<Key> = OnceLock::new();

impl Key {
    /// Nothing until a run that writes caches has made one.
    pub fn existing() -> Option<&'static Key> {
        if KEY.get().is_none() {
            _ = KEY.set(Key::read(&path()?)?);
        }
        KEY.get()
    }

    /// Nothing if the user has no place for one.
    pub fn existing_or_new() -> Option<&'static Key> {
        static IS_MADE: OnceLock<bool> = OnceLock::new();
        let make = || Key::existing().is_some() || path().is_some_and(|path| create(&path).is_ok());
        IS_MADE.get_or_init(make).then(Key::existing)?
    }

    pub fn sign(&self, parts: [&[u8]; 2]) -> Signature {
        let mut hasher = SipHasher24::new_with_key(&self.0);
        parts.iter().for_each(|part| hasher.write(part));
        hasher.finish128().as_bytes()
    }

    fn read(path: &Path) -> Option<Key> {
        // Opening a pipe could wait for ever.
        let mut file = path.is_file().then(|| File::open(path).ok())??;
        let mut key = [0; 16];
        file.read_exact(&mut key).ok()?;
        is_private(&file.metadata().ok()?).then_some(Key(key))
    }
}

/// The folder for what Strict keeps for this user, and can make again. It need not exist.
pub(crate) fn user_folder() -> Option<PathBuf> {
    // A relative path would lead into the project.
    let absolute = |path: Option<PathBuf>| path.filter(|path| path.is_absolute());
    let variable = |name| absolute(env::var_os(name).map(PathBuf::from));
    let folder = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    Some(folder.or_else(|| Some(absolute(env::home_dir())?.join(".cache")))?.join("strict"))
}

fn path() -> Option<PathBuf> {
    Some(user_folder()?.join("key"))
}

/// Whether a path without links is that of the key.
pub(crate) fn is_key(real: &Path) -> bool {
    real.ends_with("key") && path().and_then(|path| path.canonicalize().ok()).is_some_and(|key| key == real)
}

/// A key that is damaged, or that others could have read, is replaced.
fn create(path: &Path) -> io::Result<()> {
    let folder = path.parent().expect("the path ends in a file's name");
    // Under `sudo`, the home may be someone else's, who could not use folders that we made there.
    if !folder.ancestors().find_map(|around| around.metadata().ok()).is_some_and(|found| is_ours_to_fill(&found)) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    fs::create_dir_all(folder)?;
    // Runs that start together must end up with one key. Where folders cannot be locked, all but one lose their caches.
    let _lock = File::open(folder).inspect(|folder| _ = folder.lock());
    if Key::read(path).is_some() {
        return Ok(());
    }
    let mut key = [0; 16];
    getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
    let draft = Draft::new(path, 0o600)?;
    draft.file().write_all(&key)?;
    draft.publish()
}

#[cfg(unix)]
fn is_own(found: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(found) == rustix::process::geteuid().as_raw()
}

#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    is_own(file) && std::os::unix::fs::MetadataExt::mode(file) & 0o077 == 0
}

/// A folder of the user's, or one such as `/tmp` that everybody may add to.
#[cfg(unix)]
fn is_ours_to_fill(folder: &Metadata) -> bool {
    is_own(folder) || std::os::unix::fs::MetadataExt::mode(folder) & 0o022 != 0
}

/// There the user's folders are private as a whole.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

#[cfg(not(unix))]
fn is_ours_to_fill(_: &Metadata) -> bool {
    true
}
