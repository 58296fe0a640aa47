//! Counted loops that append to a list in every round: they get their room at once, and pure maps work in pairs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use strict_runtime::Primitive;
use strict_runtime::Representation::{Counted, Number, Plain};
use strict_runtime::native::Service;

use crate::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Value, Values};
use crate::operation::{Integer, Lane, Operation};
use crate::presence::Presences;

/// A loop may fail long before its end, so it gets no more room than this in advance.
const MOST_RESERVED: i64 = 1 << 24;
const MOST_JOINS: u32 = 4;
const MOST_LANES: usize = 48;

/// A loop that runs `counter` up in ones while it is below `end`, and is otherwise only left by an error.
struct Counting {
    head: BlockId,
    /// The blocks that jump to the head: from outside, and from within.
    entrance: BlockId,
    latch: BlockId,
    /// The position among the head's parameters.
    counter: usize,
    end: Value,
    blocks: Vec<BlockId>,
}

pub(super) fn prepare_collecting_loops(graph: &mut Graph) {
    let flow = Flow::of(graph);
    let mut members: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    for id in graph.block_ids() {
        for head in std::iter::successors(flow.head(id), |&head| flow.outer_head(head)) {
            members.entry(head).or_default().push(id);
        }
    }
    if members.is_empty() {
        return;
    }
    let (homes, presences) = (graph.homes(), Presences::of(graph));
    for head in graph.block_ids() {
        let Some(counting) = members.remove(&head).and_then(|blocks| Counting::of(graph, &flow, &homes, head, blocks))
        else {
            continue;
        };
        for position in 0..graph[head].parameters.len() {
            let (list, next) = (graph[head].parameters[position], graph[counting.latch].exit.inputs()[position]);
            if graph.is_counted(list) && is_appended_to(graph, &flow, &homes, next, list, MOST_JOINS) {
                let rounds = counting.reserve(graph, position);
                counting.map_in_pairs(graph, &flow, &homes, &presences, position, rounds);
            }
        }
    }
}

/// Whether `value` is `list` with at least one more element, on every path.
fn is_appended_to(
    graph: &Graph,
    flow: &Flow,
    homes: &[(BlockId, usize)],
    value: Value,
    list: Value,
    joins: u32,
) -> bool {
    let Some(&(home, position)) = homes.get(value.index()) else { return false };
    match graph[value].operation {
        Operation::Parameter => {
            let is_appended = |argument| is_appended_to(graph, flow, homes, argument, list, joins - 1);
            joins > 0
                && flow.is_join(graph, home)
                && !flow.is_head(home)
                && flow.arguments(graph, home, position).all(is_appended)
        }
        ref operation => operation.primitive() == Some(Primitive::ListAppend) && graph[value].inputs[0] == list,
    }
}

impl Counting {
    fn of(
        graph: &Graph,
        flow: &Flow,
        homes: &[(BlockId, usize)],
        head: BlockId,
        blocks: Vec<BlockId>,
    ) -> Option<Counting> {
        let &[entrance, latch] = flow.predecessors(head) else { return None };
        let (goes_on, true) = flow.condition(graph, latch)? else { return None };
        let (Operation::Integer(Integer::Less), &[next, end]) = (&graph[goes_on].operation, &graph[goes_on].inputs[..])
        else {
            return None;
        };
        let counter = graph[latch].exit.inputs().iter().position(|&argument| argument == next)?;
        let counts = graph[next].operation == Integer::Add.into()
            && graph[next].inputs[0] == graph[head].parameters[counter]
            && graph.word_of(graph[next].inputs[1]) == Some(1);
        let successors = blocks.iter().flat_map(|&block| graph[block].exit.successors());
        let exits = successors.filter(|&block| !flow.is_cold(block) && !flow.is_in_loop(block, head)).count();
        (counts && exits == 1 && homes[end.index()].0 < head).then_some(Counting {
            head,
            entrance,
            latch,
            counter,
            end,
            blocks,
        })
    }

