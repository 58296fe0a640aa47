//! Code that is compiled while its program already runs, and only if that asks for it: the maps and folds of loops.

use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::executable::Executable;
use super::image::Entry;

/// An image's code in memory.
pub struct LoadedCode {
    memory: Executable,
    entries: Vec<Entry>,
}

impl LoadedCode {
    pub fn new(code: &[u8], entries: Vec<Entry>) -> io::Result<LoadedCode> {
        Ok(LoadedCode { memory: Executable::new(code)?, entries })
    }

    pub(super) fn entry_address(&self, entry: usize) -> usize {
        self.memory.address(self.entries[entry].start)
    }
}

/// Lies between a running program and the thread that can compile the rest of its image.
#[derive(Default)]
pub struct LateCode {
    is_wanted: OnceLock<bool>,
    has_ended: AtomicBool,
    code: OnceLock<Option<LoadedCode>>,
}

struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl LateCode {
    /// Waits until the program asks or ends. `compile` gives the code of the whole image, if it can.
    pub fn supply(&self, compile: impl FnOnce() -> Option<LoadedCode>) {
        // Not even a panic may leave the program waiting.
        let _settled = OnDrop(|| _ = self.code.set(None));
        if *self.is_wanted.wait() {
            _ = self.code.set(compile());
        }
    }

    /// Runs the program, and then lets `supply` return.
    pub fn while_running<T>(&self, run: impl FnOnce() -> T) -> T {
        let _ended = OnDrop(|| {
            self.has_ended.store(true, Relaxed);
            _ = self.is_wanted.set(false);
        });
        run()
    }

    /// Whether compiling has become pointless.
    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Relaxed)
    }

    /// Gives the code if it is there by now.
    pub(super) fn ask(&self) -> Option<&LoadedCode> {
        _ = self.is_wanted.set(true);
        self.code.get()?.as_ref()
    }

    /// Gives nothing if there can be none.
    pub(super) fn wait(&self) -> Option<&LoadedCode> {
        _ = self.is_wanted.set(true);
        self.code.wait().as_ref()
    }
}
