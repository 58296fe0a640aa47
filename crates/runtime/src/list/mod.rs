//! Lists, and the operations that only move their elements. A list that is given back changed was consumed.

pub(crate) mod flat;
pub(crate) mod flat_record;
pub(crate) mod search;
pub(crate) mod sort;

use std::ops::Range;

use strict_abi::Placement;

use crate::memory::object::{Kind, Object, SequenceHeader, Word, share};
use crate::runtime::{Outcome, Runtime};
use crate::shape::view::Part;
use crate::shape::{Representation, ShapeId};

static EMPTY_PLAIN: SequenceHeader = SequenceHeader::immortal(Kind::PlainList, 0);
static EMPTY_COUNTED: SequenceHeader = SequenceHeader::immortal(Kind::CountedList, 0);

#[derive(Clone, Copy)]
pub(crate) struct List(pub Object);

impl List {
    #[inline]
    pub fn empty(kind: Kind) -> List {
        let header = if kind == Kind::CountedList { &raw const EMPTY_COUNTED } else { &raw const EMPTY_PLAIN };
        // SAFETY: a static lives for ever.
        unsafe { List::from_word(header as Word) }
    }

    /// # Safety
    /// The word is a list, which stays alive while the handle is used.
    #[inline]
    pub unsafe fn from_word(word: Word) -> List {
        // SAFETY: the caller's promise is passed on.
        List(unsafe { Object::from_word(word) })
    }

    #[inline]
    pub fn word(self) -> Word {
        self.0.word()
    }

    #[inline]
    pub fn length(self) -> usize {
        self.0.length()
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        self.0.elements()
    }

    #[inline]
    pub fn words_mut(&mut self) -> &mut [Word] {
        if self.length() == 0 { &mut [] } else { self.0.elements_mut() }
    }

    /// An element of any list, borrowed.
    #[inline(always)]
    pub fn get(self, position: usize) -> Option<Word> {
        if !self.is_flat() {
            return self.words().get(position).copied();
        }
        // SAFETY: the element exists, and the header says how it lies.
        (position < self.length())
            .then(|| unsafe { flat::read(self.address(position), self.0.header().placement().storage) })
    }

    /// As `get`, for a position that exists.
    #[inline(always)]
    pub fn at(self, position: usize) -> Word {
        self.get(position).expect("the list has the position")
    }

    /// The elements of any list, borrowed.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Word> + Clone {
        self.iter_from(0)
    }

    #[inline]
    pub fn iter_from(self, start: usize) -> impl ExactSizeIterator<Item = Word> + Clone {
        let place = if self.is_flat() { self.0.header().placement() } else { Placement::WORD };
        let first = self.address(0);
        // SAFETY: each element exists, and the header says how it lies.
        let read =
            move |position| unsafe { flat::read(first.add(position * usize::from(place.stride)), place.storage) };
        (start..self.length()).map(read)
    }

    #[inline]
    pub fn numbers(self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.iter().map(f64::from_bits)
    }

    /// In order. Words get a loop of their own, which need not ask how each element is stored.
    pub(crate) fn sum(self) -> f64 {
        let add = |sum, next| sum + next;
        if self.is_flat() {
            self.numbers().fold(0.0, add)
        } else {
            self.words().iter().copied().map(f64::from_bits).fold(0.0, add)
        }
    }

    /// Exchanges two elements of a list that has one owner.
    #[inline]
    pub fn swap(mut self, one: usize, other: usize) {
        if !self.is_flat() {
            return self.words_mut().swap(one, other);
        }
        let stride = self.stride();
        let elements = [one, other].map(|position| position * stride..(position + 1) * stride);
        if let Ok([one, other]) = self.bytes_mut().get_disjoint_mut(elements) {
            one.swap_with_slice(other);
        }
    }

    #[inline]
    pub fn is_counted(self) -> bool {
        self.0.kind() == Kind::CountedList
    }

    /// Adds an owner to a word of this list's element type.
    #[inline]
    pub fn share(self, element: Word) -> Word {
        if self.is_counted() { share(element) } else { element }
    }

    /// Appends into reserved room.
    #[inline]
    pub fn push(self, element: Word) {
        self.0.push(element);
    }

    /// Appends some elements of a list of the same layout, which may be this one, into reserved room.
    #[inline]
    pub fn extend_from(self, other: List, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let (length, stride) = (self.length(), self.stride());
        let bytes = &other.bytes()[range.start * stride..range.end * stride];
        // SAFETY: the caller has reserved the room, which is apart from all elements.
        unsafe { crate::memory::bytes::copy(bytes.as_ptr(), self.address(length), bytes.len()) };
        self.0.set_length(length + range.len());
        if self.is_counted() {
            for &element in &other.words()[range] {
                share(element);
            }
        }
    }
}

