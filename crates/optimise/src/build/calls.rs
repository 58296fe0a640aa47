//! Calls of functions and primitives, and the reading of constants.

use strict_ir::{self as ir, FunctionId, OnError, Operand, representation_of};
use strict_runtime::Representation::{self, Counted, Number, Plain};
use strict_runtime::Shape;
use strict_runtime::native::{Routine, Service};
use strict_runtime::number::INEXACT_BITS;
use strict_runtime::number::Rounding;
use strict_runtime::{Pattern, Primitive, ShapeId, Word};

use super::body::Body;
use super::{Constant, Signature};
use crate::graph::{BlockId, CallSite, Callee, Exit, Value, Values};
use crate::operation::{Integer, Operation};

impl Body<'_, '_> {
    /// `on_error` is that of an `Update`.
    pub fn call(&mut self, callee: ir::Callee, on_error: Option<OnError>, operands: &[Operand]) {
        let (callee, signature) = match callee {
            ir::Callee::Function(id) => {
                let (graph, function) = self.builder.function(id);
                self.take_step();
                (graph, Signature::of(&function))
            }
            ir::Callee::Dynamic(selector) => {
                let given = self.dynamic_signature(operands, on_error);
                (self.builder.chooser(selector, &given), given)
            }
        };
        let mut arguments = Values::from_slice(&[self.enter_level()]);
        let given = operands.iter().zip(&signature.parameters[1..]);
        arguments.extend(given.map(|(&operand, &representation)| self.operand(operand, representation)));
        let (failure, success) =
            self.add_call(Callee::Graph(callee), arguments, &signature.results, &signature.failure);
        let instance = operands.first().and_then(|operand| operand.register()).filter(|_| on_error.is_some());
        for block in [failure, success] {
            self.block = block;
            let received = self.graph[block].parameters.clone();
            if let (Some(register), Some(&handed_back)) = (instance, received.get(1)) {
                self.assign(register, handed_back);
            }
            if block == failure { self.fail_in(failure, received[0]) } else { self.give(received[0]) }
        }
    }

    /// Literals say too little about a parameter, so the chooser adapts this to the functions that it calls.
    fn dynamic_signature(&mut self, operands: &[Operand], on_error: Option<OnError>) -> Signature {
        let arguments: Values = operands.iter().map(|&operand| self.any_operand(operand)).collect();
        Signature::new(&self.graph.representations(&arguments), self.result_representation(), on_error)
    }

    /// The depth that a callee has left.
    fn enter_level(&mut self) -> Value {
        let (depth, levels) = (self.graph.parameters()[0], self.function.levels());
        if levels > 0 {
            let is_too_deep = self.node(Operation::TooDeep(levels.into()), &[depth], Plain);
            self.refuse(is_too_deep, true, Service::StackOverflow, &[]);
            let taken = self.graph.integer(-i64::from(levels));
            return self.node(Integer::Add, &[depth, taken], Plain);
        }
        if self.function.forwarding().is_none() {
            let is_full = self.node(Operation::StackIsFull, &[], Plain);
            self.refuse(is_full, true, Service::StackOverflow, &[]);
        }
        depth
    }

    /// Ends the block, and gives those for failure and success.
    fn add_call(
        &mut self,
        callee: Callee,
        arguments: Values,
        results: &[Representation],
        failure: &[Representation],
    ) -> (BlockId, BlockId) {
        let (failure, success) = (self.graph.add_unlikely_block(failure), self.graph.add_block(results));
        self.graph[self.block].exit = Exit::Call(CallSite { callee, arguments, success, failure: Some(failure) });
        (failure, success)
    }

    pub fn constant(&mut self, id: FunctionId) {
        let representation = self.result_representation();
        let value = match self.builder.constant(id) {
            Constant::Known(word) => self.graph.static_word(word, representation),
            Constant::Computed(slot, getter) => {
                let is_readable = self.node(Operation::ConstantIsReadable(slot), &[], Plain);
                let (readable, join) = (self.fork(is_readable, true), self.graph.add_block(&[]));
                self.graph[self.block].is_unlikely = true;
                let (failure, success) = self.add_call(Callee::Graph(getter), Values::new(), &[], &[Counted]);
                self.fail_in(failure, self.graph[failure].parameters[0]);
                self.graph[readable].exit = Exit::Jump(join, Values::new());
                self.graph[success].exit = Exit::Jump(join, Values::new());
                self.block = join;
                self.node(Operation::Constant(slot), &[], representation)
            }
        };
        self.give(value);
    }

