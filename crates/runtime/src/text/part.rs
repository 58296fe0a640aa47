//! Parts of texts. A long one refers to the bytes of its source, and a short one is a copy.
//!
//! A part keeps its source alive, so it must be a good share of it. Taking characters off a text again and again then
//! copies what is left only each time that it has shrunk to a quarter, which is linear in all.

use std::ops::Range;

use crate::memory::object::{Header, Kind, SequenceHeader, Word, offset, share};
use crate::runtime::{Outcome, Runtime};
use crate::text::{Extent, LONG, Text};

/// A source has at most so many times the bytes of a part that refers to it.
const LARGEST_SOURCE: usize = 4;

/// Byte offsets into a `TextPart`, for compiled code.
pub mod layout {
    use std::mem::offset_of;

    use super::{TextPart, offset};

    pub const SOURCE: usize = offset::ELEMENTS + offset_of!(TextPart, source);
    pub const POSITION: usize = offset::ELEMENTS + offset_of!(TextPart, position);
}

/// What such a text has in place of elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct TextPart {
    /// An `AsciiText` or a `Utf8Text`.
    source: Word,
    /// Where the part starts in it, in characters and in bytes.
    position: u32,
    offset: u32,
    size: u32,
}

impl TextPart {
    #[inline]
    pub fn of(text: Text) -> Option<TextPart> {
        // SAFETY: a text of this kind has these fields.
        (text.0.kind() == Kind::TextPart).then(|| unsafe { *text.0.at(offset::ELEMENTS) })
    }

    #[inline]
    fn source(self) -> Text {
        // SAFETY: a part owns its source.
        unsafe { Text::from_word(self.source) }
    }

    #[inline]
    pub fn bytes(self) -> (*mut u8, usize) {
        (self.source().0.at(offset::ELEMENTS + self.offset as usize), self.size as usize)
    }

    pub fn offset_of(self, position: usize) -> usize {
        self.source().offset_of(self.position as usize + position) - self.offset as usize
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn substring(&mut self, text: Text, range: Range<usize>) -> Outcome<Text> {
        if text.is_narrow() { self.narrow_part(text, range) } else { self.encoded_substring(text, range) }
    }

    #[inline(never)]
    fn encoded_substring(&mut self, text: Text, range: Range<usize>) -> Outcome<Text> {
        if range.len() == text.length() {
            return Ok(text.shared());
        }
        if text.0.is(Kind::WideText) {
            return self.text_of(&text.piece(range));
        }
        let bytes = text.offset_of(range.start)..text.offset_of(range.end);
        self.part(text, &text.content(), range, bytes)
    }

    #[inline]
    pub(super) fn narrow_part(&mut self, text: Text, range: Range<usize>) -> Outcome<Text> {
        match range.len() {
            0 => Ok(Text::empty()),
            1 => self.letter(text.at(range.start)),
            length if length == text.length() => Ok(text.shared()),
            length if length >= LONG && length >= text.length() / LARGEST_SOURCE => {
                self.refer_to(text, range.clone(), range)
            }
            length => {
                let part = self.text_with_room(Extent::ascii(length))?;
                part.extend_narrow(text, range);
                Ok(part)
            }
        }
    }

    /// The characters at some positions, which are these bytes of the text's content.
    #[inline(always)]
    pub(super) fn part(
        &mut self,
        text: Text,
        content: &str,
        range: Range<usize>,
        bytes: Range<usize>,
    ) -> Outcome<Text> {
        if range.len() >= LONG && !text.0.is(Kind::WideText) {
            let (source, position, offset) = match TextPart::of(text) {
                Some(outer) => (outer.source(), outer.position as usize, outer.offset as usize),
                None => (text, 0, 0),
            };
            if bytes.len() >= source.size() / LARGEST_SOURCE {
                let range = position + range.start..position + range.end;
                return self.refer_to(source, range, offset + bytes.start..offset + bytes.end);
            }
        }
        match content.as_bytes()[bytes.clone()] {
            [] => Ok(Text::empty()),
            [letter] => self.letter(char::from(letter)),
            _ => self.counted_text_of(&content[bytes], range.len()),
        }
    }

    fn refer_to(&mut self, source: Text, range: Range<usize>, bytes: Range<usize>) -> Outcome<Text> {
        let object = self.allocate_sequence(Kind::TextPart, size_of::<TextPart>())?;
        let (length, capacity) = (range.len() as u32, object.capacity() as u32);
        let header = SequenceHeader { header: Header::TEXT_PART, length, capacity };
        let [position, offset, size] = [range.start, bytes.start, bytes.len()].map(|number| number as u32);
        // SAFETY: the object is new, and has room for both.
        unsafe {
            *object.at(0) = header;
            *object.at(offset::ELEMENTS) = TextPart { source: share(source.word()), position, offset, size };
        }
        Ok(Text(object))
    }
}
