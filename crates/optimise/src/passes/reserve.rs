//! Gives a list its room at once, before a counted loop that appends to it in every round.

use strict_runtime::Representation::{Counted, Plain};
use strict_runtime::native::Service;

use crate::analysis::flow::Flow;
use crate::analysis::loops::UnitStepLoop;
use crate::graph::{BlockId, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::{Integer, Operation};

/// A loop may fail long before its end, so it gets no more room than this in advance.
const MOST_RESERVED: i64 = 1 << 24;
const MOST_JOINS: u32 = 4;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    let flow = Flow::of(graph);
    let homes = graph.homes();
    let mut has_changed = false;
    for counted in UnitStepLoop::all(graph, &flow, &homes) {
        for (position, list) in graph[counted.head].parameters.clone().into_iter().enumerate() {
            let next = graph[counted.latch].exit.inputs()[position];
            if graph.is_counted(list) && is_appended_to(graph, &flow, &homes, next, list, MOST_JOINS) {
                reserve(graph, &counted, position);
                has_changed = true;
            }
        }
    }
    has_changed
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
        ref operation => operation.appends() && graph[value].inputs[0] == list,
    }
}

/// `list` is the position among the head's parameters.
fn reserve(graph: &mut Graph, counted: &UnitStepLoop, list: usize) {
    let entrance = counted.entrance;
    let first = counted.start(graph, counted.counter);
    let most = graph.integer(MOST_RESERVED);
    // The end may be any integer, so it is brought near the start before they are subtracted.
    let furthest = graph.append(entrance, Integer::Add, &[first, most], Plain);
    let end = graph.append(entrance, Integer::Minimum, &[counted.end, furthest], Plain);
    let end = graph.append(entrance, Integer::Maximum, &[end, first], Plain);
    let rounds = graph.append(entrance, Integer::Subtract, &[end, first], Plain);
    let roomy = graph.append(entrance, Service::Reserve, &[counted.start(graph, list), rounds], Counted);
    graph[entrance].exit.inputs_mut()[list] = roomy;
}
