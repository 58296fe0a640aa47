//! Finding a text in a text in linear time, and what builds on that: counting, splitting and replacing.

use std::ops::Range;

use crate::list::List;
use crate::memory::bytes::find_pair;
use crate::memory::object::Kind;
use crate::runtime::{Outcome, Runtime};
use crate::text::{Text, text_kind};

/// Up to this length, trying a part at each position is fastest, and still linear.
const SHORT_PART: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forwards,
    Backwards,
}

/// Searches by the method of Knuth, Morris and Pratt, which needs no more than equality of characters.
struct Finder {
    part: Text,
    direction: Direction,
    /// For each prefix of the part, the length of the longest shorter prefix that it ends with.
    borders: Vec<u32>,
}

impl Finder {
    fn at(&self, position: usize) -> char {
        self.part.at(if self.direction == Direction::Forwards { position } else { self.part.length() - 1 - position })
    }

    /// How much of the part is matched after one more character.
    fn step(&self, mut matched: usize, character: char) -> usize {
        while matched > 0 && self.at(matched) != character {
            matched = self.borders[matched - 1] as usize;
        }
        matched + usize::from(self.at(matched) == character)
    }

    /// How many characters pass until the part has been seen.
    fn scan(&self, characters: impl Iterator<Item = char>) -> Option<usize> {
        let mut matched = 0;
        let mut ends_part = |character| {
            matched = self.step(matched, character);
            matched == self.part.length()
        };
        characters.enumerate().find_map(|(position, character)| ends_part(character).then_some(position + 1))
    }

    /// The first position from `start` on at which a part that is not empty stands.
    #[inline(always)]
    fn next(&self, whole: Text, mut start: usize) -> Option<usize> {
        let length = self.part.length();
        loop {
            start = self.candidate(whole, start)?;
            if self.borders.is_empty() {
                if length == 1 || whole.has_at(start, self.part) {
                    return Some(start);
                }
                start += 1;
                continue;
            }
            let mut matched = self.step(0, whole.at(start));
            start += 1;
            while matched > 0 && matched < length && start < whole.length() {
                (matched, start) = (self.step(matched, whole.at(start)), start + 1);
            }
            if matched == length {
                return Some(start - length);
            }
        }
    }

    /// The first position from `start` on that has the part's first character, and may have the rest.
    #[inline(always)]
    fn candidate(&self, whole: Text, start: usize) -> Option<usize> {
        let last = whole.length().checked_sub(self.part.length()).filter(|&last| start <= last)?;
        let passed = match (whole.is_wide(), self.part.as_ascii().map(str::as_bytes)) {
            (false, Some(part)) => {
                find_pair(&whole.storage()[start..], [part[0], part[part.len() - 1]], part.len() - 1)
            }
            (false, None) => None,
            (true, _) => whole.0.elements::<char>()[start..=last].iter().position(|&each| each == self.part.at(0)),
        };
        Some(start + passed?)
    }

    /// The ranges before, between and after the places of a part that is not empty.
    fn gaps(&self, whole: Text) -> impl Iterator<Item = Range<usize>> {
        let mut next_start = Some(0);
        std::iter::from_fn(move || {
            let start = next_start?;
            let found = self.next(whole, start);
            next_start = found.map(|found| found + self.part.length());
            Some(start..found.unwrap_or(whole.length()))
        })
    }
}

impl Runtime {
    #[inline(always)]
    fn finder(&mut self, whole: Text, part: Text, direction: Direction) -> Outcome<Finder> {
        let finder = Finder { part, direction, borders: Vec::new() };
        if part.length() > whole.length() || (part.length() <= SHORT_PART && direction == Direction::Forwards) {
            return Ok(finder);
        }
        self.with_borders(finder)
    }

    #[inline(never)]
    fn with_borders(&mut self, mut finder: Finder) -> Outcome<Finder> {
        let part = finder.part;
        self.charge_characters(part.length())?;
        finder.borders = self.scratch(part.length())?;
        finder.borders.push(0);
        for position in 1..part.length() {
            let border = finder.step(finder.borders[position - 1] as usize, finder.at(position));
            finder.borders.push(border as u32);
        }
        Ok(finder)
    }

