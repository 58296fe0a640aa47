//! Replacing a character and cutting off the end, in place where the text has one owner.

use crate::memory::object::{Kind, offset};
use crate::runtime::{Outcome, Runtime};
use crate::text::index::Index;
use crate::text::{Extent, LONG, Text};

/// A character of another size moves the bytes after it. Beyond so many the text becomes wide instead, so that
/// replacing all of its characters one by one stays linear.
const MOST_MOVED: usize = 4 * LONG;

impl Text {
    /// For a text that has one owner, and holds that much UTF-8 itself.
    pub(super) fn set_extent(self, extent: Extent) {
        self.0.set_length(extent.length);
        if self.0.is(Kind::Utf8Text) {
            Index::of(self).set_size(extent.size);
        }
    }
}

impl Runtime {
    /// Consumes the text.
    pub(crate) fn replace_character(&mut self, text: Text, index: f64, code: f64) -> Outcome<Text> {
        let checked =
            self.checked_position(index, text.length()).and_then(|at| Ok((at, self.checked_character(code)?)));
        let (position, character) = checked.inspect_err(|_| self.heap.release(text.word()))?;
        if !text.is_narrow() || !character.is_ascii() {
            return self.replace_encoded(text, position, character);
        }
        let mut text = self.reserve(text.0, 0)?;
        text.elements_mut::<u8>()[position] = character as u8;
        Ok(Text(text))
    }

    #[inline(never)]
    fn replace_encoded(&mut self, text: Text, position: usize, character: char) -> Outcome<Text> {
        let Some(content) = text.as_str() else {
            let mut wide = self.reserve(text.0, 0)?;
            wide.elements_mut::<char>()[position] = character;
            return Ok(Text(wide));
        };
        let (start, old, new) = (text.offset_of(position), text.at(position).len_utf8(), character.len_utf8());
        let after = content.len() - start - old;
        if old != new && after > MOST_MOVED {
            let wide = self.widen(text)?;
            return self.replace_encoded(wide, position, character);
        }
        let text = self.reserve_text(text, Extent { length: 0, size: new.saturating_sub(old) })?;
        let place = text.0.at::<u8>(offset::ELEMENTS + start);
        if old != new {
            // SAFETY: the text has one owner, and room for the larger of the two characters.
            unsafe { place.add(new).copy_from(place.add(old), after) };
            text.set_extent(Extent { length: text.length(), size: start + new + after });
            Index::of(text).forget_from(position + 1);
        }
        // SAFETY: the gap is now as large as the character.
        character.encode_utf8(unsafe { std::slice::from_raw_parts_mut(place, new) });
        Ok(text)
    }

    /// Consumes the text.
    fn widen(&mut self, text: Text) -> Outcome<Text> {
        self.charge_characters(text.length())?;
        let wide = self.allocate_sequence(Kind::WideText, text.length())?;
        wide.fill(text.length(), text.characters());
        if !text.0.is_unique() {
            self.copied_bytes += text.size() as u64;
        }
        self.heap.release(text.word());
        Ok(Text(wide))
    }

    /// Consumes the text, and keeps at most its first `length` characters.
    pub(crate) fn truncate_text(&mut self, text: Text, length: usize) -> Outcome<Text> {
        if length >= text.length() {
            return Ok(text);
        }
        let is_worth_keeping = |used: usize| text.0.is_unique() && used + 64 >= text.0.capacity() / 4;
        match text.0.kind() {
            Kind::AsciiText if is_worth_keeping(length) => text.0.set_length(length),
            Kind::WideText if length >= LONG && is_worth_keeping(length) => text.0.set_length(length),
            Kind::Utf8Text if is_worth_keeping(text.offset_of(length)) => {
                text.set_extent(Extent { length, size: text.offset_of(length) });
                Index::of(text).forget_from(length);
            }
            _ => return self.replace_by_start(text, length),
        }
        Ok(text)
    }

    /// Consumes the text.
    fn replace_by_start(&mut self, text: Text, length: usize) -> Outcome<Text> {
        // A part would keep the spare room of a text that is being given up for having too much of it.
        let is_too_roomy = text.0.is_unique() && text.0.kind() != Kind::TextPart;
        let start = if is_too_roomy { self.text_of(&text.piece(0..length))? } else { self.substring(text, 0..length)? };
        if !text.0.is_unique() && start.0.kind() != Kind::TextPart {
            self.copied_bytes += start.size() as u64;
        }
        self.heap.release(text.word());
        Ok(start)
    }
}
