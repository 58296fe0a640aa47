//! How values cross between Strict code and a Rust program that embeds it, in calls of either by the other.
//!
//! Only Strict code can fill in a record's defaults and check its constraints. So a delivery lists such records
//! first, innermost first, and code that analysis writes builds each before it takes the values that hold them.

use std::mem::replace;

use crate::memory::object::{NONE, Word};
use crate::runtime::{Outcome, Runtime, Stop};
use crate::shape::datum::Datum;
use crate::shape::{Representation, Shape, ShapeId};

/// Values for Strict code.
#[derive(Default)]
pub struct Delivery {
    /// Boxed records, in which an omitted member is `Datum::Unset`. `Datum::Built` refers to them by position.
    pub unbuilt: Vec<(Datum, ShapeId)>,
    pub values: Vec<(Datum, ShapeId)>,
}

/// A call of a method of a trait that the host implements.
pub struct Question<'q> {
    pub implementation: usize,
    pub method: usize,
    pub arguments: std::vec::Drain<'q, (Datum, ShapeId)>,
}

pub enum NoAnswer {
    /// An error with this name, which the code may catch.
    Raise(String),
    Stop,
}

/// It fills the delivery, and must not unwind. The runtime is lent for its shapes.
pub type Answerer = dyn FnMut(&Runtime, Question, &mut Delivery) -> Result<(), NoAnswer>;

#[derive(Default)]
pub struct Exchange {
    pub answerer: Option<Box<Answerer>>,
    /// What code has given since the last question.
    pub given: Vec<(Datum, ShapeId)>,
    /// The size of the largest value that code may give.
    pub most_parts: usize,
    /// The first `depth` are open, since building a record can lead to a question. The others keep their memory.
    deliveries: Vec<Open>,
    depth: usize,
}

#[derive(Default)]
struct Open {
    delivery: Delivery,
    built: Vec<(Word, Representation)>,
    values_taken: usize,
}

impl Exchange {
    /// Gives an empty delivery for the next run. What an earlier one left in the heap was freed by its stop.
    #[inline]
    pub fn start(&mut self) -> &mut Delivery {
        self.abandon();
        self.open()
    }

    /// Drops all data that a run has left, or that was meant for one.
    #[inline]
    pub fn abandon(&mut self) {
        while self.depth > 0 {
            self.close();
        }
        self.given.clear();
    }

    #[inline]
    fn open(&mut self) -> &mut Delivery {
        if self.deliveries.len() == self.depth {
            self.deliveries.push(Open::default());
        }
        self.depth += 1;
        &mut self.deliveries[self.depth - 1].delivery
    }

    #[inline]
    fn close(&mut self) {
        self.depth -= 1;
        let open = &mut self.deliveries[self.depth];
        open.values_taken = 0;
        open.delivery.values.clear();
        if open.delivery.unbuilt.capacity() > 0 {
            (open.delivery.unbuilt, open.built) = Default::default();
        }
    }
}

impl Runtime {
    #[inline]
    pub fn exchange(&mut self) -> &mut Exchange {
        self.exchange.get_or_insert_default()
    }

    #[inline]
    fn open_delivery(&mut self) -> &mut Open {
        let exchange = self.exchange();
        &mut exchange.deliveries[exchange.depth - 1]
    }

    /// Copies a borrowed value for the host. If there can be no copy, the run stops as if its output were closed.
    #[inline]
    pub(crate) fn give_to_host(&mut self, word: Word, shape: ShapeId) -> Outcome<()> {
        if let Shape::Number = self.shapes.get(shape) {
            self.exchange().given.push((Datum::Number(f64::from_bits(word)), shape));
            return Ok(());
        }
        let most_parts = self.exchange().most_parts;
        let mut parts_left = most_parts;
        let datum = self.counted_datum(word, shape, &mut parts_left).ok_or_else(|| self.stop(Stop::OutputClosed))?;
        self.exchange().given.push((datum, shape));
        self.charge_elements(most_parts - parts_left)
    }

    /// With all that was given as its arguments.
    pub(crate) fn ask_implementation(&mut self, implementation: f64, method: f64) -> Outcome<()> {
        if self.touched_outside() {
            // What was logged so far comes before anything that the host's code writes.
            self.flush()?;
        }
        let mut exchange = self.exchange.take().expect("only a host's call leads here");
        exchange.open();
        let Exchange { answerer, given, deliveries, depth, .. } = &mut *exchange;
        let (implementation, method) = (implementation as u32 as usize, method as u32 as usize);
        let question = Question { implementation, method, arguments: given.drain(..) };
        let answerer = answerer.as_mut().expect("a host that implements a trait answers");
        let answer = answerer(self, question, &mut deliveries[*depth - 1].delivery);
        self.exchange = Some(exchange);
        answer.map_err(|refusal| {
            self.exchange().close();
            match refusal {
                NoAnswer::Raise(name) => self.raise_named(&name, ""),
                NoAnswer::Stop => self.stop(Stop::OutputClosed),
            }
        })
    }

    #[inline]
    pub(crate) fn has_unbuilt_record(&mut self) -> bool {
        let open = self.open_delivery();
        open.built.len() < open.delivery.unbuilt.len()
    }

    /// The next unbuilt record, or after them the next value.
    #[inline]
    pub(crate) fn take_from_host(&mut self) -> Outcome<Word> {
        let open = self.open_delivery();
        if let Some((record, shape)) = open.delivery.unbuilt.get_mut(open.built.len()) {
            let (record, shape) = (replace(record, Datum::None), *shape);
            let word = self.word_of(&record, shape);
            // `omits_member` still needs it.
            let open = self.open_delivery();
            open.delivery.unbuilt[open.built.len()].0 = record;
            return word;
        }
        open.values_taken += 1;
        match &mut open.delivery.values[open.values_taken - 1] {
            (Datum::Number(number), _) => Ok(number.to_bits()),
            (value, shape) => {
                let (value, shape) = (replace(value, Datum::None), *shape);
                self.word_of(&value, shape)
            }
        }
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
        replace(&mut self.open_delivery().built[position].0, NONE)
    }

    /// Records are left only if building a later one has failed.
    #[inline]
    pub(crate) fn close_delivery(&mut self) {
        while let Some((record, representation)) = self.open_delivery().built.pop() {
            if representation == Representation::Counted {
                self.heap.release(record);
            }
        }
        self.exchange().close();
    }
}
