//! Locks on files, which the system gives up when their process ends, however it ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

pub(super) struct Held(File);

/// Creates the file if need be, and keeps its content. Nothing if the lock is held already.
pub(super) fn try_lock(path: &Path) -> io::Result<Option<Held>> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(Held(file))),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Drop for Held {
    /// Closing is not enough while a tool that another thread is starting still has a copy of the descriptor.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}
