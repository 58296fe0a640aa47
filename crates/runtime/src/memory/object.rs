//! The layout of objects in memory, which compiled code may rely on.
//!
//! | Object | After the header |
//! |---|---|
//! | Record | its fields, counted ones first |
//! | Box | the payload, then its `ShapeId` |
//! | Error, dictionary, Decimal | private fields, laid out as a record's |
//! | List, text | `u32` length, `u32` capacity, then the elements, or what `text` describes |
//! | Flat list | the same, with elements of the size that the header says |

pub use strict_abi::{NONE, UNSET_OBJECT, UNSET_PLAIN, Word};
use strict_abi::{Placement, Storage};

use crate::memory::bytes;
use crate::shape::Representation;

/// How many fields a record can have.
pub const MOST_FIELDS: usize = (1 << FIELD_BITS) - 1;

/// Byte offsets into objects.
pub mod offset {
    /// The `i32` number of owners.
    pub const COUNT: usize = 0;
    /// A `u32` whose lowest four bits are the `Kind`.
    pub const FORM: usize = 4;
    pub const FIELDS: usize = 8;
    pub const BOX_PAYLOAD: usize = 8;
    pub const BOX_SHAPE: usize = 16;
    pub const LENGTH: usize = 8;
    pub const CAPACITY: usize = 12;
    pub const ELEMENTS: usize = 16;
    /// A dictionary's list of values, which has one owner whenever the dictionary has.
    pub const DICTIONARY_VALUES: usize = FIELDS + 8 * crate::dictionary::VALUES;
    pub const ERROR_NAME: usize = FIELDS + 8 * crate::error::NAME;
    pub const DICTIONARY_LENGTH: usize = FIELDS + 8 * crate::dictionary::LENGTH;
}

const KIND_BITS: u32 = 4;
const FIELD_BITS: u32 = 14;
pub(crate) const IMMORTAL: i32 = i32::MIN;

/// Every list and text has the bit of `PlainList`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Record,
    Box,
    Error,
    Dictionary,
    PlainList,
    CountedList,
    AsciiText,
    WideText,
    /// See `list::flat`.
    FlatList = 12,
    /// Its capacity counts bytes, as does that of the next.
    Utf8Text,
    TextPart,
}

impl Kind {
    #[inline]
    pub fn list_of(elements: Representation) -> Kind {
        if elements == Representation::Counted { Kind::CountedList } else { Kind::PlainList }
    }

    #[inline]
    pub(crate) fn has_fields(self) -> bool {
        self as u8 & Kind::PlainList as u8 == 0
    }

    #[inline]
    pub fn is_text(self) -> bool {
        matches!(self, Kind::AsciiText | Kind::WideText | Kind::Utf8Text | Kind::TextPart)
    }

    /// The size in bytes of an element of a list or text.
    #[inline]
    pub(crate) fn element_size(self) -> usize {
        1 << self.element_bits()
    }

    /// The logarithm of that size.
    #[inline]
    pub(crate) fn element_bits(self) -> u32 {
        match self {
            Kind::AsciiText | Kind::Utf8Text | Kind::TextPart => 0,
            Kind::WideText => 2,
            _ => 3,
        }
    }
}

/// The start of every object. It says all that is needed to copy and free the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct Header {
    /// Negative in an immortal object, which is never written to. A count that overflows makes its object immortal.
    pub count: i32,
    /// The kind, then the number of counted fields, then the number of all fields.
    pub form: u32,
}

impl Header {
    /// A part owns its source, which stands where its first element would.
    pub const TEXT_PART: Header = Header::new(Kind::TextPart, 1, 1);

    /// The header of an object with one owner.
    #[inline]
    pub const fn new(kind: Kind, fields: usize, counted: usize) -> Header {
        debug_assert!(counted <= fields && fields <= MOST_FIELDS);
        let form = kind as u32 | (counted as u32) << KIND_BITS | (fields as u32) << (KIND_BITS + FIELD_BITS);
        Header { count: 1, form }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        // SAFETY: these bits were made from a `Kind`.
        unsafe { std::mem::transmute(self.form as u8 & ((1 << KIND_BITS) - 1)) }
    }

    /// The header of a flat list with one owner. The layout takes the place of the number of fields.
    pub const fn flat(elements: Placement) -> Header {
        Header::new(Kind::FlatList, elements.stride as usize | (elements.storage as usize) << u8::BITS, 0)
    }

