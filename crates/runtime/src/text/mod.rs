//! Texts: UTF-8 with positions that count characters. This file reads them, in any of their four forms.
//!
//! | Kind | Holds | Finds a position |
//! |---|---|---|
//! | `AsciiText` | a byte for each character | at once |
//! | `Utf8Text` | any UTF-8 | through the `index` at its end |
//! | `TextPart` | a reference to one of those two, and a range in it | as that does |
//! | `WideText` | UTF-32, where a `change` would otherwise move all later bytes | at once |
//!
//! The form is no part of the value: equal texts may have different ones. Only a long text has one of the last two.

mod build;
mod change;
pub(crate) mod forms;
pub(crate) mod index;
pub(crate) mod part;
pub(crate) mod search;
mod sort;
mod title_case;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

pub(crate) use self::build::{Extent, literal_words};
use self::index::Index;
use self::part::TextPart;
use crate::memory::bytes;
use crate::memory::object::{Kind, Object, SequenceHeader, Word, offset, share};
use crate::runtime::{Outcome, Runtime};
use crate::shape::hash;

/// A text with fewer characters holds its own UTF-8, right after its header.
const LONG: usize = 64;

static EMPTY: SequenceHeader = SequenceHeader::immortal(Kind::AsciiText, 0);

#[derive(Clone, Copy)]
pub(crate) struct Text(pub Object);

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

    /// The fast paths ask for this form. A text of another may hold only ASCII too.
    #[inline]
    fn is_narrow(self) -> bool {
        self.0.is(Kind::AsciiText)
    }

    #[inline]
    pub fn is_ascii(self) -> bool {
        self.is_narrow() || self.size() == self.length()
    }

    /// The number of bytes in UTF-8. A wide text has to count them.
    #[inline]
    pub fn size(self) -> usize {
        self.as_str().map_or_else(|| self.wide_size(), str::len)
    }

    #[cold]
    fn wide_size(self) -> usize {
        self.0.elements::<char>().iter().map(|character| character.len_utf8()).sum()
    }

    /// Nothing for a wide text.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        let (start, size) = if self.is_narrow() {
            (self.0.at(offset::ELEMENTS), self.length())
        } else if self.0.is(Kind::Utf8Text) {
            (self.0.at(offset::ELEMENTS), Index::of(*self).size())
        } else {
            TextPart::of(*self)?.bytes()
        };
        // SAFETY: these bytes are whole characters, in the text or in one that it keeps alive.
        Some(unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(start, size)) })
    }

    /// The whole text, which is copied only if it is wide.
    #[inline]
    pub fn content(&self) -> Cow<'_, str> {
        self.as_str().map_or_else(|| Cow::Owned(self.encode(0..self.length())), Cow::Borrowed)
    }

    /// As `content`, for the characters at some positions.
    #[inline]
    pub fn piece(&self, range: Range<usize>) -> Cow<'_, str> {
        match self.as_str() {
            Some(content) => Cow::Borrowed(&content[self.offset_of(range.start)..self.offset_of(range.end)]),
            None => Cow::Owned(self.encode(range)),
        }
    }

    #[cold]
    fn encode(self, range: Range<usize>) -> String {
        self.0.elements::<char>()[range].iter().collect()
    }

    /// How many bytes come before a position, which may be the end, in a text that is not wide.
    #[inline]
    fn offset_of(self, position: usize) -> usize {
        if position == 0 || self.is_ascii() { position } else { self.encoded_offset_of(position) }
    }

    #[inline(never)]
    fn encoded_offset_of(self, position: usize) -> usize {
        match TextPart::of(self) {
            Some(part) => part.offset_of(position),
            None => Index::of(self).offset_of(position),
        }
    }

    #[inline]
    pub fn at(self, position: usize) -> char {
        if self.is_narrow() { char::from(self.0.elements::<u8>()[position]) } else { self.decode(position) }
    }

    #[inline(never)]
    fn decode(self, position: usize) -> char {
        match self.as_str() {
            Some(content) => content[self.offset_of(position)..].chars().next().expect("the position is in the text"),
            None => self.0.elements::<char>()[position],
        }
    }

    #[inline]
    pub fn characters(&self) -> impl DoubleEndedIterator<Item = char> + Clone {
        let (encoded, wide) = match self.as_str() {
            Some(content) => (content, &[][..]),
            None => ("", self.0.elements::<char>()),
        };
        encoded.chars().chain(wide.iter().copied())
    }

    /// The eight bytes before an offset, the last one lowest, in a text that is narrow or not long. Near the start,
    /// some are the header's.
    #[inline]
    pub fn word_before(self, end: usize) -> u64 {
        debug_assert!(end <= self.size() && (self.is_narrow() || self.length() < LONG));
        // SAFETY: the length and the capacity take eight bytes before the elements.
        u64::from_be_bytes(unsafe { *self.0.at(offset::ELEMENTS + end - 8) })
    }

    #[inline]
    pub fn equals(self, other: Text) -> bool {
        let length = self.length();
        if length != other.length() {
            return false;
        }
        if !(1..=16).contains(&length) || !self.is_narrow() || !other.is_narrow() {
            return self.0 == other.0 || self.has_content_of(other);
        }
        // The lengths of words are too varied for a branch on them.
        let head = length.min(8);
        let differences = |end| self.word_before(end) ^ other.word_before(end);
        (differences(head) | differences(length)) << (64 - 8 * head) == 0
    }

    #[inline(never)]
    fn has_content_of(self, other: Text) -> bool {
        match (self.as_str(), other.as_str()) {
            (Some(left), Some(right)) => bytes::are_equal(left.as_bytes(), right.as_bytes()),
            _ => self.characters().eq(other.characters()),
        }
    }

    #[inline]
    pub fn holds(self, content: &str) -> bool {
        bytes::are_equal(self.content().as_bytes(), content.as_bytes())
    }

    /// UTF-8 has the order of its code points.
    pub fn order(self, other: Text) -> Ordering {
        match (self.as_str(), other.as_str()) {
            (Some(left), Some(right)) => left.cmp(right),
            _ => self.characters().cmp(other.characters()),
        }
    }

    #[inline]
    pub fn hash(self) -> u64 {
        hash::of_text(self)
    }

    /// Whether `part` stands at the position.
    #[inline]
    pub fn has_at(self, position: usize, part: Text) -> bool {
        let Some(end) = position.checked_add(part.length()).filter(|&end| end <= self.length()) else { return false };
        let (Some(whole), Some(part)) = (self.as_str(), part.as_str()) else {
            return self.piece(position..end) == part.content();
        };
        let there = whole.as_bytes()[self.offset_of(position)..].get(..part.len());
        there.is_some_and(|there| bytes::are_equal(there, part.as_bytes()))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.content())
    }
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

impl Runtime {
    /// The whole text, which is then paid for.
    #[inline]
    pub(crate) fn utf8<'t>(&mut self, text: &'t Text) -> Outcome<Cow<'t, str>> {
        self.charge_characters(text.length())?;
        Ok(text.content())
    }

    #[inline]
    pub(crate) fn checked_character(&mut self, code: f64) -> Outcome<char> {
        character_of(code).ok_or_else(|| self.raise_invalid_code_point(code))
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
}
