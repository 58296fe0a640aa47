//! What a program holds in the file system: its current folder and its locks.
//!
//! Both belong to the runtime and not to the process, so tests on other threads and a Rust host notice nothing.

use std::path::{Component, Path, PathBuf};

use crate::outside::host::{Change, Lock};
use crate::paths::shown;
use crate::runtime::{Outcome, Runtime};
use crate::text::Text;

#[derive(Default)]
pub(super) struct Place {
    /// Absolute. `None` while it is the host's.
    pub folder: Option<String>,
    /// Each with the host's key for its file.
    locks: Vec<(PathBuf, Lock)>,
}

/// Takes `..` by the names, as a shell's `cd` does.
fn without_dots(path: &str) -> String {
    let mut plain = PathBuf::new();
    for component in Path::new(path).components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    shown(&plain)
}

impl Runtime {
    /// Goes back to the host's folder and gives up all locks, as after each test.
    #[inline]
    pub fn leave_place(&mut self) {
        self.outside.place = Place::default();
    }

    /// The path for the host. The empty one names nothing, in any folder.
    pub(super) fn placed(&self, path: &str) -> String {
        match &self.outside.place.folder {
            Some(folder) if !path.is_empty() => shown(&Path::new(folder).join(path)),
            _ => path.into(),
        }
    }

    fn placed_text(&mut self, path: Text) -> Outcome<String> {
        let path = self.utf8(&path)?;
        Ok(self.placed(&path))
    }

    pub(crate) fn change_directory(&mut self, path: Text) -> Outcome<()> {
        let path = self.placed_text(path)?;
        let folder = without_dots(&self.ask_host(|host| host.locate_directory(&path))?);
        // Behind a link, the folder that the names lead to may be another one.
        self.outside.place.folder = Some(self.ask_host(|host| host.locate_directory(&folder))?);
        Ok(())
    }

    pub(crate) fn current_directory(&mut self) -> Outcome<Text> {
        let folder = match self.outside.place.folder.clone() {
            Some(folder) => folder,
            None => self.ask_host(|host| host.current_directory())?,
        };
        self.text_of(&folder)
    }

    pub(crate) fn lock_file(&mut self, path: Text) -> Outcome<bool> {
        let path = self.placed_text(path)?;
        let Some(lock) = self.ask_host(|host| host.lock(&path))? else { return Ok(false) };
        let key = self.lock_key(&path);
        self.outside.place.locks.push((key, lock));
        Ok(true)
    }

    pub(crate) fn unlock_file(&mut self, path: Text) -> Outcome<()> {
        let path = self.placed_text(path)?;
        if !self.outside.place.locks.is_empty() {
            let key = self.lock_key(&path);
            self.outside.place.locks.retain(|(locked, _)| *locked != key);
        }
        Ok(())
    }

    fn lock_key(&mut self, path: &str) -> PathBuf {
        self.host().lock_key(path).unwrap_or_else(|| path.into())
    }

    /// The lock goes last, or another process could take it on a file that is about to lose its name.
    pub(crate) fn delete_file(&mut self, path: Text) -> Outcome<()> {
        self.change(path, Change::DeleteFile)?;
        self.unlock_file(path)
    }
}
