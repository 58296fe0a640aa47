//! Making texts, and appending to them in amortised constant time.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::list::List;
use crate::memory::bytes;
use crate::memory::object::{Header, IMMORTAL, Kind, LONGEST_SEQUENCE, SequenceHeader, Word, offset, sequence_size};
use crate::number::text::NumberText;
use crate::runtime::{Outcome, Runtime};
use crate::text::index::{self, Index};
use crate::text::{LONG, Text, character_of};

#[repr(C)]
struct Letter(SequenceHeader, u8);

static LETTERS: [Letter; 128] = {
    let mut letters = [const { Letter(SequenceHeader::immortal(Kind::AsciiText, 1), 0) }; 128];
    let mut code = 0;
    while code < letters.len() {
        letters[code].1 = code as u8;
        code += 1;
    }
    letters
};

/// How much text there is, in characters and in bytes of UTF-8. Sums saturate, and are then refused as too large.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub length: usize,
    pub size: usize,
}

impl Extent {
    #[inline]
    pub fn ascii(length: usize) -> Extent {
        Extent { length, size: length }
    }

    #[inline]
    pub fn of(content: &str) -> Extent {
        Extent { length: length_of(content), size: content.len() }
    }

    #[inline]
    pub fn plus(self, other: Extent) -> Extent {
        Extent { length: self.length.saturating_add(other.length), size: self.size.saturating_add(other.size) }
    }

    #[inline]
    pub fn times(self, count: usize) -> Extent {
        Extent { length: self.length.saturating_mul(count), size: self.size.saturating_mul(count) }
    }

    /// The smallest form that holds it, with the capacity that it takes there.
    #[inline]
    fn form(self) -> (Kind, usize) {
        if self.length == self.size { (Kind::AsciiText, self.size) } else { (Kind::Utf8Text, self.indexed_size()) }
    }

    #[inline]
    pub(super) fn indexed_size(self) -> usize {
        self.size.saturating_add(index::room_for(self.length))
    }
}

/// The number of characters.
#[inline]
pub(super) fn length_of(content: &str) -> usize {
    const LOWEST_BITS: u64 = 0x0101_0101_0101_0101;
    if content.is_ascii() {
        return content.len();
    }
    if content.len() >= LONG {
        return content.chars().count();
    }
    // The library is slow to start counting. Each byte that continues a character has 10 as its highest bits.
    let continuing = |word: u64| ((word >> 7 & !word >> 6 & LOWEST_BITS).wrapping_mul(LOWEST_BITS) >> 56) as usize;
    let (words, rest) = content.as_bytes().as_chunks();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    content.len() - continuing(last) - words.iter().map(|&word| continuing(u64::from_ne_bytes(word))).sum::<usize>()
}

/// The methods that append need a text with one owner, and with room that was reserved for what they add.
impl Text {
    #[inline]
    pub fn extent(self) -> Extent {
        Extent { length: self.length(), size: self.size() }
    }

    /// Whether it is a `Utf8Text` that can take so much more as it is.
    #[inline(always)]
    fn has_indexed_room(self, extra: Extent) -> bool {
        self.0.is(Kind::Utf8Text) && self.0.is_unique() && self.extent().plus(extra).indexed_size() <= self.0.capacity()
    }

    /// `length` is the number of characters in the content.
    #[inline(always)]
    pub fn put(self, content: &str, length: usize) {
        if self.is_narrow() { self.0.extend(content.as_bytes()) } else { self.put_encoded(content, length) }
    }

    #[inline(never)]
    fn put_encoded(self, content: &str, length: usize) {
        if self.0.is(Kind::WideText) { self.0.fill(length, content.chars()) } else { self.put_indexed(content, length) }
    }

    #[inline(always)]
    fn put_indexed(self, content: &str, length: usize) {
        let index = Index::of(self);
        let size = index.size();
        debug_assert!(self.extent().plus(Extent::of(content)).indexed_size() <= self.0.capacity());
        // SAFETY: the caller has reserved the room, and no slice covers spare room.
        unsafe { bytes::copy(content.as_ptr(), self.0.at(offset::ELEMENTS + size), content.len()) };
        index.set_size(size + content.len());
        self.0.set_length(self.length() + length);
    }

    #[inline]
    pub(super) fn push(self, character: char) {
        if self.is_narrow() {
            self.0.push(character as u8);
        } else {
            self.put_encoded(character.encode_utf8(&mut [0; 4]), 1);
        }
    }

    #[inline(always)]
    pub(super) fn extend(self, other: Text) {
        if self.is_narrow() && other.is_narrow() {
            self.extend_narrow(other, 0..other.length());
        } else {
            self.extend_encoded(other);
        }
    }

