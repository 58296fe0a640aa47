//! New texts from old ones: trimming, letter case, repetition, and the way to bytes and back.

use crate::list::{List, span};
use crate::memory::object::{Kind, offset};
use crate::number::text::NumberText;
use crate::runtime::{Outcome, Runtime};
use crate::shape::print::short_quote;
use crate::text::{Extent, Text, character_of, code_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ends {
    Start,
    End,
    Both,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Upper,
    Lower,
}

/// A character whose other case takes several characters, such as `ß`, stays as it is.
pub(crate) fn character_in_case(code: f64, case: Case) -> f64 {
    fn only(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if characters.len() == 1 { characters.next() } else { None }
    }
    let changed = character_of(code).and_then(|character| match case {
        Case::Upper => only(character.to_uppercase()),
        Case::Lower => only(character.to_lowercase()),
    });
    changed.map_or(code, code_of)
}

impl Runtime {
    /// A count of -1 takes the rest.
    pub(crate) fn checked_substring(&mut self, text: Text, start: f64, count: f64) -> Outcome<Text> {
        let length = text.length();
        let range = if count == -1.0 {
            span(start, 0.0, length).map(|at| at.start..length)
        } else {
            span(start, count, length)
        };
        match range {
            Some(range) => self.substring(text, range),
            None => Err(self.raise_about_span("SubstringOutOfRange", start, count, length)),
        }
    }

    /// Consumes the text.
    pub(crate) fn remove_last_character(&mut self, text: Text) -> Outcome<Text> {
        let last = self.checked_position(-1.0, text.length()).inspect_err(|_| self.heap.release(text.word()))?;
        self.truncate_text(text, last)
    }

    pub(crate) fn trim(&mut self, text: Text, ends: Ends) -> Outcome<Text> {
        let is_blank = |character: &char| character.is_whitespace();
        let start = if ends == Ends::End { 0 } else { text.characters().take_while(is_blank).count() };
        let has_end = ends != Ends::Start && start < text.length();
        let trailing = if has_end { text.characters().rev().take_while(is_blank).count() } else { 0 };
        self.charge_characters(start + trailing)?;
        self.substring(text, start..text.length() - trailing)
    }

    pub(crate) fn text_in_case(&mut self, text: Text, case: Case) -> Outcome<Text> {
        if !text.is_narrow() {
            let content = self.utf8(&text)?;
            return self.text_of(&if case == Case::Upper { content.to_uppercase() } else { content.to_lowercase() });
        }
        if let &[letter] = text.0.elements::<u8>() {
            return self.letter(char::from(if case == Case::Upper {
                letter.to_ascii_uppercase()
            } else {
                letter.to_ascii_lowercase()
            }));
        }
        let mut changed = self.text_with_room(Extent::ascii(text.length()))?;
        changed.extend_narrow(text, 0..text.length());
        match case {
            Case::Upper => changed.0.elements_mut::<u8>().make_ascii_uppercase(),
            Case::Lower => changed.0.elements_mut::<u8>().make_ascii_lowercase(),
        }
        Ok(changed)
    }

    pub(crate) fn repeat_text(&mut self, text: Text, times: usize) -> Outcome<Text> {
        if text.length() == 0 || times == 0 {
            return Ok(Text::empty());
        }
        let (one, repeated) = (text.extent(), self.text_with_room(text.extent().times(times))?);
        repeated.extend(text);
        let mut done = 1;
        while done < times {
            let more = done.min(times - done);
            repeated.put(&repeated.content()[..more * one.size], more * one.length);
            done += more;
        }
        Ok(repeated)
    }

    pub(crate) fn reverse_text(&mut self, text: Text) -> Outcome<Text> {
        let reversed = self.text_with_room(text.extent())?;
        if !text.is_narrow() {
            text.characters().rev().for_each(|character| reversed.push(character));
            return Ok(reversed);
        }
        for done in (0..text.length()).step_by(8) {
            // SAFETY: the room is a whole number of words.
            unsafe { *reversed.0.at(offset::ELEMENTS + done) = text.word_before(text.length() - done).to_le_bytes() };
        }
        reversed.0.set_length(text.length());
        Ok(reversed)
    }

    pub(crate) fn combine(&mut self, texts: List, separator: Text) -> Outcome<Text> {
        let Some(separators) = texts.length().checked_sub(1) else { return Ok(Text::empty()) };
        self.charge_elements(texts.length())?;
        // SAFETY: the elements are Texts.
        let parts = texts.words().iter().map(|&word| unsafe { Text::from_word(word) });
        let between = if separators > 0 { separator.extent().times(separators) } else { Extent::default() };
        let combined = self.text_with_room(parts.clone().map(Text::extent).fold(between, Extent::plus))?;
        for (position, part) in parts.enumerate() {
            if position > 0 {
                combined.extend(separator);
            }
            combined.extend(part);
        }
        Ok(combined)
    }

    pub(crate) fn list_of_bytes(&mut self, bytes: &[u8]) -> Outcome<List> {
        self.list_of_numbers(bytes.len(), bytes.iter().map(|&byte| f64::from(byte)))
    }

    pub(crate) fn checked_bytes(&mut self, numbers: List) -> Outcome<Vec<u8>> {
        self.charge_elements(numbers.length())?;
        let mut bytes = self.scratch(numbers.length())?;
        if numbers.holds_bytes() {
            bytes.extend_from_slice(numbers.bytes());
            return Ok(bytes);
        }
        for number in numbers.numbers() {
            if f64::from(number as u8) != number {
                return Err(self.raise_named("InvalidByte", &NumberText::new(number)));
            }
            bytes.push(number as u8);
        }
        Ok(bytes)
    }

    pub(crate) fn decode(&mut self, bytes: &[u8]) -> Outcome<Text> {
        match str::from_utf8(bytes) {
            Ok(content) => self.text_of(content),
            Err(error) => {
                let detail = format!("byte {} of the list is not UTF-8", error.valid_up_to());
                Err(self.raise_named("InvalidEncoding", &detail))
            }
        }
    }

    /// Splits at blanks outside quotes. A backslash escapes only a double quote, so that Windows paths stay whole.
    pub(crate) fn split_command_line(&mut self, line: Text) -> Outcome<List> {
        let content = self.utf8(&line)?;
        let mut words = List::empty(Kind::CountedList);
        let (mut word, mut quote) = (None::<String>, None);
        let mut characters = content.chars().chain([' ']).peekable();
        while let Some(character) = characters.next() {
            match (character, quote) {
                ('\\', None | Some('"')) if characters.next_if_eq(&'"').is_some() => {
                    word.get_or_insert_default().push('"');
                }
                ('"' | '\'', None) => {
                    quote = Some(character);
                    word.get_or_insert_default();
                }
                _ if quote == Some(character) => quote = None,
                (_, None) if character.is_whitespace() => {
                    let Some(finished) = word.take() else { continue };
                    let finished = self.text_of(&finished)?;
                    words = self.append(words, finished.word())?;
                }
                _ => word.get_or_insert_default().push(character),
            }
        }
        if quote.is_none() {
            return Ok(words);
        }
        self.heap.release(words.word());
        Err(self.raise_named("InvalidCommandLine", &format!("a quote is not closed in {}", short_quote(line))))
    }
}
