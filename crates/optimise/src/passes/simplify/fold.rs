//! Rules that compute a node while compiling, or turn it into a simpler one. Each keeps every bit of the result.

use crate::operation::SATURATED;
use smallvec::smallvec;
use strict_runtime::Representation::{Number, Plain};
use strict_runtime::{Primitive, Statics, UNSET_OBJECT, number};

use crate::analysis::presence::makes_object;
use crate::graph::{BlockId, Graph, Value};
use crate::operation::{Integer, Operation};

pub(crate) struct Folder<'a> {
    pub graph: &'a mut Graph,
    pub statics: &'a mut Statics,
    /// New nodes go to its end, and the folded one is to follow them.
    pub block: BlockId,
    /// How often each value is used, as far as that is known.
    pub uses: &'a [u32],
}

impl Folder<'_> {
    /// Gives a value that can stand for the node. It may also change the node instead.
    pub fn fold(&mut self, value: Value) -> Option<Value> {
        let node = &self.graph[value];
        let (&first, &last) = (node.inputs.first()?, node.inputs.last()?);
        match node.operation {
            Operation::Bits => self.bits(value, first),
            Operation::Same if self.graph.word_of(last).is_some() => {
                self.graph[value].inputs[0] = self.without_trace(first);
                self.same(self.graph[value].inputs[0], last)
            }
            Operation::Same => self.same(first, last),
            Operation::IsObject => {
                let literal = self.graph.word_of(first).map(|word| word > UNSET_OBJECT);
                self.truth(literal.or(makes_object(&self.graph[first].operation).then_some(true)))
            }
            Operation::Integer(operation) => self.integer(value, operation, first, last),
            Operation::ToNumber if self.graph[first].operation == Operation::ToInteger => {
                Some(self.graph[first].inputs[0])
            }
            Operation::Round(rounding) => {
                let rounded = number::round_to_step(self.graph.number_of(first)?, 1.0, rounding)?;
                Some(self.graph.word(rounded.to_bits(), Number))
            }
            Operation::ToNumber | Operation::Widen(_) => {
                self.integer_of(first).map(|integer| self.graph.word((integer as f64).to_bits(), Number))
            }
            Operation::Truncate | Operation::ToInteger
                if matches!(self.graph[first].operation, Operation::ToNumber | Operation::Widen(_)) =>
            {
                Some(self.graph[first].inputs[0])
            }
            Operation::Truncate | Operation::ToInteger => {
                self.graph.number_of(first).map(|index| self.graph.integer(number::truncate(index)))
            }
            Operation::Position => self.position(value, first, last),
            Operation::TooDeep(levels) => self.too_deep(value, levels, first),
            ref operation => match operation.primitive().filter(|primitive| primitive.is_arithmetic()) {
                Some(primitive) => self.arithmetic(value, primitive, first, last),
                None => self.fold_object(value),
            },
        }
    }

    pub fn integer_of(&self, value: Value) -> Option<i64> {
        self.graph.word_of(value).map(|word| word as i64)
    }

    pub fn truth(&mut self, truth: Option<bool>) -> Option<Value> {
        truth.map(|truth| self.graph.integer(truth.into()))
    }

    /// Changes the node, and folds that.
    pub fn rewrite(&mut self, value: Value, operation: impl Into<Operation>, inputs: &[Value]) -> Option<Value> {
        (self.graph[value].operation, self.graph[value].inputs) = (operation.into(), inputs.into());
        self.fold(value)
    }

    fn bits(&mut self, value: Value, mut input: Value) -> Option<Value> {
        if self.graph[input].operation == Operation::Bits {
            input = self.graph[input].inputs[0];
        }
        let wanted = self.graph[value].representation;
        let literal = self.graph.word_of(input).map(|word| self.graph.word(word, wanted));
        literal.or((self.graph[input].representation == wanted).then_some(input))
    }

    fn same(&mut self, left: Value, right: Value) -> Option<Value> {
        let is_made = |value: Value| {
            let operation = &self.graph[value].operation;
            makes_object(operation)
                || matches!(operation, Operation::ToNumber | Operation::Widen(_) | Operation::Round(_))
        };
        let outcome = match (self.graph.word_of(left), self.graph.word_of(right)) {
            (Some(left), Some(right)) => Some(left == right),
            (None, Some(word)) if is_made(left) && (self.graph.is_counted(left) || f64::from_bits(word).is_nan()) => {
                Some(false)
            }
            _ => (left == right).then_some(true),
        };
        self.truth(outcome)
    }

    /// A value as another plus a literal.
    fn offset(&self, value: Value) -> (Value, i64) {
        match self.graph.base_and_offset(value) {
            (Some(base), offset) => (base, offset),
            (None, _) => (value, 0),
        }
    }

    fn integer(&mut self, value: Value, operation: Integer, left: Value, right: Value) -> Option<Value> {
        use Integer::*;
        let ((left_base, left_offset), (right_base, right_offset)) = (self.offset(left), self.offset(right));
        match (operation, self.integer_of(left), self.integer_of(right)) {
            (_, Some(left), Some(right)) => operation.compute(left, right).map(|result| self.graph.integer(result)),
            (Add | Multiply, Some(_), None) => self.rewrite(value, operation, &[right, left]),
            (Add, _, Some(0)) | (Multiply | Divide, _, Some(1)) => Some(left),
            (Subtract, _, Some(amount)) => {
                let negated = self.graph.integer(-amount);
                self.rewrite(value, Add, &[left, negated])
            }
            (Add, _, Some(amount)) if left_base != left => {
                let sum = self.graph.integer(left_offset + amount);
                self.rewrite(value, Add, &[left_base, sum])
            }
            (Less | LessOrEqual | Subtract, ..) if left_base == right_base => {
                operation.compute(left_offset, right_offset).map(|result| self.graph.integer(result))
            }
            _ => None,
        }
    }

    fn position(&mut self, value: Value, index: Value, length: Value) -> Option<Value> {
        match self.integer_of(index)? {
            0.. | i64::MIN => Some(index),
            _ => self.rewrite(value, Integer::Add, &[length, index]),
        }
    }

    fn too_deep(&mut self, value: Value, levels: u32, depth: Value) -> Option<Value> {
        let (base, offset) = self.offset(depth);
        let node = &mut self.graph[value];
        (node.operation, node.inputs) = (Operation::TooDeep((i64::from(levels) - offset) as u32), smallvec![base]);
        self.truth(self.integer_of(depth).map(|depth| depth < levels.into()))
    }

    fn arithmetic(&mut self, value: Value, primitive: Primitive, left: Value, right: Value) -> Option<Value> {
        use Primitive::*;
        let words: Option<Vec<_>> = self.graph[value].inputs.iter().map(|&input| self.graph.word_of(input)).collect();
        if let Some(words) = words {
            return strict_runtime::compute(primitive, &words)
                .map(|word| self.graph.word(word, self.graph[value].representation));
        }
        let is = |input: Value, number: f64| self.graph.word_of(input) == Some(number.to_bits());
        let is_rounded = |input: Value| {
            matches!(self.graph[input].operation.primitive(), Some(NumberFloor | NumberCeiling | NumberTruncated))
        };
        // Adding 0 takes the sign from -0.
        let is_whole = is_rounded(left)
            || self.graph[left].operation.primitive() == Some(NumberAdd)
                && is_rounded(self.graph[left].inputs[0])
                && is(self.graph[left].inputs[1], 0.0);
        match primitive {
            NumberMultiply | NumberDivide if is(right, 1.0) => Some(left),
            NumberMultiply if is(left, 1.0) => Some(right),
            NumberPower if is(right, 2.0) => self.rewrite(value, NumberMultiply, &[left, left]),
            NumberFloor | NumberCeiling | NumberTruncated if is_whole => Some(left),
            BooleanEqual if self.integer_of(right) == Some(0) => self.rewrite(value, BooleanNot, &[left]),
            BooleanEqual if self.integer_of(right) == Some(1) && self.graph[left].representation == Plain => Some(left),
            _ => None,
        }
    }
}

impl Integer {
    /// Gives nothing where the inputs are such that the code cannot be reached.
    fn compute(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Integer::Add => left.checked_add(right),
            Integer::Subtract => left.checked_sub(right),
            Integer::Multiply => left.checked_mul(right),
            Integer::SaturatingMultiply => left.checked_mul(right).filter(|it| it.unsigned_abs() < SATURATED as u64),
            Integer::Divide => left.checked_div(right),
            Integer::Remainder | Integer::SignedRemainder => left.checked_rem(right),
            Integer::ShiftRight => left.checked_shr(right as u32),
            Integer::And => Some(left & right),
            Integer::Or => Some(left | right),
            Integer::Xor => Some(left ^ right),
            Integer::Minimum => Some(left.min(right)),
            Integer::Maximum => Some(left.max(right)),
            Integer::Less => Some((left < right).into()),
            Integer::LessOrEqual => Some((left <= right).into()),
            Integer::Below => Some(((left as u64) < right as u64).into()),
        }
    }
}
