//! What a back end does with words besides calling primitives. The crate's documentation states the contract.
//!
//! A `&mut Word` is a place that owns a container. It is made unique in place, and still owns it after an error.

use crate::dictionary::Dictionary;
use crate::error::Error;
use crate::list::List;
use crate::memory::object::{Header, Kind, NONE, Object, Word, offset, share};
use crate::runtime::{Failed, Outcome, Runtime};
use crate::shape::view::Part;
use crate::shape::{Representation, Shape, ShapeId};
use crate::text::{Text, code_of};

/// The immortal empty list.
#[inline]
pub fn empty_list(elements: Representation) -> Word {
    List::empty(Kind::list_of(elements)).word()
}

/// Adds an owner to a counted word.
#[inline]
pub unsafe fn retain(word: Word) {
    share(word);
}

/// Whether an object has exactly one owner, who may change it.
#[inline]
pub unsafe fn is_unique(object: Word) -> bool {
    Object(object).is_unique()
}

/// The length of a list or text.
#[inline]
pub unsafe fn length(sequence: Word) -> usize {
    Object(sequence).length()
}

/// The address of a list's first element.
#[inline]
pub fn elements(list: Word) -> *mut Word {
    Object(list).at(offset::ELEMENTS)
}

/// The address of a record's first slot.
#[inline]
pub fn fields(record: Word) -> *mut Word {
    Object(record).at(offset::FIELDS)
}

/// The value in a box, borrowed.
#[inline]
pub unsafe fn box_payload(boxed: Word) -> Word {
    Part::in_box(Object(boxed)).word
}

#[inline]
pub unsafe fn box_shape(boxed: Word) -> ShapeId {
    Part::in_box(Object(boxed)).shape
}

pub unsafe fn read_text(text: Word) -> String {
    Text::from_word(text).to_string()
}

impl Runtime {
    /// Takes an owner from a counted word.
    #[inline]
    pub unsafe fn release(&mut self, word: Word) {
        self.heap.release(word);
    }

    pub fn new_text(&mut self, content: &str) -> Outcome<Word> {
        self.text_of(content).map(Text::word)
    }

    pub fn new_texts(&mut self, contents: &[impl AsRef<str>]) -> Outcome<Word> {
        self.texts_of(contents).map(List::word)
    }

    /// An empty list with room for `capacity` elements.
    #[inline]
    pub fn new_list(&mut self, elements: Representation, capacity: usize) -> Outcome<Word> {
        self.list_with_room(Kind::list_of(elements), capacity).map(List::word)
    }

    /// Consumes the elements.
    #[inline]
    pub unsafe fn list_from(&mut self, representation: Representation, elements: &[Word]) -> Outcome<Word> {
        let list = self.list_with_room(Kind::list_of(representation), elements.len())?;
        list.0.extend(elements);
        Ok(list.word())
    }

    pub fn new_dictionary(&mut self) -> Outcome<Word> {
        Ok(self.empty_dictionary()?.0.0)
    }

    /// A record whose slots the caller must all set, through `fields`, before anything else sees it.
    #[inline]
    pub unsafe fn new_record(&mut self, fields: usize, counted: usize) -> Outcome<Word> {
        Ok(self.allocate_fields(Header::new(Kind::Record, fields, counted))?.0)
    }

    /// Consumes the payload.
    #[inline]
    pub unsafe fn new_box(&mut self, payload: Word, shape: ShapeId, representation: Representation) -> Outcome<Word> {
        self.box_of(payload, shape, representation)
    }

    #[inline]
    pub(crate) fn box_of(&mut self, payload: Word, shape: ShapeId, representation: Representation) -> Outcome<Word> {
        let counted = usize::from(representation == Representation::Counted);
        Ok(self.object_of(Kind::Box, &[payload, Word::from(shape.0)], counted)?.0)
    }

    /// Consumes any object, and gives an equal one with one owner: the same one, or else a copy.
    #[inline]
    pub unsafe fn make_unique(&mut self, object: Word) -> Outcome<Word> {
        let object = Object(object);
        if object.is_unique() {
            return Ok(object.0);
        }
        let copy = match object.kind() {
            Kind::Dictionary => self.unique_dictionary(Dictionary(object))?.0,
            kind if kind.has_fields() => self.unique_fields(object)?,
            _ => self.reserve(object, 0)?,
        };
        Ok(copy.0)
    }

