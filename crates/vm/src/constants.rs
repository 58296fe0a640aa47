//! Constants: computed on first use, with a budget of their own, so that no verdict depends on the order of tests.

use strict_runtime::{Budget, Word, limits, retain};

use crate::code::Code;
use crate::drive::Position;
use crate::machine::Vm;
use crate::program::{CONSTANT_RETURN, ConstantState, HOST_FRAME};

/// A reader that waits for its constant, with what it had left.
struct Reader {
    constant: u32,
    position: Position,
    budget: Budget,
    depth_left: i64,
    touched_outside: bool,
    /// The bytes in use that were not those of constants.
    own_bytes: usize,
}

pub struct Constants {
    /// The bytes in use that are no new leak.
    pub bytes: usize,
    budget: Budget,
    readers: Vec<Reader>,
    kept: Vec<u32>,
    from_outside: Vec<u32>,
}

impl Constants {
    pub fn new() -> Constants {
        Constants {
            bytes: 0,
            budget: Budget::UNLIMITED,
            readers: Vec::new(),
            kept: Vec::new(),
            from_outside: Vec::new(),
        }
    }
}

impl Vm {
    pub(crate) fn set_constant_budget(&mut self, budget: Budget) {
        // What one budget allowed, another may not.
        if std::mem::replace(&mut self.constants.budget, budget) != budget {
            self.forget_all_constants();
        }
    }

    /// Serves the `Constant` instruction that ends at `reader`.
    pub(crate) fn want_constant(&mut self, reader: Position) -> Position {
        let [Code::Constant { function: constant, .. }, Code::Resume { window, .. }] =
            self.program.code[reader.address as usize - 2..][..2]
        else {
            unreachable!("only this instruction wants a constant")
        };
        if let Some(recorder) = self.runtime.recorder() {
            recorder.read_constant(constant);
        }
        let entry = &mut self.program.entries[constant as usize];
        match entry.state {
            ConstantState::Unknown => entry.state = ConstantState::Computing,
            // Analysis cannot see every cycle through dynamic calls.
            ConstantState::Computing => {
                self.runtime.raise_named("ConstantUsesItself", "");
                return self.unwind(reader);
            }
            _ => return self.give_constant(constant, reader),
        }
        if let Some(recorder) = self.runtime.recorder() {
            recorder.enter_constant(constant);
        }
        self.constants.readers.push(Reader {
            constant,
            position: reader,
            budget: self.runtime.budget(),
            depth_left: self.depth_left,
            touched_outside: self.runtime.touched_outside(),
            own_bytes: self.runtime.bytes_in_use() - self.constants.bytes,
        });
        self.runtime.set_budget(self.constants.budget);
        self.runtime.set_touched_outside(false);
        self.depth_left = limits::CALL_DEPTH as i64;
        self.open_frame(constant, reader.frame + (window + HOST_FRAME) as usize, CONSTANT_RETURN)
    }

    pub(crate) fn keep_constant(&mut self, value: Word) -> Position {
        let is_from_outside = self.runtime.touched_outside();
        let reader = self.resume_reader();
        let constant = reader.constant as usize;
        let entry = &mut self.program.entries[constant];
        entry.value = value;
        entry.state = match is_from_outside {
            true => ConstantState::FromOutside,
            false if self.runtime.recorder().is_some() => ConstantState::Recorded,
            false if self.program.details[constant].result.is_counted() => ConstantState::Counted,
            false => ConstantState::Plain,
        };
        let list = if is_from_outside { &mut self.constants.from_outside } else { &mut self.constants.kept };
        list.push(reader.constant);
        self.constants.bytes = self.runtime.bytes_in_use() - reader.own_bytes;
        self.give_constant(reader.constant, reader.position)
    }

    /// The constant is computed again when it is next read.
    pub(crate) fn fail_constant(&mut self) -> Position {
        let reader = self.resume_reader();
        self.program.entries[reader.constant as usize].state = ConstantState::Unknown;
        self.unwind(reader.position)
    }

    fn resume_reader(&mut self) -> Reader {
        let reader = self.constants.readers.pop().expect("a constant is computed for a reader");
        if let Some(recorder) = self.runtime.recorder() {
            recorder.leave_constant();
        }
        self.runtime.set_budget(reader.budget);
        self.runtime.set_touched_outside(reader.touched_outside || self.runtime.touched_outside());
        self.depth_left = reader.depth_left;
        reader
    }

    fn give_constant(&mut self, constant: u32, reader: Position) -> Position {
        let entry = self.program.entries[constant as usize];
        if entry.state == ConstantState::FromOutside {
            self.runtime.set_touched_outside(true);
        }
        if self.program.details[constant as usize].result.is_counted() {
            // SAFETY: the table owns the value.
            unsafe { retain(entry.value) };
        }
        let Code::Resume { to, .. } = self.program.code[reader.address as usize - 1] else { unreachable!() };
        self.stack[reader.frame + to as usize] = entry.value;
        reader
    }

    pub(crate) fn forget_all_constants(&mut self) {
        self.runtime.clear_observations();
        self.constants.from_outside.append(&mut self.constants.kept);
        self.forget_constants_from_outside();
    }

    pub(crate) fn forget_constants_from_outside(&mut self) {
        while let Some(constant) = self.constants.from_outside.pop() {
            let entry = &mut self.program.entries[constant as usize];
            entry.state = ConstantState::Unknown;
            if self.program.details[constant as usize].result.is_counted() {
                let before = self.runtime.bytes_in_use();
                // SAFETY: the table owned the value.
                unsafe { self.runtime.release(entry.value) };
                self.constants.bytes -= before - self.runtime.bytes_in_use();
            }
        }
    }

    /// After the heap was reset.
    pub(crate) fn abandon_constants(&mut self) {
        if let Some(recorder) = self.runtime.recorder() {
            recorder.abandon_constants();
        }
        let Constants { bytes, readers, kept, from_outside, .. } = &mut self.constants;
        *bytes = 0;
        for constant in
            readers.drain(..).map(|reader| reader.constant).chain(kept.drain(..)).chain(from_outside.drain(..))
        {
            self.program.entries[constant as usize].state = ConstantState::Unknown;
        }
    }
}