    /// A finder for going through the whole text, which is then paid for.
    #[inline(always)]
    fn thorough_finder(&mut self, whole: Text, part: Text) -> Outcome<Finder> {
        self.charge_characters(whole.length())?;
        self.finder(whole, part, Direction::Forwards)
    }

    pub(crate) fn text_has_at(&mut self, whole: Text, position: Option<usize>, part: Text) -> Outcome<bool> {
        self.charge_characters(part.length().min(whole.length()))?;
        Ok(position.is_some_and(|position| whole.has_at(position, part)))
    }

    pub(crate) fn find_text(&mut self, whole: Text, part: Text, start: usize) -> Outcome<Option<usize>> {
        if start > whole.length() || part.length() == 0 {
            return Ok((start <= whole.length()).then_some(start));
        }
        let found = self.finder(whole, part, Direction::Forwards)?.next(whole, start);
        self.charge_characters(found.unwrap_or(whole.length()) - start)?;
        Ok(found)
    }

    pub(crate) fn find_last_text(&mut self, whole: Text, part: Text) -> Outcome<Option<usize>> {
        if part.length() == 0 || part.length() > whole.length() {
            return Ok(whole.length().checked_sub(part.length()));
        }
        let passed = self.finder(whole, part, Direction::Backwards)?.scan(whole.characters().rev());
        self.charge_characters(passed.unwrap_or(whole.length()))?;
        Ok(passed.map(|passed| whole.length() - passed))
    }

    /// Places that do not overlap. The empty text has none.
    pub(crate) fn count_text(&mut self, whole: Text, part: Text) -> Outcome<usize> {
        if part.length() == 0 {
            return Ok(0);
        }
        Ok(self.thorough_finder(whole, part)?.gaps(whole).count() - 1)
    }

    /// The empty separator gives each character.
    pub(crate) fn split(&mut self, whole: Text, separator: Text) -> Outcome<List> {
        if separator.length() == 0 {
            return self.substrings(whole, (0..whole.length()).map(|position| position..position + 1));
        }
        let finder = self.thorough_finder(whole, separator)?;
        self.substrings(whole, finder.gaps(whole))
    }

    pub(crate) fn lines(&mut self, whole: Text) -> Outcome<List> {
        let line_feed = self.letter('\n')?;
        let finder = self.thorough_finder(whole, line_feed)?;
        let lines = finder.gaps(whole).filter(|line| line.start < whole.length()).map(|line| {
            let has_return = !line.is_empty() && line.end < whole.length() && whole.at(line.end - 1) == '\r';
            line.start..line.end - usize::from(has_return)
        });
        self.substrings(whole, lines)
    }

    fn substrings(&mut self, whole: Text, ranges: impl Iterator<Item = Range<usize>>) -> Outcome<List> {
        let mut parts = List::empty(Kind::CountedList);
        for range in ranges {
            let part = self.substring(whole, range)?;
            parts = self.append(parts, part.word())?;
        }
        self.charge_elements(parts.length())?;
        Ok(parts)
    }

    pub(crate) fn replace(&mut self, whole: Text, old: Text, new: Text) -> Outcome<Text> {
        if old.length() == 0 {
            return Ok(whole.shared());
        }
        let finder = self.thorough_finder(whole, old)?;
        if finder.candidate(whole, 0).is_none() {
            return Ok(whole.shared());
        }
        let (gaps, is_wide) = finder
            .gaps(whole)
            .fold((0, new.is_wide()), |(gaps, is_wide), gap| (gaps + 1, is_wide || whole.is_wide_in(gap)));
        let places: usize = gaps - 1;
        if places == 0 {
            return Ok(whole.shared());
        }
        let length = (whole.length() - places * old.length()).saturating_add(places.saturating_mul(new.length()));
        let replaced = self.text_with_room(text_kind(is_wide), length)?;
        for (position, gap) in finder.gaps(whole).enumerate() {
            if position > 0 {
                replaced.extend(new, 0..new.length());
            }
            replaced.extend(whole, gap);
        }
        Ok(replaced)
    }
}
