//! Follows every path through a function, and checks three things on the way:
//!
//! - A temporary is written before it is read. A local need not be, since its flag or its error may guard the read.
//! - An error goes straight to a `Catch` or `Fail`, and nothing else does.
//! - After counting, each counted value is read only while it is owned, and is consumed exactly once.

use fixedbitset::FixedBitSet;
use strict_abi::Passing;

use super::{Checked, at};
use crate::function::{Function, OnError, Stage};
use crate::instruction::{Instruction, Label, Operation, Register};

/// What holds at one point of the code.
#[derive(Clone)]
struct State {
    written: FixedBitSet,
    owned: FixedBitSet,
    /// A second or later count of an owned register, which a `Retain` has added for the next instruction.
    retained: Vec<Register>,
    is_failing: bool,
}

struct Walk<'a> {
    function: &'a Function,
    stage: Stage,
    labels: &'a [Option<usize>],
    at_labels: Vec<Option<State>>,
    /// The labels whose state is new, by their positions. The first is taken next, so most are visited once.
    pending: std::collections::BTreeMap<usize, Label>,
}

pub(super) fn check(function: &Function, stage: Stage, labels: &[Option<usize>]) -> Checked {
    let none = FixedBitSet::with_capacity(function.registers.len());
    let mut entry = State { written: none.clone(), owned: none, retained: Vec::new(), is_failing: false };
    entry.written.insert_range(..function.locals as usize);
    let mut walk = Walk { function, stage, labels, at_labels: vec![None; labels.len()], pending: Default::default() };
    for parameter in (0..function.parameters).map(Register) {
        walk.write(&mut entry, parameter)?;
    }
    walk.follow(0, entry)?;
    while let Some((position, label)) = walk.pending.pop_first() {
        let state = walk.at_labels[label.index()].clone().expect("an edge has reached the label");
        walk.follow(position + 1, state)?;
    }
    Ok(())
}

impl Walk<'_> {
    /// Goes on to the next label, or to where the code does not continue.
    fn follow(&mut self, start: usize, mut state: State) -> Checked {
        let function = self.function;
        for (position, instruction) in function.instructions.iter().enumerate().skip(start) {
            if let Operation::Label(label) = instruction.operation {
                return self.reach(label, state).map_err(|fault| at(function, position, &fault));
            }
            self.step(&mut state, instruction).map_err(|fault| at(function, position, &fault))?;
            if !instruction.operation.continues() {
                break;
            }
        }
        Ok(())
    }

    fn step(&mut self, state: &mut State, instruction: &Instruction) -> Checked {
        let operation = instruction.operation;
        let ends_error_path = matches!(operation, Operation::Catch | Operation::Fail);
        if ends_error_path != state.is_failing && !operation.is_count() && operation != Operation::Jump {
            return Err(if ends_error_path { "there is no error" } else { "an error is ignored" }.to_owned());
        }
        state.is_failing &= !ends_error_path;
        self.read_operands(state, instruction)?;

        let updated = self.function.updated_register(instruction);
        if let Some(target) = instruction.target {
            let mut there = state.clone();
            there.is_failing |= !operation.is_jump();
            if let (Some(instance), Operation::Update(_, OnError::HandBack)) = (updated, operation) {
                self.write(&mut there, instance)?;
            }
            self.reach(target, there)?;
        }
        for register in updated.into_iter().chain(instruction.result) {
            self.write(state, register)?;
        }
        match state.owned.minimum() {
            Some(leaked) if matches!(operation, Operation::Return | Operation::Fail) => Err(format!("c{leaked} leaks")),
            _ => Ok(()),
        }
    }

    fn read_operands(&self, state: &mut State, instruction: &Instruction) -> Checked {
        let mut uses: Vec<_> = instruction.operation.released_set().map(|each| (each, Passing::Consumed)).collect();
        self.function.for_each_use(instruction, |register, passing| uses.push((register, passing)));
        // What is borrowed must outlast the instruction, so it must still be owned after the rest is consumed.
        uses.sort_by_key(|&(_, passing)| passing == Passing::Borrowed);
        for (register, passing) in uses {
            if !state.written.contains(register.index()) {
                return Err(format!("{register:?} is read before it is written"));
            }
            if !self.tracks(register) {
                continue;
            }
            if !state.owned.contains(register.index()) {
                return Err(format!("c{} is used without being owned", register.0));
            }
            if instruction.operation == Operation::Retain {
                state.retained.push(register);
            } else if passing == Passing::Consumed {
                state.consume(register);
            }
        }
        Ok(())
    }

    fn write(&self, state: &mut State, register: Register) -> Checked {
        state.written.insert(register.index());
        if self.tracks(register) && state.owned.put(register.index()) {
            return Err(format!("c{} is overwritten while it is owned", register.0));
        }
        Ok(())
    }

    fn tracks(&self, register: Register) -> bool {
        self.stage == Stage::Counted && self.function.is_counted(register)
    }

    /// Takes an edge. All edges to a label must agree, except in what they have written.
    fn reach(&mut self, label: Label, state: State) -> Checked {
        if let Some(retained) = state.retained.first() {
            return Err(format!("c{} is retained for nothing", retained.0));
        }
        match &mut self.at_labels[label.index()] {
            Some(known) if known.owned != state.owned || known.is_failing != state.is_failing => {
                return Err(format!("the edges to L{} differ in what they own, or in having an error", label.0));
            }
            Some(known) if known.written.is_subset(&state.written) => return Ok(()),
            Some(known) => known.written.intersect_with(&state.written),
            unreached => *unreached = Some(state),
        }
        self.pending.insert(self.labels[label.index()].expect("each target is placed"), label);
        Ok(())
    }
}

impl State {
    fn consume(&mut self, register: Register) {
        match self.retained.iter().position(|&retained| retained == register) {
            Some(position) => _ = self.retained.swap_remove(position),
            None => self.owned.remove(register.index()),
        }
    }
}
