//! Vectorises a short loop that appends to a list, stores into one, or adds up whole Numbers.
//!
//! A node with a `Kernel` goes before the loop, and does most rounds, several at a time, as far as none of them fails.
//! The loop itself stays. It does the rest, and so raises every error.

mod elements;
mod lanes;
mod round;

use std::sync::Arc;

use strict_runtime::Representation::{Counted, Number, Plain};
use strict_runtime::native::Service;
use strict_runtime::{Placement, Primitive};

use crate::analysis::flow::Flow;
use crate::analysis::loops::UnitStepLoop;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::kernel::{FEWEST_ROUNDS, Kernel, NO_SUM, ROUNDS_AT_ONCE};
use crate::module::Module;
use crate::operation::{Integer, Operation, Part};
use lanes::Typed;
use round::Round;

/// A longer round is better left for threads.
const MOST_NODES: usize = 96;
/// Each takes a kernel of its own.
const MOST_TOTALS: usize = 4;
const MOST_TERMS: usize = 4;

/// A kernel, and what its inputs stand for.
type Plan = (Kernel, Vec<(Option<Value>, Value)>);

/// An innermost loop without calls.
struct Loop<'a> {
    flow: &'a Flow,
    homes: &'a [(BlockId, usize)],
    counted: UnitStepLoop,
    /// The positions of the head's parameters that count up in ones, and of the others.
    counters: Vec<usize>,
    carried: Vec<usize>,
}

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    each_loop(&mut module[id], |graph, found| {
        if found.nodes(graph).any(|(_, node)| graph[node].operation.has_effect()) {
            return None;
        }
        found.vectorise_appends(graph).or_else(|| found.vectorise_sums(graph))
    })
}

/// Only the fast version of a loop has stores that need no check, so this follows their making.
pub(crate) fn run_on_stores(module: &mut Module, id: GraphId) -> bool {
    each_loop(&mut module[id], |graph, found| found.vectorise_stores(graph))
}

/// `vectorise` gives the number of rounds that its nodes have done.
fn each_loop(graph: &mut Graph, vectorise: fn(&mut Graph, &Loop) -> Option<Value>) -> bool {
    let (flow, homes) = (Flow::of(graph), graph.homes());
    let mut has_changed = false;
    for counted in UnitStepLoop::all(graph, &flow, &homes) {
        if let Some(found) = Loop::of(graph, &flow, &homes, counted)
            && let Some(done) = vectorise(graph, &found)
        {
            for &counter in &found.counters {
                found.add_to_start(graph, counter, done);
            }
            has_changed = true;
        }
    }
    has_changed
}