    fn start(&self, graph: &Graph, position: usize) -> Value {
        graph[self.entrance].exit.inputs()[position]
    }

    /// Gives the number of rounds for which there is now room, which may be less than 1.
    fn reserve(&self, graph: &mut Graph, list: usize) -> Value {
        let (first, most) = (self.start(graph, self.counter), graph.integer(MOST_RESERVED));
        // The end may be any integer, so it is brought near the start before they are subtracted.
        let furthest = graph.append(self.entrance, Integer::Add, &[first, most], Plain);
        let end = graph.append(self.entrance, Integer::Minimum, &[self.end, furthest], Plain);
        let end = graph.append(self.entrance, Integer::Maximum, &[end, first], Plain);
        let rounds = graph.append(self.entrance, Integer::Subtract, &[end, first], Plain);
        let roomy = graph.append(self.entrance, Service::Reserve, &[self.start(graph, list), rounds], Counted);
        graph[self.entrance].exit.inputs_mut()[list] = roomy;
        rounds
    }

    /// Does all rounds but the last few before the loop, as far as they cannot fail. The loop itself does the rest.
    fn map_in_pairs(
        &self,
        graph: &mut Graph,
        flow: &Flow,
        homes: &[(BlockId, usize)],
        presences: &Presences,
        list: usize,
        rounds: Value,
    ) -> Option<()> {
        let (counter, first) = (graph[self.head].parameters[self.counter], self.start(graph, self.counter));
        let append = graph[self.latch].exit.inputs()[list];
        let is_outside = |value: Value| homes[value.index()].0 < self.head;
        let is_simple = graph[self.head].parameters.len() == 2 && graph.word_of(first) == Some(0);
        if !is_simple
            || graph[append].operation == Operation::Parameter
            || graph[graph[append].inputs[1]].representation != Number
        {
            return None;
        }
        let mut lengths = Vec::new();
        for &block in &self.blocks {
            match graph[block].exit {
                _ if graph[block].nodes.iter().any(|&value| graph[value].operation.has_effect()) => return None,
                Exit::Jump(..) if block == self.latch => {}
                Exit::Branch(_, [taken, _]) if taken == self.latch => {}
                Exit::Branch(test, [_, refused])
                    if flow.is_cold(refused)
                        && matches!(graph[test].operation, Operation::Integer(Integer::Below | Integer::Less)) =>
                {
                    let &[position, length] = &graph[test].inputs[..] else { return None };
                    lengths.push(Some(length).filter(|&length| position == counter && is_outside(length))?);
                }
                _ => return None,
            }
        }
        let mut kernel = Kernel { graph, counter, lanes: Vec::new(), values: Vec::new(), inputs: Values::new() };
        kernel.add(graph[append].inputs[1], &is_outside, 0)?;
        let Kernel { lanes, inputs, .. } = kernel;
        if inputs.iter().any(|&input| graph.is_counted(input) && !presences.is_object(graph, input)) {
            return None;
        }
        let [zero, minus_one, even] = [0, -1, !1].map(|integer| graph.integer(integer));
        let mut count = graph.append(self.entrance, Integer::Add, &[rounds, minus_one], Plain);
        let limits = lengths.into_iter().map(|length| (Integer::Minimum, length));
        for (operation, other) in limits.chain([(Integer::Maximum, zero), (Integer::And, even)]) {
            count = graph.append(self.entrance, operation, &[count, other], Plain);
        }
        let inputs = [&[self.start(graph, list), count], &inputs[..]].concat();
        let mapped = graph.append(self.entrance, Operation::Map(Arc::from(lanes)), &inputs, Counted);
        let arguments = graph[self.entrance].exit.inputs_mut();
        (arguments[list], arguments[self.counter]) = (mapped, count);
        Some(())
    }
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
            (Operation::Element, &[list, position]) if position == self.counter && is_outside(list) => {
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
