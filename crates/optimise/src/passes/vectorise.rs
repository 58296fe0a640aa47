//! Vectorises a loop that only computes a Number from its position and appends it.
//!
//! A `Map` node before the loop does most rounds two at a time, as far as none of them can fail. The loop itself stays,
//! and does the rest.

use std::sync::Arc;
use strict_runtime::Placement;

use strict_runtime::Primitive;
use strict_runtime::Representation::{Counted, Number, Plain};
use strict_runtime::native::Service;

use crate::analysis::flow::Flow;
use crate::analysis::loops::UnitStepLoop;
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;
use crate::operation::{Integer, Lane, Operation};

const MOST_LANES: usize = 48;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    let flow = Flow::of(graph);
    let homes = graph.homes();
    let presences = Presences::of(graph);
    let mut has_changed = false;
    for counted in UnitStepLoop::all(graph, &flow, &homes) {
        has_changed |= vectorise(graph, &flow, &homes, &presences, &counted).is_some();
    }
    has_changed
}

fn vectorise(
    graph: &mut Graph,
    flow: &Flow,
    homes: &[(BlockId, usize)],
    presences: &Presences,
    counted: &UnitStepLoop,
) -> Option<()> {
    // The loop has nothing but a counter from 0, and a list that `reserve` has given its room.
    let parameters = &graph[counted.head].parameters;
    if parameters.len() != 2 || graph.word_of(counted.start(graph, counted.counter)) != Some(0) {
        return None;
    }
    let (counter, list) = (parameters[counted.counter], 1 - counted.counter);
    let reserved = counted.start(graph, list);
    let append = &graph[graph[counted.latch].exit.inputs()[list]];
    if graph[reserved].operation != Service::Reserve.into()
        || append.operation != Primitive::ListAppend.into()
        || graph[append.inputs[1]].representation != Number
    {
        return None;
    }
    let is_outside = |value: Value| homes[value.index()].0 < counted.head;
    let lengths = checked_lengths(graph, flow, counted, &is_outside)?;
    let mut kernel = Kernel { graph, counter, lanes: Vec::new(), values: Vec::new(), inputs: Values::new() };
    kernel.add(append.inputs[1], &is_outside, 0)?;
    let Kernel { lanes, inputs, .. } = kernel;
    if inputs.iter().any(|&input| graph.is_counted(input) && !presences.is_object(graph, input)) {
        return None;
    }

    // The loop tests at its end, so it must be left at least one round.
    let [zero, minus_one, even] = [0, -1, !1].map(|integer| graph.integer(integer));
    let mut count = graph.append(counted.entrance, Integer::Add, &[graph[reserved].inputs[1], minus_one], Plain);
    let limits = lengths.into_iter().map(|length| (Integer::Minimum, length));
    for (operation, other) in limits.chain([(Integer::Maximum, zero), (Integer::And, even)]) {
        count = graph.append(counted.entrance, operation, &[count, other], Plain);
    }
    let inputs = [&[reserved, count], &inputs[..]].concat();
    let mapped = graph.append(counted.entrance, Operation::Map(Arc::from(lanes)), &inputs, Counted);
    let arguments = graph[counted.entrance].exit.inputs_mut();
    arguments[list] = mapped;
    arguments[counted.counter] = count;
    Some(())
}

/// The lengths that the counter is checked against. Gives nothing if the loop has an effect or any other branch.
fn checked_lengths(
    graph: &Graph,
    flow: &Flow,
    counted: &UnitStepLoop,
    is_outside: &dyn Fn(Value) -> bool,
) -> Option<Vec<Value>> {
    let counter = graph[counted.head].parameters[counted.counter];
    let mut lengths = Vec::new();
    for &block in &counted.blocks {
        if graph[block].nodes.iter().any(|&value| graph[value].operation.has_effect()) {
            return None;
        }
        match graph[block].exit {
            Exit::Jump(..) if block == counted.latch => {}
            Exit::Branch(_, [taken, _]) if taken == counted.latch => {}
            Exit::Branch(test, [_, refused]) if flow.is_cold(refused) => {
                let test = &graph[test];
                let is_check = matches!(test.operation, Operation::Integer(Integer::Below | Integer::Less));
                if !is_check || test.inputs[0] != counter || !is_outside(test.inputs[1]) {
                    return None;
                }
                lengths.push(test.inputs[1]);
            }
            _ => return None,
        }
    }
    Some(lengths)
}

/// The computation of one element, being put together.
struct Kernel<'a> {
    graph: &'a Graph,
    counter: Value,
    lanes: Vec<Lane>,
    /// What each lane stands for.
    values: Vec<Value>,
    inputs: Values,
}

impl Kernel<'_> {
    /// Gives the position of the lane that computes a Number, if one can.
    fn add(&mut self, value: Value, is_outside: &dyn Fn(Value) -> bool, depth: usize) -> Option<usize> {
        use Primitive::*;
        if let Some(known) = self.values.iter().position(|&each| each == value) {
            return Some(known);
        }
        let node = &self.graph[value];
        let lane = match (&node.operation, &node.inputs[..]) {
            _ if self.lanes.len() + depth > MOST_LANES => return None,
            _ if is_outside(value) => {
                self.inputs.push(value);
                Lane::Fixed
            }
            (Operation::Element(Placement::WORD), &[list, position])
                if position == self.counter && is_outside(list) =>
            {
                self.inputs.push(list);
                Lane::Element
            }
            (Operation::ToNumber, &[integer]) if integer == self.counter => Lane::Position,
            (operation, &[left, .., right] | &[left @ right]) => match operation.primitive()? {
                primitive @ (NumberAdd | NumberSubtract | NumberMultiply | NumberDivide | NumberNegate
                | NumberAbsolute | NumberSquareRoot | NumberFloor | NumberCeiling | NumberTruncated) => {
                    Lane::Primitive(
                        primitive,
                        self.add(left, is_outside, depth + 1)?,
                        self.add(right, is_outside, depth + 1)?,
                    )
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
