//! Immortal objects that are made while compiling: literals, and the values of constants.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::list::List;
use crate::memory::object::{Header, IMMORTAL, Kind, Object, UNSET_OBJECT, Word, offset};
use crate::text::{Text, literal_words};
use strict_abi::Placement;

/// Objects name each other by their distance in bytes from the start, which is never that of `NONE` or an unset word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statics {
    #[serde(with = "as_bytes")]
    pub(crate) words: Vec<Word>,
    /// The positions of the words that hold such a distance.
    pub(crate) pointers: Vec<u32>,
}

/// Most words are large or hold characters, which an encoding for small numbers would lengthen and garble.
mod as_bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(words: &[u64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(words.iter().map(|word| word.to_le_bytes()))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Vec<u64>, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().map(u64::from_le_bytes).collect())
    }
}

impl Default for Statics {
    fn default() -> Self {
        Statics { words: vec![0], pointers: Vec::new() }
    }
}

impl Statics {
    pub fn add_text(&mut self, content: &str) -> u32 {
        let start = self.end();
        self.words.extend(literal_words(content));
        start
    }

    /// Adds an error without a value or a trace.
    pub fn add_error(&mut self, name: u32) -> u32 {
        let no_sites = self.add_object(Header::new(Kind::PlainList, 0, 0), &[]);
        let (header, fields) = Error::layout(name.into(), no_sites.into());
        self.add_object(header, &fields)
    }

    /// Adds a record, box or list. Each counted word is the distance of an object here, `NONE` or unset.
    pub fn add_object(&mut self, header: Header, content: &[Word]) -> u32 {
        let start = self.add_header(header, content.len());
        let counted = if header.kind() == Kind::CountedList { content.len() } else { header.counted_fields() };
        for (position, &word) in content.iter().enumerate() {
            if position < counted && word > UNSET_OBJECT {
                self.pointers.push(self.words.len() as u32);
            }
            self.words.push(word);
        }
        start
    }

    pub fn add_flat_list(&mut self, elements: Placement, bytes: &[u8]) -> u32 {
        let start = self.add_header(Header::flat(elements), bytes.len() / usize::from(elements.stride));
        for chunk in bytes.chunks(size_of::<Word>()) {
            let mut word = [0; size_of::<Word>()];
            word[..chunk.len()].copy_from_slice(chunk);
            self.words.push(Word::from_ne_bytes(word));
        }
        start
    }

    /// The value in an element of a list, which is no record if the list is flat.
    pub fn element(&self, list: u32, position: usize, place: Placement) -> Word {
        let start = list as usize + offset::ELEMENTS + position * usize::from(place.stride) + usize::from(place.offset);
        let byte = |at: usize| self.words[at / size_of::<Word>()].to_ne_bytes()[at % size_of::<Word>()];
        let bytes: Vec<u8> = (start..start + usize::from(place.storage.size())).map(byte).collect();
        place.storage.read(&bytes)
    }

    fn add_header(&mut self, header: Header, length: usize) -> u32 {
        let start = self.end();
        self.words.push(Word::from(IMMORTAL as u32) | Word::from(header.form) << 32);
        if !header.kind().has_fields() {
            self.words.push(length as Word | (length as Word) << 32);
        }
        start
    }

    /// Gives the word that stands for a constant's value in code, which is the same on every processor. So it gives
    /// nothing for an object that may hold a NaN: only the types could tell its sign from other data.
    ///
    /// # Safety
    /// A counted word is live.
    pub unsafe fn add_constant(&mut self, word: Word, is_counted: bool) -> Option<Word> {
        if !is_counted {
            return Some(portable(word));
        }
        let (words, pointers) = (self.words.len(), self.pointers.len());
        // SAFETY: the caller's promise is passed on.
        let copy = unsafe { self.add_copy(word) };
        let bytes: Vec<u8> = self.words[words..].iter().flat_map(|word| word.to_le_bytes()).collect();
        // The upper half of a double, or a single, wherever a flat list may have put it.
        if bytes.windows(4).any(|bytes| matches!(bytes, [0, 0, 0xF8 | 0xC0, 0x7F | 0xFF])) {
            self.words.truncate(words);
            self.pointers.truncate(pointers);
            return None;
        }
        Some(copy)
    }

