//! How values cross between Strict code and a Rust program that embeds it, in calls of either by the other.
//!
//! Only Strict code can fill in a record's defaults and check its constraints. So a delivery lists such records
//! first, innermost first, and code that analysis writes builds each before it takes the values that hold them.

use std::mem::take;

use crate::datum::Datum;
use crate::object::{NONE, Word};
use crate::runtime::{Outcome, Runtime, Stop};
use crate::shape::{Representation, ShapeId};

/// Values for Strict code.
#[derive(Default)]
pub struct Delivery {
    /// Boxed records, in which an omitted member is `Datum::Unset`. `Datum::Built` refers to them by position.
    pub unbuilt: Vec<(Datum, ShapeId)>,
    pub values: Vec<(Datum, ShapeId)>,
}

/// A call of a method of a trait that the host implements.
pub struct Question {
    pub implementation: usize,
    pub method: usize,
    pub arguments: Vec<(Datum, ShapeId)>,
}

pub enum NoAnswer {
    /// An error with this name, which the code may catch.
    Raise(String),
    Stop,
}

/// It must not unwind. The runtime is lent for its shapes.
pub type Answerer = dyn FnMut(&Runtime, Question) -> Result<Delivery, NoAnswer>;

#[derive(Default)]
pub struct Exchange {
    pub answerer: Option<Box<Answerer>>,
    /// What code has given since the last question.
    pub given: Vec<(Datum, ShapeId)>,
    /// The size of the largest value that code may give.
    pub most_parts: usize,
    /// The run was stopped for giving a value that is too large, too deep, or holds an error.
    pub has_refused_value: bool,
    /// Building a record can lead to a question, whose answer is then taken first.
    open: Vec<Open>,
}

struct Open {
    delivery: Delivery,
    built: Vec<(Word, Representation)>,
    values_taken: usize,
}

impl Exchange {
    /// Before a run. What an earlier one left was freed by its stop.
    pub fn start(&mut self, delivery: Delivery) {
        self.open.clear();
        self.given.clear();
        self.has_refused_value = false;
        self.open(delivery);
    }

    fn open(&mut self, delivery: Delivery) {
        self.open.push(Open { delivery, built: Vec::new(), values_taken: 0 });
    }
}

impl Runtime {
    pub fn exchange(&mut self) -> &mut Exchange {
        self.exchange.get_or_insert_default()
    }

    fn open_delivery(&mut self) -> &mut Open {
        self.exchange().open.last_mut().expect("values are taken only after a delivery")
    }

    /// Copies a borrowed value for the host.
    pub(crate) fn give_to_host(&mut self, word: Word, shape: ShapeId) -> Outcome<()> {
        let most_parts = self.exchange().most_parts;
        let mut parts_left = most_parts;
        let Some(datum) = self.counted_datum(word, shape, &mut parts_left) else {
            self.exchange().has_refused_value = true;
            return Err(self.stop(Stop::OutputClosed));
        };
        self.exchange().given.push((datum, shape));
        self.charge_elements(most_parts - parts_left)
    }

    /// With all that was given as its arguments.
    pub(crate) fn ask_implementation(&mut self, implementation: f64, method: f64) -> Outcome<()> {
        // What was logged so far comes before anything that the host's code writes.
        self.flush()?;
        let exchange = self.exchange();
        let arguments = take(&mut exchange.given);
        let mut answerer = exchange.answerer.take().expect("a host that implements a trait answers");
        let answer =
            answerer(self, Question { implementation: implementation as usize, method: method as usize, arguments });
        self.exchange().answerer = Some(answerer);
        let delivery = answer.map_err(|refusal| match refusal {
            NoAnswer::Raise(name) => self.raise_named(&name, ""),
            NoAnswer::Stop => self.stop(Stop::OutputClosed),
        })?;
        self.exchange().open(delivery);
        Ok(())
    }

    pub(crate) fn has_unbuilt_record(&mut self) -> bool {
        let open = self.open_delivery();
        open.built.len() < open.delivery.unbuilt.len()
    }

    /// The next unbuilt record, or after them the next value.
    pub(crate) fn take_from_host(&mut self) -> Outcome<Word> {
        fn next(open: &mut Open) -> &mut (Datum, ShapeId) {
            let Delivery { unbuilt, values } = &mut open.delivery;
            unbuilt.get_mut(open.built.len()).unwrap_or_else(|| &mut values[open.values_taken])
        }
        let is_value = !self.has_unbuilt_record();
        let (datum, shape) = std::mem::replace(next(self.open_delivery()), (Datum::None, ShapeId(0)));
        let word = self.word_of(&datum, shape);
        let open = self.open_delivery();
        if is_value {
            open.values_taken += 1;
        } else {
            // `omits_member` still needs it.
            *next(open) = (datum, shape);
        }
        word
    }

    /// Of the record that was taken last.
    pub(crate) fn omits_member(&mut self, position: f64) -> bool {
        let open = self.open_delivery();
        let (Datum::Boxed(_, record), _) = &open.delivery.unbuilt[open.built.len()] else { return false };
        matches!(&**record, Datum::Record(members) if members[position as usize] == Datum::Unset)
    }

    /// Consumes the record.
    pub(crate) fn keep_built(&mut self, record: Word, shape: ShapeId) {
        let representation = self.shapes.representation(shape);
        self.open_delivery().built.push((record, representation));
    }

    pub(crate) fn take_built(&mut self, position: usize) -> Word {
        std::mem::replace(&mut self.open_delivery().built[position].0, NONE)
    }

    /// Records are left only if building a later one has failed.
    pub(crate) fn close_delivery(&mut self) {
        for (record, representation) in self.exchange().open.pop().map(|open| open.built).unwrap_or_default() {
            if representation == Representation::Counted {
                self.heap.release(record);
            }
        }
    }
}
