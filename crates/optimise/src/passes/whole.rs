//! Computes with integers where Numbers are provably whole.
//!
//! Each whole Number gets a twin that is an integer. Comparisons and indices use the twins, and a Number that is
//! still needed is converted from its twin, unless it may be -0.

use std::mem::take;

use rustc_hash::FxHashSet;
use strict_runtime::Primitive;
use strict_runtime::Representation::{Number, Plain};

use super::ranges::{self, Growing, Ranges, Whole};
use crate::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Node, Value, Values};
use crate::module::Module;
use crate::operation::{Integer, Operation};

/// The graphs are then no longer tidy.
pub(super) fn use_integers(module: &mut Module) {
    let flows: Vec<Flow> = module.graphs.iter().map(Flow::of).collect();
    let all = ranges::of_module(module, &flows);
    let are_whole = |values: &[Growing]| values.iter().map(|each| each.range.whole().is_some()).collect::<Vec<_>>();
    let of_parameters = |(graph, ranges): (&Graph, &Ranges)| {
        are_whole(&graph.parameters().iter().map(|parameter| ranges.values[parameter.index()]).collect::<Vec<_>>())
    };
    let whole_parameters: Vec<Vec<bool>> = module.graphs.iter().zip(&all).map(of_parameters).collect();
    for ((graph, flow), ranges) in module.graphs.iter_mut().zip(&flows).zip(&all) {
        let (homes, twins, whole_results) = (graph.homes(), vec![None; graph.nodes.len()], are_whole(&ranges.results));
        graph
            .results
            .iter_mut()
            .zip(&whole_results)
            .filter(|(_, is_whole)| **is_whole)
            .for_each(|(result, _)| *result = Plain);
        let mut pass =
            Pass { graph, flow, ranges, homes, twins, naturals: FxHashSet::default(), block: BlockId::ENTRY };
        let twinned: Vec<Vec<usize>> = pass.graph.block_ids().map(|id| pass.rewrite(id)).collect();
        for id in pass.graph.block_ids() {
            pass.block = id;
            let mut exit = take(&mut pass.graph[id].exit);
            let as_integers = exit.called_graph().map(|callee| &whole_parameters[callee.index()]);
            let as_integers = as_integers.or(matches!(exit, Exit::Return(_)).then_some(&whole_results));
            for (input, _) in
                exit.inputs_mut().iter_mut().zip(as_integers.into_iter().flatten()).filter(|(_, is_whole)| **is_whole)
            {
                *input = pass.twin(*input);
            }
            if let Exit::Jump(target, arguments) = &mut exit {
                let twins: Values =
                    twinned[target.index()].iter().map(|&position| pass.twin(arguments[position])).collect();
                arguments.extend(twins);
            }
            pass.graph[id].exit = exit;
        }
    }
}

struct Pass<'a> {
    graph: &'a mut Graph,
    flow: &'a Flow,
    ranges: &'a Ranges,
    homes: Vec<(BlockId, usize)>,
    twins: Vec<Option<Value>>,
    /// The integers that are not negative, of those that indices and positions became.
    naturals: FxHashSet<Value>,
    /// New nodes go to its end.
    block: BlockId,
}