    /// That of the elements of a flat list.
    #[inline(always)]
    pub fn placement(self) -> Placement {
        debug_assert!(self.kind() == Kind::FlatList);
        Placement { stride: self.fields() as u8, offset: 0, storage: Storage::ALL[self.fields() >> u8::BITS] }
    }

    #[inline]
    pub fn counted_fields(self) -> usize {
        (self.form >> KIND_BITS) as usize & MOST_FIELDS
    }

    #[inline]
    pub fn fields(self) -> usize {
        (self.form >> (KIND_BITS + FIELD_BITS)) as usize
    }

    /// Whether the object has fields, and fewer than `limit`, which is a power of two. This takes one test.
    #[inline]
    pub(crate) fn has_fields_below(self, limit: u32) -> bool {
        self.form & (Kind::PlainList as u32 | !(limit - 1) << (KIND_BITS + FIELD_BITS)) == 0
    }
}

/// The start of a list or text.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SequenceHeader {
    pub header: Header,
    pub length: u32,
    pub capacity: u32,
}

impl SequenceHeader {
    pub(crate) const fn immortal(kind: Kind, length: u32) -> SequenceHeader {
        SequenceHeader { header: Header { count: IMMORTAL, ..Header::new(kind, 0, 0) }, length, capacity: length }
    }
}

/// A live object: a pointer without a lifetime, since counts decide how long it lives. The slices that it gives borrow
/// the handle. Each method says what else it needs, and debug builds check that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Object(Word);

impl Object {
    /// # Safety
    /// The word is the address of an object, which stays alive for as long as the handle or a copy of it is used.
    #[inline]
    pub unsafe fn from_word(word: Word) -> Object {
        debug_assert!(word > UNSET_OBJECT);
        Object(word)
    }

    /// Nothing for `NONE` and for an unset member.
    ///
    /// # Safety
    /// Any other word is as `from_word` demands.
    #[inline]
    pub unsafe fn from_counted(word: Word) -> Option<Object> {
        (word > UNSET_OBJECT).then_some(Object(word))
    }

    #[inline]
    pub fn word(self) -> Word {
        self.0
    }

    #[inline]
    pub fn at<T>(self, offset: usize) -> *mut T {
        (self.0 as usize + offset) as *mut T
    }

    #[inline]
    pub fn header(self) -> Header {
        // In two halves, because one wide load would stall after a change of the count.
        // SAFETY: every live object starts with a header.
        Header { count: self.count(), form: unsafe { *self.at(offset::FORM) } }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.header().kind()
    }

