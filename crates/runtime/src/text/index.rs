//! The way from a position to its bytes in a `Utf8Text`, in constant time.
//!
//! Characters form groups of 8, and groups form blocks of 64. For each block the index has the offset of its first byte
//! in 32 bits, and then a byte for each group, which counts on from there. At most 7 characters are left to step over.
//!
//! The bytes of the text grow up from its header, and the index grows down from the end of its memory. Room for the
//! index is always kept, but it is filled only as far as positions are asked for. So appending does not pay for it,
//! and its pages stay untouched in a large text that is only searched and split.

use crate::memory::object::{Kind, Object, offset};
use crate::text::Text;

/// What compiled code needs to read an index. Distances count back from the end of the text's memory.
pub mod layout {
    pub const GROUP: usize = 8;
    pub const BLOCK: usize = 64;
    /// The `u32` number of bytes in the text.
    pub const SIZE: usize = 4;
    /// A `u32`: the groups of all positions below it have their entries.
    pub const INDEXED: usize = 8;
    /// The `u32` of the first block.
    pub const FIRST_BLOCK: usize = INDEXED + 4;
    /// The byte of the first group.
    pub const FIRST_GROUP: usize = FIRST_BLOCK + 1;
    pub const BYTES_A_BLOCK: usize = 4 + BLOCK / GROUP;
    /// The size of a character in four bits, for each value of the highest four bits of its first byte.
    pub const WIDTHS: u64 = 0x4322_1111_1111_1111;
}

use layout::*;

/// How far beyond a position the index is filled at once.
const AHEAD: usize = 1024;

/// The capacity that a `Utf8Text` needs for so many characters, besides their bytes.
#[inline]
pub(super) fn room_for(length: usize) -> usize {
    INDEXED + size_of::<u32>() * length.div_ceil(BLOCK) + length.div_ceil(GROUP)
}

/// Fills the index, if the object has one, since nothing may write to an immortal or frozen text.
#[inline]
pub(crate) fn complete(object: Object) {
    if object.is(Kind::Utf8Text) {
        Index(Text(object)).fill(object.length());
    }
}

/// The offset so many characters after another, for up to a group of them.
#[inline]
fn skip(bytes: &[u8], offset: usize, characters: usize) -> usize {
    if bytes[offset..].first_chunk::<GROUP>().is_some_and(|group| group.is_ascii()) {
        return offset + characters;
    }
    (0..characters).fold(offset, |offset, _| offset + (WIDTHS >> (bytes[offset] >> 4 << 2) & 0xF) as usize)
}

#[derive(Clone, Copy)]
pub(super) struct Index(Text);

impl Index {
    #[inline]
    pub fn of(text: Text) -> Index {
        debug_assert!(text.0.is(Kind::Utf8Text));
        Index(text)
    }

    #[inline]
    fn place<T>(self, distance: usize) -> *mut T {
        let object = self.0.0;
        debug_assert!(distance <= object.capacity());
        object.at(offset::ELEMENTS + object.capacity() - distance)
    }

    #[inline]
    fn read<T>(self, distance: usize) -> T {
        // SAFETY: the callers name entries that were written, and the memory ends on a whole word.
        unsafe { self.place::<T>(distance).read() }
    }

    #[inline]
    fn write<T>(self, distance: usize, entry: T) {
        // SAFETY: the text has `room_for` its characters, and no other thread sees one that is written to.
        unsafe { self.place::<T>(distance).write(entry) }
    }

    /// Starts an empty index, in a text that is new or has grown.
    #[inline]
    pub fn start(self, size: usize) {
        self.set_size(size);
        self.write(INDEXED, 0u32);
    }

    #[inline]
    pub fn size(self) -> usize {
        self.read::<u32>(SIZE) as usize
    }

    #[inline]
    pub fn set_size(self, size: usize) {
        self.write(SIZE, size as u32);
    }

    #[inline]
    fn indexed(self) -> usize {
        self.read::<u32>(INDEXED) as usize
    }

    /// Drops the entries that a change at this position may make wrong.
    #[inline]
    pub fn forget_from(self, position: usize) {
        self.write(INDEXED, self.indexed().min(position.next_multiple_of(GROUP)) as u32);
    }

    #[inline]
    fn content(&self) -> &str {
        self.0.as_str().unwrap_or_default()
    }

    /// The position may be the end.
    #[inline]
    pub fn offset_of(self, position: usize) -> usize {
        if position == self.0.length() {
            return self.size();
        }
        if position < self.indexed() { self.look_up(position) } else { self.reach(position) }
    }

    #[inline]
    fn look_up(self, position: usize) -> usize {
        let block = position / BLOCK * BYTES_A_BLOCK;
        let start = self.read::<u32>(FIRST_BLOCK + block) as usize;
        let further = usize::from(self.read::<u8>(FIRST_GROUP + block + position % BLOCK / GROUP));
        skip(self.content().as_bytes(), start + further, position % GROUP)
    }

    /// For a position without an entry.
    #[inline(never)]
    fn reach(self, position: usize) -> usize {
        let left = self.0.length() - position;
        // Trimming a huge text, or asking for its last character, is no reason to index all of it. A text is immortal
        // without a whole index only if its count has overflowed.
        if (left < BLOCK && position - self.indexed() > AHEAD) || self.0.0.count() < 0 {
            return self.content().char_indices().nth_back(left - 1).map_or(0, |(offset, _)| offset);
        }
        self.fill(position + left.min(AHEAD));
        self.look_up(position)
    }

    /// Gives the positions below `end` their entries.
    fn fill(self, end: usize) {
        let (bytes, first) = (self.content().as_bytes(), self.indexed());
        if end <= first {
            return;
        }
        let mut offset = first.checked_sub(GROUP).map_or(0, |previous| self.look_up(previous));
        for position in (first..end).step_by(GROUP) {
            if position > 0 {
                offset = skip(bytes, offset, GROUP);
            }
            let block = position / BLOCK * BYTES_A_BLOCK;
            if position % BLOCK == 0 {
                self.write(FIRST_BLOCK + block, offset as u32);
            }
            let further = offset - self.read::<u32>(FIRST_BLOCK + block) as usize;
            self.write(FIRST_GROUP + block + position % BLOCK / GROUP, further as u8);
        }
        self.write(INDEXED, end.next_multiple_of(GROUP) as u32);
    }
}