    /// A list's element, borrowed. Raises `IndexOutOfRange`.
    #[inline]
    pub unsafe fn element(&mut self, list: Word, index: f64) -> Outcome<Word> {
        let words = List(Object(list)).words();
        Ok(words[self.checked_position(index, words.len())?])
    }

    /// The code point of a text's character. Raises `IndexOutOfRange`.
    #[inline]
    pub unsafe fn character(&mut self, text: Word, index: f64) -> Outcome<f64> {
        let text = Text::from_word(text);
        Ok(code_of(text.at(self.checked_position(index, text.length())?)))
    }

    /// A key's value, borrowed. Keys are always borrowed, and `shape` is the dictionary's. Raises `KeyNotFound`.
    #[inline]
    pub unsafe fn key_value(&mut self, dictionary: Word, key: Word, shape: ShapeId) -> Outcome<Word> {
        let dictionary = Dictionary(Object(dictionary));
        Ok(dictionary.values().words()[self.required_entry(dictionary, key, shape)?])
    }

    /// The address of a key's value, good until the dictionary next changes. Raises `KeyNotFound`.
    #[inline]
    pub unsafe fn key_slot(&mut self, dictionary: &mut Word, key: Word, shape: ShapeId) -> Outcome<*mut Word> {
        let entry = self.required_entry(Dictionary(Object(*dictionary)), key, shape)?;
        let unique = self.unique_dictionary(Dictionary(Object(*dictionary)))?;
        *dictionary = unique.0.0;
        Ok(elements(unique.values().word()).wrapping_add(entry))
    }

    /// The address of a key's value, if it has one, in a dictionary that has one owner.
    pub unsafe fn find_key_slot(&mut self, dictionary: Word, key: Word, shape: ShapeId) -> Outcome<Option<*mut Word>> {
        let dictionary = Dictionary(Object(dictionary));
        let entry = self.find_entry(dictionary, key, shape)?;
        Ok(entry.map(|entry| elements(dictionary.values().word()).wrapping_add(entry)))
    }

    /// Inserts or replaces. Consumes the value.
    #[inline]
    pub unsafe fn store_key(&mut self, dictionary: &mut Word, key: Word, value: Word, shape: ShapeId) -> Outcome<()> {
        *dictionary = self.set_entry(Dictionary(Object(*dictionary)), key, value, shape)?.0.0;
        Ok(())
    }

    /// `ListAppend`, to be inlined.
    #[inline]
    pub unsafe fn list_append(&mut self, list: Word, element: Word) -> Outcome<Word> {
        self.append(List(Object(list)), element).map(List::word)
    }

    /// Consumes an error and makes it the pending one.
    #[inline]
    pub unsafe fn raise(&mut self, error: Word) -> Failed {
        self.raise_error(Error(Object(error)))
    }

    /// The name of the type in a box, which may be `NONE`, for `raise_wrong_type`.
    pub unsafe fn boxed_type_name(&self, boxed: Word) -> String {
        if boxed == NONE { "None".to_owned() } else { self.type_name(Part::in_box(Object(boxed)).shape) }
    }

    pub fn type_name(&self, shape: ShapeId) -> String {
        let name = match self.shape(shape) {
            Some(Shape::Nothing) => "None",
            Some(Shape::Number) => "Number",
            Some(Shape::Boolean) => "Boolean",
            Some(Shape::Character) => "Character",
            Some(Shape::Text) => "Text",
            Some(Shape::Error) => "Error",
            Some(Shape::List { name, .. } | Shape::Dictionary { name, .. }) => name,
            Some(Shape::Record(record)) if record.name.is_empty() => "a tuple",
            Some(Shape::Record(record)) => &record.name,
            Some(Shape::Optional(_) | Shape::Boxed) | None => "another type",
        };
        name.to_owned()
    }

    /// A value's `Code`, cut off with `...` after `longest` bytes.
    pub unsafe fn code(&self, word: Word, shape: ShapeId, longest: usize) -> String {
        self.limited_code(Part { word, shape }, longest)
    }
}