    /// Quicker than comparing `kind`, for a list or a text that is no part.
    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        self.header().form == Header::new(kind, 0, 0).form
    }

    #[inline]
    pub fn count(self) -> i32 {
        // SAFETY: every live object starts with a header.
        unsafe { *self.at(offset::COUNT) }
    }

    #[inline]
    pub fn is_unique(self) -> bool {
        self.count() == 1
    }

    #[inline]
    pub fn set_count(self, count: i32) {
        debug_assert!(self.count() != IMMORTAL);
        // SAFETY: an object that is not immortal lies in writable memory.
        unsafe { *self.at(offset::COUNT) = count }
    }

    #[inline]
    pub fn field(self, slot: usize) -> Word {
        debug_assert!(slot < self.header().fields());
        // SAFETY: the object has the field.
        unsafe { *self.at(offset::FIELDS + 8 * slot) }
    }

    /// The object in a counted field that is never `NONE` or unset.
    #[inline]
    pub fn child(self, slot: usize) -> Object {
        debug_assert!(slot < self.header().counted_fields());
        // SAFETY: an object keeps its counted fields alive.
        unsafe { Object::from_word(self.field(slot)) }
    }

    #[inline]
    pub fn fields(&self) -> &[Word] {
        // SAFETY: the object has fields, and all are initialised.
        unsafe { std::slice::from_raw_parts(self.at(offset::FIELDS), self.header().fields()) }
    }

    #[inline]
    pub fn set_field(self, slot: usize, word: Word) {
        debug_assert!(slot < self.header().fields());
        // SAFETY: the object has the field, and the caller is its only owner.
        unsafe { *self.at(offset::FIELDS + 8 * slot) = word }
    }

    #[inline]
    pub fn length(self) -> usize {
        // SAFETY: the object is a list or text.
        unsafe { *self.at::<u32>(offset::LENGTH) as usize }
    }

    #[inline]
    pub fn set_length(self, length: usize) {
        debug_assert!(self.is_unique() && length <= self.capacity());
        // SAFETY: the object is a list or text, and the caller is its only owner.
        unsafe { *self.at(offset::LENGTH) = length as u32 }
    }

    #[inline]
    pub fn capacity(self) -> usize {
        // SAFETY: the object is a list or text.
        unsafe { *self.at::<u32>(offset::CAPACITY) as usize }
    }

    fn holds<T>(self) -> bool {
        !self.kind().has_fields() && self.kind() != Kind::FlatList && self.kind().element_size() == size_of::<T>()
    }

    /// The elements of a list or text, of the type that its kind says.
    #[inline]
    pub fn elements<T>(&self) -> &[T] {
        debug_assert!(self.holds::<T>());
        // SAFETY: the first `length` elements are initialised.
        unsafe { std::slice::from_raw_parts(self.at(offset::ELEMENTS), self.length()) }
    }

    #[inline]
    pub fn elements_mut<T>(&mut self) -> &mut [T] {
        debug_assert!(self.holds::<T>());
        // SAFETY: as in `elements`, and the caller is the only owner.
        unsafe { std::slice::from_raw_parts_mut(self.at(offset::ELEMENTS), self.length()) }
    }

    /// Appends to a list or text that has one owner and room to spare.
    #[inline]
    pub fn push<T>(self, element: T) {
        let length = self.length();
        self.set_length(length + 1);
        // SAFETY: the caller has reserved the room.
        unsafe { self.at::<T>(offset::ELEMENTS).add(length).write(element) }
    }

    /// As `push`, for the first `count` of some elements.
    #[inline]
    pub fn fill<T>(self, count: usize, elements: impl Iterator<Item = T>) {
        let mut length = self.length();
        debug_assert!(length + count <= self.capacity());
        for element in elements.take(count) {
            // SAFETY: the caller has reserved the room.
            unsafe { self.at::<T>(offset::ELEMENTS).add(length).write(element) };
            length += 1;
        }
        if count > 0 {
            self.set_length(length);
        }
    }

    /// As `push`, for several elements.
    #[inline]
    pub fn extend<T: Copy>(self, elements: &[T]) {
        if elements.is_empty() {
            return;
        }
        let length = self.length();
        self.set_length(length + elements.len());
        // SAFETY: the caller has reserved the room, and no slice covers spare room.
        unsafe {
            bytes::copy(
                elements.as_ptr().cast(),
                self.at::<T>(offset::ELEMENTS).add(length).cast(),
                size_of_val(elements),
            )
        }
    }

    /// The counted words that the object owns.
    #[inline]
    pub fn children(&self) -> &[Word] {
        let header = self.header();
        let (start, length) = match header.kind() {
            kind if kind.has_fields() => (offset::FIELDS, header.counted_fields()),
            Kind::CountedList => (offset::ELEMENTS, self.length()),
            // Of the other lists and texts, only a part owns anything.
            _ => (offset::ELEMENTS, header.counted_fields()),
        };
        // SAFETY: counted fields come first.
        unsafe { std::slice::from_raw_parts(self.at(start), length) }
    }

    #[inline]
    pub fn size(self) -> usize {
        let header = self.header();
        if header.kind().has_fields() {
            return offset::FIELDS + 8 * header.fields();
        }
        if header.kind() == Kind::FlatList {
            return flat_size(header.placement(), self.capacity());
        }
        sequence_size(header.kind(), self.capacity())
    }
}

/// The most elements of a list or text. Lengths are `u32`, capacities are rounded up to whole words, and on a 32-bit
/// system the size in bytes must fit an `isize` too.
pub(crate) const LONGEST_SEQUENCE: usize = {
    let countable = u32::MAX as usize - 7;
    let addressable = (isize::MAX as usize - 2 * offset::ELEMENTS) / size_of::<Word>();
    if countable < addressable { countable } else { addressable }
};

/// For a capacity of at most `LONGEST_SEQUENCE`, so that nothing wraps.
#[inline]
pub(crate) fn sequence_size(kind: Kind, capacity: usize) -> usize {
    offset::ELEMENTS + (((capacity << kind.element_bits()) + 7) & !7)
}

#[inline]
pub(crate) fn flat_size(elements: Placement, capacity: usize) -> usize {
    offset::ELEMENTS + (capacity * usize::from(elements.stride)).next_multiple_of(size_of::<Word>())
}

/// Adds an owner to a counted word, and gives the word back.
#[inline]
pub(crate) fn share(word: Word) -> Word {
    // SAFETY: the word is counted, and live as all within this crate.
    if let Some(object) = unsafe { Object::from_counted(word) }
        && object.count() >= 0
    {
        object.set_count(object.count().wrapping_add(1));
    }
    word
}
