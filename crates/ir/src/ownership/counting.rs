//! Goes forwards through a function, knowing which registers own a value, and adds each `Retain` and `Release`.

use std::mem;

use strict_abi::{NONE, Passing, Representation};

use super::cleanup::{Cleanup, on_register};
use super::liveness::Liveness;
use super::sets::{self, Group};
use crate::function::{Function, OnError, Run};
use crate::instruction::{Instruction, Label, Operand, Operation, Register};

#[derive(Default)]
pub struct Counting {
    /// The instructions without counts.
    input: Vec<Instruction>,
    owned: Vec<u64>,
    /// For each label that only one edge leads to, what to release there, in `arrivals`.
    on_arrival: Vec<Run>,
    arrivals: Vec<Group>,
    /// The dying registers that the current instruction may take without a retain.
    movable: Vec<u64>,
    consumed: Vec<Register>,
    cleanup: Cleanup,
}

impl Counting {
    pub fn rewrite(&mut self, function: &mut Function, liveness: &Liveness) {
        let input = mem::replace(&mut function.instructions, mem::take(&mut self.input));
        function.instructions.clear();
        self.on_arrival.clear();
        self.on_arrival.resize(function.labels as usize, Run::default());
        self.arrivals.clear();
        sets::reset(&mut self.movable, liveness.words);
        self.cleanup.start(match input[..] {
            [.., Instruction { operation: Operation::Label(exit), .. }, _] => Some(exit),
            _ => None,
        });
        self.enter(function, liveness, input[0].line);
        for (position, instruction) in input.iter().enumerate() {
            match instruction.operation {
                Operation::Label(label) => self.arrive(function, liveness, label, instruction),
                _ => self.count(function, liveness, position, *instruction),
            }
        }
        function.instructions.extend_from_slice(&self.cleanup.stubs);
        self.input = input;
    }

    /// Releases unused parameters, and clears locals that some path might read before it sets them.
    fn enter(&mut self, function: &mut Function, liveness: &Liveness, line: u32) {
        sets::reset(&mut self.owned, liveness.words);
        for parameter in (0..function.parameters).map(Register) {
            if function.is_counted(parameter) {
                sets::insert(&mut self.owned, parameter);
            }
        }
        sets::for_each_outside(&self.owned, &liveness.live, |unused| push(function, Operation::Release, unused, line));
        sets::for_each_outside(&liveness.live, &self.owned, |unset| {
            push_move(function, unset, Operand::Word(NONE), line)
        });
        self.owned.copy_from_slice(&liveness.live);
    }

    fn arrive(&mut self, function: &mut Function, liveness: &Liveness, label: Label, instruction: &Instruction) {
        function.instructions.push(*instruction);
        for &group in &self.arrivals[self.on_arrival[label.index()].range()] {
            release(function, group, instruction.line);
        }
        self.owned.copy_from_slice(liveness.at_label(label));
    }

    fn count(&mut self, function: &mut Function, liveness: &Liveness, position: usize, mut instruction: Instruction) {
        let line = instruction.line;
        let dying = liveness.dying(position);
        let facts = liveness.instructions[position];
        let result = instruction.result.filter(|&register| function.is_counted(register));
        if !facts.uses_counted && result.is_none() && instruction.target.is_none() {
            return function.instructions.push(instruction);
        }
        let updated = function.updated_register(&instruction).filter(|&register| function.is_counted(register));
        if facts.uses_counted {
            self.pass_operands(function, liveness, &instruction, dying, updated);
        }

        if let Some(target) = instruction.target {
            let handed_back =
                updated.filter(|_| matches!(instruction.operation, Operation::Update(_, OnError::HandBack)));
            if let Some(instance) = handed_back {
                sets::insert(&mut self.owned, instance);
            }
            instruction.target = Some(self.leave(function, liveness, target, line));
        }
        let replaces_owned = result.is_some_and(|result| sets::contains(&self.owned, result));
        if replaces_owned {
            instruction.result = Some(spare_register(function));
        }
        function.instructions.push(instruction);
        if !instruction.operation.continues() {
            return;
        }
        if let Some(instance) = updated {
            sets::remove(&mut self.owned, instance);
        }
        for &Group { word, members } in dying {
            release(function, Group { word, members: members & self.owned[word] }, line);
            self.owned[word] &= !members;
        }
        if let (true, Some(result), Some(spare)) = (replaces_owned, result, function.spare) {
            push_move(function, result, spare.into(), line);
        }
        for (register, is_live) in [(result, facts.result_is_live), (updated, facts.instance_is_live)] {
            match register {
                Some(register) if is_live => sets::insert(&mut self.owned, register),
                Some(register) => push(function, Operation::Release, register, line),
                None => {}
            }
        }
    }

    /// Moves each consumed operand that nothing needs afterwards, and retains the others.
    fn pass_operands(
        &mut self,
        function: &mut Function,
        liveness: &Liveness,
        instruction: &Instruction,
        dying: &[Group],
        updated: Option<Register>,
    ) {
        for &Group { word, members } in dying {
            self.movable[word] |= members & !instruction.target.map_or(0, |target| liveness.at_label(target)[word]);
        }
        if let Some(instance) = updated {
            sets::insert(&mut self.movable, instance);
        }
        function.for_each_use(instruction, |register, passing| match passing {
            _ if !function.is_counted(register) => {}
            Passing::Borrowed => sets::remove(&mut self.movable, register),
            Passing::Consumed => self.consumed.push(register),
        });
        for &register in &self.consumed {
            if sets::contains(&self.movable, register) {
                sets::remove(&mut self.movable, register);
                sets::remove(&mut self.owned, register);
            } else {
                push(function, Operation::Retain, register, instruction.line);
            }
        }
        self.consumed.clear();
        for group in dying {
            self.movable[group.word] = 0;
        }
    }

    /// The label to take for `target`, so that what is owned here but not live there gets released.
    fn leave(&mut self, function: &mut Function, liveness: &Liveness, target: Label, line: u32) -> Label {
        let live = liveness.at_label(target);
        if liveness.labels[target.index()].edges > 1 {
            return self.cleanup.route(function, &self.owned, live, target, line);
        }
        let start = self.arrivals.len();
        self.arrivals.extend(sets::outside(&self.owned, live));
        self.on_arrival[target.index()] = Run::new(start, self.arrivals.len());
        target
    }
}

fn spare_register(function: &mut Function) -> Register {
    *function.spare.get_or_insert_with(|| {
        function.registers.push(Representation::Counted);
        Register(function.registers.len() as u32 - 1)
    })
}

#[inline]
fn release(function: &mut Function, group: Group, line: u32) {
    const FEW: u32 = 4;
    if group.members == 0 {
        return;
    }
    if group.members.count_ones() <= FEW {
        return group.for_each(|register| push(function, Operation::Release, register, line));
    }
    let operation = Operation::ReleaseSet { first: group.first(), members: group.members };
    function.instructions.push(Instruction { operation, result: None, operands: Run::default(), target: None, line });
}

#[inline]
fn push(function: &mut Function, operation: Operation, register: Register, line: u32) {
    let instruction = on_register(function, operation, register, line);
    function.instructions.push(instruction);
}

fn push_move(function: &mut Function, to: Register, from: Operand, line: u32) {
    let operands = Run::new(function.operands.len(), function.operands.len() + 1);
    function.operands.push(from);
    function.instructions.push(Instruction {
        operation: Operation::Move,
        result: Some(to),
        operands,
        target: None,
        line,
    });
}
