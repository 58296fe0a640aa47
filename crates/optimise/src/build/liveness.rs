//! The registers that are live at each label, leaving out the IR's own counting.

use strict_ir::{Function, Label, Operation, Register};

use super::error_registers;

pub struct Liveness {
    words: usize,
    at_labels: Vec<u64>,
}

impl Liveness {
    pub fn of(function: &Function) -> Liveness {
        let words = (function.registers.len() + 2).div_ceil(64);
        let mut liveness = Liveness { words, at_labels: vec![0; words * function.labels as usize] };
        while liveness.pass(function) {}
        liveness
    }

    pub fn at(&self, label: Label) -> impl Iterator<Item = Register> {
        self.set(label).iter().zip(0..).flat_map(|(&word, position)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| Register(position * 64 + rest.trailing_zeros()))
        })
    }

    fn set(&self, label: Label) -> &[u64] {
        &self.at_labels[label.index() * self.words..][..self.words]
    }

    /// The IR's stubs lie at the end and jump backwards in long chains, so they are visited first and in their order.
    fn pass(&mut self, function: &Function) -> bool {
        let stubs = function.instructions.windows(3).filter_map(|stub| {
            match (stub[0].operation, stub[1].operation, stub[2].operation) {
                (Operation::Label(label), Operation::Release | Operation::ReleaseSet { .. }, Operation::Jump) => {
                    Some((label, stub[2].target?))
                }
                _ => None,
            }
        });
        let before = self.at_labels.clone();
        for (label, target) in stubs {
            self.at_labels.copy_within(
                target.index() * self.words..(target.index() + 1) * self.words,
                label.index() * self.words,
            );
        }
        let mut live = vec![0; self.words];
        let mark = |live: &mut [u64], register: Register, is_live: bool| {
            let word = &mut live[register.index() / 64];
            *word = *word & !(1 << (register.0 % 64)) | u64::from(is_live) << (register.0 % 64);
        };
        let [error, line] = error_registers(function);
        for instruction in function.instructions.iter().rev() {
            match instruction.operation {
                Operation::Retain | Operation::Release | Operation::ReleaseSet { .. } => continue,
                Operation::Label(label) => {
                    self.at_labels[label.index() * self.words..][..self.words].copy_from_slice(&live)
                }
                operation if !operation.continues() => live.fill(0),
                _ => {}
            }
            instruction.result.into_iter().for_each(|result| mark(&mut live, result, false));
            if let Some(target) = instruction.target {
                live.iter_mut().zip(self.set(target)).for_each(|(live, there)| *live |= there);
                if !matches!(
                    instruction.operation,
                    Operation::Jump | Operation::Repeat | Operation::Branch { .. } | Operation::Next
                ) {
                    [error, line].into_iter().for_each(|register| mark(&mut live, register, false));
                }
            }
            function.for_each_use(instruction, |register, _| mark(&mut live, register, true));
            match instruction.operation {
                Operation::Catch => mark(&mut live, error, true),
                Operation::Fail => [error, line].into_iter().for_each(|register| mark(&mut live, register, true)),
                _ => {}
            }
        }
        self.at_labels != before
    }
}
