//! Collects a function's instructions, and hands out its labels and temporaries.

use strict_abi::Representation;

use crate::function::{Function, Run};
use crate::instruction::{Instruction, Label, Operand, Operation, Register, Step};

/// A part of the value in a register.
#[derive(Clone, Copy)]
pub struct Place {
    pub root: Register,
    pub path: Run,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    /// How many operands that are yet to be used name this temporary. At 0 it is free.
    holds: u32,
    /// Where the value was loaded from. Temporaries among its indices may have been reused since.
    origin: Option<Place>,
}

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    pub line: u32,
    /// The operands of the instructions being lowered, innermost last.
    pub stack: Vec<Operand>,
    /// The steps of the paths being lowered, innermost last.
    pub steps: Vec<Step>,
    usages: Vec<Usage>,
    /// The free temporaries of each representation.
    free: [Vec<Register>; 3],
    is_target: Vec<bool>,
    reachable: bool,
}

impl Builder {
    pub fn start(&mut self, line: u32, locals: impl Iterator<Item = Representation>) {
        let function = &mut self.function;
        function.registers.clear();
        function.registers.extend(locals);
        function.labels = 0;
        function.instructions.clear();
        function.operands.clear();
        function.steps.clear();
        function.texts.clear();
        function.provides.clear();
        function.locals = function.registers.len() as u32;
        function.spare = None;
        self.usages.clear();
        self.usages.resize(function.registers.len(), Usage::default());
        self.free.iter_mut().for_each(Vec::clear);
        self.is_target.clear();
        self.line = line;
        self.reachable = true;
    }

    /// Whether an instruction added now could ever run. If not, it is left out.
    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    pub fn is_local(&self, register: Register) -> bool {
        register.0 < self.function.locals
    }

    pub fn label(&mut self) -> Label {
        self.is_target.push(false);
        self.function.labels += 1;
        Label(self.function.labels - 1)
    }

    /// Places a label that only instructions above lead to.
    pub fn place(&mut self, label: Label) {
        if self.is_target[label.index()] {
            self.reachable = true;
            self.place_loop_head(label);
        }
    }

    pub fn place_loop_head(&mut self, label: Label) {
        self.push(Operation::Label(label), None, Run::default(), None);
    }

    pub fn jump(&mut self, label: Label) {
        self.push(Operation::Jump, None, Run::default(), Some(label));
    }

    /// A free temporary, held once.
    #[inline]
    pub fn temporary(&mut self, representation: Representation) -> Register {
        let usage = Usage { holds: 1, origin: None };
        if let Some(register) = self.free[representation as usize].pop() {
            self.usages[register.index()] = usage;
            return register;
        }
        self.usages.push(usage);
        self.function.registers.push(representation);
        Register(self.usages.len() as u32 - 1)
    }

    /// Keeps an operand for one more use.
    pub fn hold(&mut self, operand: Operand) -> Operand {
        if let Operand::Register(register) = operand {
            self.usages[register.index()].holds += 1;
        }
        operand
    }

    #[inline]
    pub fn let_go(&mut self, operand: Operand) {
        let Operand::Register(register) = operand else { return };
        if self.is_local(register) {
            return;
        }
        let usage = &mut self.usages[register.index()];
        usage.holds -= 1;
        if usage.holds == 0 {
            self.free[self.function.registers[register.index()] as usize].push(register);
        }
    }

    pub fn set_origin(&mut self, register: Register, origin: Option<Place>) {
        self.usages[register.index()].origin = origin;
    }

    pub fn origin(&self, operand: Operand) -> Option<Place> {
        self.usages[operand.register()?.index()].origin
    }

    /// A temporary with the value that a register has now.
    pub fn copy(&mut self, register: Register) -> Operand {
        let copy = self.temporary(self.function.registers[register.index()]);
        self.emit(Operation::Move, Some(copy), &[register.into()], None);
        copy.into()
    }

    /// The value in a temporary, or the local, that holds it.
    pub fn in_register(&mut self, value: Operand, representation: Representation) -> Register {
        value.register().unwrap_or_else(|| {
            let register = self.temporary(representation);
            self.assign(register, value);
            register
        })
    }

    #[inline]
    pub fn assign(&mut self, register: Register, value: Operand) {
        if value != register.into() {
            self.emit(Operation::Move, Some(register), &[value], None);
        }
    }

    #[inline]
    pub fn effect(&mut self, operation: Operation, operands: &[Operand], target: Option<Label>) {
        self.emit(operation, None, operands, target);
    }

    /// Adds an instruction, and lets go of its operands.
    #[inline]
    pub fn emit(
        &mut self,
        operation: Operation,
        result: Option<Register>,
        operands: &[Operand],
        target: Option<Label>,
    ) {
        let start = self.function.operands.len();
        for &operand in operands {
            self.function.operands.push(operand);
            self.let_go(operand);
        }
        self.push(operation, result, Run::new(start, start + operands.len()), target);
    }

    /// As `emit`, taking the operands off the stack from position `first`.
    #[inline]
    pub fn emit_stacked(
        &mut self,
        operation: Operation,
        result: Option<Register>,
        first: usize,
        target: Option<Label>,
    ) {
        let start = self.function.operands.len();
        for position in first..self.stack.len() {
            let operand = self.stack[position];
            self.function.operands.push(operand);
            self.let_go(operand);
        }
        self.stack.truncate(first);
        self.push(operation, result, Run::new(start, self.function.operands.len()), target);
    }

    /// Moves the steps from position `first` into the function. Their indices stay held.
    pub fn finish_path(&mut self, first: usize) -> Run {
        let start = self.function.steps.len();
        self.function.steps.extend(self.steps.drain(first..));
        Run::new(start, self.function.steps.len())
    }

    pub fn let_go_of_indices(&mut self, path: Run) {
        for position in path.range() {
            if let Some(index) = self.function.steps[position].index_register() {
                self.let_go(index.into());
            }
        }
    }

    #[inline]
    fn push(&mut self, operation: Operation, result: Option<Register>, operands: Run, target: Option<Label>) {
        if !self.reachable {
            return;
        }
        if let Some(target) = target {
            self.is_target[target.index()] = true;
        }
        self.function.instructions.push(Instruction { operation, result, operands, target, line: self.line });
        self.reachable = operation.continues();
    }
}
