//! Computes with integers where Numbers are provably whole, as `ranges` finds them.
//!
//! Each whole Number gets a second value beside it, its *integer*. Arithmetic, comparisons and indices use those, and a
//! Number that is still needed is converted from its integer, unless it may be -0. The rest is left unused.

mod constraints;
mod heap;
mod integral;
mod ranges;
mod sums;

use std::mem::take;

use rustc_hash::FxHashSet;
use smallvec::smallvec;
use strict_runtime::Primitive;
use strict_runtime::Representation::{Number, Plain};

use self::ranges::{Growing, Ranges, Whole};
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Node, Value, Values};
use crate::module::Module;
use crate::operation::{Integer, Operation};
use crate::tidy::Unused;

pub(crate) fn run(module: &mut Module) {
    let flows: Vec<Flow> = module.graphs.iter().map(Flow::of).collect();
    let all = ranges::of_module(module, &flows);
    let is_whole = |known: &Growing| known.range.whole().is_some();
    let mut whole_parameters: Vec<Vec<bool>> = Vec::new();
    for (graph, ranges) in module.graphs.iter().zip(&all) {
        whole_parameters.push(graph.parameters().iter().map(|each| is_whole(&ranges.values[each.index()])).collect());
    }
    for ((graph, flow), ranges) in module.graphs.iter_mut().zip(&flows).zip(&all) {
        let whole_results: Vec<bool> = ranges.results.iter().map(is_whole).collect();
        for (result, &is_whole) in graph.results.iter_mut().zip(&whole_results) {
            if is_whole {
                *result = Plain;
            }
        }
        let mut rewriter = Rewriter {
            homes: graph.homes(),
            integers: vec![None; graph.nodes.len()],
            naturals: FxHashSet::default(),
            exact_bits: FxHashSet::default(),
            block: BlockId::ENTRY,
            graph,
            flow,
            ranges,
        };
        let doubled: Vec<Vec<usize>> = rewriter.graph.block_ids().map(|id| rewriter.rewrite(id)).collect();
        for id in rewriter.graph.block_ids() {
            rewriter.rewrite_exit(id, &doubled, &whole_parameters, &whole_results);
        }
        graph.tidy(Unused::Dropped);
    }
}

struct Rewriter<'a> {
    graph: &'a mut Graph,
    flow: &'a Flow,
    ranges: &'a Ranges,
    homes: Vec<(BlockId, usize)>,
    integers: Vec<Option<Value>>,
    /// The integers that are not negative, of those that indices and positions became.
    naturals: FxHashSet<Value>,
    /// The `Bitwise` nodes that have turned out to be always exact.
    exact_bits: FxHashSet<Value>,
    /// New nodes go to its end.
    block: BlockId,
}

