//! The computation of one element, as lanes that work on several at once.

use std::sync::Arc;

use strict_runtime::Representation::{Number, Plain};
use strict_runtime::{Placement, Primitive};

use crate::analysis::loops::UnitStepLoop;
use crate::graph::{BlockId, Graph, Value, Values};
use crate::operation::{Integer, Lane, Operation};

const MOST_LANES: usize = 48;
const MOST_TERMS: usize = 4;

pub(super) struct Kernel<'a> {
    homes: &'a [(BlockId, usize)],
    counted: &'a UnitStepLoop,
    counter: Value,
    lanes: Vec<Lane>,
    /// What each lane stands for.
    values: Vec<Value>,
    /// Each list that is read, with the position.
    pub reads: Vec<[Value; 2]>,
}

impl<'a> Kernel<'a> {
    /// Gives nothing unless lanes can compute the Number.
    pub fn of(graph: &Graph, homes: &'a [(BlockId, usize)], counted: &'a UnitStepLoop, number: Value) -> Option<Self> {
        let counter = graph[counted.head].parameters[counted.counter];
        let mut kernel = Kernel { homes, counted, counter, lanes: Vec::new(), values: Vec::new(), reads: Vec::new() };
        kernel.add(graph, number, 0).filter(|_| graph[number].representation == Number)?;
        Some(kernel)
    }

    pub fn is_outside(&self, value: Value) -> bool {
        self.homes.get(value.index()).is_none_or(|&(home, _)| home < self.counted.head)
    }

    /// Whether an integer is the counter, plus or minus others that are the same in each round.
    pub fn follows_counter(&self, graph: &Graph, mut integer: Value) -> bool {
        for _ in 0..MOST_TERMS {
            integer = match (&graph[integer].operation, &graph[integer].inputs[..]) {
                _ if integer == self.counter => return true,
                (Operation::Integer(Integer::Add | Integer::Subtract), &[rest, term]) if self.is_outside(term) => rest,
                (Operation::Integer(Integer::Add), &[term, rest]) if self.is_outside(term) => rest,
                _ => return false,
            };
        }
        false
    }

    /// What such an integer is in the first round, computed before the loop.
    pub fn first(&self, graph: &mut Graph, integer: Value) -> Value {
        if integer == self.counter {
            return self.counted.start(graph, self.counted.counter);
        }
        if self.is_outside(integer) {
            return integer;
        }
        let node = graph[integer].clone();
        let inputs: Values = node.inputs.iter().map(|&input| self.first(graph, input)).collect();
        graph.append(self.counted.entrance, node.operation, &inputs, Plain)
    }

    /// The lanes, and the inputs that they take.
    pub fn finish(&self, graph: &mut Graph) -> (Arc<[Lane]>, Values) {
        let mut inputs = Values::new();
        for (lane, &value) in self.lanes.iter().zip(&self.values) {
            let own = graph[value].inputs.clone();
            match lane {
                Lane::Fixed => inputs.push(value),
                Lane::Position => inputs.push(self.first(graph, own[0])),
                Lane::Element => inputs.extend([own[0], self.first(graph, own[1])]),
                Lane::Primitive(..) | Lane::Select(..) => {}
            }
        }
        (self.lanes[..].into(), inputs)
    }

    /// Gives the position of the lane that computes a Number or compares two, if one can.
    fn add(&mut self, graph: &Graph, value: Value, depth: usize) -> Option<usize> {
        use Primitive::*;
        if let Some(known) = self.values.iter().position(|&each| each == value) {
            return Some(known);
        }
        let (node, depth) = (&graph[value], depth + 1);
        let lane = match (&node.operation, &node.inputs[..]) {
            _ if self.lanes.len() + depth > MOST_LANES => return None,
            _ if self.is_outside(value) => Some(Lane::Fixed).filter(|_| node.representation == Number)?,
            (Operation::Element(Placement::WORD), &[list, position])
                if node.representation == Number && self.is_outside(list) && self.follows_counter(graph, position) =>
            {
                self.reads.push([list, position]);
                Lane::Element
            }
            (Operation::ToNumber, &[integer]) if self.follows_counter(graph, integer) => Lane::Position,
            (Operation::Select, &[condition, then, otherwise]) if node.representation == Number => {
                let condition = self.add(graph, condition, depth)?;
                Lane::Select(condition, self.add(graph, then, depth)?, self.add(graph, otherwise, depth)?)
            }
            (operation, &[left, .., right] | &[left @ right]) => match operation.primitive()? {
                primitive @ (NumberAdd | NumberSubtract | NumberMultiply | NumberDivide | NumberNegate
                | NumberAbsolute | NumberSquareRoot | NumberFloor | NumberCeiling | NumberTruncated
                | NumberMinimum | NumberMaximum | NumberLess | NumberLessOrEqual | NumberEqual) => {
                    Lane::Primitive(primitive, self.add(graph, left, depth)?, self.add(graph, right, depth)?)
                }
                _ => return None,
            },
            _ => return None,
        };
        self.lanes.push(lane);
        self.values.push(value);
        Some(self.lanes.len() - 1)
    }
}
