//! Translates a function's instructions to nodes. Each label becomes a block with its live registers as parameters.

use rustc_hash::FxHashSet;
use smallvec::smallvec;
use strict_ir::{self as ir, Function, Instruction, Label, Operand, Register, Test};
use strict_runtime::Representation::{self, Counted, Number, Plain};
use strict_runtime::native::{LineEvent, Service};
use strict_runtime::{Header, Kind, NONE, Primitive, ShapeId};

use super::liveness::LiveRegisters;
use super::{Builder, Signature, error_registers};
use crate::graph::{BlockId, Exit, Graph, Location, Value, Values};
use crate::module::Mode;
use crate::operation::Operation;

pub(super) struct Body<'a, 's> {
    pub builder: &'a mut Builder<'s>,
    pub function: &'a Function,
    pub graph: Graph,
    liveness: LiveRegisters,
    labels: Vec<Option<BlockId>>,
    /// What each register holds here.
    pub registers: Vec<Value>,
    pub block: BlockId,
    /// The instruction being translated.
    pub instruction: Instruction,
    /// The shapes of the dictionaries that the function has searched so far.
    pub searched: FxHashSet<ShapeId>,
    /// The line that the hook has last been told of, unless a jump may have led here since.
    told_line: Option<u32>,
}

pub(super) fn build(builder: &mut Builder, function: &Function) -> Graph {
    let mut graph = Signature::of(function).graph(builder.module.symbols.function(function.id));
    let mut registers = graph.parameters()[1..].to_vec();
    let locals = function.registers[registers.len()..].iter().chain(&[Counted, Plain]);
    registers.extend(locals.map(|&representation| graph.word(NONE, representation)));
    let mut body = Body {
        builder,
        function,
        graph,
        liveness: LiveRegisters::of(function),
        labels: vec![None; function.labels as usize],
        registers,
        block: BlockId::ENTRY,
        instruction: function.instructions[0],
        searched: FxHashSet::default(),
        told_line: None,
    };
    body.tell(LineEvent::Enter);
    for &instruction in &function.instructions {
        body.instruction = instruction;
        let first_new = body.graph.nodes.len();
        body.translate();
        body.graph.locate_nodes_from(first_new, Some(Location { function: function.id, line: instruction.line }));
    }
    body.graph
}

impl Body<'_, '_> {
    fn translate(&mut self) {
        let instruction = self.instruction;
        let operands = self.function.operands(&instruction);
        self.tell_line();
        match instruction.operation {
            ir::Operation::Label(label) => self.place(label),
            ir::Operation::Jump => self.finish_with_jump(),
            ir::Operation::Repeat => {
                self.take_step();
                self.finish_with_jump();
            }
            ir::Operation::Branch { test, when } => {
                let condition = self.condition(test, operands);
                self.jump_if(condition, when);
            }
            ir::Operation::Next => self.next_round(operands),
            ir::Operation::Move => {
                let value = self.operand(operands[0], self.result_representation());
                self.give(value);
            }
            ir::Operation::Constant(constant) => self.constant(constant),
            ir::Operation::List { capacity: 0, element } => {
                let list = self.builder.empty_list(element);
                let list = self.graph.static_word(list.into(), Counted);
                self.give(list);
            }
            ir::Operation::List { capacity, element } => self.give_new(Operation::List { capacity, element }, &[]),
            ir::Operation::FlatList { capacity: capacity @ 1.., elements } => {
                self.give_new(Operation::FlatList { capacity, elements, places: [].into() }, &[])
            }
            ir::Operation::FlatList { elements, .. } => {
                let list = self.builder.module.statics.add_flat_list(elements, &[]);
                let list = self.graph.static_word(list.into(), Counted);
                self.give(list);
            }
            ir::Operation::AppendFlat(place, shape) => {
                let (list, element) = (self.operand(operands[0], Counted), self.any_operand(operands[1]));
                let longer = self.append_flat(list, element, place, shape);
                self.give(longer);
            }
            ir::Operation::Dictionary => self.give_new(Service::NewDictionary, &[]),
            ir::Operation::Record { counted } => {
                let is_counted = (0..).map(|slot| slot < counted);
                let slot = |(&field, is_counted)| {
                    if is_counted { self.operand(field, Counted) } else { self.any_operand(field) }
                };
                let fields: Values = operands.iter().zip(is_counted).map(slot).collect();
                self.give_record(Header::new(Kind::Record, fields.len(), counted as usize), &fields);
            }
            ir::Operation::Box(shape, representation) => {
                let slots = [self.operand(operands[0], representation), self.shape(shape)];
                self.give_record(Header::new(Kind::Box, 2, usize::from(representation == Counted)), &slots);
            }
            ir::Operation::Load(path) => self.load(operands[0], self.function.path(path)),
            ir::Operation::Store(path, representation) => {
                self.store(operands, self.function.path(path), representation)
            }
            ir::Operation::Forget(path, reader) => self.forget(operands[0], self.function.path(path), reader),
            ir::Operation::Primitive(primitive, shape) => self.primitive(primitive, shape, operands),
            ir::Operation::Call(callee) => self.call(callee, None, operands),
            ir::Operation::Update(callee, on_error) => self.call(callee, Some(on_error), operands),
            ir::Operation::Return => {
                let results = operands.iter().zip(self.graph.results.clone());
                let results = results.map(|(&result, representation)| self.operand(result, representation)).collect();
                self.tell(LineEvent::Leave);
                self.finish(Exit::Return(results));
            }
            ir::Operation::Raise => {
                let error = self.operand(operands[0], Counted);
                self.graph[self.block].is_unlikely = true;
                self.fail_in(self.block, error);
                self.block = self.graph.add_block(&[]);
            }
            ir::Operation::Catch => self.give(self.registers[error_registers(self.function)[0].index()]),
            ir::Operation::Fail => self.leave_with_error(operands),
            ir::Operation::Unreachable => self.finish(Exit::Unreachable),
            ir::Operation::Retain | ir::Operation::Release | ir::Operation::ReleaseSet { .. } => {
                unreachable!("the IR has no counts yet")
            }
        }
    }