impl Pass<'_> {
    fn whole(&self, value: Value) -> Option<Whole> {
        let range = self.ranges.within(self.flow, self.block, value);
        range.whole().filter(|_| self.graph[value].representation == Number)
    }

    fn twin(&mut self, value: Value) -> Value {
        match (self.twins[value.index()], self.graph.number_of(value)) {
            (Some(twin), _) => twin,
            (_, Some(number)) => self.graph.integer(number as i64),
            // What has no range is never computed.
            _ => self.graph.integer(0),
        }
    }

    fn node(&mut self, operation: impl Into<Operation>, inputs: &[Value]) -> Value {
        self.graph.append(self.block, operation, inputs, Plain)
    }

    fn convert_from(&mut self, value: Value, twin: Value) {
        self.graph[value] =
            Node { operation: Operation::ToNumber, inputs: Values::from_slice(&[twin]), representation: Number };
    }

    /// Gives the positions of the parameters of a join that now have twins after all the others.
    fn rewrite(&mut self, id: BlockId) -> Vec<usize> {
        self.block = id;
        let (nodes, mut twinned) = (take(&mut self.graph[id].nodes), Vec::new());
        for (position, parameter) in self.graph[id].parameters.clone().into_iter().enumerate() {
            let Some(whole) = self.whole(parameter) else { continue };
            let twin = self.graph.add(Operation::Parameter, &[], Plain);
            self.twins[parameter.index()] = Some(twin);
            if self.flow.is_join(self.graph, id) {
                twinned.push(position);
                self.graph[id].parameters.push(twin);
                self.graph[id].parameters[position] =
                    if whole.may_be_minus_zero { continue } else { self.graph.add(Operation::Parameter, &[], Number) };
            } else {
                self.graph[id].parameters[position] = twin;
            }
            self.convert_from(parameter, twin);
            self.graph[id].nodes.push(parameter);
        }
        for value in nodes {
            match self.whole(value) {
                Some(whole) => self.rewrite_whole(value, whole),
                None => {
                    self.rewrite_user(value);
                    self.graph[id].nodes.push(value);
                }
            }
        }
        twinned
    }

    fn rewrite_whole(&mut self, value: Value, whole: Whole) {
        let twin = self.computed_twin(value);
        if let (Some(twin), false) = (twin, whole.may_be_minus_zero) {
            self.convert_from(value, twin);
        }
        self.graph[self.block].nodes.push(value);
        self.twins[value.index()] = Some(twin.unwrap_or_else(|| self.node(Operation::Truncate, &[value])));
    }

    /// Gives nothing for a count that the runtime gives as a Number.
    fn computed_twin(&mut self, value: Value) -> Option<Value> {
        use Primitive::*;
        let Node { operation, inputs, .. } = self.graph[value].clone();
        let (left, right) = (inputs[0], inputs[inputs.len() - 1]);
        let Some(primitive) = operation.primitive() else { return Some(left) };
        let operation = match primitive {
            NumberAdd => Integer::Add,
            NumberSubtract => Integer::Subtract,
            NumberMultiply => Integer::Multiply,
            NumberModulo if self.whole(left)?.low >= 0 => Integer::Remainder,
            NumberModulo => Integer::SignedRemainder,
            NumberMinimum => Integer::Minimum,
            NumberMaximum => Integer::Maximum,
            NumberAnd | NumberOr | NumberXor => return Some(self.bitwise(primitive, left, right)),
            NumberFloor if self.graph[left].operation.primitive() == Some(NumberDivide) => {
                return Some(self.quotient(self.graph[left].inputs[0], self.graph[left].inputs[1]));
            }
            NumberFloor | NumberCeiling | NumberTruncated => return Some(self.twin(left)),
            NumberNegate | NumberAbsolute => {
                let inputs = [self.graph.integer(0), self.twin(left)];
                let negated = self.node(Integer::Subtract, &inputs);
                return Some(if primitive == NumberNegate {
                    negated
                } else {
                    self.node(Integer::Maximum, &[inputs[1], negated])
                });
            }
            _ => return None,
        };
        let twins = [self.twin(left), self.twin(right)];
        Some(self.node(operation, &twins))
    }

    /// Rounds down. A dividend that may be negative has a literal power of two as its divisor.
    fn quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let power = self.whole(divisor).filter(|it| it.low == it.high && (it.low as u64).is_power_of_two());
        let (operation, right) = match power {
            Some(power) => (Integer::ShiftRight, self.graph.integer(power.low.ilog2().into())),
            None => (Integer::Divide, self.twin(divisor)),
        };
        let left = self.twin(dividend);
        self.node(operation, &[left, right])
    }

    fn bitwise(&mut self, primitive: Primitive, left: Value, right: Value) -> Value {
        let bits = [left, right].map(|side| match self.whole(side) {
            Some(_) => self.twin(side),
            None => self.node(Operation::WholeBits, &[side]),
        });
        let operation = match primitive {
            Primitive::NumberAnd => Integer::And,
            Primitive::NumberOr => Integer::Or,
            _ => Integer::Xor,
        };
        self.node(operation, &bits)
    }

    /// Lets a node that is not whole itself use the twins of its inputs.
    fn rewrite_user(&mut self, value: Value) {
        use Primitive::*;
        let Node { operation, inputs, .. } = self.graph[value].clone();
        let (Some(&left), Some(&right)) = (inputs.first(), inputs.last()) else { return };
        let (operation, inputs): (Operation, Values) =
            match (operation.primitive(), self.whole(left), self.whole(right)) {
                (Some(primitive @ (NumberLess | NumberLessOrEqual | NumberEqual)), Some(_), Some(_)) => {
                    let comparison = match primitive {
                        NumberLess => Integer::Less.into(),
                        NumberLessOrEqual => Integer::LessOrEqual.into(),
                        _ => Operation::Same,
                    };
                    (comparison, [self.twin(left), self.twin(right)][..].into())
                }
                (Some(NumberLess), Some(_), None) if self.is_outside_loop(right) => {
                    (Integer::Less.into(), [self.twin(left), self.node(Operation::Ceiling, &[right])][..].into())
                }
                (Some(primitive @ (NumberAnd | NumberOr | NumberXor)), ..) => {
                    (Operation::ToNumber, [self.bitwise(primitive, left, right)][..].into())
                }
                (_, Some(_), _) if operation == Operation::Truncate => (Operation::Bits, [self.twin(left)][..].into()),
                _ if operation == Operation::Truncate && self.is_natural_quotient(left) => {
                    self.naturals.insert(value);
                    (
                        Operation::Bits,
                        [self.quotient(self.graph[left].inputs[0], self.graph[left].inputs[1])][..].into(),
                    )
                }
                _ if operation == Operation::Position && self.is_natural_index(left) => {
                    self.naturals.insert(value);
                    (Operation::Bits, [left][..].into())
                }
                // The check then looks like a comparison that the program may have made itself.
                _ if operation == Integer::Below.into() && self.is_natural_index(left) => {
                    (Integer::Less.into(), inputs)
                }
                _ => return,
            };
        if self.graph[value].operation == Operation::Truncate {
            self.twins[value.index()] = Some(left);
        }
        (self.graph[value].operation, self.graph[value].inputs) = (operation, inputs);
    }

    /// For the whole part of an index, `twins` has the Number that it came from.
    fn is_natural_index(&self, index: Value) -> bool {
        self.naturals.contains(&index)
            || self.graph.word_of(index).is_some_and(|word| word as i64 >= 0)
            || self.twins[index.index()].and_then(|number| self.whole(number)).is_some_and(|whole| whole.low >= 0)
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
