//! Memory for objects: free lists by size for small ones, the system's allocator for large ones, and a budget.

use std::alloc::{self, Layout};
use std::ptr::null_mut;
use std::sync::LazyLock;

use crate::memory::machine::usable_memory;
use crate::memory::object::{Object, Word, offset};
use crate::memory::pages::{LARGE_PAGE, prefer_large_pages};
use crate::runtime::Stop;

/// Objects up to this size come from the free lists.
pub const LARGEST_SMALL: usize = 512;
/// A record with fewer fields is small.
const SMALL_FIELDS: u32 = (LARGEST_SMALL / 8) as u32;
/// How many bytes of fresh cells join a free list at once.
const STOCK: usize = 2048;
const FIRST_CHUNK: usize = 16 * 1024;
const LARGEST_CHUNK: usize = LARGE_PAGE;
/// A large object follows a word that holds its position in `Heap::large`.
const PREFIX: usize = 8;
/// What a program may use before it is worth asking how much memory the machine has.
const SURELY_AVAILABLE: usize = 128 * 1024 * 1024;
/// The sizes of a block that is worth keeping for a host's next call. The system would take its pages back each time.
const SPARE_SIZES: std::ops::RangeInclusive<usize> = 128 * 1024..=16 * 1024 * 1024;
/// Below this depth, dead objects wait in a list instead of on the call stack.
const DEEPEST_DROP: u32 = 48;

/// Whether every object is an allocation of its own, as a large one always is. A sanitizer needs that: within a chunk
/// it sees neither where an object ends nor when it dies. Only a debug build looks at `STRICT_HEAP=separate`, so a
/// release has no trace of this mode.
#[inline]
pub fn separates_objects() -> bool {
    static IS_ASKED_FOR: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("STRICT_HEAP").is_some_and(|mode| mode == "separate"));
    cfg!(debug_assertions) && *IS_ASKED_FOR
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ceiling {
    Provisional,
    Machine,
    Budget,
}

struct Block {
    start: *mut u8,
    layout: Layout,
}

impl Block {
    fn new(size: usize, alignment: usize) -> Result<Block, Stop> {
        let layout = Layout::from_size_align(size, alignment).map_err(|_| Stop::OutOfMemory)?;
        // SAFETY: no caller asks for zero bytes.
        let start = unsafe { alloc::alloc(layout) };
        if start.is_null() {
            return Err(Stop::OutOfMemory);
        }
        prefer_large_pages(start, size);
        Ok(Block { start, layout })
    }

    fn resize(&mut self, size: usize) -> Result<(), Stop> {
        let layout = Layout::from_size_align(size, 8).map_err(|_| Stop::OutOfMemory)?;
        // SAFETY: the block was allocated with `self.layout`, and the new size is valid and not zero.
        let start = unsafe { alloc::realloc(self.start, self.layout, size) };
        if start.is_null() {
            return Err(Stop::OutOfMemory);
        }
        prefer_large_pages(start, size);
        (self.start, self.layout) = (start, layout);
        Ok(())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block was allocated with this layout.
        unsafe { alloc::dealloc(self.start, self.layout) }
    }
}

/// All sizes are multiples of 8.
#[repr(C)]
pub(crate) struct Heap {
    /// The bytes left below `ceiling`.
    available: usize,
    /// For each size in words, a chain of free cells through their first words.
    free: [*mut u8; LARGEST_SMALL / 8 + 1],
    /// The part of the newest chunk that has never been used.
    next: usize,
    end: usize,
    ceiling: usize,
    ceiling_kind: Ceiling,
    chunks: Vec<Block>,
    large: Vec<Block>,
    dead: Vec<Object>,
    pub keeps_spare: bool,
    spare: Option<Block>,
}

impl Heap {
    pub const AVAILABLE_OFFSET: usize = std::mem::offset_of!(Heap, available);
    pub const FREE_CELLS_OFFSET: usize = std::mem::offset_of!(Heap, free);

    pub fn new() -> Heap {
        Heap {
            available: SURELY_AVAILABLE,
            free: [null_mut(); _],
            next: 0,
            end: 0,
            ceiling: SURELY_AVAILABLE,
            ceiling_kind: Ceiling::Provisional,
            chunks: Vec::new(),
            large: Vec::new(),
            dead: Vec::new(),
            keeps_spare: false,
            spare: None,
        }
    }

    pub fn in_use(&self) -> usize {
        self.ceiling - self.available
    }