    pub fn node(&mut self, operation: impl Into<Operation>, inputs: &[Value], representation: Representation) -> Value {
        self.graph.append(self.block, operation, inputs, representation)
    }

    pub fn operand(&mut self, operand: Operand, representation: Representation) -> Value {
        let value = self.any_operand(operand);
        self.graph.reinterpret(self.block, value, representation)
    }

    /// For a place that takes any bits. The IR does not say what a literal's bits are, so that is a guess.
    pub fn any_operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.registers[register.index()],
            Operand::Word(word) => self.graph.word(word, if word > 1 { Number } else { Plain }),
            Operand::Text(text) => self.text(text),
        }
    }

    pub fn text(&mut self, text: ir::Run) -> Value {
        let text = self.builder.text(self.function.text(text));
        self.graph.static_word(text.into(), Counted)
    }

    pub fn shape(&mut self, shape: ShapeId) -> Value {
        self.builder.shapes.insert(shape);
        self.graph.integer(shape.0.into())
    }

    pub fn result_representation(&self) -> Representation {
        self.instruction.result.map_or(Plain, |result| self.function.registers[result.index()])
    }

    pub fn give(&mut self, value: Value) {
        if let Some(result) = self.instruction.result {
            self.assign(result, value);
        }
    }

    fn give_new(&mut self, operation: impl Into<Operation>, inputs: &[Value]) {
        let object = self.node(operation, inputs, Counted);
        self.give(object);
    }

    pub fn assign(&mut self, register: Register, value: Value) {
        self.registers[register.index()] =
            self.graph.reinterpret(self.block, value, self.function.registers[register.index()]);
    }

    fn label_block(&mut self, label: Label) -> BlockId {
        *self.labels[label.index()].get_or_insert_with(|| {
            let live =
                self.liveness.at(label).map(|register| self.graph[self.registers[register.index()]].representation);
            self.graph.add_block(&live.collect::<Vec<_>>())
        })
    }

    fn jump_to(&mut self, label: Label) -> Exit {
        let target = self.label_block(label);
        Exit::Jump(target, self.liveness.at(label).map(|register| self.registers[register.index()]).collect())
    }

    fn place(&mut self, label: Label) {
        self.graph[self.block].exit = self.jump_to(label);
        self.block = self.label_block(label);
        for (register, &parameter) in self.liveness.at(label).zip(&self.graph[self.block].parameters) {
            self.registers[register.index()] = parameter;
        }
        self.told_line = None;
    }

    /// What follows goes into a block that nothing leads to.
    fn finish(&mut self, exit: Exit) {
        self.graph[self.block].exit = exit;
        self.block = self.graph.add_block(&[]);
    }

    fn jump_to_target(&mut self) -> Exit {
        self.instruction.target.map_or(Exit::Unreachable, |target| self.jump_to(target))
    }

    fn finish_with_jump(&mut self) {
        let jump = self.jump_to_target();
        self.finish(jump);
    }

    /// Goes on where the condition is not `when`, and gives the block for the other case.
    pub fn fork(&mut self, condition: Value, when: bool) -> BlockId {
        let [other, next] = [(); 2].map(|()| self.graph.add_block(&[]));
        self.graph[self.block].exit = Exit::Branch(condition, if when { [other, next] } else { [next, other] });
        self.block = next;
        other
    }

    /// The value of `then` if the condition holds, else that of `otherwise`.
    pub fn choose(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let other = self.fork(condition, false);
        let first = then(self);
        let first_end = std::mem::replace(&mut self.block, other);
        let second = otherwise(self);
        let join = self.graph.add_block(&[self.graph[first].representation]);
        self.graph[first_end].exit = Exit::Jump(join, smallvec![first]);
        self.graph[self.block].exit = Exit::Jump(join, smallvec![second]);
        self.block = join;
        self.graph[self.block].parameters[0]
    }

    fn jump_if(&mut self, condition: Value, when: bool) {
        let taken = self.fork(condition, when);
        self.graph[taken].exit = self.jump_to_target();
    }

    /// Lets the instruction fail with a new error if the condition is `when`.
    pub fn refuse(&mut self, condition: Value, when: bool, error: Service, details: &[Value]) {
        let refused = self.fork(condition, when);
        self.graph[refused].is_unlikely = true;
        let error = self.graph.append(refused, error, details, Counted);
        self.fail_in(refused, error);
    }

    /// Ends a block with the way to the instruction's handler.
    pub fn fail_in(&mut self, block: BlockId, error: Value) {
        let line = self.graph.integer(self.instruction.line.into());
        for (register, value) in error_registers(self.function).into_iter().zip([error, line]) {
            self.registers[register.index()] = value;
        }
        self.graph[block].exit = self.jump_to_target();
    }

    fn leave_with_error(&mut self, instance: &[Operand]) {
        let [mut error, line] = error_registers(self.function).map(|register| self.registers[register.index()]);
        if self.function.trace_name.is_some() {
            let function = self.graph.integer(self.function.id.0.into());
            error = self.node(Service::Trace, &[error, function, line], Counted);
        }
        let mut handed_over: Values = smallvec![error];
        handed_over.extend(instance.iter().map(|&instance| self.any_operand(instance)));
        self.tell(LineEvent::Leave);
        self.finish(Exit::Fail(handed_over));
    }

    fn condition(&mut self, test: Test, operands: &[Operand]) -> Value {
        let comparison = match test {
            Test::NotZero => {
                let word = self.any_operand(operands[0]);
                return if self.graph[word].representation == Plain { word } else { self.is_not_none(word) };
            }
            Test::Same => {
                let words = [operands[0], operands[1]].map(|operand| self.any_operand(operand));
                return self.node(Operation::Same, &words, Plain);
            }
            Test::Equal => Primitive::NumberEqual,
            Test::Less => Primitive::NumberLess,
            Test::LessOrEqual => Primitive::NumberLessOrEqual,
        };
        let numbers = [operands[0], operands[1]].map(|operand| self.operand(operand, Number));
        self.node(comparison, &numbers, Plain)
    }

    pub fn is_word(&mut self, value: Value, word: u64) -> Value {
        let word = self.graph.word(word, self.graph[value].representation);
        self.node(Operation::Same, &[value, word], Plain)
    }

    pub fn is_not_none(&mut self, value: Value) -> Value {
        let is_none = self.is_word(value, NONE);
        self.node(Primitive::BooleanNot, &[is_none], Plain)
    }

    fn next_round(&mut self, operands: &[Operand]) {
        self.take_step();
        let [counter, end, step] = [0, 1, 2].map(|position| self.operand(operands[position], Number));
        let count = self.node(Primitive::NumberAdd, &[counter, step], Number);
        self.give(count);
        let ordered = match self.graph.number_of(step) {
            Some(step) if step > 0.0 => [count, end],
            Some(_) => [end, count],
            None => [count, end].map(|bound| self.node(Primitive::NumberMultiply, &[bound, step], Number)),
        };
        let goes_on = self.node(Primitive::NumberLess, &ordered, Plain);
        self.jump_if(goes_on, true);
    }

    pub fn take_step(&mut self) {
        if !self.builder.module.mode.optimises() {
            self.node(Operation::Step, &[], Plain);
        }
    }

    fn tell_line(&mut self) {
        use ir::Operation::*;
        let Instruction { operation, line, .. } = self.instruction;
        if !matches!(operation, Label(_) | Jump | Fail) && self.told_line.replace(line) != Some(line) {
            self.tell(LineEvent::Reach);
        }
    }

    fn tell(&mut self, event: LineEvent) {
        if self.builder.module.mode == Mode::TellingLines && self.function.trace_name.is_some() {
            let words =
                [event as u32, self.function.id.0, self.instruction.line].map(|word| self.graph.integer(word.into()));
            self.node(Service::Line, &words, Plain);
        }
    }
}
