//! Dictionaries: entries in insertion order, held in three parallel lists, and an open-addressed index into them.
//!
//! A copy has values of its own at once. It shares the keys, their hashes and the index until a key comes or goes.

pub(crate) mod index;
mod key_hash;

use self::key_hash::KeyHash;
use crate::list::List;
use crate::memory::object::{Kind, NONE, Object, Word, share};
use crate::runtime::{Failed, Outcome, Runtime};
use crate::shape::compare::Equality;
use crate::shape::hash;
use crate::shape::{Representation, Shape, ShapeId};
use crate::text::Text;

const KEYS: usize = 0;
pub(crate) const VALUES: usize = 1;
/// The hash of each entry, or `REMOVED`.
const HASHES: usize = 2;
/// Empty until the first insertion.
const INDEX: usize = 3;
const LISTS: usize = 4;
pub(crate) const LENGTH: usize = 4;
/// One of the forms below, known from the first insertion on.
const KEY_FORM: usize = 5;

const OTHER_KEYS: Word = 0;
const NUMBER_KEYS: Word = 1;
const TEXT_KEYS: Word = 2;
/// Lists or records that hold only Numbers.
const NUMBER_GROUP_KEYS: Word = 3;

const REMOVED: Word = 0;
/// A dictionary may have this many more gaps than entries.
const SPARE_GAPS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Dictionary(pub Object);

pub(crate) struct Index(List);

impl Index {
    /// The entries whose hash may be this one.
    #[inline]
    pub fn candidates(&self, hash: u64) -> impl Iterator<Item = usize> {
        index::candidates(self.0.words(), hash).map(|candidate| candidate.entry)
    }
}

/// Where a key is, or the hash to insert it with.
#[derive(Clone, Copy)]
enum Search {
    Found(usize),
    Missing(u64),
}

impl Dictionary {
    /// # Safety
    /// The word is a dictionary, which stays alive while the handle is used.
    #[inline]
    pub unsafe fn from_word(word: Word) -> Dictionary {
        // SAFETY: the caller's promise is passed on.
        Dictionary(unsafe { Object::from_word(word) })
    }

    #[inline]
    pub fn word(self) -> Word {
        self.0.word()
    }

    #[inline]
    fn list(self, field: usize) -> List {
        List(self.0.child(field))
    }

    #[inline]
    pub fn length(self) -> usize {
        self.0.field(LENGTH) as usize
    }

    /// With gaps where entries were removed, as in `values` and `hashes`.
    #[inline]
    pub fn keys(self) -> List {
        self.list(KEYS)
    }

    #[inline]
    pub fn values(self) -> List {
        self.list(VALUES)
    }

    #[inline]
    pub fn hashes(self) -> List {
        self.list(HASHES)
    }

    /// The position of the first entry at or after `start`.
    pub fn next_entry(self, start: usize) -> Option<usize> {
        let hashes = self.hashes();
        let hashes = hashes.words();
        (start..hashes.len()).find(|&entry| hashes[entry] != REMOVED)
    }

    pub fn entries(self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.next_entry(0), move |&entry| self.next_entry(entry + 1))
    }

    /// Finds entries by their hashes, once the dictionary has had an entry.
    #[inline]
    pub fn index(self) -> Index {
        Index(self.list(INDEX))
    }

    #[inline(always)]
    fn search(self, hash: KeyHash, mut is_key: impl FnMut(Word) -> Outcome<bool>) -> Outcome<Search> {
        let hash = match hash {
            KeyHash::Unique(hash) => return Ok(self.search_by_hash(hash)),
            KeyHash::Ambiguous(hash) => hash,
        };
        for entry in self.index().candidates(hash) {
            if is_key(self.keys().words()[entry])? {
                return Ok(Search::Found(entry));
            }
        }
        Ok(Search::Missing(hash))
    }

    #[inline(always)]
    fn search_by_hash(self, hash: u64) -> Search {
        for entry in self.index().candidates(hash) {
            if self.hashes().words()[entry] == hash {
                return Search::Found(entry);
            }
        }
        Search::Missing(hash)
    }

    fn close_gaps(self) {
        let mut lists = [KEYS, VALUES, HASHES].map(|field| self.list(field));
        let [keys, values, hashes] = lists.each_mut().map(List::words_mut);
        if hashes.len() == self.length() {
            return;
        }
        let mut kept = 0;
        for entry in 0..hashes.len() {
            (keys[kept], values[kept], hashes[kept]) = (keys[entry], values[entry], hashes[entry]);
            kept += usize::from(hashes[entry] != REMOVED);
        }
        for list in lists {
            list.0.set_length(kept);
        }
    }
}