impl Rewriter<'_> {
    fn whole(&self, value: Value) -> Option<Whole> {
        let range = self.ranges.within(self.flow, self.block, value);
        range.whole().filter(|_| self.graph[value].representation == Number)
    }

    fn integer(&mut self, value: Value) -> Value {
        match (self.integers[value.index()], self.graph.number_of(value)) {
            (Some(integer), _) => integer,
            (_, Some(number)) => self.graph.integer(number as i64),
            // What has no range is never computed.
            _ => self.graph.integer(0),
        }
    }

    fn node(&mut self, operation: impl Into<Operation>, inputs: &[Value]) -> Value {
        self.graph.append(self.block, operation, inputs, Plain)
    }

    fn convert_from(&mut self, value: Value, integer: Value) {
        self.graph[value] =
            Node { operation: Operation::ToNumber, inputs: Values::from_slice(&[integer]), representation: Number };
    }

    /// Gives the positions of the parameters of a join whose integers now follow all the others.
    fn rewrite(&mut self, id: BlockId) -> Vec<usize> {
        self.block = id;
        let nodes = take(&mut self.graph[id].nodes);
        let is_join = self.flow.is_join(self.graph, id);
        let mut doubled = Vec::new();
        for (position, parameter) in self.graph[id].parameters.clone().into_iter().enumerate() {
            let Some(whole) = self.whole(parameter) else { continue };
            let integer = self.graph.add(Operation::Parameter, &[], Plain);
            self.graph.locate_nodes_from(integer.index(), self.graph.location(parameter));
            self.integers[parameter.index()] = Some(integer);
            if is_join {
                doubled.push(position);
                self.graph[id].parameters.push(integer);
                if whole.may_be_minus_zero || whole.is_loaded {
                    if !whole.may_be_minus_zero && whole.high.max(-whole.low) <= ranges::LARGE / 2 {
                        self.graph.whole_totals.push(parameter);
                    }
                    continue;
                }
                // This only keeps the place, until tidying drops it with its arguments.
                self.graph[id].parameters[position] = self.graph.add(Operation::Parameter, &[], Number);
            } else {
                self.graph[id].parameters[position] = integer;
            }
            self.convert_from(parameter, integer);
            self.graph[id].nodes.push(parameter);
        }
        for value in nodes {
            let first_new = self.graph.nodes.len();
            if let Some(whole) = self.whole(value) {
                self.rewrite_whole(value, whole);
            } else {
                self.rewrite_user(value);
                self.graph[id].nodes.push(value);
            }
            self.graph.locate_nodes_from(first_new, self.graph.location(value));
        }
        doubled
    }

    /// A jump passes integers as well as its Numbers. A call or a return passes them instead.
    fn rewrite_exit(&mut self, id: BlockId, doubled: &[Vec<usize>], parameters: &[Vec<bool>], results: &[bool]) {
        let mut exit = take(&mut self.graph[id].exit);
        if let Exit::Jump(target, arguments) = &mut exit {
            for &position in &doubled[target.index()] {
                arguments.push(self.integer(arguments[position]));
            }
        }
        let are_whole = match exit.called_graph() {
            Some(callee) => &parameters[callee.index()],
            None if matches!(exit, Exit::Return(_)) => results,
            None => &[],
        };
        for (input, &is_whole) in exit.inputs_mut().iter_mut().zip(are_whole) {
            if is_whole {
                *input = self.integer(*input);
            }
        }
        self.graph[id].exit = exit;
    }

    fn rewrite_whole(&mut self, value: Value, whole: Whole) {
        let integer = self.computed_integer(value);
        if let Some(integer) = integer
            && !(whole.may_be_minus_zero || whole.is_loaded)
        {
            self.convert_from(value, integer);
        }
        self.graph[self.block].nodes.push(value);
        let conversion =
            if whole.high.max(-whole.low) <= ranges::LARGE { Operation::ToInteger } else { Operation::ToLargeInteger };
        self.integers[value.index()] = Some(integer.unwrap_or_else(|| self.node(conversion, &[value])));
    }

    /// Gives nothing for what comes as a Number: a count from the runtime, a part of an object, or a fraction that is rounded.
    fn computed_integer(&mut self, value: Value) -> Option<Value> {
        use Primitive::*;
        let Node { operation, inputs, .. } = self.graph[value].clone();
        let (left, right) = (inputs[0], inputs[inputs.len() - 1]);
        if let Operation::Round(_) = operation {
            return self.whole(left).map(|_| self.integer(left));
        }
        let Some(primitive) = operation.primitive() else { return Some(left).filter(|_| !operation.is_projection()) };
        let operation = match primitive {
            NumberAdd => Integer::Add,
            NumberSubtract => Integer::Subtract,
            NumberMultiply => Integer::Multiply,
            NumberModulo if self.whole(left).is_none() => {
                let divisor = self.integer(right);
                return Some(self.node(Operation::Remainder, &[left, divisor]));
            }
            NumberModulo if self.whole(left)?.low >= 0 => Integer::Remainder,
            NumberModulo => Integer::SignedRemainder,
            NumberMinimum => Integer::Minimum,
            NumberMaximum => Integer::Maximum,
            NumberAnd | NumberOr | NumberXor => return Some(self.bitwise(primitive, left, right)),
            NumberFloor if self.graph[left].operation.primitive() == Some(NumberDivide) => {
                return Some(self.quotient(self.graph[left].inputs[0], self.graph[left].inputs[1]));
            }
            NumberFloor | NumberCeiling | NumberTruncated => return Some(self.integer(left)),
            NumberNegate | NumberAbsolute => {
                let inputs = [self.graph.integer(0), self.integer(left)];
                let negated = self.node(Integer::Subtract, &inputs);
                return Some(if primitive == NumberNegate {
                    negated
                } else {
                    self.node(Integer::Maximum, &[inputs[1], negated])
                });
            }
            _ => return None,
        };
        let integers = [self.integer(left), self.integer(right)];
        Some(self.node(operation, &integers))
    }

    /// Rounds down. A dividend that may be negative has a literal power of two as its divisor.
    fn quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let power = self.whole(divisor).filter(|it| it.low == it.high && (it.low as u64).is_power_of_two());
        let (operation, right) = match power {
            Some(power) => (Integer::ShiftRight, self.graph.integer(power.low.ilog2().into())),
            None => (Integer::Divide, self.integer(divisor)),
        };
        let left = self.integer(dividend);
        self.node(operation, &[left, right])
    }

    /// The result of `and`, `or` or `xor` as an integer. It needs no check if the ranges show that it is exact.
    fn bitwise(&mut self, primitive: Primitive, left: Value, right: Value) -> Value {
        let sides = [left, right].map(|side| if self.whole(side).is_some() { self.integer(side) } else { side });
        // Of the whole Numbers up to 2^53, only that has a bit that `or` and `xor` can combine with too low a one.
        let is_small = |side| self.whole(side).is_some_and(|it| it.low >= -ranges::EXACT && it.high < ranges::EXACT);
        let is_mask = |side| {
            primitive == Primitive::NumberAnd && is_small(side) && self.whole(side).is_some_and(|it| it.low >= 0)
        };
        let is_exact = (is_small(left) && is_small(right)) || is_mask(left) || is_mask(right);
        if !is_exact || sides.iter().any(|&side| self.graph[side].representation == Number) {
            return self.node(Operation::Bitwise(primitive), &sides);
        }
        self.node(Integer::of_bitwise(primitive), &sides)
    }

    /// Lets a node that is not whole itself use the integers of its inputs.
    fn rewrite_user(&mut self, value: Value) {
        use Primitive::*;
        let Node { operation, inputs, .. } = self.graph[value].clone();
        let (Some(&left), Some(&right)) = (inputs.first(), inputs.last()) else { return };
        let (is_left_whole, is_right_whole) = (self.whole(left).is_some(), self.whole(right).is_some());
        let is_loaded = |side| self.whole(side).is_some_and(|whole| whole.is_loaded);
        let is_double = |side| is_loaded(side) || self.graph[side].operation.is_literal();
        let (are_doubles, is_left_loaded) = (is_double(left) && is_double(right), is_loaded(left));
        // `Bits` of a plain value is that value, and `simplify` drops it.
        let (operation, inputs): (Operation, Values) = match (&operation, operation.primitive()) {
            (_, Some(primitive)) if let Some(outcome) = self.known_order(primitive, left, right) => {
                (Operation::Bits, smallvec![self.graph.integer(outcome.into())])
            }
            (_, Some(primitive @ (NumberLess | NumberLessOrEqual | NumberEqual)))
                if is_left_whole && is_right_whole && !are_doubles =>
            {
                let comparison = match primitive {
                    NumberLess => Integer::Less.into(),
                    NumberLessOrEqual => Integer::LessOrEqual.into(),
                    _ => Operation::Same,
                };
                (comparison, smallvec![self.integer(left), self.integer(right)])
            }
            (_, Some(NumberLess)) if is_left_whole && !is_left_loaded && self.is_outside_loop(right) => {
                (Integer::Less.into(), smallvec![self.integer(left), self.node(Operation::Ceiling, &[right])])
            }
            (&Operation::Bitwise(primitive), _) => {
                let bits = self.bitwise(primitive, left, right);
                if self.graph[bits].operation != operation {
                    self.exact_bits.insert(value);
                }
                (Operation::Bits, smallvec![bits])
            }
            (Operation::Same, _) if self.exact_bits.contains(&left) => {
                (Operation::Bits, smallvec![self.graph.integer(0)])
            }
            (Operation::Truncate | Operation::ToInteger, _) if is_left_whole => {
                (Operation::Bits, smallvec![self.integer(left)])
            }
            (Operation::Truncate, _) if self.is_natural_quotient(left) => {
                self.naturals.insert(value);
                (Operation::Bits, smallvec![self.quotient(self.graph[left].inputs[0], self.graph[left].inputs[1])])
            }
            (Operation::Truncate, _) if let Some(index) = self.index_of_product(left) => {
                (Operation::Bits, smallvec![index])
            }
            (Operation::Position, _) if self.is_natural_index(left) => {
                self.naturals.insert(value);
                (Operation::Bits, smallvec![left])
            }
            // The check then looks like a comparison that the program may have made itself.
            (Operation::Integer(Integer::Below), _) if self.is_natural_index(left) => (Integer::Less.into(), inputs),
            _ => return,
        };
        if self.graph[value].operation == Operation::Truncate {
            self.integers[value.index()] = Some(left);
        }
        self.graph[value].operation = operation;
        self.graph[value].inputs = inputs;
    }

    /// For an index such as `row * side + column`.
    fn index_of_product(&mut self, index: Value) -> Option<Value> {
        let range_of = |value| self.ranges.within(self.flow, self.block, value);
        let (product, terms) = integral::split_index(self.graph, index, &range_of)?;
        let factors = [0, 1].map(|side| self.integer(self.graph[product].inputs[side]));
        let mut sum = self.node(Integer::SaturatingMultiply, &factors);
        for &(operation, term) in terms.iter().rev() {
            let term = self.integer(term);
            sum = self.node(operation, &[sum, term]);
        }
        Some(sum)
    }

    /// The outcome of `<` or `<=`, if the ranges decide it. So a constraint that always holds costs nothing.
    fn known_order(&self, primitive: Primitive, left: Value, right: Value) -> Option<bool> {
        let gap = match primitive {
            Primitive::NumberLess => 1,
            Primitive::NumberLessOrEqual => 0,
            _ => return None,
        };
        let (left, right) = (self.whole(left)?, self.whole(right)?);
        // A bound beyond `LARGE` stands for a counter, and is no number to compute with.
        let is_below = |one: i128, other: i128, gap| one.abs().max(other.abs()) <= ranges::LARGE && one + gap <= other;
        if is_below(left.high, right.low, gap) {
            return Some(true);
        }
        is_below(right.high, left.low, 1 - gap).then_some(false)
    }

    /// For the whole part of an index, `integers` has the Number that it came from.
    fn is_natural_index(&self, index: Value) -> bool {
        self.naturals.contains(&index)
            || self.graph.word_of(index).is_some_and(|word| word as i64 >= 0)
            || self.integers[index.index()].and_then(|number| self.whole(number)).is_some_and(|whole| whole.low >= 0)
    }

    /// Whether the whole part of a Number is the quotient of two integers that are not negative.
    fn is_natural_quotient(&self, number: Value) -> bool {
        let node = &self.graph[number];
        node.operation.primitive() == Some(Primitive::NumberDivide)
            && self.whole(node.inputs[0]).zip(self.whole(node.inputs[1])).is_some_and(|(dividend, divisor)| {
                dividend.low >= 0 && ranges::of_wholes(Primitive::NumberDivide, dividend, divisor).whole().is_some()
            })
    }

    fn is_outside_loop(&self, value: Value) -> bool {
        self.flow.head(self.block).is_some_and(|head| self.homes[value.index()].0 < head)
    }
}