    pub fn budget(&self) -> Option<usize> {
        (self.ceiling_kind == Ceiling::Budget).then_some(self.available)
    }

    /// Allows so many bytes on top of those in use, or as many as the machine has.
    pub fn set_budget(&mut self, bytes: Option<usize>) {
        self.ceiling_kind = if bytes.is_some() { Ceiling::Budget } else { Ceiling::Provisional };
        self.set_available(bytes.unwrap_or(SURELY_AVAILABLE));
    }

    fn set_available(&mut self, bytes: usize) {
        let in_use = self.in_use();
        self.ceiling = in_use.saturating_add(bytes);
        self.available = self.ceiling - in_use;
    }

    /// Frees every object.
    pub fn reset(&mut self) {
        let budget = self.budget();
        *self = Heap::new();
        self.set_budget(budget);
    }

    /// Fails unless so many more bytes may be used.
    #[inline]
    pub fn check(&mut self, bytes: usize) -> Result<(), Stop> {
        if bytes <= self.available { Ok(()) } else { self.raise_ceiling(bytes) }
    }

    /// How many more bytes may be used, for data whose size is not known beforehand.
    pub fn room(&mut self) -> usize {
        _ = self.check(usize::MAX);
        self.available
    }

    #[cold]
    fn raise_ceiling(&mut self, bytes: usize) -> Result<(), Stop> {
        match self.ceiling_kind {
            Ceiling::Budget => Err(Stop::TestUsedTooMuchMemory),
            Ceiling::Machine => Err(Stop::OutOfMemory),
            Ceiling::Provisional => {
                self.ceiling_kind = Ceiling::Machine;
                self.set_available(usable_memory().unwrap_or(isize::MAX as usize).max(self.available));
                self.check(bytes)
            }
        }
    }

    #[inline]
    pub fn allocate(&mut self, size: usize) -> Result<Object, Stop> {
        if size <= LARGEST_SMALL && size <= self.available {
            let cell = self.free[size / 8];
            if !cell.is_null() {
                // SAFETY: a free cell holds the address of the next.
                self.free[size / 8] = unsafe { *cell.cast() };
                self.available -= size;
                // SAFETY: the cell is the caller's from now on.
                return Ok(unsafe { Object::from_word(cell as Word) });
            }
        }
        self.allocate_fresh(size)
    }

    #[inline(never)]
    fn allocate_fresh(&mut self, size: usize) -> Result<Object, Stop> {
        self.check(size)?;
        let object = if size > LARGEST_SMALL || separates_objects() {
            let size = PREFIX + size;
            let spare = self.spare.take_if(|spare| (size..=size.saturating_mul(2)).contains(&spare.layout.size()));
            self.large.push(spare.map_or_else(|| Block::new(size, 8), Ok)?);
            self.label_large(self.large.len() - 1)
        } else {
            if self.end - self.next < size {
                self.add_chunk()?;
            }
            self.next += size;
            // SAFETY: this part of the chunk was unused.
            unsafe { Object::from_word((self.next - size) as Word) }
        };
        self.available -= size;
        Ok(object)
    }

    /// As `allocate`, for code that takes cells from the free lists itself, and so should find some there.
    pub fn allocate_and_stock(&mut self, size: usize) -> Result<Object, Stop> {
        let object = self.allocate(size)?;
        if size <= LARGEST_SMALL && self.free[size / 8].is_null() {
            let cells = (self.end - self.next).min(STOCK) / size;
            for cell in (0..cells).rev().map(|position| (self.next + position * size) as *mut u8) {
                // SAFETY: the cell lies in the unused part of the newest chunk.
                unsafe { *cell.cast() = self.free[size / 8] };
                self.free[size / 8] = cell;
            }
            self.next += cells * size;
        }
        Ok(object)
    }

    #[cold]
    fn add_chunk(&mut self) -> Result<(), Stop> {
        let size = self.chunks.last().map_or(FIRST_CHUNK, |last| (last.layout.size() * 2).min(LARGEST_CHUNK));
        let chunk = Block::new(size, if size == LARGE_PAGE { LARGE_PAGE } else { 8 })?;
        self.next = chunk.start as usize;
        self.end = self.next + size;
        self.chunks.push(chunk);
        Ok(())
    }