/// In these methods `shape` is that of the dictionary.
impl Runtime {
    pub(crate) fn empty_dictionary(&mut self) -> Outcome<Dictionary> {
        let empty = List::empty(Kind::PlainList).word();
        self.object_of(Kind::Dictionary, &[empty, empty, empty, empty, 0, OTHER_KEYS], LISTS).map(Dictionary)
    }

    /// Consumes a dictionary, and gives an equal one that is the only owner of itself and of its values.
    #[inline]
    pub(crate) fn unique_dictionary(&mut self, dictionary: Dictionary) -> Outcome<Dictionary> {
        if dictionary.0.is_unique() { Ok(dictionary) } else { self.copy_dictionary(dictionary) }
    }

    #[inline(never)]
    fn copy_dictionary(&mut self, dictionary: Dictionary) -> Outcome<Dictionary> {
        let copy = self.unique_fields(dictionary.0)?;
        copy.set_field(VALUES, self.reserve(copy.child(VALUES), 0)?.word());
        Ok(Dictionary(copy))
    }

    /// For a dictionary that has one owner, and has had an entry. The three lists are shared only together.
    #[inline]
    fn own_keys(&mut self, dictionary: Dictionary) -> Outcome<()> {
        if dictionary.0.child(INDEX).is_unique() { Ok(()) } else { self.copy_keys(dictionary) }
    }

    #[inline(never)]
    fn copy_keys(&mut self, dictionary: Dictionary) -> Outcome<()> {
        for field in [KEYS, HASHES, INDEX] {
            dictionary.0.set_field(field, self.reserve(dictionary.0.child(field), 0)?.word());
        }
        Ok(())
    }

    /// A dictionary with the keys of another that has no gaps. Consumes the values, which have one owner.
    #[inline]
    pub(crate) fn with_values(&mut self, other: Dictionary, values: List) -> Outcome<Dictionary> {
        let [keys, hashes, index] = [KEYS, HASHES, INDEX].map(|field| share(other.0.field(field)));
        let fields = [keys, values.word(), hashes, index, other.0.field(LENGTH), other.0.field(KEY_FORM)];
        self.object_of(Kind::Dictionary, &fields, LISTS).map(Dictionary)
    }

    /// Consumes the values, and borrows as many keys. Of equal keys the last gives the value.
    pub(crate) fn dictionary_of(&mut self, keys: &[Word], values: List, shape: ShapeId) -> Outcome<Dictionary> {
        let mut table = self.empty_dictionary()?;
        self.prepare(table, shape, keys.len())?;
        for field in [KEYS, VALUES, HASHES] {
            table.0.set_field(field, self.reserve(table.0.child(field), keys.len())?.word());
        }
        for (&key, &value) in keys.iter().zip(values.words()) {
            table = self.set_entry(table, key, values.share(value), shape)?;
        }
        self.heap.release(values.word());
        Ok(table)
    }

    #[inline(always)]
    fn search(&mut self, dictionary: Dictionary, key: Word, shape: ShapeId) -> Outcome<Search> {
        match dictionary.0.field(KEY_FORM) {
            NUMBER_KEYS => {
                let number = f64::from_bits(key);
                let is_key = |other| other == key || hash::key_bits(f64::from_bits(other)) == hash::key_bits(number);
                dictionary.search(KeyHash::Ambiguous(hash::of_number(number) | 1), |other| Ok(is_key(other)))
            }
            TEXT_KEYS => {
                // SAFETY: in this form the key is a Text.
                let text = unsafe { Text::from_word(key) };
                self.charge_characters(text.length())?;
                // SAFETY: so are the dictionary's own.
                dictionary.search(KeyHash::of_text(text), |other| Ok(text.equals(unsafe { Text::from_word(other) })))
            }
            _ => self.search_by_shape(dictionary, key, shape),
        }
    }

