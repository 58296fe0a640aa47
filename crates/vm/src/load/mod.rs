//! Translates a function of the IR to the machine's code, choosing the shortest instructions for its operands.

mod arithmetic;
mod calls;
mod fusion;
mod paths;

use strict_ir::{Function, Instruction, Label, Operand, Operation, Register, Run, TraceName};
use strict_runtime::{Primitive, Runtime, empty_list};

use crate::code::{Code, Distance, Event, Near, Slot};
use crate::program::{Address, Details, Entry, Handler, Program, Refusal};

/// A jump whose label may not be placed yet.
struct Jump {
    at: Address,
    after: Address,
    label: Label,
}

/// The buffers of loading, kept from one function to the next.
#[derive(Default)]
pub struct Loader {
    labels: Vec<Address>,
    jumps: Vec<Jump>,
    /// Retains that the next instruction may be able to do itself.
    retains: Vec<Register>,
    releases: Vec<Register>,
}

/// The work on one function.
struct Translation<'a> {
    loader: &'a mut Loader,
    function: &'a Function,
    program: &'a mut Program,
    runtime: &'a mut Runtime,
    /// The slot after the registers, for what a path has reached. During a call it holds the return address.
    scratch: Slot,
    /// Where the frames of callees start. Constants that an instruction needs in slots are put there too.
    window: Slot,
    /// The most operands of any instruction.
    widest: usize,
    /// The address of the last label. No instruction before it may be merged with one after it.
    barrier: usize,
}

impl Loader {
    pub fn load(&mut self, function: &Function, program: &mut Program, runtime: &mut Runtime) {
        let (start, first_handler) = (program.code.len(), program.handlers.len());
        program.newest = Some((function.id.0, program.texts.len()));
        self.labels.clear();
        self.labels.resize(function.labels as usize, 0);
        let scratch = function.registers.len() as Slot;
        let mut translation = Translation {
            loader: self,
            function,
            program,
            runtime,
            scratch,
            window: scratch + 1,
            widest: 0,
            barrier: start,
        };
        for instruction in &function.instructions {
            translation.translate(instruction);
        }
        // Operands are passed three at a time, and a primitive takes four.
        let frame = translation.window as usize + translation.widest + 4;
        program.largest_frame = program.largest_frame.max(frame);
        for Jump { at, after, label } in self.jumps.drain(..) {
            let cells = self.labels[label.index()] as Distance - after as Distance;
            *program.code[at as usize].distance_mut().expect("it was added as a jump") =
                cells * size_of::<Code>() as Distance;
        }
        for handler in &mut program.handlers[first_handler..] {
            handler.target = self.labels[handler.target as usize];
        }
        register(function, start as Address, program);
    }
}

fn register(function: &Function, start: Address, program: &mut Program) {
    let first_parameter = program.counted_parameters.len();
    program.counted_parameters.extend((0..function.parameters).filter(|&slot| function.is_counted(Register(slot))));
    let details = Details {
        kind: function.kind,
        result: function.result,
        fields_read: function.fields_read,
        counted_parameters: Run::new(first_parameter, program.counted_parameters.len()),
        trace_name: function.trace_name.map(|name| TraceName {
            type_name: program.add_text(function.text(name.type_name)),
            method: program.add_text(function.text(name.method)),
            path: program.add_text(function.text(name.path)),
        }),
    };
    program.make_room_for(function.id.0);

    program.entries[function.id.0 as usize] = Entry { start, forwarding: function.forwarding(), ..Entry::default() };
    program.details[function.id.0 as usize] = details;
    for provision in &function.provides {
        program.provide(provision.shape, provision.selector, provision.function.0);
    }
}

fn near(slot: Slot) -> Option<Near> {
    Near::try_from(slot).ok()
}

