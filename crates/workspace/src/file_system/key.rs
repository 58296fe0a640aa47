//! The user's secret key. Only a cache that was signed with it may claim that a test has passed.

use std::env;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use strict_runtime::{Draft, paths};

type Key = [u8; 16];

pub(super) fn existing() -> Option<Key> {
    static KEY: OnceLock<Key> = OnceLock::new();
    if KEY.get().is_none() {
        _ = KEY.set(read(&path()?)?);
    }
    KEY.get().copied()
}

pub(super) fn existing_or_new() -> Option<Key> {
    static IS_MADE: OnceLock<bool> = OnceLock::new();
    let make = || existing().is_some() || path().is_some_and(|path| create(&path).is_ok());
    if *IS_MADE.get_or_init(make) { existing() } else { None }
}

fn read(path: &Path) -> Option<Key> {
    // Opening a pipe could wait for ever.
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    let mut key = [0; 16];
    file.read_exact(&mut key).ok()?;
    is_private(&file.metadata().ok()?).then_some(key)
}

pub(super) fn user_folder() -> Option<PathBuf> {
    // A relative path would lead into the project.
    let absolute = |path: Option<PathBuf>| path.filter(|path| path.is_absolute());
    let variable = |name| absolute(env::var_os(name).map(PathBuf::from));
    let folder = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA").filter(|_| cfg!(windows)));
    Some(folder.or_else(|| Some(absolute(env::home_dir())?.join(".cache")))?.join("strict"))
}

fn path() -> Option<PathBuf> {
    Some(user_folder()?.join("key"))
}

pub(super) fn is_key(real: &Path) -> bool {
    real.ends_with("key") && path().and_then(|path| paths::real_path(&path).ok()).is_some_and(|key| key == real)
}

/// A key that is damaged, or that others could have read, is replaced.
fn create(path: &Path) -> io::Result<()> {
    let folder = path.parent().expect("the path ends in a file's name");
    // Under `sudo`, the home may be someone else's, who could not use folders that we made there.
    if !folder.ancestors().find_map(|around| around.metadata().ok()).is_some_and(|found| is_ours_to_fill(&found)) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    fs::create_dir_all(folder)?;
    // Runs that start together must end up with one key. Where nothing can be locked, all but one lose their caches.
    let locked = if cfg!(windows) { File::create(path.with_extension("lock")) } else { File::open(folder) };
    let _lock = locked.inspect(|locked| _ = locked.lock());
    if read(path).is_some() {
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
