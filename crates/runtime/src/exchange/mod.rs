//! How values cross between Strict code and a Rust program that embeds it, in calls of either by the other.
//!
//! No copy stands between the two: the host makes its values in the heap, as a `Delivery`, and reads those that are
//! `Given` where they lie.

pub mod datum;
pub mod delivery;
pub mod given;

use crate::error::Error;
use crate::exchange::delivery::{Delivering, Delivery};
use crate::exchange::given::Given;
use crate::memory::object::{Word, share};
use crate::runtime::{Outcome, Runtime, Status, Stop};
use crate::shape::view::Part;
use crate::shape::{Representation, Shape, ShapeId};

/// A call of a method of a trait that the host implements. Its arguments are what is given.
pub struct Question {
    pub implementation: usize,
    pub method: usize,
}

pub enum NoAnswer {
    /// An error with this name, which the code may catch.
    Raise(String),
    Stop,
}

/// It must not unwind.
pub type Answerer = dyn FnMut(Question, &mut Delivering) -> Result<(), NoAnswer>;

#[derive(Default)]
pub(crate) struct Exchange {
    answerer: Option<Box<Answerer>>,
    /// The size of the largest value that code may give.
    most_parts: usize,
    /// What code has given since the last question, each with whether it is counted, and then owned.
    given: Vec<(Part, bool)>,
    /// The error that ended the run, owned.
    error: Option<Error>,
    /// The first `depth` are open, since building a record can lead to a question. The others keep their memory.
    deliveries: Vec<Delivery>,
    depth: usize,
}

impl Exchange {
    #[inline]
    fn open(&mut self) {
        if self.deliveries.len() == self.depth {
            self.deliveries.push(Delivery::default());
        }
        self.depth += 1;
    }

    #[inline]
    fn innermost(&mut self) -> &mut Delivery {
        &mut self.deliveries[self.depth - 1]
    }

    #[inline]
    fn close(&mut self, runtime: &mut Runtime) {
        self.depth -= 1;
        self.deliveries[self.depth].clear(runtime);
    }

    #[inline]
    fn release_given(&mut self, runtime: &mut Runtime) {
        while let Some((part, is_counted)) = self.given.pop() {
            if is_counted && !runtime.is_stopped() {
                runtime.heap.release(part.word);
            }
        }
    }

    /// For a reset of the heap, after which nothing of it may be read or released.
    pub fn forget_values(&mut self) {
        *self = Exchange { answerer: self.answerer.take(), most_parts: self.most_parts, ..Exchange::default() };
    }
}

impl Runtime {
    #[inline]
    fn exchange(&mut self) -> &mut Exchange {
        self.exchange.get_or_insert_default()
    }