    #[inline(never)]
    fn extend_encoded(self, other: Text) {
        match other.as_str() {
            Some(content) if self.0.is(Kind::Utf8Text) => self.put_indexed(content, other.length()),
            _ => self.put(&other.content(), other.length()),
        }
    }

    /// For a part of another text, where both are narrow.
    #[inline(always)]
    pub fn extend_narrow(self, other: Text, range: Range<usize>) {
        let (length, part) = (self.length(), &other.0.elements::<u8>()[range.clone()]);
        // A short part is copied as one or two whole words, if both texts have the room.
        let last = part.len().wrapping_sub(1) & !7;
        let room = (self.0.capacity() - length).min(other.0.capacity().next_multiple_of(8) - range.start);
        if last > 8 || last + 8 > room {
            return self.0.extend(part);
        }
        let from = other.0.at::<MaybeUninit<[u8; 8]>>(offset::ELEMENTS + range.start);
        let to = self.0.at::<MaybeUninit<[u8; 8]>>(offset::ELEMENTS + length);
        // SAFETY: both words lie in the memory of each text, which ends on a whole word.
        unsafe { (*to, *to.byte_add(last)) = (*from, *from.byte_add(last)) };
        self.0.set_length(length + part.len());
    }
}

/// The memory of an immortal text.
pub(crate) fn literal_words(content: &str) -> Vec<Word> {
    let extent = Extent::of(content);
    let (kind, needed) = extent.form();
    assert!(needed <= LONGEST_SEQUENCE, "literals and constants are limited in size");
    let mut memory = vec![0; sequence_size(kind, needed) / size_of::<Word>()];
    let capacity = (size_of_val(&memory[..]) - offset::ELEMENTS) as u32;
    // SAFETY: the memory outlives the handle. With its header and zeros, it is an empty text.
    let text = unsafe {
        let start = memory.as_mut_ptr();
        start.cast::<SequenceHeader>().write(SequenceHeader { header: Header::new(kind, 0, 0), length: 0, capacity });
        Text::from_word(start as Word)
    };
    text.put(content, extent.length);
    index::complete(text.0);
    text.0.set_count(IMMORTAL);
    memory
}

impl Runtime {
    /// An immortal text that lasts as long as the runtime, and counts against no budget.
    pub fn text_literal(&mut self, content: &str) -> Word {
        if content.is_empty() {
            return Text::empty().word();
        }
        let memory = literal_words(content);
        let text = memory.as_ptr() as Word;
        self.literals.push(memory);
        text
    }

    /// An empty text that the caller fills, and has then paid for.
    #[inline(always)]
    pub(crate) fn text_with_room(&mut self, room: Extent) -> Outcome<Text> {
        self.charge_characters(room.length)?;
        self.allocate_text(room)
    }

    #[inline(always)]
    fn allocate_text(&mut self, room: Extent) -> Outcome<Text> {
        match room.form() {
            (Kind::AsciiText, capacity) => self.allocate_sequence(Kind::AsciiText, capacity).map(Text),
            (_, capacity) => self.allocate_indexed(capacity),
        }
    }

    #[inline(never)]
    fn allocate_indexed(&mut self, capacity: usize) -> Outcome<Text> {
        let text = Text(self.allocate_sequence(Kind::Utf8Text, capacity)?);
        Index::of(text).start(0);
        Ok(text)
    }

    pub(crate) fn text_of(&mut self, content: &str) -> Outcome<Text> {
        self.counted_text_of(content, length_of(content))
    }

    /// `length` is the number of characters in the content.
    #[inline]
    pub(super) fn counted_text_of(&mut self, content: &str, length: usize) -> Outcome<Text> {
        let text = self.text_with_room(Extent { length, size: content.len() })?;
        text.put(content, length);
        Ok(text)
    }

    /// As `text_of` for the content from an offset on. A large one is given back to the system piece by piece as it is
    /// copied, so that it is never in memory twice.
    pub(crate) fn text_from(&mut self, mut content: String, start: usize) -> Outcome<Text> {
        let extent = Extent::of(&content[start..]);
        let text = self.text_with_room(extent)?;
        let piece = piece_to_free(extent.size);
        while content.len() > start {
            let from = content.floor_char_boundary(content.len().saturating_sub(piece)).max(start);
            let last = &content[from..];
            // SAFETY: the text has room for all the bytes.
            unsafe { bytes::copy(last.as_ptr(), text.0.at(offset::ELEMENTS + from - start), last.len()) };
            content.truncate(from);
            content.shrink_to_fit();
        }
        text.set_extent(extent);
        Ok(text)
    }

