//! Flat lists, whose elements lie in them at their own size. `strict_abi::Storage` has the forms.
//!
//! A record in such a list is no object. To compare, hash or print it, the runtime uses an *inline word*: its address
//! with the highest bit set. Such a word borrows from the list, and never reaches compiled code, which gets a copy.

use std::slice;

use strict_abi::{MOST_FLAT_FIELDS, Placement, Storage};

use crate::list::List;
use crate::memory::object::{
    Header, IMMORTAL, Kind, LONGEST_SEQUENCE, Object, SequenceHeader, UNSET_OBJECT, UNSET_PLAIN, Word, flat_size,
    offset,
};
use crate::runtime::{ELEMENTS_PER_STEP, Outcome, Runtime, Stop};
use crate::shape::view::{Part, Shapes};
use crate::shape::{Field, Representation, Shape, ShapeId};

const INLINE: Word = 1 << 63;
const SCALARS: usize = Storage::Record as usize;

/// An empty list for each storage of a single value, and then for each size of a record.
static EMPTY: [SequenceHeader; SCALARS + 8 * MOST_FLAT_FIELDS + 1] = {
    let mut all = [SequenceHeader::immortal(Kind::FlatList, 0); _];
    let mut position = 0;
    while position < all.len() {
        let storage = if position < SCALARS { Storage::ALL[position] } else { Storage::Record };
        let stride = if position < SCALARS { storage.size() } else { (position - SCALARS) as u8 };
        all[position].header = Header { count: IMMORTAL, ..Header::flat(Placement { stride, offset: 0, storage }) };
        position += 1;
    }
    all
};

/// The value at an address within a flat list. That of a record is an inline word.
///
/// # Safety
/// A value of that storage lies there.
#[inline(always)]
pub(crate) unsafe fn read(address: *const u8, storage: Storage) -> Word {
    if storage == Storage::Record {
        return address as Word | INLINE;
    }
    // SAFETY: the caller's promise is passed on.
    unsafe { storage.read_at(address) }
}

/// The word of a field of a record that is not transparent, whether the record is an object or lies in a flat list.
#[inline(always)]
pub(crate) fn field_of(record: Word, field: &Field) -> Word {
    if record & INLINE == 0 {
        // SAFETY: the word is a live record.
        return unsafe { Object::from_word(record) }.field(field.slot as usize);
    }
    // SAFETY: an inline word is the address of all the fields.
    unsafe { read(((record & !INLINE) as usize + usize::from(field.offset)) as *const u8, field.storage) }
}

impl Shapes {
    /// The name of a member that is not set, and for which a flat list has no way to say so.
    fn unset_member(&self, part: Part) -> Option<&str> {
        let Shape::Record(record) = self.get(part.shape) else { return None };
        record.fields.iter().enumerate().find_map(|(position, field)| {
            let member = part.field(record, position);
            let unset = if field.representation == Representation::Counted { UNSET_OBJECT } else { UNSET_PLAIN };
            match field.storage {
                Storage::Word => None,
                _ if field.required && member.word == unset => Some(field.name.as_str()),
                _ => self.unset_member(member),
            }
        })
    }
}

impl List {
    pub fn empty_flat(elements: Placement) -> List {
        let size_of_record = if elements.storage == Storage::Record { elements.stride.into() } else { 0 };
        // SAFETY: a static lives for ever.
        unsafe { List::from_word(&raw const EMPTY[elements.storage as usize + size_of_record] as Word) }
    }

    #[inline(always)]
    pub fn is_flat(self) -> bool {
        self.0.kind() == Kind::FlatList
    }

    /// The size of an element in bytes, in any list.
    #[inline(always)]
    pub fn stride(self) -> usize {
        if self.is_flat() { self.0.header().placement().stride.into() } else { size_of::<Word>() }
    }

    /// The address of an element, in any list.
    #[inline(always)]
    pub fn address(self, position: usize) -> *mut u8 {
        self.0.at(offset::ELEMENTS + position * self.stride())
    }

    /// The memory of all elements, in any list.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the first `length` elements are initialised.
        unsafe { slice::from_raw_parts(self.address(0), self.length() * self.stride()) }
    }

    /// For a list that has one owner.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        debug_assert!(self.0.is_unique());
        // SAFETY: as in `bytes`, and the caller is the only owner.
        unsafe { slice::from_raw_parts_mut(self.address(0), self.length() * self.stride()) }
    }

    /// Whether its bytes are its Numbers.
    pub fn holds_bytes(self) -> bool {
        self.is_flat() && self.0.header().placement().storage == Storage::Unsigned8
    }
}

impl Runtime {
    /// An empty flat list that the caller fills, and has then paid for.
    pub(crate) fn flat_list_with_room(&mut self, elements: Placement, capacity: usize) -> Outcome<List> {
        if capacity == 0 {
            return Ok(List::empty_flat(elements));
        }
        self.charge_elements(capacity)?;
        self.allocate_flat(elements, capacity)
    }

    fn allocate_flat(&mut self, elements: Placement, capacity: usize) -> Outcome<List> {
        let (size, capacity) = self.flat_room(elements, capacity)?;
        let allocated = self.heap.allocate(size);
        let object = self.or_stop(allocated)?;
        let header = SequenceHeader { header: Header::flat(elements), length: 0, capacity };
        // SAFETY: the memory is fresh, and large enough for the header.
        unsafe { object.at::<SequenceHeader>(0).write(header) };
        Ok(List(object))
    }

