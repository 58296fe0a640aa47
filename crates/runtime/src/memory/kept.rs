//! A value that a host keeps from one run to the next. It lies outside the heap, so it outlasts a stop.

use crate::memory::object::Word;
use crate::memory::statics::Statics;
use crate::runtime::{Runtime, Stop};

/// Well within what `Statics` can address.
const MOST_BYTES: usize = 1 << 30;

#[derive(Debug)]
pub struct Kept {
    words: Vec<Word>,
    distance: Word,
}

impl Kept {
    /// An immortal object, for as long as this lives.
    pub(crate) fn word(&self) -> Word {
        self.words.as_ptr() as Word + self.distance
    }
}

impl Runtime {
    /// Copies a borrowed object, which may hold parts of `earlier`. One that is too large stops the runtime.
    ///
    /// # Safety
    /// The object is live.
    pub unsafe fn copy_out(&mut self, object: Word, earlier: Option<&Kept>) -> Option<Kept> {
        if self.bytes_in_use() > MOST_BYTES || earlier.is_some_and(|it| size_of_val(&it.words[..]) > 2 * MOST_BYTES) {
            self.stop(Stop::OutOfMemory);
            return None;
        }
        let mut statics = Statics::default();
        // SAFETY: the caller lends a live object.
        let distance = unsafe { statics.add_copy(object) };
        Some(Kept { words: statics.placed(), distance })
    }
}
