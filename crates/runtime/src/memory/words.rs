//! What a back end does with words besides calling primitives. The crate's documentation defines *live* and *owned*.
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

/// The immortal empty list of a flat layout.
pub fn empty_flat_list(elements: strict_abi::Placement) -> Word {
    List::empty_flat(elements).word()
}

/// Adds an owner to a counted word.
///
/// # Safety
/// The word is live.
#[inline]
pub unsafe fn retain(word: Word) {
    share(word);
}

/// Whether an object has exactly one owner, who may change it.
///
/// # Safety
/// The word is a live object.
#[inline]
pub unsafe fn is_unique(object: Word) -> bool {
    // SAFETY: the caller's promise is passed on.
    unsafe { Object::from_word(object) }.is_unique()
}

/// The length of a list or text.
///
/// # Safety
/// The word is a live list or text.
#[inline]
pub unsafe fn length(sequence: Word) -> usize {
    // SAFETY: the caller's promise is passed on.
    unsafe { Object::from_word(sequence) }.length()
}

/// The address of a list's first element.
#[inline]
pub fn elements(list: Word) -> *mut Word {
    (list as usize + offset::ELEMENTS) as *mut Word
}

/// The address of a record's first slot.
#[inline]
pub fn fields(record: Word) -> *mut Word {
    (record as usize + offset::FIELDS) as *mut Word
}

/// The value in a box, borrowed.
///
/// # Safety
/// The word is a live box.
#[inline]
pub unsafe fn box_payload(boxed: Word) -> Word {
    // SAFETY: the caller's promise is passed on.
    Part::in_box(unsafe { Object::from_word(boxed) }).word
}

/// # Safety
/// The word is a live box.
#[inline]
pub unsafe fn box_shape(boxed: Word) -> ShapeId {
    // SAFETY: the caller's promise is passed on.
    Part::in_box(unsafe { Object::from_word(boxed) }).shape
}

/// # Safety
/// The word is a live text.
pub unsafe fn read_text(text: Word) -> String {
    // SAFETY: the caller's promise is passed on.
    unsafe { Text::from_word(text) }.to_string()
}

impl Runtime {
    /// Takes an owner from a counted word.
    ///
    /// # Safety
    /// The word is owned.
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
    ///
    /// # Safety
    /// The elements have that representation, and counted ones are owned.
    #[inline]
    pub unsafe fn list_from(&mut self, representation: Representation, elements: &[Word]) -> Outcome<Word> {
        let list = self.list_with_room(Kind::list_of(representation), elements.len())?;
        list.0.extend(elements);
        Ok(list.word())
    }

    pub fn new_dictionary(&mut self) -> Outcome<Word> {
        Ok(self.empty_dictionary()?.word())
    }

    /// A record whose slots are still to be set, through `fields`.
    ///
    /// # Safety
    /// The caller sets every slot before anything else sees the record: the first `counted` ones to owned words. There
    /// are at most `MOST_FIELDS`.
    #[inline]
    pub unsafe fn new_record(&mut self, fields: usize, counted: usize) -> Outcome<Word> {
        Ok(self.allocate_fields(Header::new(Kind::Record, fields, counted))?.word())
    }

    /// Consumes the payload.
    ///
    /// # Safety
    /// The payload is an owned value of that shape and representation.
    #[inline]
    pub unsafe fn new_box(&mut self, payload: Word, shape: ShapeId, representation: Representation) -> Outcome<Word> {
        self.box_of(payload, shape, representation)
    }

    #[inline]
    pub(crate) fn box_of(&mut self, payload: Word, shape: ShapeId, representation: Representation) -> Outcome<Word> {
        let counted = usize::from(representation == Representation::Counted);
        Ok(self.object_of(Kind::Box, &[payload, Word::from(shape.0)], counted)?.word())
    }

    /// Consumes any object, and gives an equal one with one owner: the same one, or else a copy.
    ///
    /// # Safety
    /// The word is an owned object.
    #[inline]
    pub unsafe fn make_unique(&mut self, object: Word) -> Outcome<Word> {
        // SAFETY: the caller's promise is passed on.
        let object = unsafe { Object::from_word(object) };
        if object.is_unique() {
            return Ok(object.word());
        }
        let copy = match object.kind() {
            Kind::Dictionary => self.unique_dictionary(Dictionary(object))?.0,
            kind if kind.has_fields() => self.unique_fields(object)?,
            _ => self.reserve(object, 0)?,
        };
        Ok(copy.word())
    }