    pub fn set_answerer(&mut self, answerer: Box<Answerer>) {
        self.exchange().answerer = Some(answerer);
    }

    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        matches!(self.status, Status::Stopped(_))
    }

    #[inline(always)]
    fn with_exchange<T>(&mut self, work: impl FnOnce(&mut Exchange, &mut Runtime) -> T) -> T {
        let mut exchange = self.exchange.take().unwrap_or_default();
        let result = work(&mut exchange, self);
        self.exchange = Some(exchange);
        result
    }

    #[inline(always)]
    fn with_delivery<T>(&mut self, work: impl FnOnce(&mut Delivery, &mut Runtime) -> T) -> T {
        self.with_exchange(|exchange, runtime| work(exchange.innermost(), runtime))
    }

    /// Has the host make the values for a run that is about to start. It must not unwind.
    /// In that run, code may give values of up to `most_parts` parts.
    ///
    /// # Safety
    /// They are values of the types that the code takes, and so are the answers during the run. Shapes alone do not say
    /// which types a union holds, or which members may be omitted.
    #[inline]
    pub unsafe fn deliver<T>(&mut self, most_parts: usize, make: impl FnOnce(&mut Delivering) -> T) -> T {
        self.heap.keeps_spare = true;
        self.with_exchange(|exchange, runtime| {
            exchange.most_parts = most_parts;
            exchange.open();
            make(&mut Delivering::new(runtime, exchange.innermost(), &[]))
        })
    }

    /// For the end of a run, before `finish_run`. Only what the host may still read is kept.
    #[inline]
    pub fn end_exchange(&mut self) {
        self.with_exchange(|exchange, runtime| {
            while exchange.depth > 0 {
                exchange.close(runtime);
            }
            if !runtime.is_running() {
                exchange.release_given(runtime);
            }
            if let Some(error) = runtime.pending_error() {
                share(error.word());
                exchange.error = Some(error);
            }
        })
    }

    /// Of what the last run has given.
    #[inline]
    pub fn given(&self, position: usize) -> Option<Given<'_>> {
        Some(Given::new(&self.shapes, self.exchange.as_ref()?.given.get(position)?.0))
    }

    /// The value of the error that ended the last run, if it has one that could be given.
    pub fn given_error_value(&self) -> Option<Given<'_>> {
        let exchange = self.exchange.as_ref()?;
        let value = Given::new(&self.shapes, exchange.error?.held()?);
        value.parts(exchange.most_parts).map(|_| value)
    }

    /// For when the host has read them.
    #[inline]
    pub fn release_given(&mut self) {
        self.with_exchange(|exchange, runtime| {
            exchange.release_given(runtime);
            if let Some(error) = exchange.error.take() {
                runtime.heap.release(error.word());
            }
        })
    }

    /// Keeps a borrowed value for the host. If there can be no copy, the run stops as if its output were closed.
    #[inline]
    pub(crate) fn give_to_host(&mut self, word: Word, shape: ShapeId) -> Outcome<()> {
        let part = Part { word, shape };
        if let Shape::Number = self.shapes.get(shape) {
            self.exchange().given.push((part, false));
            return Ok(());
        }
        let most_parts = self.exchange().most_parts;
        let parts = Given::new(&self.shapes, part).parts(most_parts).ok_or_else(|| self.stop(Stop::OutputClosed))?;
        let is_counted = self.shapes.representation(shape) == Representation::Counted;
        self.exchange().given.push((Part { word: if is_counted { share(word) } else { word }, shape }, is_counted));
        self.charge_elements(parts)
    }

    /// With all that was given as its arguments.
    pub(crate) fn ask_implementation(&mut self, implementation: f64, method: f64) -> Outcome<()> {
        if self.touched_outside() {
            // What was logged so far comes before anything that the host's code writes.
            self.flush()?;
        }
        let question = Question { implementation: implementation as u32 as usize, method: method as u32 as usize };
        self.with_exchange(|exchange, runtime| {
            exchange.open();
            let Exchange { answerer, given, deliveries, depth, .. } = exchange;
            let answerer = answerer.as_mut().expect("a host that implements a trait answers");
            let answer = answerer(question, &mut Delivering::new(runtime, &mut deliveries[*depth - 1], given));
            exchange.release_given(runtime);
            match answer {
                Ok(()) if runtime.is_stopped() => Err(crate::Failed),
                Ok(()) => Ok(()),
                Err(NoAnswer::Stop) => Err(runtime.stop(Stop::OutputClosed)),
                Err(NoAnswer::Raise(name)) => {
                    exchange.close(runtime);
                    Err(runtime.raise_named(&name, ""))
                }
            }
        })
    }

    #[inline]
    pub(crate) fn has_unbuilt_record(&mut self) -> bool {
        self.with_delivery(|delivery, _| delivery.has_unbuilt())
    }

    /// The next unbuilt record, or after them the next value.
    #[inline]
    pub(crate) fn take_from_host(&mut self) -> Outcome<Word> {
        self.with_delivery(Delivery::take)
    }

    /// Of the record that was taken last.
    pub(crate) fn omits_member(&mut self, position: f64) -> bool {
        self.with_delivery(|delivery, _| delivery.omits(position as usize))
    }

    /// Consumes the record.
    pub(crate) fn keep_built(&mut self, word: Word, shape: ShapeId) {
        self.with_delivery(|delivery, _| delivery.keep(Part { word, shape }))
    }

    #[inline]
    pub(crate) fn close_delivery(&mut self) {
        self.with_exchange(Exchange::close)
    }
}
