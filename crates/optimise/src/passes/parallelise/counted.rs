//! Recognises a loop whose remaining rounds can be counted at the start of any round.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use strict_runtime::Primitive;

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Value};
use crate::operation::{Integer, Operation};

pub(super) struct CountedLoop {
    /// In order, so the head comes first.
    pub blocks: Vec<BlockId>,
    /// Ends every round by choosing between `latch`, which jumps to the head, and `end`.
    pub test: BlockId,
    pub latch: BlockId,
    pub end: BlockId,
    pub counters: Vec<Counter>,
    pub bound: Bound,
    defined: FxHashSet<Value>,
}

/// A parameter of the head that moves by the same step in every round.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub parameter: Value,
    pub step: Value,
    pub next: Value,
}

/// The test compares `limit` with what the nodes of `chain` make of one counter's next value.
pub(super) struct Bound {
    pub counter: Value,
    pub chain: Vec<Value>,
    pub limit: Value,
    /// The loop goes on while the counter is above the limit.
    pub falls: bool,
}

impl CountedLoop {
    pub fn of(graph: &Graph, flow: &Flow, blocks: Vec<BlockId>) -> Option<CountedLoop> {
        let head = blocks[0];
        let &[_, latch] = flow.predecessors(head) else { return None };
        let &[test] = flow.predecessors(latch) else { return None };
        let Exit::Branch(goes_on, [taken, end]) = graph[test].exit else { return None };
        // The map and the fold run the latch after the last round too.
        let is_harmless = |&value: &Value| matches!(graph[value].operation, Operation::Record(_) | Operation::ToNumber);
        if taken != latch || blocks.binary_search(&end).is_ok() || !graph[latch].nodes.iter().all(is_harmless) {
            return None;
        }
        let defined: FxHashSet<Value> = blocks.iter().flat_map(|&id| graph[id].values()).collect();
        let carried = graph[head].parameters.iter().zip(graph[latch].exit.inputs());
        let mut counters: Vec<_> =
            carried.filter_map(|(&parameter, &next)| Counter::of(graph, &defined, parameter, next)).collect();
        let bound = Bound::of(graph, &defined, &counters, goes_on)?;
        // A Number that grows by other steps is a total, which rounds in its own way.
        let has_open_step = |counter: &Counter| graph.word_of(counter.step).is_none();
        let runs_either_way = counters.iter().any(|each| each.parameter == bound.counter && has_open_step(each));
        counters.retain(|counter| {
            counter.parameter == bound.counter
                || graph[counter.next].operation == Integer::Add.into()
                || graph.number_of(counter.step).map_or(runs_either_way, |step| step.abs() == 1.0)
        });
        Some(CountedLoop { blocks, test, latch, end, counters, bound, defined })
    }

    pub fn head(&self) -> BlockId {
        self.blocks[0]
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    pub fn defines(&self, value: Value) -> bool {
        self.defined.contains(&value)
    }

    pub fn counter(&self, parameter: Value) -> Option<Counter> {
        self.counters.iter().copied().find(|counter| counter.parameter == parameter)
    }

    /// Where the same round can go on after a block.
    pub fn onward(&self, graph: &Graph, block: BlockId) -> SmallVec<[BlockId; 2]> {
        let mut successors = graph[block].exit.successors();
        successors.retain(|&mut next| next != self.head() && self.contains(next));
        successors
    }
}

impl Counter {
    pub fn of(graph: &Graph, defined: &FxHashSet<Value>, parameter: Value, next: Value) -> Option<Counter> {
        let operation = &graph[next].operation;
        let adds = *operation == Integer::Add.into() || *operation == Primitive::NumberAdd.into();
        let (moving, step) = moving_and_fixed(&graph[next].inputs, defined)?;
        (adds && moving == parameter).then_some(Counter { parameter, step, next })
    }
}

impl Bound {
    fn of(graph: &Graph, defined: &FxHashSet<Value>, counters: &[Counter], goes_on: Value) -> Option<Bound> {
        let test = &graph[goes_on];
        if test.operation != Integer::Less.into() && test.operation != Primitive::NumberLess.into() {
            return None;
        }
        let (mut moving, limit) = moving_and_fixed(&test.inputs, defined)?;
        let (falls, mut chain) = (limit == test.inputs[0], Vec::new());
        loop {
            if let Some(counter) = counters.iter().find(|counter| counter.next == moving) {
                // Only a range that may run either way scales its counter, by its step.
                let is_scaled = chain.iter().any(|&link: &Value| graph[link].operation != Operation::ToNumber);
                let is_range = !is_scaled || graph.word_of(counter.step).is_none();
                return is_range.then_some(Bound { counter: counter.parameter, chain, limit, falls });
            }
            chain.insert(0, moving);
            let node = &graph[moving];
            moving = match &node.operation {
                Operation::ToNumber => node.inputs[0],
                other if *other == Integer::Multiply.into() || *other == Primitive::NumberMultiply.into() => {
                    moving_and_fixed(&node.inputs, defined)?.0
                }
                _ => return None,
            };
        }
    }
}

/// Of two inputs, the one that the loop defines and the one that it does not.
pub(super) fn moving_and_fixed(inputs: &[Value], defined: &FxHashSet<Value>) -> Option<(Value, Value)> {
    let &[left, right] = inputs else { return None };
    match (defined.contains(&left), defined.contains(&right)) {
        (true, false) => Some((left, right)),
        (false, true) => Some((right, left)),
        _ => None,
    }
}