    #[inline(never)]
    fn search_by_shape(&mut self, dictionary: Dictionary, key: Word, shape: ShapeId) -> Outcome<Search> {
        if dictionary.0.field(KEY_FORM) == NUMBER_GROUP_KEYS
            // SAFETY: in this form the key is a list or a record.
            && let Some(key) = unsafe { Object::from_counted(key) }
            && key.kind() != Kind::FlatList
        {
            let numbers = if key.kind().has_fields() { key.fields() } else { key.elements() };
            if let Some(KeyHash::Unique(hash)) = KeyHash::of_numbers(numbers) {
                return Ok(dictionary.search_by_hash(hash));
            }
        }
        let key_shape = self.shapes.key_and_mapped(shape).0;
        let hash = KeyHash::ambiguous(self.hash(key, key_shape)?);
        dictionary.search(hash, |other| self.equal(key, other, key_shape, Equality::Key))
    }

    /// The position of a key's entry.
    #[inline]
    pub(crate) fn find_entry(&mut self, dictionary: Dictionary, key: Word, shape: ShapeId) -> Outcome<Option<usize>> {
        if dictionary.length() == 0 {
            return Ok(None);
        }
        Ok(match self.search(dictionary, key, shape)? {
            Search::Found(entry) => Some(entry),
            Search::Missing(_) => None,
        })
    }

    #[inline]
    pub(crate) fn required_entry(&mut self, dictionary: Dictionary, key: Word, shape: ShapeId) -> Outcome<usize> {
        self.find_entry(dictionary, key, shape)?.ok_or_else(|| self.raise_about_key("KeyNotFound", key, shape))
    }

    #[cold]
    pub(crate) fn raise_about_key(&mut self, name: &str, key: Word, shape: ShapeId) -> Failed {
        let code = self.short_code(key, self.shapes.key_and_mapped(shape).0);
        self.raise_named(name, &code)
    }

    pub(crate) fn lookup(
        &mut self,
        dictionary: Dictionary,
        key: Word,
        fallback: Word,
        shape: ShapeId,
    ) -> Outcome<Word> {
        Ok(match self.find_entry(dictionary, key, shape)? {
            Some(entry) => dictionary.values().share(dictionary.values().words()[entry]),
            None => self.share_as(fallback, self.shapes.key_and_mapped(shape).1),
        })
    }

    /// Consumes the dictionary and the value, and borrows the key.
    pub(crate) fn set_entry(
        &mut self,
        table: Dictionary,
        key: Word,
        value: Word,
        shape: ShapeId,
    ) -> Outcome<Dictionary> {
        let table = self.unique_dictionary(table)?;
        if table.list(INDEX).length() == 0 {
            self.prepare(table, shape, 0)?;
        }
        match self.search(table, key, shape)? {
            Search::Found(entry) => self.replace_element(table.values(), entry, value),
            Search::Missing(hash) => self.insert(table, hash, key, value)?,
        }
        Ok(table)
    }

    /// Fits a dictionary that never had an entry to its types, with an index for so many.
    #[inline(never)]
    fn prepare(&mut self, dictionary: Dictionary, shape: ShapeId, entries: usize) -> Outcome<()> {
        let (key, mapped) = self.shapes.key_and_mapped(shape);
        for (field, part) in [(KEYS, key), (VALUES, mapped)] {
            self.heap.release(dictionary.0.field(field));
            dictionary.0.set_field(field, List::empty(Kind::list_of(self.shapes.representation(part))).word());
        }
        let is_number = |shape| matches!(self.shapes.unwrapped(shape), Shape::Number | Shape::Character);
        let form = match self.shapes.get(key) {
            Shape::Number | Shape::Character => NUMBER_KEYS,
            Shape::Text => TEXT_KEYS,
            Shape::List { element, .. } if is_number(*element) => NUMBER_GROUP_KEYS,
            Shape::Record(record) if record.fields.len() > 1 && record.fields.iter().all(|it| is_number(it.shape)) => {
                NUMBER_GROUP_KEYS
            }
            _ => OTHER_KEYS,
        };
        dictionary.0.set_field(KEY_FORM, form);
        self.rebuild(dictionary, entries)
    }