impl<'a> Loop<'a> {
    fn of(graph: &Graph, flow: &'a Flow, homes: &'a [(BlockId, usize)], counted: UnitStepLoop) -> Option<Loop<'a>> {
        let is_plain = |&id: &BlockId| {
            flow.head(id) == Some(counted.head) && !flow.is_cold(id) && !matches!(graph[id].exit, Exit::Call(_))
        };
        let [start, end] = [counted.start(graph, counted.counter), counted.end].map(|it| graph.base_and_offset(it));
        let is_brief = start.0 == end.0 && end.1.saturating_sub(start.1) <= FEWEST_ROUNDS;
        if is_brief || !counted.blocks.iter().all(is_plain) {
            return None;
        }
        let (parameters, next) = (&graph[counted.head].parameters, graph[counted.latch].exit.inputs());
        let counts = |&position: &usize| graph.base_and_offset(next[position]) == (Some(parameters[position]), 1);
        let (counters, carried) = (0..parameters.len()).partition(counts);
        let found = Loop { flow, homes, counted, counters, carried };
        (found.nodes(graph).count() <= MOST_NODES).then_some(found)
    }

    fn nodes(&self, graph: &Graph) -> impl Iterator<Item = (BlockId, Value)> {
        self.counted.blocks.iter().flat_map(|&id| graph[id].nodes.iter().map(move |&node| (id, node)))
    }

    fn contains(&self, block: BlockId) -> bool {
        self.flow.head(block) == Some(self.counted.head)
    }

    fn is_outside(&self, value: Value) -> bool {
        self.homes.get(value.index()).is_none_or(|&(home, _)| home < self.counted.head)
    }

    fn scalar_cost(&self, graph: &Graph) -> usize {
        let cost_of = |(_, node): (BlockId, Value)| match graph[node].operation {
            // It checks the owner and the room, and stores the length.
            ref operation if operation.appends() => 5 + graph[node].inputs.len(),
            Operation::Integer(Integer::Divide | Integer::Remainder) | Operation::Select => 3,
            _ => 1,
        };
        self.nodes(graph).map(cost_of).sum::<usize>() + self.counted.blocks.len()
    }

    /// An integer that is a counter, plus or minus others that are the same in each round. For a `Position` that is
    /// its index, since a kernel runs only where no such integer is negative.
    fn counting(&self, graph: &Graph, mut integer: Value) -> Option<Value> {
        if graph[integer].operation == Operation::Position {
            integer = graph[integer].inputs[0];
        }
        let mut rest = integer;
        for _ in 0..MOST_TERMS {
            rest = match (&graph[rest].operation, &graph[rest].inputs[..]) {
                _ if self.counter_position(graph, rest).is_some() => return Some(integer),
                (Operation::Integer(Integer::Add | Integer::Subtract), &[rest, term]) if self.is_outside(term) => rest,
                (Operation::Integer(Integer::Add), &[term, rest]) if self.is_outside(term) => rest,
                _ => return None,
            };
        }
        None
    }

    fn counter_position(&self, graph: &Graph, value: Value) -> Option<usize> {
        self.counters.iter().copied().find(|&position| graph[self.counted.head].parameters[position] == value)
    }

    /// What such an integer is in the first round, computed before the loop.
    fn first(&self, graph: &mut Graph, integer: Value) -> Value {
        if let Some(position) = self.counter_position(graph, integer) {
            return self.counted.start(graph, position);
        }
        if self.is_outside(integer) {
            return integer;
        }
        let node = graph[integer].clone();
        let inputs: Values = node.inputs.iter().map(|&input| self.first(graph, input)).collect();
        self.before(graph, node.operation, &inputs)
    }

    fn before(&self, graph: &mut Graph, operation: impl Into<Operation>, inputs: &[Value]) -> Value {
        graph.append(self.counted.entrance, operation, inputs, Plain)
    }

    fn add_to_start(&self, graph: &mut Graph, position: usize, integer: Value) {
        let (entrance, start) = (self.counted.entrance, self.counted.start(graph, position));
        let sum = if graph[start].representation == Number {
            let number = graph.append(entrance, Operation::ToNumber, &[integer], Number);
            graph.append(entrance, Primitive::NumberAdd, &[start, number], Number)
        } else {
            self.before(graph, Integer::Add, &[start, integer])
        };
        graph[entrance].exit.inputs_mut()[position] = sum;
    }

    /// With the narrowest lanes that can hold what `write` asks for, since a vector has the most of those.
    fn plan(&self, graph: &Graph, write: impl Fn(&mut Round) -> Option<()>) -> Option<Plan> {
        [4, 8].into_iter().find_map(|lane_bytes| {
            let mut round = Round::new(graph, self, lane_bytes);
            write(&mut round)?;
            round.finish()
        })
    }

    /// How many of the rounds a kernel is offered. The loop tests at its end, so it must be left at least one.
    fn offered_rounds(&self, graph: &mut Graph) -> Value {
        let [minus_one, whole] = [-1, -ROUNDS_AT_ONCE].map(|integer| graph.integer(integer));
        let start = self.counted.start(graph, self.counted.counter);
        // The end may be any integer. If the difference wraps, it is negative, and the node does nothing.
        let end = self.before(graph, Integer::Maximum, &[self.counted.end, start]);
        let rounds = self.before(graph, Integer::Subtract, &[end, start]);
        let all_but_one = self.before(graph, Integer::Add, &[rounds, minus_one]);
        self.before(graph, Integer::And, &[all_but_one, whole])
    }

    /// The inputs of a kernel's node.
    fn arguments(&self, graph: &mut Graph, rounds: Value, inputs: &[(Option<Value>, Value)]) -> Values {
        let mut arguments = Values::from_slice(&[rounds]);
        for &(list, value) in inputs {
            arguments.extend(list);
            arguments.push(self.first(graph, value));
        }
        arguments
    }

    /// For a loop that carries nothing but a list, to which `reserve` has given its room.
    fn vectorise_appends(&self, graph: &mut Graph) -> Option<Value> {
        let &[position] = &self.carried[..] else { return None };
        let list = self.counted.start(graph, position);
        let append = &graph[graph[self.counted.latch].exit.inputs()[position]];
        let places = match &append.operation {
            Operation::Append(places) => &places[..],
            operation if operation.appends() => &[Placement::WORD],
            _ => return None,
        };
        if graph[list].operation != Service::Reserve.into()
            || append.inputs[0] != graph[self.counted.head].parameters[position]
        {
            return None;
        }
        let (kernel, mut inputs) = self.plan(graph, |round| {
            round.growing_list(list, places[0].stride);
            let parts = places.iter().zip(&append.inputs[1..]).map(|(&place, &part)| Some((place, round.value(part)?)));
            let parts: Vec<_> = parts.collect::<Option<_>>()?;
            round.lanes.store(&parts)
        })?;
        let (rounds, length) = (self.offered_rounds(graph), self.before(graph, Operation::Length, &[list]));
        inputs[0].1 = length;
        let arguments = self.arguments(graph, rounds, &inputs);
        let longer = graph.append(self.counted.entrance, Operation::Map(Arc::new(kernel)), &arguments, Counted);
        graph[self.counted.entrance].exit.inputs_mut()[position] = longer;
        let new_length = self.before(graph, Operation::Length, &[longer]);
        Some(self.before(graph, Integer::Subtract, &[new_length, length]))
    }

    /// For a loop that carries nothing but totals. Whole Numbers give the same total in any order.
    fn vectorise_sums(&self, graph: &mut Graph) -> Option<Value> {
        if !(1..=MOST_TOTALS).contains(&self.carried.len()) {
            return None;
        }
        let plan_of = |&position: &usize| {
            let (total, next) =
                (graph[self.counted.head].parameters[position], graph[self.counted.latch].exit.inputs()[position]);
            if graph[total].representation != Plain && !graph.whole_totals.contains(&total) {
                return None;
            }
            self.plan(graph, |round| {
                let Typed::Whole(term) = round.term(total, next)? else { return None };
                round.lanes.kernel.terms = Some(term.vector);
                round.lanes.kernel.scalar_cost /= self.carried.len();
                (term.low >= 0 || !round.lanes.is_narrow()).then_some(())
            })
        };
        let plans: Vec<Plan> = self.carried.iter().map(plan_of).collect::<Option<_>>()?;
        let (rounds, [zero, no_sum]) = (self.offered_rounds(graph), [0, NO_SUM].map(|integer| graph.integer(integer)));
        let (mut sums, mut refusals) = (Vec::new(), Vec::new());
        for (kernel, inputs) in plans {
            let arguments = self.arguments(graph, rounds, &inputs);
            let sum = self.before(graph, Operation::Sum(Arc::new(kernel)), &arguments);
            sums.push(sum);
            refusals.push(self.before(graph, Operation::Same, &[sum, no_sum]));
        }
        let is_refused = refusals.into_iter().reduce(|one, other| self.before(graph, Integer::Or, &[one, other]))?;
        for (&position, sum) in self.carried.iter().zip(sums) {
            let added = self.before(graph, Operation::Select, &[is_refused, zero, sum]);
            self.add_to_start(graph, position, added);
        }
        Some(self.before(graph, Operation::Select, &[is_refused, zero, rounds]))
    }

    /// For a loop whose only effects are stores into one element.
    fn vectorise_stores(&self, graph: &mut Graph) -> Option<Value> {
        let place_of = |node: Value| match &graph[node].operation {
            Operation::Store(path) if let [Part::Element(place)] = path[..] => Some(place),
            _ => None,
        };
        let stores: Vec<_> = self.nodes(graph).filter(|&(_, node)| graph[node].operation.has_effect()).collect();
        let &(_, first_store) = stores.first().filter(|_| self.carried.is_empty())?;
        let (stride, &[list, _, position]) = (place_of(first_store)?.stride, &graph[first_store].inputs[..]) else {
            return None;
        };
        let (kernel, inputs) = self.plan(graph, |round| {
            round.list(list, position, stride)?;
            let mut parts: Vec<(Placement, Typed)> = Vec::new();
            for &(block, store) in &stores {
                let (place, inputs) = (place_of(store)?, &graph[store].inputs);
                if round.list(inputs[0], inputs[2], stride)? != 0 {
                    return None;
                }
                let old = parts.iter().position(|part| part.0 == place).map(|earlier| parts.remove(earlier).1);
                parts.push((place, round.after_store(block, place, inputs[1], old)?));
            }
            round.lanes.store(&parts)
        })?;
        // A kernel loads before it stores, and for several rounds. So a round may read of the stored list only
        // the parts of its own element that it has not yet stored.
        let mut stored = Vec::new();
        for (_, node) in self.nodes(graph) {
            stored.extend(place_of(node));
            if matches!(graph[node].operation, Operation::Element(place) if stored.contains(&place) && graph[node].inputs[0] == list)
            {
                return None;
            }
        }
        let others: Vec<Value> = inputs[1..].iter().filter_map(|&(other, _)| other).collect();
        if others.contains(&list) {
            return None;
        }
        let (mut rounds, zero) = (self.offered_rounds(graph), graph.integer(0));
        // Two rows of one table may turn out to be the same.
        for other in others {
            let is_same = self.before(graph, Operation::Same, &[other, list]);
            rounds = self.before(graph, Operation::Select, &[is_same, zero, rounds]);
        }
        let arguments = self.arguments(graph, rounds, &inputs);
        Some(self.before(graph, Operation::MapInPlace(Arc::new(kernel)), &arguments))
    }
}