    /// The code point of a text's character. Raises `IndexOutOfRange`.
    ///
    /// # Safety
    /// The word is a live text.
    #[inline]
    pub unsafe fn character(&mut self, text: Word, index: f64) -> Outcome<f64> {
        // SAFETY: the caller's promise is passed on.
        let text = unsafe { Text::from_word(text) };
        Ok(code_of(text.at(self.checked_position(index, text.length())?)))
    }

    /// A key's value, borrowed. Keys are always borrowed, and `shape` is the dictionary's. Raises `KeyNotFound`.
    ///
    /// # Safety
    /// The dictionary and the key are live.
    #[inline]
    pub unsafe fn key_value(&mut self, dictionary: Word, key: Word, shape: ShapeId) -> Outcome<Word> {
        // SAFETY: the caller's promise is passed on.
        let dictionary = unsafe { Dictionary::from_word(dictionary) };
        Ok(dictionary.values().words()[self.required_entry(dictionary, key, shape)?])
    }

    /// The address of a key's value, good until the dictionary next changes. Raises `KeyNotFound`.
    ///
    /// # Safety
    /// The place owns a dictionary, and the key is live.
    #[inline]
    pub unsafe fn key_slot(&mut self, dictionary: &mut Word, key: Word, shape: ShapeId) -> Outcome<*mut Word> {
        // SAFETY: the caller's promise is passed on.
        let table = unsafe { Dictionary::from_word(*dictionary) };
        let entry = self.required_entry(table, key, shape)?;
        let unique = self.unique_dictionary(table)?;
        *dictionary = unique.word();
        Ok(elements(unique.values().word()).wrapping_add(entry))
    }

    /// The address of a key's value, if it has one, in a dictionary that has one owner.
    ///
    /// # Safety
    /// The dictionary and the key are live.
    pub unsafe fn find_key_slot(&mut self, dictionary: Word, key: Word, shape: ShapeId) -> Outcome<Option<*mut Word>> {
        // SAFETY: the caller's promise is passed on.
        let dictionary = unsafe { Dictionary::from_word(dictionary) };
        let entry = self.find_entry(dictionary, key, shape)?;
        Ok(entry.map(|entry| elements(dictionary.values().word()).wrapping_add(entry)))
    }

    /// Inserts or replaces. Consumes the value.
    ///
    /// # Safety
    /// The place owns a dictionary, the key is live, and the value is owned.
    #[inline]
    pub unsafe fn store_key(&mut self, dictionary: &mut Word, key: Word, value: Word, shape: ShapeId) -> Outcome<()> {
        // SAFETY: the caller's promise is passed on.
        let table = unsafe { Dictionary::from_word(*dictionary) };
        *dictionary = self.set_entry(table, key, value, shape)?.word();
        Ok(())
    }

    /// `ListAppend`, to be inlined.
    ///
    /// # Safety
    /// The list is owned, and so is the element, which is of its type.
    #[inline]
    pub unsafe fn list_append(&mut self, list: Word, element: Word) -> Outcome<Word> {
        // SAFETY: the caller's promise is passed on.
        self.append(unsafe { List::from_word(list) }, element).map(List::word)
    }

    /// Consumes an error and makes it the pending one.
    ///
    /// # Safety
    /// The word is an owned error.
    #[inline]
    pub unsafe fn raise(&mut self, error: Word) -> Failed {
        // SAFETY: the caller's promise is passed on.
        self.raise_error(unsafe { Error::from_word(error) })
    }

    /// The name of the type in a box, which may be `NONE`, for `raise_wrong_type`.
    ///
    /// # Safety
    /// The word is a live box, or `NONE`.
    pub unsafe fn boxed_type_name(&self, boxed: Word) -> String {
        // SAFETY: the caller's promise is passed on.
        if boxed == NONE { "None".to_owned() } else { self.type_name(unsafe { box_shape(boxed) }) }
    }

    pub fn type_name(&self, shape: ShapeId) -> String {
        let name = match self.shape(shape) {
            Some(Shape::Nothing) => "None",
            Some(Shape::Number) => "Number",
            Some(Shape::Boolean) => "Boolean",
            Some(Shape::Character) => "Character",
            Some(Shape::Text) => "Text",
            Some(Shape::Decimal) => "Decimal",
            Some(Shape::Error) => "Error",
            Some(Shape::List { name, .. } | Shape::Dictionary { name, .. }) => name,
            Some(Shape::Record(record)) if record.name.is_empty() => "a tuple",
            Some(Shape::Record(record)) => &record.name,
            Some(Shape::Optional(_) | Shape::Boxed) | None => "another type",
        };
        name.to_owned()
    }
}
