//! Reading a constant for the first time, which runs its function in between two instructions of the reader.

use strict_runtime::{Failed, Stop, Wanted, Word, limits, retain};

use crate::code::Code;
use crate::drive::Position;
use crate::machine::Vm;
use crate::program::{CONSTANT_RETURN, ConstantState, HOST_FRAME};

/// A reader that waits for its constant.
pub struct Reader {
    constant: u32,
    position: Position,
    depth_left: i64,
}

impl Vm {
    /// Serves the `Constant` instruction that ends at `reader`.
    pub(crate) fn want_constant(&mut self, reader: Position) -> Position {
        let [Code::Constant { function: constant, .. }, Code::Resume { window, .. }] =
            self.program.code[reader.address as usize - 2..][..2]
        else {
            unreachable!("only this instruction wants a constant")
        };
        match self.constants.want(constant, &mut self.runtime) {
            Ok(Wanted::ToBeComputed) => {}
            Ok(Wanted::Known(value)) => return self.give_constant(constant, value, reader),
            Err(Failed) => return self.unwind(reader),
        }
        self.readers.push(Reader { constant, position: reader, depth_left: self.depth_left });
        self.depth_left = limits::CALL_DEPTH as i64;
        self.open_frame(constant, reader.frame + (window + HOST_FRAME) as usize, CONSTANT_RETURN)
    }

    pub(crate) fn keep_constant(&mut self, value: Word) -> Position {
        let Reader { constant, position, .. } = self.resume_reader();
        let result = self.program.details[constant as usize].result;
        // SAFETY: the constant's function has handed over its result, and a stop abandons the constants.
        let is_from_outside = unsafe { self.constants.keep(value, result.representation(), &mut self.runtime) };
        if self.constants.bytes() > self.most_constant_bytes {
            self.is_crowded = self.has_inherited_constants;
            _ = self.runtime.stop(Stop::TestUsedTooMuchMemory);
            return self.unwind(position);
        }
        let entry = &mut self.program.entries[constant as usize];
        entry.value = value;
        entry.state = match is_from_outside || self.runtime.recorder().is_some() {
            true => ConstantState::ToBeAskedFor,
            false if result.is_counted() => ConstantState::Counted,
            false => ConstantState::Plain,
        };
        self.give_constant(constant, value, position)
    }

    pub(crate) fn fail_constant(&mut self) -> Position {
        let reader = self.resume_reader();
        self.constants.give_up(&mut self.runtime);
        self.unwind(reader.position)
    }

    fn resume_reader(&mut self) -> Reader {
        let reader = self.readers.pop().expect("a constant is computed for a reader");
        self.depth_left = reader.depth_left;
        reader
    }

    fn give_constant(&mut self, constant: u32, value: Word, reader: Position) -> Position {
        if self.program.details[constant as usize].result.is_counted() {
            // SAFETY: the constants own the value.
            unsafe { retain(value) };
        }
        let Code::Resume { to, .. } = self.program.code[reader.address as usize - 1] else { unreachable!() };
        self.stack[reader.frame + to as usize] = value;
        reader
    }
}