    fn label_large(&mut self, position: usize) -> Object {
        let start = self.large[position].start;
        // SAFETY: a large block starts with its prefix, and its object follows.
        unsafe {
            *start.cast() = position;
            Object::from_word(start.add(PREFIX) as Word)
        }
    }

    fn position_of_large(object: Object) -> usize {
        // SAFETY: a large object follows its prefix.
        unsafe { *((object.word() as usize - PREFIX) as *const usize) }
    }

    /// Moves an object into `size` bytes, which are more than it has.
    pub fn grow(&mut self, object: Object, size: usize) -> Result<Object, Stop> {
        let old_size = object.size();
        if old_size <= LARGEST_SMALL {
            let grown = self.allocate(size)?;
            // SAFETY: both are distinct blocks of at least `old_size` bytes.
            unsafe { grown.at::<u8>(0).copy_from_nonoverlapping(object.at(0), old_size) };
            self.free(object);
            return Ok(grown);
        }
        self.check(size - old_size)?;
        let position = Heap::position_of_large(object);
        self.large[position].resize(PREFIX + size)?;
        self.available -= size - old_size;
        Ok(self.label_large(position))
    }

    /// Frees an object without releasing what it owns.
    #[inline]
    pub fn free(&mut self, object: Object) {
        let size = object.size();
        if size <= LARGEST_SMALL {
            return self.free_small(object, size);
        }
        self.available += size;
        self.free_large(object);
    }

    #[inline(always)]
    fn free_small(&mut self, object: Object, size: usize) {
        self.available += size;
        if separates_objects() {
            return self.free_large(object);
        }
        // SAFETY: the object is dead, and at least one word long.
        unsafe { *object.at(0) = self.free[size / 8] };
        self.free[size / 8] = object.at(0);
    }

    #[inline(never)]
    fn free_large(&mut self, object: Object) {
        let position = Heap::position_of_large(object);
        let block = self.large.swap_remove(position);
        if self.keeps_spare && SPARE_SIZES.contains(&block.layout.size()) && !separates_objects() {
            self.spare = Some(block);
        }
        if position < self.large.len() {
            self.label_large(position);
        }
    }

    /// Takes an owner from a counted word.
    #[inline]
    pub fn release(&mut self, word: Word) {
        if let Some(dead) = take_owner(word) {
            self.destroy(dead);
        }
    }

    #[inline(never)]
    pub fn destroy(&mut self, object: Object) {
        self.free_leaf_or(object, Heap::destroy_with_children);
    }

    /// `destroy` gets an object that has children.
    #[inline(always)]
    fn free_leaf_or(&mut self, object: Object, destroy: impl FnOnce(&mut Heap, Object)) {
        let header = object.header();
        if header.has_fields_below(SMALL_FIELDS) & (header.counted_fields() == 0) {
            return self.free_small(object, offset::FIELDS + 8 * header.fields());
        }
        if object.children().is_empty() { self.free(object) } else { destroy(self, object) }
    }

    #[inline(never)]
    fn destroy_with_children(&mut self, object: Object) {
        self.destroy_nested(object, 0);
        while let Some(object) = self.dead.pop() {
            self.destroy_nested(object, 0);
        }
    }

    /// Takes two levels at a time, which spares a list of records a call for each.
    fn destroy_nested(&mut self, object: Object, depth: u32) {
        self.destroy_level(object, |heap, child| {
            heap.destroy_level(child, |heap, grandchild| {
                if depth < DEEPEST_DROP {
                    heap.destroy_nested(grandchild, depth + 2)
                } else {
                    heap.dead.push(grandchild)
                }
            })
        });
    }

    /// `destroy` gets each child that dies and has children itself.
    #[inline(always)]
    fn destroy_level(&mut self, object: Object, mut destroy: impl FnMut(&mut Heap, Object)) {
        for &child in object.children() {
            if let Some(dead) = take_owner(child) {
                self.free_leaf_or(dead, &mut destroy);
            }
        }
        let header = object.header();
        if header.has_fields_below(SMALL_FIELDS) {
            return self.free_small(object, offset::FIELDS + 8 * header.fields());
        }
        self.free(object);
    }
}

/// Gives the object if that was its last owner.
#[inline]
fn take_owner(word: Word) -> Option<Object> {
    // SAFETY: the word is counted, and owned as all that this crate releases.
    let object = unsafe { Object::from_counted(word) }?;
    let count = object.count();
    if count > 1 {
        object.set_count(count - 1);
    }
    (count == 1).then_some(object)
}