    /// The size in bytes for at least `wanted` elements, and how many fit into it.
    fn flat_room(&mut self, elements: Placement, wanted: usize) -> Outcome<(usize, u32)> {
        let stride = usize::from(elements.stride);
        if wanted > LONGEST_SEQUENCE.min((isize::MAX as usize - 2 * offset::ELEMENTS) / stride) {
            let reason = self.heap.check(wanted.saturating_mul(stride)).err().unwrap_or(Stop::OutOfMemory);
            return Err(self.stop(reason));
        }
        let size = flat_size(elements, wanted);
        Ok((size, ((size - offset::ELEMENTS) / stride) as u32))
    }

    /// The slow way of `reserve`.
    pub(crate) fn enlarge_flat(&mut self, list: List, extra: usize) -> Outcome<List> {
        let (elements, length) = (list.0.header().placement(), list.length());
        let needed = length.saturating_add(extra);
        if list.0.is_unique() {
            let doubled = (list.0.capacity() * 2).clamp(4, LONGEST_SEQUENCE);
            let (size, capacity) = self.flat_room(elements, needed.max(doubled))?;
            let grown = self.heap.grow(list.0, size);
            let grown = self.or_stop(grown)?;
            // SAFETY: the object has one owner, and now this much room.
            unsafe { *grown.at(offset::CAPACITY) = capacity };
            return Ok(List(grown));
        }
        self.charge(length / ELEMENTS_PER_STEP)?;
        let copy = self.allocate_flat(elements, if extra == 0 { needed } else { needed.max(4) })?;
        copy.extend_from(list, 0..length);
        self.copied_bytes += list.bytes().len() as u64;
        self.heap.release(list.word());
        Ok(copy)
    }

    /// A list of Bytes.
    pub(crate) fn flat_bytes(&mut self, bytes: &[u8]) -> Outcome<List> {
        let elements = Placement { stride: 1, offset: 0, storage: Storage::Unsigned8 };
        let list = self.flat_list_with_room(elements, bytes.len())?;
        list.0.extend(bytes);
        Ok(list)
    }

    /// Consumes a list of any layout, and gives an equal one of the layout that its shape has.
    pub(crate) fn flattened(&mut self, list: List, shape: ShapeId) -> Outcome<List> {
        let Some(elements) = self.shapes.flat_elements(shape).filter(|_| !list.is_flat()) else { return Ok(list) };
        let (flat, shape) = (self.flat_list_with_room(elements, list.length())?, self.shapes.element(shape));
        if elements.storage == Storage::Boolean {
            flat.0.fill(list.length(), list.words().iter().map(|&truth| truth as u8));
        } else {
            for &word in list.words() {
                self.push_flat(flat, elements.storage, Part { word, shape });
            }
        }
        self.heap.release(list.word());
        Ok(flat)
    }

    /// Appends a borrowed value into reserved room.
    #[inline(always)]
    fn push_flat(&self, list: List, storage: Storage, element: Part) {
        let length = list.length();
        // SAFETY: the caller has reserved the room.
        unsafe {
            match storage {
                Storage::Record => self.shapes.pack(list.address(length), element.word, element.shape),
                single => single.write_at(list.address(length), element.word),
            }
        }
        list.0.set_length(length + 1);
    }

    /// Consumes both. The shape is the element's.
    #[inline]
    pub(crate) fn append_flat(&mut self, list: List, element: Part) -> Outcome<List> {
        let list = List(self.reserve(list.0, 1)?);
        let storage = list.0.header().placement().storage;
        self.push_flat(list, storage, element);
        if storage == Storage::Record {
            self.heap.release(element.word);
        }
        Ok(list)
    }

    /// A borrowed part of any value, as an owned value.
    pub(crate) fn owned(&mut self, Part { word, shape }: Part) -> Outcome<Word> {
        if word & INLINE != 0 && self.shapes.representation(shape) == Representation::Counted {
            // SAFETY: an inline word is the address of a record in a flat list.
            return unsafe { self.load_flat_record((word & !INLINE) as *const u8, shape) };
        }
        Ok(self.share_as(word, shape))
    }

    /// Raises `MemberNotSet` unless a flat list can hold the value, or each element of it if it is a list.
    pub(crate) fn require_members(&mut self, word: Word, shape: ShapeId) -> Outcome<()> {
        let unset = match *self.shapes.get(shape) {
            Shape::List { element, .. } => {
                // SAFETY: the shape says that it is a list.
                let list = unsafe { List::from_word(word) };
                list.iter().find_map(|word| self.shapes.unset_member(Part { word, shape: element }))
            }
            _ if self.shapes.is_complete(word, shape) => None,
            _ => self.shapes.unset_member(Part { word, shape }),
        };
        match unset.map(strict_abi::unset_in_flat_list) {
            Some(name) => Err(self.raise_member_not_set(&name)),
            None => Ok(()),
        }
    }

    /// An empty flat list with room for `capacity` elements.
    pub fn new_flat_list(&mut self, elements: Placement, capacity: usize) -> Outcome<Word> {
        self.flat_list_with_room(elements, capacity).map(List::word)
    }

    /// `ListAppend` for a flat list. The shape is the element's, and is looked at only if that is a record.
    ///
    /// # Safety
    /// The list is owned, and so is the element, which is of its type.
    #[inline]
    pub unsafe fn flat_list_append(&mut self, list: Word, element: Word, shape: ShapeId) -> Outcome<Word> {
        // SAFETY: the caller's promise is passed on.
        self.append_flat(unsafe { List::from_word(list) }, Part { word: element, shape }).map(List::word)
    }
}