impl Translation<'_> {
    #[inline(always)]
    fn translate(&mut self, instruction: &Instruction) {
        let operands = self.function.operands(instruction);
        let to = instruction.result.map_or(self.scratch, |result| result.0);
        if !matches!(
            instruction.operation,
            Operation::Retain | Operation::Move | Operation::Call(_) | Operation::Update(..)
        ) {
            self.flush_retains();
        }
        if !self.loader.releases.is_empty() && !self.lets_releases_wait(instruction) {
            while let Some(register) = self.loader.releases.pop() {
                self.push(Code::Release { value: register.0 });
            }
        }
        match instruction.operation {
            Operation::Label(label) => {
                self.barrier = self.program.code.len();
                self.loader.labels[label.index()] = self.barrier as Address;
            }
            Operation::Jump => self.jump(instruction, &[Code::Jump { by: 0 }]),
            Operation::Repeat => self.jump(instruction, &[Code::Repeat { by: 0 }]),
            Operation::Branch { test, when } => {
                let code = self.branch(test, when, operands);
                self.jump(instruction, &[code]);
            }
            Operation::Next => self.next_round(instruction, operands),
            Operation::Move => self.move_to(to, operands[0]),
            Operation::Constant(constant) => {
                self.program.make_room_for(constant.0);
                self.push(Code::Constant { to, function: constant.0 });
                self.push_fallible(
                    Code::Resume { levels: 0, to, window: self.window, instance: self.scratch },
                    instruction,
                );
            }
            Operation::List { capacity: 0, element } => self.push(Code::Set { to, word: empty_list(element) }),
            Operation::List { capacity, element } => self.push(Code::List { element, to, capacity }),
            Operation::FlatList { capacity: capacity @ 1.., elements } => {
                self.push(Code::FlatList { elements, to, capacity: capacity.into() })
            }
            Operation::FlatList { elements, .. } => {
                self.push(Code::Set { to, word: strict_runtime::empty_flat_list(elements) })
            }
            Operation::AppendFlat(_, shape) => {
                let [list, element] = self.slots(operands);
                self.push(Code::AppendFlat { to, list, element });
                self.push(Code::Operands([shape.0, 0, 0]));
            }
            Operation::Dictionary => self.push(Code::Dictionary { to }),
            Operation::Record { counted } => self.record(to, operands, counted),
            Operation::Box(shape, representation) => {
                let [value] = self.slots(operands);
                self.push(Code::Box { representation, to, value, shape });
            }
            Operation::Load(path) => self.load_path(instruction, to, operands[0], self.function.path(path)),
            Operation::Store(path, representation) => {
                self.store(instruction, operands, self.function.path(path), representation)
            }
            Operation::Forget(path, callee) => self.forget(operands[0], self.function.path(path), callee),
            Operation::Primitive(primitive, shape) => {
                self.runtime.expect_primitive(primitive);
                self.primitive(instruction, primitive, shape, to, operands)
            }
            Operation::Call(callee) => self.call(instruction, callee, to, self.scratch, operands),
            Operation::Update(callee, _) => {
                let instance = self.slot(operands[0], 0);
                self.call(instruction, callee, to, instance, operands);
            }
            Operation::Return => self.give_result(operands),
            Operation::Raise => {
                let [error] = self.slots(operands);
                self.push_fallible(Code::Raise { error }, instruction);
            }
            Operation::Catch => self.push(Code::Catch { to }),
            Operation::Fail => {
                let ([instance], function) = (self.slots(operands), self.function.id.0);
                self.push(if operands.is_empty() {
                    Code::Fail { function }
                } else {
                    Code::FailHandingBack { function, instance }
                });
            }
            Operation::Unreachable => self.push(Code::Leave(Event::Impossible)),
            Operation::Retain => self.loader.retains.extend(operands[0].register()),
            Operation::ReleaseSet { first, members } => self.push(Code::ReleaseSet { first: first.0, members }),
            Operation::Release => self.loader.releases.extend(operands[0].register()),
        }
    }

    /// Whether releases can wait until after the instruction, where they may join others or a return.
    fn lets_releases_wait(&self, instruction: &Instruction) -> bool {
        use Primitive::{NumberAdd, NumberDivide, NumberMultiply, NumberSubtract};
        let leaves_them_alone = |result| !self.loader.releases.contains(&result);
        self.loader.releases.len() <= 2
            && instruction.target.is_none()
            && instruction.result.is_none_or(leaves_them_alone)
            && matches!(
                instruction.operation,
                Operation::Release
                    | Operation::Load(_)
                    | Operation::Record { .. }
                    | Operation::Primitive(NumberAdd | NumberSubtract | NumberMultiply | NumberDivide, _)
            )
    }

    /// Most callers know the kind of code, so that inlining leaves only the pairs that end in it.
    #[inline(always)]
    fn push(&mut self, code: Code) {
        if let Some(previous) = self.previous()
            && let Some(both) = fusion::fused(*previous, code)
        {
            *previous = both;
        } else {
            self.program.code.push(code);
        }
    }

    /// The last cell, unless something can jump in between it and the next.
    fn previous(&mut self) -> Option<&mut Code> {
        if self.program.code.len() > self.barrier { self.program.code.last_mut() } else { None }
    }

    /// Adds the last cell of an instruction that may fail.
    #[inline(always)]
    fn push_fallible(&mut self, code: Code, instruction: &Instruction) {
        self.push(code);
        self.handle(instruction, Refusal::None, None);
    }

    /// Says what happens if the instruction just added fails.
    #[inline]
    fn handle(&mut self, instruction: &Instruction, refusal: Refusal, unstored: Option<Slot>) {
        if let Some(label) = instruction.target {
            let after = self.program.code.len() as Address;
            self.program.handlers.push(Handler { after, target: label.0, line: instruction.line, unstored, refusal });
        }
    }

    fn jump(&mut self, instruction: &Instruction, cells: &[Code]) {
        let at = self.program.code.len() as Address;
        self.program.code.extend_from_slice(cells);
        let label = instruction.target.expect("a jump has a target");
        self.loader.jumps.push(Jump { at, after: at + cells.len() as Address, label });
    }

    /// The slot of an operand. A constant is first put into the spare slot for its position.
    #[inline]
    fn slot(&mut self, operand: Operand, position: usize) -> Slot {
        if let Operand::Register(register) = operand {
            return register.0;
        }
        let spare = self.window + position as Slot;
        self.move_to(spare, operand);
        spare
    }

    /// The slots of the first operands. Where there are too few, any slot stands in.
    #[inline]
    fn slots<const COUNT: usize>(&mut self, operands: &[Operand]) -> [Slot; COUNT] {
        let mut slots = [0; COUNT];
        for (position, &operand) in operands.iter().take(COUNT).enumerate() {
            slots[position] = self.slot(operand, position);
        }
        slots
    }

    fn move_to(&mut self, to: Slot, value: Operand) {
        let code = match value {
            Operand::Register(from) if self.loader.retains.pop_if(|retained| *retained == from).is_some() => {
                Code::Share { to, from: from.0 }
            }
            Operand::Register(from) => Code::Move { to, from: from.0 },
            Operand::Word(word) => Code::Set { to, word },
            Operand::Text(text) => Code::Set { to, word: self.runtime.text_literal(self.function.text(text)) },
        };
        self.push(code);
    }

    #[inline]
    fn flush_retains(&mut self) {
        while let Some(register) = self.loader.retains.pop() {
            self.push(Code::Retain { value: register.0 });
        }
    }

    /// Adds an instruction's first cell, and then its operands, three to a cell.
    fn push_with_operands(&mut self, code: Code, operands: &[Operand]) {
        self.widest = self.widest.max(operands.len());
        for (position, &operand) in operands.iter().enumerate() {
            self.slot(operand, position);
        }
        self.push(code);
        for first in (0..operands.len()).step_by(3) {
            let slot = |position: usize| match operands.get(position) {
                Some(Operand::Register(register)) => register.0,
                _ => self.window + position as Slot,
            };
            self.push(Code::Operands([slot(first), slot(first + 1), slot(first + 2)]));
        }
    }

    fn record(&mut self, to: Slot, fields: &[Operand], counted: u32) {
        match (fields.len(), near(to)) {
            (2, _) => {
                let [first, second] = self.slots(fields);
                self.push(Code::Pair { counted: counted as u8, to, first, second });
            }
            (3, Some(to)) => {
                let [first, second, third] = self.slots(fields);
                self.push(Code::Triple { counted: counted as u8, to, first, second, third });
            }
            _ => self.push_with_operands(Code::Record { to, fields: fields.len() as u32, counted }, fields),
        }
    }
}