    /// Adds a copy of a counted word's object and of all that it owns, and gives the word for that.
    ///
    /// # Safety
    /// The word is live.
    pub(crate) unsafe fn add_copy(&mut self, word: Word) -> Word {
        let mut copies = HashMap::from([(0, 0), (UNSET_OBJECT, UNSET_OBJECT)]);
        let mut pending = vec![(word, false)];
        while let Some((next, has_children)) = pending.pop() {
            if copies.contains_key(&next) {
                continue;
            }
            // SAFETY: it is the caller's object, or one that this owns.
            let object = unsafe { Object::from_word(next) };
            if !has_children {
                pending.push((next, true));
                pending.extend(object.children().iter().map(|&child| (child, false)));
                continue;
            }
            let header = object.header();
            let mut content: Vec<Word> = match header.kind() {
                kind if kind.is_text() => {
                    copies.insert(next, self.add_text(&Text(object).to_string()).into());
                    continue;
                }
                Kind::FlatList => {
                    copies.insert(next, self.add_flat_list(header.placement(), List(object).bytes()).into());
                    continue;
                }
                Kind::PlainList | Kind::CountedList => object.elements().to_vec(),
                _ => object.fields().to_vec(),
            };
            content[..object.children().len()].iter_mut().for_each(|child| *child = copies[child]);
            copies.insert(next, self.add_object(header, &content).into());
        }
        copies[&word]
    }

    pub fn header(&self, object: u32) -> Header {
        Header { count: IMMORTAL, form: (self.word(object, 0) >> 32) as u32 }
    }

    pub fn length(&self, sequence: u32) -> usize {
        self.word(sequence, offset::LENGTH) as u32 as usize
    }

    /// The word so many bytes into an object.
    pub fn word(&self, object: u32, offset: usize) -> Word {
        self.words[(object as usize + offset) / size_of::<Word>()]
    }

    /// A copy of a text's characters.
    pub fn text(&self, text: u32) -> String {
        assert!(self.header(text).kind().is_text(), "the static object at {text} is no text");
        let (first, length) = ((text as usize + offset::ELEMENTS) / size_of::<Word>(), self.length(text));
        let bytes = self.words[first..].iter().flat_map(|word| word.to_ne_bytes());
        let bytes: Vec<u8> = bytes.take(length.saturating_mul(size_of::<char>())).collect();
        bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).take(length).collect()
    }

    fn end(&self) -> u32 {
        u32::try_from(size_of_val(&self.words[..])).expect("literals and constants are limited in size")
    }

    /// The objects as they must lie in this very vector.
    pub(crate) fn placed(&self) -> Vec<Word> {
        let mut words = self.words.clone();
        let start = words.as_ptr() as Word;
        self.pointers.iter().for_each(|&position| words[position as usize] += start);
        words
    }
}

/// A plain word as every processor would have computed it. The NaN of x86 has a minus sign, and that of Arm has none.
pub(crate) fn portable(word: Word) -> Word {
    let number = f64::from_bits(word);
    if number.is_nan() { number.abs().to_bits() } else { word }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_read_back() {
        let mut statics = Statics::default();
        let contents = ["", "plain and long", "größe", "😀"];
        let texts = contents.map(|content| statics.add_text(content));
        assert_eq!(texts.map(|text| statics.text(text)), contents);
    }

    #[test]
    #[should_panic(expected = "is no text")]
    fn another_object_is_not_read_as_a_text() {
        let mut statics = Statics::default();
        let list = statics.add_object(Header::new(Kind::PlainList, 0, 0), &[Word::MAX]);
        statics.text(list);
    }
}
