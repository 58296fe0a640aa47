//! The words that a map writes for its fold.

use std::ptr::null_mut;

use crate::memory::object::Word;
use crate::runtime::Stop;

const FEWEST: usize = 1024;
/// A stretch that has more to say is given back, since the loop itself needs no memory for that.
const MOST: usize = 2 * 1024 * 1024;

#[repr(C)]
pub(crate) struct Notes {
    /// Where code writes or reads next.
    pub next: *mut Word,
    pub end: *mut Word,
    /// Its length is brought up to date only on demand.
    written: Vec<Word>,
}

impl Default for Notes {
    fn default() -> Notes {
        Notes { next: null_mut(), end: null_mut(), written: Vec::new() }
    }
}

impl Notes {
    /// How many words have been written.
    pub(super) fn count(&self) -> usize {
        if self.next.is_null() { 0 } else { (self.next as usize - self.written.as_ptr() as usize) / size_of::<Word>() }
    }

    fn settle(&mut self) {
        // SAFETY: code has written every word before `next`, which lies within the capacity.
        unsafe { self.written.set_len(self.count()) };
    }

    /// Gives the place of the next word.
    pub fn make_room(&mut self) -> Result<*mut Word, Stop> {
        self.settle();
        let count = self.written.len();
        if count >= MOST || self.written.try_reserve(count.max(FEWEST)).is_err() {
            return Err(Stop::OutOfMemory);
        }
        let start = self.written.as_mut_ptr();
        (self.next, self.end) = (start.wrapping_add(count), start.wrapping_add(self.written.capacity()));
        Ok(self.next)
    }

    pub(super) fn take(&mut self) -> Vec<Word> {
        self.settle();
        std::mem::take(self).written
    }

    /// The words must stay where they are until the fold has read them.
    pub(super) fn recall_from(&mut self, words: &mut [Word]) {
        self.next = words.as_mut_ptr();
    }
}
