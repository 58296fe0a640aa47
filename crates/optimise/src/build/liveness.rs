//! The registers that are live at each label. They become the parameters of its block.

use fixedbitset::FixedBitSet;
use strict_ir::{Function, Instruction, Label, Operation, Register};

use super::error_registers;

pub(super) struct LiveRegisters {
    at_labels: Vec<FixedBitSet>,
}

impl LiveRegisters {
    pub fn of(function: &Function) -> LiveRegisters {
        let mut live = FixedBitSet::with_capacity(function.registers.len() + error_registers(function).len());
        let mut found = LiveRegisters { at_labels: vec![live.clone(); function.labels as usize] };
        // What is live at the head of a loop is live at its end too, so this repeats until nothing changes.
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for instruction in function.instructions.iter().rev() {
                if let Operation::Label(label) = instruction.operation {
                    has_changed |= found.at_labels[label.index()] != live;
                    found.at_labels[label.index()].clone_from(&live);
                } else {
                    found.step_back(function, instruction, &mut live);
                }
            }
        }
        found
    }

    pub fn at(&self, label: Label) -> impl Iterator<Item = Register> {
        self.at_labels[label.index()].ones().map(|index| Register(index as u32))
    }

    /// Turns what is live after an instruction into what is live before it.
    fn step_back(&self, function: &Function, instruction: &Instruction, live: &mut FixedBitSet) {
        let [error, line] = error_registers(function).map(Register::index);
        if !instruction.operation.continues() {
            live.clear();
        }
        if let Some(result) = instruction.result {
            live.remove(result.index());
        }
        if let Some(target) = instruction.target {
            live.union_with(&self.at_labels[target.index()]);
            if !instruction.operation.is_jump() {
                live.remove(error);
                live.remove(line);
            }
        }
        function.for_each_use(instruction, |register, _| live.insert(register.index()));
        match instruction.operation {
            Operation::Catch => live.insert(error),
            Operation::Fail => live.extend([error, line]),
            _ => {}
        }
    }
}