    pub fn primitive(&mut self, primitive: Primitive, shape: Option<ShapeId>, operands: &[Operand]) {
        let signature = primitive.signature();
        let argument = |(&operand, parameter): (&Operand, &strict_runtime::Parameter)| match parameter.pattern {
            Pattern::Number | Pattern::Character => self.operand(operand, Number),
            Pattern::Boolean => self.operand(operand, Plain),
            _ => self.any_operand(operand),
        };
        let mut inputs: Values = operands.iter().zip(signature.parameters).map(argument).collect();
        inputs.extend(shape.map(|shape| self.shape(shape)));
        let representation = representation_of(signature.result).unwrap_or(self.result_representation());
        let value = match primitive {
            Primitive::ListLength | Primitive::TextLength => self.length(inputs[0]),
            Primitive::DictionaryLength => {
                let length = self.node(Operation::DictionaryLength, &inputs, Plain);
                self.node(Operation::ToNumber, &[length], Number)
            }
            Primitive::ListAppend if self.continues_literal(inputs[0], inputs[1]) => {
                self.extend_literal(inputs[0], inputs[1])
            }
            Primitive::NumberGreater => self.node(Primitive::NumberLess, &[inputs[1], inputs[0]], Plain),
            Primitive::NumberGreaterOrEqual => self.node(Primitive::NumberLessOrEqual, &[inputs[1], inputs[0]], Plain),
            Primitive::NumberModulo => {
                let zero = self.graph.word(0, Number);
                let is_zero = self.node(Primitive::NumberEqual, &[inputs[1], zero], Plain);
                self.refuse(is_zero, true, Service::ModuloByZero, &[]);
                self.node(primitive, &inputs, Number)
            }
            Primitive::NumberAnd | Primitive::NumberOr | Primitive::NumberXor
                if self.builder.module.mode.optimises() =>
            {
                // The pass `integers` lets the check and the result share their work, or finds the check needless.
                let bits = self.node(Operation::Bitwise(primitive), &inputs, Plain);
                let is_inexact = self.is_word(bits, INEXACT_BITS as Word);
                let details = [inputs[0], inputs[1], self.graph.integer(primitive as i64)];
                self.refuse(is_inexact, true, Service::InexactBits, &details);
                self.node(primitive, &inputs, Number)
            }
            Primitive::NumberRoundToStep
                if let [Some(1.0), Some(mode)] = [inputs[1], inputs[2]].map(|input| self.graph.number_of(input)) =>
            {
                self.round_to_whole(inputs, Rounding::from_mode(mode))
            }
            Primitive::ValueRequireMembers
                if let Some(shape) = shape.filter(|&it| matches!(self.builder.source.shape(it), Shape::Record(_))) =>
            {
                return self.require_members(inputs[0], shape);
            }
            _ if signature.can_fail => self.call_primitive(primitive, inputs, representation),
            Primitive::DictionaryContains | Primitive::DictionaryLookup => {
                let inlined = shape.and_then(|shape| self.on_dictionary(primitive, &inputs, shape, representation));
                inlined.unwrap_or_else(|| self.node(primitive, &inputs, representation))
            }
            _ => self.node(primitive, &inputs, representation),
        };
        self.give(value);
    }

    fn call_primitive(&mut self, primitive: Primitive, inputs: Values, result: Representation) -> Value {
        let callee = Callee::Routine(Routine::Primitive(primitive));
        let (failure, success) = self.add_call(callee, inputs, &[result], &[Counted]);
        self.fail_in(failure, self.graph[failure].parameters[0]);
        self.block = success;
        self.graph[success].parameters[0]
    }

    /// `NumberRoundToStep` with a step of 1. The primitive is called only where it is sure to fail.
    fn round_to_whole(&mut self, inputs: Values, rounding: Rounding) -> Value {
        let (number, largest) = (inputs[0], self.graph.word(((1u64 << 51) as f64).to_bits(), Number));
        let size = self.node(Primitive::NumberAbsolute, &[number], Number);
        let fits = self.node(Primitive::NumberLessOrEqual, &[size, largest], Plain);
        let fitting = self.fork(fits, true);
        self.graph[self.block].is_unlikely = true;
        self.call_primitive(Primitive::NumberRoundToStep, inputs, Number);
        self.block = fitting;
        self.node(Operation::Round(rounding), &[number], Number)
    }
}
