//! Values as plain Rust data, for the searches that pass them to a function and compare its results.
//!
//! They cross as a host's values do: in through `Delivering`, and out through `Given`.

use crate::exchange::delivery::Delivering;
use crate::exchange::given::{Content, Given};
use crate::memory::object::Word;
use crate::runtime::{Failed, Outcome, Runtime};
use crate::shape::view::Part;
use crate::shape::{Shape, ShapeId};

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    None,
    /// A default instance's member that could not be omitted.
    Unset,
    Number(f64),
    Boolean(bool),
    Character(char),
    Text(String),
    /// Its digits.
    Decimal(String),
    List(Vec<Datum>),
    Dictionary(Vec<(Datum, Datum)>),
    /// A record's or tuple's fields, in declaration order.
    Record(Vec<Datum>),
    /// A union's or trait's value, with the type that it has.
    Boxed(ShapeId, Box<Datum>),
}

impl Runtime {
    /// A copy of a borrowed value. There is none of an error, or of a value with more than `most_parts` parts.
    ///
    /// # Safety
    /// The word is live.
    pub unsafe fn datum(&self, word: Word, shape: ShapeId, most_parts: usize) -> Option<Datum> {
        let given = Given::new(&self.shapes, Part { word, shape });
        given.parts(most_parts)?;
        Some(Datum::copy_of(given))
    }

    /// A new value. Panics if the datum does not have the shape.
    pub(crate) fn deliver_datum(&mut self, datum: &Datum, shape: ShapeId) -> Outcome<Word> {
        self.with_exchange(|exchange, runtime| {
            exchange.open();
            let delivery = exchange.innermost();
            datum.deliver(shape, &mut Delivering::new(runtime, delivery, &[]));
            let word = if runtime.is_running() { delivery.take(runtime) } else { Err(Failed) };
            exchange.close(runtime);
            word
        })
    }
}

impl Datum {
    fn deliver(&self, shape: ShapeId, delivery: &mut Delivering) {
        match (self, delivery.shape(shape)) {
            (Datum::Unset, _) => delivery.omit(shape),
            (Datum::None, _) => delivery.none(shape),
            (_, &Shape::Optional(inner)) => self.deliver(inner, delivery),
            (Datum::Number(number), _) => delivery.number(*number, shape),
            (Datum::Boolean(truth), _) => delivery.boolean(*truth, shape),
            (Datum::Character(character), _) => delivery.character(*character, shape),
            (Datum::Text(text), _) => delivery.text(text, shape),
            (Datum::Decimal(digits), _) => delivery.decimal(digits, shape),
            (Datum::List(elements), &Shape::List { element, .. }) => {
                delivery.list(elements.len(), shape);
                for each in elements {
                    each.deliver(element, delivery);
                    delivery.append();
                }
            }
            (Datum::Dictionary(entries), &Shape::Dictionary { key, mapped, .. }) => {
                delivery.dictionary(shape);
                for entry in entries {
                    entry.0.deliver(key, delivery);
                    entry.1.deliver(mapped, delivery);
                    delivery.store();
                }
            }
            (Datum::Record(members), Shape::Record(record)) if members.len() == record.fields.len() => {
                for (position, member) in members.iter().enumerate() {
                    member.deliver(delivery.fields(shape)[position].shape, delivery);
                }
                delivery.record(shape);
            }
            (Datum::Boxed(held, inner), _) => {
                inner.deliver(*held, delivery);
                delivery.boxed(shape);
            }
            (_, other) => panic!("{self:?} is no {other:?}"),
        }
    }

    fn copy_of(given: Given) -> Datum {
        let datum = match given.content() {
            Content::Unset => return Datum::Unset,
            Content::None => return Datum::None,
            Content::Number(number) => Datum::Number(number),
            Content::Boolean(truth) => Datum::Boolean(truth),
            Content::Character(character) => Datum::Character(character),
            Content::Text(text) => Datum::Text(text.into_owned()),
            Content::Decimal(digits) => Datum::Decimal(digits),
            Content::List(list) if let Some(numbers) = list.numbers() => {
                Datum::List(numbers.map(Datum::Number).collect())
            }
            Content::List(list) => Datum::List(list.iter().map(Datum::copy_of).collect()),
            Content::Dictionary(entries) => {
                let copy = |(key, mapped)| (Datum::copy_of(key), Datum::copy_of(mapped));
                Datum::Dictionary(entries.iter().map(copy).collect())
            }
            Content::Record(members) => Datum::Record(members.iter().map(Datum::copy_of).collect()),
        };
        match given.shape_in_box() {
            Some(held) => Datum::Boxed(held, Box::new(datum)),
            None => datum,
        }
    }
}