    #[inline]
    fn insert(&mut self, dictionary: Dictionary, hash: u64, key: Word, value: Word) -> Outcome<()> {
        self.own_keys(dictionary)?;
        if dictionary.hashes().length() >= index::room(dictionary.list(INDEX).words()) {
            self.rebuild(dictionary, 2 * dictionary.length())?;
        }
        index::link(dictionary.list(INDEX).words_mut(), hash, dictionary.hashes().length());
        for (field, word) in [(KEYS, dictionary.keys().share(key)), (VALUES, value), (HASHES, hash)] {
            dictionary.0.set_field(field, self.append(dictionary.list(field), word)?.word());
        }
        dictionary.0.set_field(LENGTH, dictionary.length() as Word + 1);
        Ok(())
    }

    /// Closes the gaps, and makes an index with room for so many entries.
    #[inline(never)]
    fn rebuild(&mut self, dictionary: Dictionary, entries: usize) -> Outcome<()> {
        self.charge_elements(dictionary.length())?;
        dictionary.close_gaps();
        self.heap.release(dictionary.0.field(INDEX));
        let words = index::words_for(entries);
        let mut table = self.allocate_sequence(Kind::PlainList, words)?;
        table.fill(words, std::iter::repeat(index::FREE));
        dictionary.0.set_field(INDEX, table.word());
        for (entry, &hash) in dictionary.hashes().words().iter().enumerate() {
            index::link(table.elements_mut(), hash, entry);
        }
        Ok(())
    }

    /// As `set_entry`, for a key that must be new.
    pub(crate) fn add_entry(
        &mut self,
        table: Dictionary,
        key: Word,
        value: Word,
        shape: ShapeId,
    ) -> Outcome<Dictionary> {
        if self.find_entry(table, key, shape)?.is_none() {
            return self.set_entry(table, key, value, shape);
        }
        let failed = self.raise_about_key("DuplicateKey", key, shape);
        self.release_element(table.values(), value);
        self.heap.release(table.word());
        Err(failed)
    }

    /// Consumes the dictionary. A missing key changes nothing.
    pub(crate) fn remove_entry(&mut self, dictionary: Dictionary, key: Word, shape: ShapeId) -> Outcome<Dictionary> {
        let Some(entry) = self.find_entry(dictionary, key, shape)? else { return Ok(dictionary) };
        let dictionary = self.unique_dictionary(dictionary)?;
        self.own_keys(dictionary)?;
        let hash = std::mem::replace(&mut dictionary.hashes().words_mut()[entry], REMOVED);
        index::unlink(dictionary.list(INDEX).words_mut(), hash, entry);
        self.replace_element(dictionary.keys(), entry, NONE);
        self.replace_element(dictionary.values(), entry, NONE);
        dictionary.0.set_field(LENGTH, dictionary.length() as Word - 1);
        if dictionary.hashes().length() > 2 * dictionary.length() + SPARE_GAPS {
            self.rebuild(dictionary, 2 * dictionary.length())?;
        }
        Ok(dictionary)
    }

    /// The keys or the values, whichever `column` is, as a list of elements of the given shape.
    pub(crate) fn column(&mut self, dictionary: Dictionary, column: List, element: ShapeId) -> Outcome<List> {
        let list = self.list_with_room(Kind::list_of(self.shapes.representation(element)), dictionary.length())?;
        dictionary.entries().for_each(|entry| list.push(column.share(column.words()[entry])));
        Ok(list)
    }

    /// The entries as a list, of the given shape, of tuples.
    pub(crate) fn pairs(&mut self, dictionary: Dictionary, result: ShapeId) -> Outcome<List> {
        let Shape::Record(tuple) = self.shapes.get(self.shapes.element(result)) else { unreachable!("not a tuple") };
        let counted = tuple.fields.iter().filter(|field| field.representation == Representation::Counted).count();
        let key_is_first = tuple.fields[0].slot == 0;
        let list = self.list_with_room(Kind::CountedList, dictionary.length())?;
        for entry in dictionary.entries() {
            let [key, value] = [dictionary.keys(), dictionary.values()].map(|list| list.share(list.words()[entry]));
            let fields = if key_is_first { [key, value] } else { [value, key] };
            list.push(self.object_of(Kind::Record, &fields, counted)?.word());
        }
        Ok(list)
    }
}