/// The position that an index means: a fraction is cut off, and a negative one counts from the end.
#[inline]
pub fn position(index: f64, length: usize) -> Option<usize> {
    let whole = crate::number::truncate(index);
    if (whole as u64) < length as u64 {
        return Some(whole as usize);
    }
    std::hint::cold_path();
    let from_start = whole.checked_add(length as i64).filter(|_| whole < 0)?;
    usize::try_from(from_start).ok()
}

/// A count of elements: a fraction is cut off, and anything below 0 is none.
#[inline]
pub(crate) fn amount(count: f64) -> usize {
    count as usize
}

/// Where a search starts. A negative index counts from the end.
pub(crate) fn start_at(index: f64, length: usize) -> usize {
    if index <= -1.0 { length.saturating_sub(amount(-index)) } else { amount(index) }
}

/// The result of a search as a Number.
pub(crate) fn found(position: Option<usize>) -> f64 {
    position.map_or(-1.0, |position| position as f64)
}

/// The `count` positions from `start`, which may count from the end, if they all exist.
pub(crate) fn span(start: f64, count: f64, length: usize) -> Option<Range<usize>> {
    let (start, count) = (crate::number::truncate(start), usize::try_from(crate::number::truncate(count)).ok()?);
    let start = usize::try_from(if start < 0 { start + length as i64 } else { start }).ok()?;
    Some(start..start.checked_add(count).filter(|&end| end <= length)?)
}

impl Runtime {
    /// An empty list that the caller fills, and has then paid for.
    #[inline(always)]
    pub(crate) fn list_with_room(&mut self, kind: Kind, capacity: usize) -> Outcome<List> {
        if capacity == 0 {
            return Ok(List::empty(kind));
        }
        self.charge_elements(capacity)?;
        self.allocate_sequence(kind, capacity).map(List)
    }

    /// As `list_with_room`, with the layout of another list.
    #[inline]
    fn list_like(&mut self, other: List, capacity: usize) -> Outcome<List> {
        if other.is_flat() {
            return self.flat_list_with_room(other.0.header().placement(), capacity);
        }
        self.list_with_room(other.0.kind(), capacity)
    }

    /// As `list_with_room`, with the layout that the list's shape has.
    pub(crate) fn list_of_shape(&mut self, shape: ShapeId, capacity: usize) -> Outcome<List> {
        match self.shapes.flat_elements(shape) {
            Some(elements) => self.flat_list_with_room(elements, capacity),
            None => {
                self.list_with_room(Kind::list_of(self.shapes.representation(self.shapes.element(shape))), capacity)
            }
        }
    }

    /// As `append`, for any layout. The shape is the list's.
    #[inline]
    pub(crate) fn append_by_shape(&mut self, list: List, element: Word, shape: ShapeId) -> Outcome<List> {
        if list.is_flat() {
            return self.append_flat(list, Part { word: element, shape: self.shapes.element(shape) });
        }
        self.append(list, element)
    }

    pub(crate) fn list_of_numbers(&mut self, length: usize, numbers: impl Iterator<Item = f64>) -> Outcome<List> {
        let list = self.list_with_room(Kind::PlainList, length)?;
        list.0.fill(length, numbers.map(f64::to_bits));
        Ok(list)
    }

    #[inline]
    pub(crate) fn unique_list(&mut self, list: List) -> Outcome<List> {
        self.reserve(list.0, 0).map(List)
    }

    #[inline]
    pub(crate) fn checked_position(&mut self, index: f64, length: usize) -> Outcome<usize> {
        position(index, length).ok_or_else(|| self.raise_index_out_of_range(index, length))
    }

    #[inline]
    pub(crate) fn release_element(&mut self, list: List, element: Word) {
        if list.is_counted() {
            self.heap.release(element);
        }
    }

    /// Stores an owned element in a list that has one owner.
    #[inline]
    pub(crate) fn replace_element(&mut self, mut list: List, position: usize, element: Word) {
        let old = std::mem::replace(&mut list.words_mut()[position], element);
        self.release_element(list, old);
    }

    #[inline]
    pub(crate) fn append(&mut self, list: List, element: Word) -> Outcome<List> {
        let list = List(self.reserve(list.0, 1)?);
        list.push(element);
        Ok(list)
    }

