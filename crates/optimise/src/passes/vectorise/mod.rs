//! Vectorises a loop that only computes a Number from its position, and appends or stores it.
//!
//! A `Map` or `MapInPlace` node before the loop does most rounds, several at a time, as far as none of them can fail.
//! The loop itself stays, and does the rest.

mod kernel;

use strict_runtime::Representation::{Counted, Plain};
use strict_runtime::native::Service;
use strict_runtime::{Placement, Primitive};

use crate::analysis::flow::Flow;
use crate::analysis::loops::UnitStepLoop;
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::{ELEMENTS_PER_ROUND, Integer, Operation, Part};
use kernel::Kernel;

type Homes = [(BlockId, usize)];

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    each_loop(&mut module[id], vectorise_appends)
}

/// Only the fast version of a loop has stores that need no check, so this follows their making.
pub(crate) fn run_on_stores(module: &mut Module, id: GraphId) -> bool {
    each_loop(&mut module[id], vectorise_stores)
}

fn each_loop(graph: &mut Graph, vectorise: fn(&mut Graph, &Flow, &Homes, &UnitStepLoop) -> Option<()>) -> bool {
    let (flow, homes) = (Flow::of(graph), graph.homes());
    let mut has_changed = false;
    for counted in UnitStepLoop::all(graph, &flow, &homes) {
        has_changed |= vectorise(graph, &flow, &homes, &counted).is_some();
    }
    has_changed
}

fn vectorise_appends(graph: &mut Graph, flow: &Flow, homes: &Homes, counted: &UnitStepLoop) -> Option<()> {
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
        || append.inputs[0] != parameters[list]
    {
        return None;
    }
    let kernel = Kernel::of(graph, homes, counted, append.inputs[1])?;
    let lengths = checked_lengths(graph, flow, counted, &kernel)?;
    let presences = Presences::of(graph);
    if kernel.reads.iter().any(|&[list, position]| position != counter || !presences.is_object(graph, list)) {
        return None;
    }
    let count = whole_rounds(graph, counted, graph[reserved].inputs[1], &lengths);
    let (lanes, inputs) = kernel.finish(graph);
    let inputs = [&[reserved, count], &inputs[..]].concat();
    let mapped = graph.append(counted.entrance, Operation::Map(lanes), &inputs, Counted);
    let arguments = graph[counted.entrance].exit.inputs_mut();
    arguments[list] = mapped;
    arguments[counted.counter] = count;
    Some(())
}

fn vectorise_stores(graph: &mut Graph, flow: &Flow, homes: &Homes, counted: &UnitStepLoop) -> Option<()> {
    let ends_loop = |&id: &BlockId| match graph[id].exit {
        Exit::Branch(_, [taken, _]) => taken == counted.latch,
        ref exit => matches!(exit, Exit::Jump(..)),
    };
    let nodes = counted.blocks.iter().flat_map(|&id| &graph[id].nodes);
    let effects: Vec<_> = nodes.filter(|&&node| graph[node].operation.has_effect()).map(|&node| &graph[node]).collect();
    let ([store], [_]) = (&effects[..], &graph[counted.head].parameters[..]) else { return None };
    let stores_word =
        matches!(&store.operation, Operation::Store(path) if path[..] == [Part::Element(Placement::WORD)]);
    if !stores_word || !counted.blocks.iter().all(ends_loop) || flow.is_cold(counted.head) {
        return None;
    }
    let &[list, number, position] = &store.inputs[..] else { return None };
    let kernel = Kernel::of(graph, homes, counted, number)?;
    // A round must not read what an earlier one has stored.
    let elsewhere: Vec<_> = kernel.reads.iter().filter(|read| read[1] != position).map(|read| read[0]).collect();
    if !kernel.is_outside(list) || !kernel.follows_counter(graph, position) || elsewhere.contains(&list) {
        return None;
    }
    let (entrance, start) = (counted.entrance, counted.start(graph, counted.counter));
    let end = graph.append(entrance, Integer::Maximum, &[counted.end, start], Plain);
    let rounds = graph.append(entrance, Integer::Subtract, &[end, start], Plain);
    let (mut count, zero) = (whole_rounds(graph, counted, rounds, &[]), graph.integer(0));
    // Two rows of one table may turn out to be the same.
    for other in elsewhere {
        let is_same = graph.append(entrance, Operation::Same, &[other, list], Plain);
        count = graph.append(entrance, Operation::Select, &[is_same, zero, count], Plain);
    }
    let (first, (lanes, inputs)) = (kernel.first(graph, position), kernel.finish(graph));
    graph.append(entrance, Operation::MapInPlace(lanes), &[&[list, count, first], &inputs[..]].concat(), Plain);
    graph[entrance].exit.inputs_mut()[counted.counter] = graph.append(entrance, Integer::Add, &[start, count], Plain);
    Some(())
}

/// How many of the rounds the vectors take. The loop tests at its end, so it must be left at least one.
fn whole_rounds(graph: &mut Graph, counted: &UnitStepLoop, rounds: Value, limits: &[Value]) -> Value {
    let [zero, minus_one, whole] = [0, -1, -ELEMENTS_PER_ROUND].map(|integer| graph.integer(integer));
    let mut count = graph.append(counted.entrance, Integer::Add, &[rounds, minus_one], Plain);
    let limits = limits.iter().map(|&limit| (Integer::Minimum, limit));
    for (operation, other) in limits.chain([(Integer::Maximum, zero), (Integer::And, whole)]) {
        count = graph.append(counted.entrance, operation, &[count, other], Plain);
    }
    count
}

/// The lengths that the counter is checked against. Gives nothing if the loop has an effect or any other branch.
fn checked_lengths(graph: &Graph, flow: &Flow, counted: &UnitStepLoop, kernel: &Kernel) -> Option<Vec<Value>> {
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
                if !is_check || test.inputs[0] != counter || !kernel.is_outside(test.inputs[1]) {
                    return None;
                }
                lengths.push(test.inputs[1]);
            }
            _ => return None,
        }
    }
    Some(lengths)
}
