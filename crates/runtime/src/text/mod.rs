//! Texts: ASCII bytes or UTF-32, so that positions cost nothing. A text is wide only if it must be.

pub(crate) mod change;
pub(crate) mod forms;
pub(crate) mod search;
mod title_case;

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::mem::MaybeUninit;
use std::ops::Range;

use crate::list::List;
use crate::memory::bytes;
use crate::memory::object::{Kind, LONGEST_SEQUENCE, Object, SequenceHeader, Word, offset, sequence_size, share};
use crate::number::text::NumberText;
use crate::runtime::{Outcome, Runtime};
use crate::shape::hash;

static EMPTY: SequenceHeader = SequenceHeader::immortal(Kind::AsciiText, 0);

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

#[derive(Clone, Copy)]
pub(crate) struct Text(pub Object);

/// Evaluates an expression with `$units` as the text's `&[u8]` or `&[char]`.
macro_rules! with_units {
    ($text:expr, $units:ident => $body:expr) => {
        if $text.is_wide() {
            let $units = $text.0.elements::<char>();
            $body
        } else {
            let $units = $text.0.elements::<u8>();
            $body
        }
    };
}

trait Unit: Copy {
    fn character(self) -> char;
}

impl Unit for u8 {
    #[inline]
    fn character(self) -> char {
        char::from(self)
    }
}

impl Unit for char {
    #[inline]
    fn character(self) -> char {
        self
    }
}

impl Text {
    #[inline]
    pub fn empty() -> Text {
        // SAFETY: a static lives for ever.
        unsafe { Text::from_word(&raw const EMPTY as Word) }
    }

    /// # Safety
    /// The word is a text, which stays alive while the handle is used.
    #[inline]
    pub unsafe fn from_word(word: Word) -> Text {
        // SAFETY: the caller's promise is passed on.
        Text(unsafe { Object::from_word(word) })
    }

    #[inline]
    pub fn word(self) -> Word {
        self.0.word()
    }

    #[inline]
    pub fn shared(self) -> Text {
        share(self.word());
        self
    }

    #[inline]
    pub fn length(self) -> usize {
        self.0.length()
    }

    #[inline]
    pub fn is_wide(self) -> bool {
        self.0.kind() == Kind::WideText
    }

    #[inline]
    pub fn at(self, position: usize) -> char {
        with_units!(self, units => units[position].character())
    }

    pub fn characters(self) -> impl DoubleEndedIterator<Item = char> + ExactSizeIterator + Clone {
        (0..self.length()).map(move |position| self.at(position))
    }

    /// The memory that the characters take.
    #[inline]
    pub fn storage(&self) -> &[u8] {
        let size = self.length() * if self.is_wide() { 4 } else { 1 };
        // SAFETY: these bytes are the initialised elements.
        unsafe { std::slice::from_raw_parts(self.0.at(offset::ELEMENTS), size) }
    }

    #[inline]
    pub fn as_ascii(&self) -> Option<&str> {
        // SAFETY: a text that is not wide holds only ASCII.
        (!self.is_wide()).then(|| unsafe { str::from_utf8_unchecked(self.0.elements()) })
    }

    /// The eight bytes before a position in `storage`, the last one lowest. Near the start, some are the header's.
    #[inline]
    pub fn word_before(self, end: usize) -> u64 {
        debug_assert!(end <= self.storage().len());
        // SAFETY: the length and the capacity take eight bytes before the elements.
        u64::from_be_bytes(unsafe { *self.0.at(offset::ELEMENTS + end - 8) })
    }

    #[inline]
    pub fn equals(self, other: Text) -> bool {
        let (own, others) = (self.storage(), other.storage());
        if self.length() != other.length() || own.len() != others.len() {
            return false;
        }
        if !(1..=16).contains(&own.len()) {
            return self.0 == other.0 || own == others;
        }
        // The lengths of words are too varied for a branch on them.
        let head = own.len().min(8);
        let differences = |end| self.word_before(end) ^ other.word_before(end);
        (differences(head) | differences(own.len())) << (64 - 8 * head) == 0
    }

    pub fn order(self, other: Text) -> Ordering {
        match (self.as_ascii(), other.as_ascii()) {
            (Some(left), Some(right)) => left.cmp(right),
            _ => self.characters().cmp(other.characters()),
        }
    }

    #[inline]
    pub fn hash(self) -> u64 {
        hash::of_text(self)
    }

    /// Whether `part` stands at the position.
    pub fn has_at(self, position: usize, part: Text) -> bool {
        let Some(end) = position.checked_add(part.length()).filter(|&end| end <= self.length()) else { return false };
        match (self.as_ascii(), part.as_ascii()) {
            (Some(whole), Some(part)) => bytes::are_equal(&whole.as_bytes()[position..end], part.as_bytes()),
            _ => (position..end).map(|position| self.at(position)).eq(part.characters()),
        }
    }