    pub(crate) fn join_lists(&mut self, list: List, other: List) -> Outcome<List> {
        let extra = other.length();
        if extra == 0 {
            return Ok(list);
        }
        self.charge_elements(extra)?;
        let joined = List(self.reserve(list.0, extra)?);
        // A list that is joined to itself may just have moved.
        joined.extend_from(if other.0 == list.0 { joined } else { other }, 0..extra);
        Ok(joined)
    }

    /// The position may be the length, and may count from the end.
    pub(crate) fn insert_element(&mut self, list: List, index: f64, element: Word, shape: ShapeId) -> Outcome<List> {
        let length = list.length();
        let Some(Range { start, .. }) = span(index, 0.0, length) else {
            if self.shapes.representation(self.shapes.element(shape)) == Representation::Counted {
                self.heap.release(element);
            }
            self.heap.release(list.word());
            return Err(self.raise_index_out_of_range(index, length));
        };
        self.charge_elements(length - start)?;
        let mut list = self.append_by_shape(list, element, shape)?;
        let stride = list.stride();
        list.bytes_mut()[start * stride..].rotate_right(stride);
        Ok(list)
    }

    pub(crate) fn copy_range(&mut self, list: List, range: Range<usize>) -> Outcome<List> {
        let part = self.list_like(list, range.len())?;
        part.extend_from(list, range);
        Ok(part)
    }

    pub(crate) fn checked_span(&mut self, start: f64, count: f64, length: usize) -> Outcome<Range<usize>> {
        span(start, count, length).ok_or_else(|| self.raise_about_span("IndexOutOfRange", start, count, length))
    }

    /// Keeps at most the first `length` elements.
    pub(crate) fn truncate_list(&mut self, list: List, length: usize) -> Outcome<List> {
        if length >= list.length() {
            return Ok(list);
        }
        // A small part must not keep a large allocation alive.
        if !list.0.is_unique() || length + 16 < list.0.capacity() / 4 {
            if !list.0.is_unique() {
                self.copied_bytes += (list.stride() * length) as u64;
            }
            let part = self.copy_range(list, 0..length)?;
            self.heap.release(list.word());
            return Ok(part);
        }
        for &element in list.0.children().iter().skip(length) {
            self.heap.release(element);
        }
        list.0.set_length(length);
        Ok(list)
    }

    /// Removes an element, and moves the last one into the gap.
    pub(crate) fn swap_remove(&mut self, list: List, index: f64) -> Outcome<List> {
        let length = list.length();
        let position = self.checked_position(index, length).inspect_err(|_| self.heap.release(list.word()))?;
        let list = self.unique_list(list)?;
        list.swap(position, length - 1);
        self.truncate_list(list, length - 1)
    }

    /// Changes the elements of a list that is not flat, in a way that keeps the owners of each.
    pub(crate) fn rework(&mut self, list: List, change: impl FnOnce(&mut [Word])) -> Outcome<List> {
        self.charge_elements(list.length())?;
        let mut list = self.unique_list(list)?;
        change(list.words_mut());
        Ok(list)
    }

    pub(crate) fn reverse_list(&mut self, list: List) -> Outcome<List> {
        if !list.is_flat() {
            return self.rework(list, <[Word]>::reverse);
        }
        self.charge_elements(list.length())?;
        let mut list = self.unique_list(list)?;
        let stride = list.stride();
        let bytes = list.bytes_mut();
        bytes.reverse();
        if stride > 1 {
            bytes.chunks_exact_mut(stride).for_each(<[u8]>::reverse);
        }
        Ok(list)
    }

    pub(crate) fn repeat_list(&mut self, list: List, times: usize) -> Outcome<List> {
        /// Copying no more than this at once keeps the source in the processor's cache.
        const MOST_AT_ONCE: usize = 4096;
        let length = list.length().saturating_mul(times);
        let repeated = self.list_like(list, length)?;
        repeated.extend_from(list, 0..list.length().min(length));
        let mut piece = list.length();
        while repeated.length() < length {
            repeated.extend_from(repeated, 0..piece.min(length - repeated.length()));
            if piece < MOST_AT_ONCE {
                piece = repeated.length();
            }
        }
        Ok(repeated)
    }

    pub(crate) fn pick(&mut self, list: List, order: List) -> Outcome<List> {
        let picked = self.list_like(list, order.length())?;
        for index in order.numbers() {
            let position =
                self.checked_position(index, list.length()).inspect_err(|_| self.heap.release(picked.word()))?;
            picked.extend_from(list, position..position + 1);
        }
        Ok(picked)
    }
}
