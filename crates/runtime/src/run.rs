//! What a host gives to a run of a function and gets from it, on any back end.

use crate::error::ErrorReport;
use crate::exchange::datum::Datum;
use crate::memory::object::Word;
use crate::memory::words::read_text;
use crate::outside::host::Failure;
use crate::runtime::{Runtime, Status, Stop};
use crate::{ResultKind, ShapeId};

#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    Number(f64),
    Texts(&'a [String]),
    Kept(&'a crate::Kept),
    Datum(&'a Datum, ShapeId),
}

/// A function's result, as far as a host can read it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Boolean(bool),
    Text(String),
    /// Nothing, or a value of another type.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RunOutcome {
    Returned(Value),
    Raised(ErrorReport),
    /// All values are gone, observed ones and constants too.
    Stopped(Stop),
}

impl Runtime {
    /// The word means nothing if this stops the runtime.
    pub fn argument_word(&mut self, argument: Argument) -> Word {
        match argument {
            Argument::Number(number) => number.to_bits(),
            Argument::Kept(kept) => kept.word(),
            Argument::Texts(texts) => self.new_texts(texts).unwrap_or_default(),
            Argument::Datum(datum, shape) => self.deliver_datum(datum, shape).unwrap_or_default(),
        }
    }

    /// Makes the status `Running` again. If it already is, this consumes the result.
    ///
    /// # Safety
    /// While the status is `Running`, the result is an owned value of that kind. After a stop, as for `reset`.
    #[inline]
    pub unsafe fn finish_run(&mut self, result: Word, kind: ResultKind) -> RunOutcome {
        if let Status::Stopped(reason) = self.status {
            // SAFETY: the caller's promise is passed on.
            unsafe { self.reset() };
            if let Some(recorder) = self.recorder() {
                recorder.abandon_constants();
            }
            return RunOutcome::Stopped(reason);
        }
        if let Some(error) = self.take_error_report() {
            return RunOutcome::Raised(error);
        }
        let value = match kind {
            ResultKind::Number => Value::Number(f64::from_bits(result)),
            ResultKind::Boolean => Value::Boolean(result != 0),
            // SAFETY: the function has returned a Text.
            ResultKind::Text => Value::Text(unsafe { read_text(result) }),
            ResultKind::OtherPlain | ResultKind::OtherCounted => Value::Other,
        };
        if kind.is_counted() {
            self.heap.release(result);
        }
        RunOutcome::Returned(value)
    }

    /// Writes the rest of a program's output. A program that ended well fails after all if that is lost.
    pub fn finish_program(&mut self, outcome: RunOutcome) -> RunOutcome {
        match (outcome, self.flush_output()) {
            (RunOutcome::Returned(_), Err(failure)) if failure.name != Failure::OUTPUT_CLOSED => {
                self.raise_named(failure.name, &failure.detail);
                self.take_error_report().map_or(RunOutcome::Stopped(Stop::OutOfMemory), RunOutcome::Raised)
            }
            (outcome, _) => outcome,
        }
    }
}
