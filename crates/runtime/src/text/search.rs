//! Finding a text in a text in linear time, and what builds on that: counting, splitting and replacing.
//!
//! No character of UTF-8 starts within another, so all of this looks at bytes, and counts characters afterwards.

use std::ops::Range;

use crate::list::List;
use crate::memory::bytes::{are_equal, find_pair};
use crate::memory::object::Kind;
use crate::runtime::{Outcome, Runtime};
use crate::text::build::{length_of, piece_to_free};
use crate::text::{Extent, LONG, Text};

/// Up to so many bytes, trying a part wherever its first and last fit is fastest, and still linear.
const SHORT_PART: usize = 32;

/// The offset of the first place of a part that is not empty.
#[inline(always)]
fn find(whole: &str, start: usize, part: &str) -> Option<usize> {
    if part.len() > SHORT_PART {
        return find_long(whole, start, part);
    }
    let (whole, part, mut place) = (whole.as_bytes(), part.as_bytes(), start);
    loop {
        place += find_pair(&whole[place..], [part[0], part[part.len() - 1]], part.len() - 1)?;
        if part.len() <= 2 || are_equal(&whole[place..place + part.len()], part) {
            return Some(place);
        }
        place += 1;
    }
}

#[inline(never)]
fn find_long(whole: &str, start: usize, part: &str) -> Option<usize> {
    // Preparing the search takes as long as the part, which only the rest of the whole pays for.
    let rest = Some(&whole[start..]).filter(|rest| rest.len() >= part.len())?;
    Some(start + rest.find(part)?)
}

/// The bytes before, between and after the places of a part that is not empty.
#[inline(always)]
fn gaps(whole: &str, part: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next_start = Some(0);
    std::iter::from_fn(move || {
        let start = next_start?;
        let found = find(whole, start, part);
        next_start = found.map(|found| found + part.len());
        Some(start..found.unwrap_or(whole.len()))
    })
}

/// The bytes of each line, without its line break.
fn lines(whole: &str) -> impl Iterator<Item = Range<usize>> {
    gaps(whole, "\n").filter(|line| line.start < whole.len()).map(|line| {
        let has_return = !line.is_empty() && line.end < whole.len() && whole.as_bytes()[line.end - 1] == b'\r';
        line.start..line.end - usize::from(has_return)
    })
}

impl Text {
    /// The position of the first place of a part that is not empty, from `start` on.
    #[inline(always)]
    fn find(self, part: &str, start: usize) -> Option<usize> {
        let Some(whole) = self.as_str() else { return self.find_in_wide(part, start) };
        if whole.len() == self.length() {
            return find(whole, start, part);
        }
        let offset = self.offset_of(start);
        Some(start + length_of(&whole[offset..find(whole, offset, part)?]))
    }

