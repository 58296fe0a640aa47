//! Constants: computed on first use, with a budget of their own, so that no verdict depends on the order of tests.
//!
//! A back end numbers its constants, and may keep copies of the values. It passes `forget` to be told when one ends.

use crate::memory::object::Word;
use crate::runtime::{Budget, Outcome, Runtime, RuntimeId, Status};
use crate::shape::Representation;

/// Runs with a budget of memory keep no more constants than this for the next.
const KEPT_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Unknown,
    Computing,
    Kept(Word),
    /// It touched the outside, so it lasts for one run, and whatever reads it touches the outside too.
    FromOutside(Word),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// The value, borrowed.
    Known(Word),
    /// The back end must compute it, and then call `keep` or `give_up`.
    ToBeComputed,
}

/// A reader that waits for its constant, with what it had left.
struct Reader {
    constant: u32,
    budget: Budget,
    touched_outside: bool,
    /// The bytes in use that were not those of constants.
    own_bytes: usize,
}

pub struct Constants {
    /// Whose heap holds the values.
    runtime: RuntimeId,
    /// The bytes in use that are no new leak.
    bytes: usize,
    budget: Budget,
    states: Vec<State>,
    readers: Vec<Reader>,
    kept: Vec<(u32, Representation)>,
    from_outside: Vec<(u32, Representation)>,
}

impl Constants {
    pub fn new(runtime: &Runtime) -> Constants {
        let (states, readers, kept, from_outside) = Default::default();
        Constants { runtime: runtime.id(), bytes: 0, budget: Budget::UNLIMITED, states, readers, kept, from_outside }
    }

    /// Panics if a back end has got back another runtime than it has lent, or one with a pending error.
    #[inline]
    pub fn check_runtime(&self, runtime: &Runtime) {
        assert!(runtime.id() == self.runtime && runtime.status != Status::Raised, "the runtime was tampered with");
    }

    /// What the known constants hold together.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn are_any_kept(&self) -> bool {
        !self.kept.is_empty()
    }

    /// Ends what lasted for the last run, and sets the budget of the next and of each of its constants.
    #[inline]
    pub fn start_run(&mut self, runtime: &mut Runtime, budget: Budget, forget: impl FnMut(u32)) {
        let has_room = self.bytes <= KEPT_BYTES || budget.bytes.is_none_or(|bytes| self.bytes <= bytes);
        // What one budget allowed, another may not.
        if std::mem::replace(&mut self.budget, budget) == budget && has_room {
            self.end_run(runtime, forget);
        } else {
            self.forget_all(runtime, forget);
        }
        runtime.set_budget(budget);
    }

    /// Raises `ConstantUsesItself` for a cycle, since analysis cannot see every one through dynamic calls.
    pub fn want(&mut self, constant: u32, runtime: &mut Runtime) -> Outcome<Wanted> {
        if self.states.len() <= constant as usize {
            self.states.resize(constant as usize + 1, State::Unknown);
        }
        if let Some(recorder) = runtime.recorder() {
            recorder.read_constant(constant);
        }
        match self.states[constant as usize] {
            State::Kept(value) => return Ok(Wanted::Known(value)),
            State::FromOutside(value) => {
                runtime.set_touched_outside(true);
                return Ok(Wanted::Known(value));
            }
            State::Computing => return Err(runtime.raise_named("ConstantUsesItself", "")),
            State::Unknown => self.states[constant as usize] = State::Computing,
        }
        if let Some(recorder) = runtime.recorder() {
            recorder.enter_constant(constant);
        }
        self.readers.push(Reader {
            constant,
            budget: runtime.budget(),
            touched_outside: runtime.touched_outside(),
            own_bytes: runtime.bytes_in_use() - self.bytes,
        });
        runtime.set_budget(self.budget);
        runtime.set_touched_outside(false);
        Ok(Wanted::ToBeComputed)
    }

    /// Takes over the value of the constant that was wanted last, and says whether it touched the outside.
    ///
    /// # Safety
    /// The value is owned, and has that representation. Whenever the runtime is reset, `abandon` is called too.
    pub unsafe fn keep(&mut self, value: Word, representation: Representation, runtime: &mut Runtime) -> bool {
        let is_from_outside = runtime.touched_outside();
        let reader = self.resume_reader(runtime);
        let (state, list) = match is_from_outside {
            true => (State::FromOutside(value), &mut self.from_outside),
            false => (State::Kept(value), &mut self.kept),
        };
        self.states[reader.constant as usize] = state;
        list.push((reader.constant, representation));
        self.bytes = runtime.bytes_in_use() - reader.own_bytes;
        is_from_outside
    }

    /// The constant that was wanted last has failed. It is computed again when it is next read.
    pub fn give_up(&mut self, runtime: &mut Runtime) {
        let reader = self.resume_reader(runtime);
        self.states[reader.constant as usize] = State::Unknown;
    }

    fn resume_reader(&mut self, runtime: &mut Runtime) -> Reader {
        let reader = self.readers.pop().expect("a constant is computed for a reader");
        if let Some(recorder) = runtime.recorder() {
            recorder.leave_constant();
        }
        runtime.set_budget(reader.budget);
        runtime.set_touched_outside(reader.touched_outside || runtime.touched_outside());
        reader
    }

    pub fn forget_all(&mut self, runtime: &mut Runtime, forget: impl FnMut(u32)) {
        self.from_outside.append(&mut self.kept);
        self.end_run(runtime, forget);
    }

    #[inline]
    fn end_run(&mut self, runtime: &mut Runtime, mut forget: impl FnMut(u32)) {
        self.check_runtime(runtime);
        runtime.clear_observations();
        while let Some((constant, representation)) = self.from_outside.pop() {
            forget(constant);
            let state = std::mem::take(&mut self.states[constant as usize]);
            if let (State::Kept(value) | State::FromOutside(value), Representation::Counted) = (state, representation) {
                let before = runtime.bytes_in_use();
                runtime.heap.release(value);
                self.bytes -= before - runtime.bytes_in_use();
            }
        }
    }

    /// After a stop, which frees every value.
    pub fn abandon(&mut self, mut forget: impl FnMut(u32)) {
        self.bytes = 0;
        let finished = self.kept.drain(..).chain(self.from_outside.drain(..)).map(|(constant, _)| constant);
        for constant in self.readers.drain(..).map(|reader| reader.constant).chain(finished) {
            self.states[constant as usize] = State::Unknown;
            forget(constant);
        }
    }

    /// The bytes that runs have leaked since the last call. This clears the observations.
    #[inline]
    pub fn take_leaked_bytes(&mut self, runtime: &mut Runtime, forget: impl FnMut(u32)) -> usize {
        self.end_run(runtime, forget);
        let in_use = runtime.bytes_in_use();
        in_use.saturating_sub(std::mem::replace(&mut self.bytes, in_use))
    }
}
