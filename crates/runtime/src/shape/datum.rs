//! Values as plain Rust data, for the searches that pass them to a function and compare its results.

use crate::limits::HOSTED_DEPTH;
use crate::memory::object::{NONE, Object, UNSET_OBJECT, UNSET_PLAIN, Word};
use crate::runtime::{Outcome, Runtime};
use crate::shape::view::{Part, Shapes, View};
use crate::shape::{Field, Representation, Shape, ShapeId};
use crate::text::{character_of, code_of};

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    None,
    /// A default instance's member that could not be omitted.
    Unset,
    Number(f64),
    Boolean(bool),
    Character(char),
    Text(String),
    List(Vec<Datum>),
    Dictionary(Vec<(Datum, Datum)>),
    /// A record's or tuple's fields, in declaration order.
    Record(Vec<Datum>),
    /// A union's or trait's value, with the type that it has.
    Boxed(ShapeId, Box<Datum>),
}

impl Runtime {
    /// A copy of a borrowed value. There is none of an error, or of a value with more than `most_parts` parts.
    pub unsafe fn datum(&self, word: Word, shape: ShapeId, mut most_parts: usize) -> Option<Datum> {
        copy(&self.shapes, Part { word, shape }, HOSTED_DEPTH, &mut most_parts)
    }

    /// A new value. Panics if the datum does not have the shape.
    pub fn word_of(&mut self, datum: &Datum, shape: ShapeId) -> Outcome<Word> {
        // SAFETY: every word below is made here for the shape that its container expects, and has one owner.
        unsafe {
            match (datum, self.shapes.get(shape)) {
                (Datum::Unset, _) if self.shapes.representation(shape) == Representation::Counted => Ok(UNSET_OBJECT),
                (Datum::Unset, _) => Ok(UNSET_PLAIN),
                (Datum::None, Shape::Nothing | Shape::Optional(_) | Shape::Boxed) => Ok(NONE),
                (Datum::Number(number), Shape::Number) => Ok(number.to_bits()),
                (Datum::Boolean(truth), Shape::Boolean) => Ok(Word::from(*truth)),
                (Datum::Character(character), Shape::Character) => Ok(code_of(*character).to_bits()),
                (Datum::Text(text), Shape::Text) => self.new_text(text),
                (Datum::List(elements), &Shape::List { element, .. }) => {
                    let list = self.new_list(self.shapes.representation(element), elements.len())?;
                    elements.iter().try_fold(list, |list, each| {
                        let word = self.word_of(each, element)?;
                        self.list_append(list, word)
                    })
                }
                (Datum::Dictionary(entries), &Shape::Dictionary { key, mapped, .. }) => {
                    let mut dictionary = self.new_dictionary()?;
                    for entry in entries {
                        let (key_word, mapped_word) = (self.word_of(&entry.0, key)?, self.word_of(&entry.1, mapped)?);
                        self.store_key(&mut dictionary, key_word, mapped_word, shape)?;
                        if self.shapes.representation(key) == Representation::Counted {
                            self.release(key_word);
                        }
                    }
                    Ok(dictionary)
                }
                (Datum::Record(values), Shape::Record(record)) if values.len() == record.fields.len() => {
                    match &record.fields[..] {
                        [] => Ok(0),
                        [only] if record.transparent => self.word_of(&values[0], only.shape),
                        fields => {
                            let counted = fields.iter().filter(|field| field.representation == Representation::Counted);
                            let object = self.new_record(fields.len(), counted.count())?;
                            for (position, value) in values.iter().enumerate() {
                                let Shape::Record(record) = self.shapes.get(shape) else { unreachable!() };
                                let Field { slot, shape, .. } = record.fields[position];
                                Object(object).set_field(slot as usize, self.word_of(value, shape)?);
                            }
                            Ok(object)
                        }
                    }
                }
                (Datum::Boxed(held, inner), Shape::Boxed) => {
                    let payload = self.word_of(inner, *held)?;
                    self.new_box(payload, *held, self.shapes.representation(*held))
                }
                (_, &Shape::Optional(inner)) => self.word_of(datum, inner),
                (_, other) => panic!("{datum:?} is no {other:?}"),
            }
        }
    }
}

fn copy(shapes: &Shapes, mut part: Part, levels: usize, parts: &mut usize) -> Option<Datum> {
    let (levels, outer) = (levels.checked_sub(1)?, part.shape);
    *parts = parts.checked_sub(1)?;
    let view = shapes.view(&mut part);
    let mut inner = |word, shape| copy(shapes, Part { word, shape }, levels, parts);
    let datum = match view {
        View::Unset => return Some(Datum::Unset),
        View::None => return Some(Datum::None),
        View::Error(_) => return None,
        View::Number(number) => Datum::Number(number),
        View::Boolean(truth) => Datum::Boolean(truth),
        View::Character(code) => Datum::Character(character_of(code)?),
        View::Text(text) => {
            *parts = parts.checked_sub(text.length() / 8)?;
            Datum::Text(text.as_ascii().map_or_else(|| text.to_string(), str::to_owned))
        }
        View::List { list, element, .. } if *shapes.get(element) == Shape::Number && levels > 0 => {
            *parts = parts.checked_sub(list.length())?;
            Datum::List(list.numbers().map(Datum::Number).collect())
        }
        View::List { list, element, .. } => Datum::List(all(list.words().iter().map(|&word| inner(word, element)))?),
        View::Dictionary { dictionary, key, mapped, .. } => {
            let (keys, values) = (dictionary.keys().words(), dictionary.values().words());
            let entries = dictionary.entries().map(|at| Some((inner(keys[at], key)?, inner(values[at], mapped)?)));
            Datum::Dictionary(entries.collect::<Option<_>>()?)
        }
        View::Record(record) => {
            let fields = (0..record.fields.len()).map(|position| part.field(record, position));
            Datum::Record(all(fields.map(|field| inner(field.word, field.shape)))?)
        }
    };
    Some(if *shapes.get(outer) == Shape::Boxed { Datum::Boxed(part.shape, Box::new(datum)) } else { datum })
}

/// `collect` would not know the size in advance.
fn all(parts: impl ExactSizeIterator<Item = Option<Datum>>) -> Option<Vec<Datum>> {
    let mut all = Vec::with_capacity(parts.len());
    for part in parts {
        all.push(part?);
    }
    Some(all)
}
