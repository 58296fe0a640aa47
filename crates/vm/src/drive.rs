//! The outer loop, which deals with all that is too rare for the inner one.

use strict_ir::{FunctionKind, OnError};
use strict_runtime::{Argument, Site, Status, Stop, Word, limits};

use crate::code::{Code, Event};
use crate::machine::Vm;
use crate::program::{Address, HOST_FRAME, RUN_RETURN, Refusal};

/// Where the machine is: its next instruction, and the start of its frame in the stack.
#[derive(Clone, Copy)]
pub struct Position {
    pub address: Address,
    pub frame: usize,
}

const FIRST_STACK_WORDS: usize = 512;
const MOST_STACK_WORDS: usize = limits::STACK_BYTES / size_of::<Word>();

impl Vm {
    /// Gives the result, which means nothing unless the status is still `Running`.
    pub(crate) fn call_from_host(&mut self, function: u32, arguments: &[Argument]) -> Word {
        self.depth_left = limits::CALL_DEPTH as i64;
        let mut position = self.open_frame(function, HOST_FRAME as usize, RUN_RETURN);
        for (slot, &argument) in arguments.iter().enumerate() {
            self.stack[position.frame + slot] = self.runtime.argument_word(argument);
        }
        while !matches!(self.runtime.status(), Status::Stopped(_)) {
            // SAFETY: each position comes from `open_frame`, the inner loop or a handler.
            let event = unsafe { self.execute(&mut position) };
            position = match event {
                Event::Failed => self.unwind(position),
                Event::Refused => self.refuse(position),
                Event::OutOfSteps => {
                    // With more steps the instruction runs again, and takes its step again.
                    self.runtime.steps += i64::from(self.runtime.charge(0).is_ok());
                    Position { address: position.address - 1, ..position }
                }
                Event::CallHeld => self.continue_call(position),
                Event::ConstantWanted => self.want_constant(position),
                Event::ConstantComputed => self.keep_constant(self.stack[position.frame]),
                Event::ConstantFailed => self.fail_constant(),
                Event::RunFinished | Event::RunFailed => break,
                Event::Impossible => unreachable!("the machine reached cell {} of the code", position.address - 1),
            };
        }
        self.stack[0]
    }

    /// Starts a function whose caller is not an instruction.
    pub(crate) fn open_frame(&mut self, function: u32, frame: usize, return_to: Address) -> Position {
        self.make_room_for_frame(frame);
        if self.runtime.is_running() {
            self.stack[frame - 1] =
                &raw const self.program.code[0] as Word + Word::from(return_to) * size_of::<Code>() as Word;
        }
        Position { address: self.program.entries[function as usize].start, frame }
    }

    fn make_room_for_frame(&mut self, frame: usize) {
        let margin = self.program.largest_frame;
        if self.stack.len() < frame + margin {
            // Doubling would touch much memory that even the deepest recursion may not need.
            let length = (frame + frame / 4).max(FIRST_STACK_WORDS) + margin;
            if self.stack.try_reserve(length - self.stack.len()).is_err() {
                self.runtime.stop(Stop::OutOfMemory);
                return;
            }
            self.stack.resize(length, 0);
        }
        let last_frame = (self.stack.len() - margin).min(MOST_STACK_WORDS);
        self.last_frame = self.stack.as_mut_ptr().wrapping_add(last_frame);
    }

    /// `caller` is just after the call, which has already taken its step and its level of depth.
    fn continue_call(&mut self, caller: Position) -> Position {
        let Code::Resume { levels, window, .. } = self.program.code[caller.address as usize - 1] else {
            unreachable!()
        };
        let (callee, frame) = (self.event_word as usize, caller.frame + window as usize);
        if self.runtime.charge(0).is_err() {
            return caller;
        }
        if self.depth_left >= 0 && frame <= MOST_STACK_WORDS {
            self.make_room_for_frame(frame);
            return Position { address: self.program.entries[callee].start, frame };
        }
        self.depth_left += i64::from(levels);
        let details = self.program.details[callee];
        for &parameter in &self.program.counted_parameters[details.counted_parameters.range()] {
            // An instance to be handed back is still in the caller's slot.
            if parameter != 0 || details.kind != FunctionKind::Updating(OnError::HandBack) {
                // SAFETY: the callee, which will not run, owns its arguments.
                unsafe { self.runtime.release(self.stack[frame + parameter as usize]) };
            }
        }
        self.runtime.raise_stack_overflow();
        self.unwind(caller)
    }

    fn refuse(&mut self, position: Position) -> Position {
        match self.program.handler(position.address).refusal {
            Refusal::MemberNotSet(name) => self.runtime.raise_member_not_set(&self.program.texts[name.range()]),
            Refusal::WrongType(expected) => {
                // SAFETY: what was refused for its type is a box or `NONE`.
                let found = unsafe { self.runtime.boxed_type_name(self.event_word) };
                self.runtime.raise_wrong_type(&self.runtime.type_name(expected), &found)
            }
            Refusal::None => unreachable!("a check has a refusal"),
        };
        self.unwind(position)
    }

    /// Goes from just after an instruction that failed to its handler.
    #[inline]
    pub(crate) fn unwind(&mut self, position: Position) -> Position {
        if self.runtime.status() != Status::Raised {
            return position;
        }
        let handler = self.program.handler(position.address);
        if let Some(slot) = handler.unstored {
            // SAFETY: a store owns its value.
            unsafe { self.runtime.release(self.stack[position.frame + slot as usize]) };
        }
        self.failed_line = handler.line;
        Position { address: handler.target, ..position }
    }

    /// Notes that the pending error leaves a function. Most never see one, so only now does the runtime get the name.
    #[inline(never)]
    pub(crate) fn add_trace(&mut self, function: u32) {
        if self.runtime.function_name(function).is_none() {
            let Some(name) = self.program.function_name(function) else { return };
            self.runtime.define_function(function, name);
        }
        self.runtime.add_trace(Site { function, line: self.failed_line });
    }
}