    /// Appends into reserved room, which is wide if the character needs it.
    #[inline]
    pub fn push(self, character: char) {
        if self.is_wide() { self.0.push(character) } else { self.0.push(character as u8) }
    }

    /// As `push`, for a part of another text.
    #[inline(always)]
    pub fn extend(self, other: Text, range: Range<usize>) {
        match (self.is_wide(), other.is_wide()) {
            (false, false) => self.extend_ascii(other, range),
            (true, true) => self.0.extend::<char>(&other.0.elements()[range]),
            _ => range.for_each(|position| self.push(other.at(position))),
        }
    }

    /// As `extend`, where neither text is wide.
    #[inline(always)]
    pub fn extend_ascii(self, other: Text, range: Range<usize>) {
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

    #[inline]
    pub fn is_wide_in(self, range: Range<usize>) -> bool {
        self.is_wide() && !self.0.elements::<char>()[range].iter().all(char::is_ascii)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.as_ascii() {
            Some(ascii) => out.write_str(ascii),
            None => self.characters().try_for_each(|character| out.write_char(character)),
        }
    }
}

#[inline]
pub(crate) fn text_kind(is_wide: bool) -> Kind {
    if is_wide { Kind::WideText } else { Kind::AsciiText }
}

/// The character with this code point, if there is one.
#[inline]
pub(crate) fn character_of(code: f64) -> Option<char> {
    char::from_u32(code as u32).filter(|&character| code_of(character) == code)
}

#[inline]
pub(crate) fn code_of(character: char) -> f64 {
    f64::from(u32::from(character))
}

/// The memory of an immortal text.
pub(crate) fn literal_words(content: &str) -> Vec<Word> {
    let kind = text_kind(!content.is_ascii());
    let length = if kind == Kind::AsciiText { content.len() } else { content.chars().count() };
    assert!(length <= LONGEST_SEQUENCE, "a literal fits its source file");
    let header = SequenceHeader::immortal(kind, length as u32);
    let mut memory = vec![0; sequence_size(kind, length) / 8];
    // SAFETY: the memory outlives the handle, and gets its header next.
    let mut text = unsafe { Object::from_word(memory.as_mut_ptr() as Word) };
    // SAFETY: the memory has room for the header and the characters, and zeros are valid characters.
    unsafe { text.at::<SequenceHeader>(0).write(header) };
    match kind {
        Kind::AsciiText => text.elements_mut().copy_from_slice(content.as_bytes()),
        _ => text.elements_mut().iter_mut().zip(content.chars()).for_each(|(unit, character)| *unit = character),
    }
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
    pub(crate) fn text_with_room(&mut self, kind: Kind, capacity: usize) -> Outcome<Text> {
        self.charge_characters(capacity)?;
        self.allocate_sequence(kind, capacity).map(Text)
    }

    pub(crate) fn text_of(&mut self, content: &str) -> Outcome<Text> {
        if !content.is_ascii() {
            return self.collect_text(content.chars());
        }
        let text = self.text_with_room(Kind::AsciiText, content.len())?;
        text.0.extend(content.as_bytes());
        Ok(text)
    }

    pub(crate) fn collect_text(&mut self, characters: impl Iterator<Item = char> + Clone) -> Outcome<Text> {
        let (length, is_wide) =
            characters.clone().fold((0, false), |(length, is_wide), next| (length + 1, is_wide || !next.is_ascii()));
        let text = self.text_with_room(text_kind(is_wide), length)?;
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

    /// The text as UTF-8, within the budget.
    pub(crate) fn utf8(&mut self, text: Text) -> Outcome<String> {
        self.charge_characters(text.length())?;
        let size = if text.is_wide() { text.characters().map(char::len_utf8).sum() } else { text.length() };
        let mut content = String::from_utf8(self.scratch(size)?).unwrap_or_default();
        _ = write!(content, "{text}");
        Ok(content)
    }

    #[inline]
    pub(crate) fn checked_character(&mut self, code: f64) -> Outcome<char> {
        character_of(code).ok_or_else(|| self.raise_invalid_code_point(code))
    }

    #[inline]
    pub(crate) fn letter(&mut self, character: char) -> Outcome<Text> {
        match LETTERS.get(character as usize) {
            // SAFETY: a static lives for ever.
            Some(letter) => Ok(unsafe { Text::from_word(&raw const *letter as Word) }),
            None => self.collect_text([character].into_iter()),
        }
    }

    #[inline]
    pub(crate) fn texts_equal(&mut self, left: Text, right: Text) -> Outcome<bool> {
        if left.length() != right.length() {
            return Ok(false);
        }
        self.charge_characters(left.length())?;
        Ok(left.equals(right))
    }

    pub(crate) fn text_order(&mut self, left: Text, right: Text) -> Outcome<Ordering> {
        self.charge_characters(left.length().min(right.length()))?;
        Ok(left.order(right))
    }

    pub(crate) fn only_character(&mut self, text: Text) -> Outcome<f64> {
        if text.length() == 1 {
            return Ok(code_of(text.at(0)));
        }
        Err(self.raise_named(
            "InvalidCharacter",
            &format!("{} is not one character", crate::shape::print::short_quote(text)),
        ))
    }

    pub(crate) fn text_from_codes(&mut self, codes: List) -> Outcome<Text> {
        codes.numbers().try_for_each(|code| self.checked_character(code).map(drop))?;
        self.collect_text(codes.numbers().filter_map(character_of))
    }

    /// Consumes a text, and gives an equal one with one owner and room for `extra` more characters of `kind`.
    #[inline]
    pub(crate) fn reserve_text(&mut self, text: Text, extra: usize, kind: Kind) -> Outcome<Text> {
        if kind == Kind::AsciiText || text.is_wide() {
            return self.reserve(text.0, extra).map(Text);
        }
        self.widen(text, extra)
    }

    #[inline(never)]
    fn widen(&mut self, text: Text, extra: usize) -> Outcome<Text> {
        let wide = self.text_with_room(Kind::WideText, text.length() + extra)?;
        wide.extend(text, 0..text.length());
        if !text.0.is_unique() {
            self.copied_bytes += text.length() as u64;
        }
        self.heap.release(text.word());
        Ok(wide)
    }

    /// Consumes the first text.
    #[inline]
    pub(crate) fn join_texts(&mut self, text: Text, other: Text) -> Outcome<Text> {
        let extra = other.length();
        if extra == 0 {
            return Ok(text);
        }
        self.charge_characters(extra)?;
        let joined = self.reserve_text(text, extra, other.0.kind())?;
        // A text that is joined to itself may just have moved.
        joined.extend(if other.0 == text.0 { joined } else { other }, 0..extra);
        Ok(joined)
    }

    /// Consumes the text.
    #[inline]
    pub(crate) fn append_character(&mut self, text: Text, code: f64) -> Outcome<Text> {
        let character = self.checked_character(code).inspect_err(|_| self.heap.release(text.word()))?;
        let text = self.reserve_text(text, 1, text_kind(!character.is_ascii()))?;
        text.push(character);
        Ok(text)
    }

    /// Consumes the text.
    pub(crate) fn append_number(&mut self, text: Text, number: f64) -> Outcome<Text> {
        let digits = NumberText::new(number);
        let text = self.reserve_text(text, digits.len(), Kind::AsciiText)?;
        if text.is_wide() {
            digits.chars().for_each(|digit| text.push(digit));
        } else {
            text.0.extend(digits.as_bytes());
        }
        Ok(text)
    }

    pub(crate) fn reverse_text(&mut self, text: Text) -> Outcome<Text> {
        let reversed = self.text_with_room(text.0.kind(), text.length())?;
        if text.is_wide() {
            reversed.0.fill(text.length(), text.0.elements::<char>().iter().rev().copied());
            return Ok(reversed);
        }
        for done in (0..text.length()).step_by(8) {
            // SAFETY: the room is a whole number of words.
            unsafe { *reversed.0.at(offset::ELEMENTS + done) = text.word_before(text.length() - done).to_le_bytes() };
        }
        reversed.0.set_length(text.length());
        Ok(reversed)
    }

    #[inline]
    pub(crate) fn substring(&mut self, text: Text, range: Range<usize>) -> Outcome<Text> {
        match range.len() {
            0 => Ok(Text::empty()),
            1 => self.letter(text.at(range.start)),
            length if length == text.length() => Ok(text.shared()),
            length if !text.is_wide() => {
                let part = self.text_with_room(Kind::AsciiText, length)?;
                part.extend_ascii(text, range);
                Ok(part)
            }
            length => {
                let part = self.text_with_room(text_kind(text.is_wide_in(range.clone())), length)?;
                part.extend(text, range);
                Ok(part)
            }
        }
    }

    /// Consumes the text, and keeps at most its first `length` characters.
    pub(crate) fn truncate_text(&mut self, text: Text, length: usize) -> Outcome<Text> {
        if length >= text.length() {
            return Ok(text);
        }
        // Searching backwards for a wide character makes removing them one by one linear in all.
        let stays_as_wide = || {
            !text.is_wide()
                || !text.is_wide_in(length..text.length())
                || text.0.elements::<char>()[..length].iter().rev().any(|character| !character.is_ascii())
        };
        if text.0.is_unique() && length + 64 >= text.0.capacity() / 4 && stays_as_wide() {
            text.0.set_length(length);
            return Ok(text);
        }
        let part = self.substring(text, 0..length)?;
        if !text.0.is_unique() {
            self.copied_bytes += part.storage().len() as u64;
        }
        self.heap.release(text.word());
        Ok(part)
    }
}