    /// Encodes ever longer pieces, so that the work is in proportion to the distance.
    #[cold]
    fn find_in_wide(self, part: &str, start: usize) -> Option<usize> {
        let mut reach = LONG + part.len();
        loop {
            let end = self.length().min(start + reach);
            let piece = self.piece(start..end);
            match piece.find(part) {
                Some(offset) => return Some(start + length_of(&piece[..offset])),
                None if end == self.length() => return None,
                None => reach *= 2,
            }
        }
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn text_has_at(&mut self, whole: Text, position: Option<usize>, part: Text) -> Outcome<bool> {
        self.charge_characters(part.length().min(whole.length()))?;
        Ok(position.is_some_and(|position| whole.has_at(position, part)))
    }

    pub(crate) fn find_text(&mut self, whole: Text, part: Text, start: usize) -> Outcome<Option<usize>> {
        if start > whole.length() || part.length() > whole.length() - start {
            return Ok(None);
        }
        if part.length() == 0 {
            return Ok(Some(start));
        }
        let found = whole.find(&part.content(), start);
        self.charge_characters(found.map_or(whole.length(), |found| found + part.length()) - start)?;
        Ok(found)
    }

    pub(crate) fn find_last_text(&mut self, whole: Text, part: Text) -> Outcome<Option<usize>> {
        if part.length() == 0 || part.length() > whole.length() {
            return Ok(whole.length().checked_sub(part.length()));
        }
        let content = whole.content();
        let from_end = content.rfind(&*part.content()).map(|offset| length_of(&content[offset..]));
        let is_copied = whole.as_str().is_none();
        self.charge_characters(from_end.filter(|_| !is_copied).unwrap_or(whole.length()))?;
        Ok(from_end.map(|from_end| whole.length() - from_end))
    }

    /// Places that do not overlap. The empty text has none.
    pub(crate) fn count_text(&mut self, whole: Text, part: Text) -> Outcome<usize> {
        if part.length() == 0 || part.length() > whole.length() {
            return Ok(0);
        }
        Ok(gaps(&self.utf8(&whole)?, &part.content()).count() - 1)
    }

    /// The empty separator gives each character.
    pub(crate) fn split(&mut self, whole: Text, separator: Text) -> Outcome<List> {
        let content = self.utf8(&whole)?;
        if separator.length() == 0 {
            let letters = content.char_indices().map(|(offset, letter)| offset..offset + letter.len_utf8());
            return self.parts(whole, &content, letters);
        }
        if separator.length() > whole.length() {
            return self.append(List::empty(Kind::CountedList), whole.shared().word());
        }
        self.parts(whole, &content, gaps(&content, &separator.content()))
    }

    pub(crate) fn lines(&mut self, whole: Text) -> Outcome<List> {
        let content = self.utf8(&whole)?;
        self.parts(whole, &content, lines(&content))
    }

    pub(crate) fn words(&mut self, whole: Text) -> Outcome<List> {
        let content = self.utf8(&whole)?;
        let offset_of = |word: &str| word.as_ptr().addr() - content.as_ptr().addr();
        let words = content.split_whitespace().map(|word| offset_of(word)..offset_of(word) + word.len());
        self.parts(whole, &content, words)
    }

    /// As `lines` for the content from an offset on, which is freed as in `text_from`. That goes from the end.
    pub(crate) fn lines_from(&mut self, mut content: String, start: usize) -> Outcome<List> {
        self.charge_characters(content.len())?;
        let (mut reversed, piece) = (List::empty(Kind::CountedList), piece_to_free(content.len()));
        while content.len() > start {
            let before = &content[..content.floor_char_boundary(content.len().saturating_sub(piece))];
            let from = before.rfind('\n').map_or(start, |line_feed| line_feed + 1);
            let (last, done) = (&content[from..], reversed.length());
            for line in lines(last) {
                let line = if line.is_empty() { Text::empty() } else { self.text_of(&last[line])? };
                reversed = self.append(reversed, line.word())?;
            }
            reversed.words_mut()[done..].reverse();
            content.truncate(from);
            content.shrink_to_fit();
        }
        self.rework(reversed, |lines| lines.reverse())
    }

    /// The parts of a text that are these bytes of its content, which ascend.
    #[inline(always)]
    fn parts(&mut self, whole: Text, content: &str, ranges: impl Iterator<Item = Range<usize>>) -> Outcome<List> {
        let mut parts = List::empty(Kind::CountedList);
        let mut passed = Extent::default();
        for bytes in ranges {
            let part = if whole.is_narrow() {
                self.narrow_part(whole, bytes)?
            } else if content.len() == whole.length() {
                self.part(whole, content, bytes.clone(), bytes)?
            } else {
                let between = &content[passed.size..bytes.start];
                let start = passed.length + if between.len() == 1 { 1 } else { length_of(between) };
                passed = Extent { length: start + length_of(&content[bytes.clone()]), size: bytes.end };
                self.part(whole, content, start..passed.length, bytes)?
            };
            parts = self.append(parts, part.word())?;
        }
        self.charge_elements(parts.length())?;
        Ok(parts)
    }

    pub(crate) fn replace(&mut self, whole: Text, old: Text, new: Text) -> Outcome<Text> {
        if old.length() == 0 || old.length() > whole.length() {
            return Ok(whole.shared());
        }
        let (content, unwanted) = (self.utf8(&whole)?, old.content());
        let places = gaps(&content, &unwanted).count() - 1;
        if places == 0 {
            return Ok(whole.shared());
        }
        let kept =
            Extent { length: whole.length() - places * old.length(), size: content.len() - places * unwanted.len() };
        let replaced = self.text_with_room(kept.plus(new.extent().times(places)))?;
        for (position, gap) in gaps(&content, &unwanted).enumerate() {
            if position > 0 {
                replaced.extend(new);
            }
            let gap = &content[gap];
            replaced.put(gap, if kept.length == kept.size { gap.len() } else { length_of(gap) });
        }
        Ok(replaced)
    }
}
