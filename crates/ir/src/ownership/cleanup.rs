//! The stubs that release what an edge leaves behind. Stubs for one target share their ends, to stay linear.

use super::sets;
use crate::function::{Function, Run};
use crate::instruction::{Instruction, Label, Operation, Register};

/// An instruction without a result, on one register.
pub fn on_register(function: &mut Function, operation: Operation, register: Register, line: u32) -> Instruction {
    let start = function.operands.len();
    function.operands.push(register.into());
    Instruction { operation, result: None, operands: Run::new(start, start + 1), target: None, line }
}

/// Stubs that each release one register and go on to the one before, the first to `target`.
#[derive(Default)]
struct Chain {
    target: Option<Label>,
    links: Vec<(Register, Label)>,
    members: Vec<u64>,
}

#[derive(Default)]
pub struct Cleanup {
    /// To be placed after the function's own code.
    pub stubs: Vec<Instruction>,
    /// The chain to the function's exit must outlast the many short ones to other targets.
    to_exit: Chain,
    to_other: Chain,
    exit: Option<Label>,
    wanted: Vec<u64>,
    added: Vec<Register>,
}

impl Cleanup {
    pub fn start(&mut self, exit: Option<Label>) {
        self.stubs.clear();
        self.exit = exit;
        self.to_exit.target = None;
        self.to_other.target = None;
    }

    /// The label at which all that is `owned` but not `live` is released before going on to `target`.
    pub fn route(&mut self, function: &mut Function, owned: &[u64], live: &[u64], target: Label, line: u32) -> Label {
        if owned.iter().zip(live).all(|(owned, live)| owned & !live == 0) {
            return target;
        }
        self.wanted.clear();
        self.wanted.extend(owned.iter().zip(live).map(|(owned, live)| owned & !live));
        let chain = if self.exit == Some(target) { &mut self.to_exit } else { &mut self.to_other };
        if chain.target != Some(target) {
            chain.target = Some(target);
            chain.links.clear();
            sets::reset(&mut chain.members, owned.len());
        }
        let mut unwanted = 0;
        sets::for_each_outside(&chain.members, &self.wanted, |_| unwanted += 1);
        // Survivors come back in reverse order, so values that die in the order of their making cost one rebuild.
        self.added.clear();
        while unwanted > 0 {
            let (register, _) = chain.links.pop().expect("every member has a link");
            if sets::contains(&self.wanted, register) {
                self.added.push(register);
            } else {
                unwanted -= 1;
            }
        }
        sets::for_each_outside(&self.wanted, &chain.members, |register| self.added.push(register));
        chain.members.copy_from_slice(&self.wanted);
        let mut next = chain.links.last().map_or(target, |&(_, label)| label);
        for &register in &self.added {
            let label = Label(function.labels);
            function.labels += 1;
            let bare =
                |operation, target| Instruction { operation, result: None, operands: Run::default(), target, line };
            self.stubs.extend([
                bare(Operation::Label(label), None),
                on_register(function, Operation::Release, register, line),
                bare(Operation::Jump, Some(next)),
            ]);
            chain.links.push((register, label));
            next = label;
        }
        next
    }
}