    pub(crate) fn collect_text(&mut self, characters: impl Iterator<Item = char> + Clone) -> Outcome<Text> {
        let extents = characters.clone().map(|character| Extent { length: 1, size: character.len_utf8() });
        let text = self.text_with_room(extents.fold(Extent::default(), Extent::plus))?;
        characters.for_each(|character| text.push(character));
        Ok(text)
    }

    pub(crate) fn texts_of(&mut self, contents: &[impl AsRef<str>]) -> Outcome<List> {
        let list = self.list_with_room(Kind::CountedList, contents.len())?;
        for content in contents {
            list.push(self.text_of(content.as_ref())?.word());
        }
        Ok(list)
    }

    #[inline]
    pub(crate) fn letter(&mut self, character: char) -> Outcome<Text> {
        match LETTERS.get(character as usize) {
            // SAFETY: a static lives for ever.
            Some(letter) => Ok(unsafe { Text::from_word(&raw const *letter as Word) }),
            None => self.collect_text([character].into_iter()),
        }
    }

    pub(crate) fn text_from_codes(&mut self, codes: List) -> Outcome<Text> {
        codes.numbers().try_for_each(|code| self.checked_character(code).map(drop))?;
        self.collect_text(codes.numbers().filter_map(character_of))
    }

    /// Consumes a text, and gives an equal one that is no part, and has one owner and room for so much more.
    #[inline(always)]
    pub(crate) fn reserve_text(&mut self, text: Text, extra: Extent) -> Outcome<Text> {
        if text.is_narrow() && extra.length == extra.size {
            return self.reserve(text.0, extra.length).map(Text);
        }
        if text.has_indexed_room(extra) { Ok(text) } else { self.reserve_encoded(text, extra) }
    }

    #[inline(never)]
    fn reserve_encoded(&mut self, text: Text, extra: Extent) -> Outcome<Text> {
        let kind = text.0.kind();
        if kind == Kind::WideText {
            return self.reserve(text.0, extra.length).map(Text);
        }
        let (own, capacity) = (text.extent(), text.0.capacity());
        if kind == Kind::TextPart || !text.0.is_unique() {
            self.charge_characters(own.length)?;
            let copy = self.allocate_text(own.plus(extra))?;
            copy.extend(text);
            self.copied_bytes += own.size as u64;
            self.heap.release(text.word());
            return Ok(copy);
        }
        let needed = own.plus(extra).indexed_size();
        let text = if needed <= capacity { text } else { Text(self.grow_sequence(kind, text.0, needed)?) };
        // SAFETY: the text has one owner, and both forms have their bytes in the same place.
        unsafe { *text.0.at(0) = Header::new(Kind::Utf8Text, 0, 0) };
        Index::of(text).start(own.size);
        Ok(text)
    }

    /// Consumes the first text.
    #[inline]
    pub(crate) fn join_texts(&mut self, text: Text, other: Text) -> Outcome<Text> {
        let extra = other.extent();
        if extra.length == 0 {
            return Ok(text);
        }
        self.charge_characters(extra.length)?;
        let joined = self.reserve_text(text, extra)?;
        // A text that is joined to itself may just have moved.
        joined.extend(if other.0 == text.0 { joined } else { other });
        Ok(joined)
    }

    /// Consumes the text.
    #[inline]
    pub(crate) fn append_character(&mut self, text: Text, code: f64) -> Outcome<Text> {
        let character = self.checked_character(code).inspect_err(|_| self.heap.release(text.word()))?;
        let text = self.reserve_text(text, Extent { length: 1, size: character.len_utf8() })?;
        text.push(character);
        Ok(text)
    }

    /// Consumes the text.
    pub(crate) fn append_str(&mut self, text: Text, content: &str) -> Outcome<Text> {
        let extra = Extent::of(content);
        self.charge_characters(extra.length)?;
        let text = self.reserve_text(text, extra)?;
        text.put(content, extra.length);
        Ok(text)
    }

    /// Consumes the text.
    pub(crate) fn append_number(&mut self, text: Text, number: f64) -> Outcome<Text> {
        let digits = NumberText::new(number);
        let text = self.reserve_text(text, Extent::ascii(digits.len()))?;
        text.put(&digits, digits.len());
        Ok(text)
    }
}

/// How many bytes to free at once, of a buffer that is being taken apart. An allocator may move the rest each time.
pub(super) fn piece_to_free(size: usize) -> usize {
    (size / 32).max(1 << 20)
}
