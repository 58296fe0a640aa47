//! Makes the code that workers run poll a flag, so that a round which never ends can be interrupted.
//!
//! Code can only run for long by looping or by recursing, so those are the places of polls. Code that no map reaches
//! gets none, and neither does a loop that steps through a list or a text, since that soon ends by itself.

use rustc_hash::{FxHashMap, FxHashSet};
use strict_runtime::Representation::Plain;

use super::counted::{Counter, moving_and_fixed};
use crate::analysis::call_graph;
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Value};
use crate::module::Module;
use crate::operation::{Integer, Operation, Sharing};

pub(crate) fn run(module: &mut Module) {
    if module.maps.is_empty() {
        return;
    }
    let mut is_reached = vec![false; module.graphs.len()];
    for map in &module.maps {
        is_reached[map.index()] = true;
    }
    // Callers come first in this order.
    for component in call_graph::components(module).iter().rev() {
        if !component.members.iter().any(|member| is_reached[member.index()]) {
            continue;
        }
        for member in &component.members {
            let graph = &mut module.graphs[member.index()];
            for callee in graph.callees() {
                is_reached[callee.index()] = true;
            }
            for block in blocks_to_poll(graph, component.is_recursive) {
                graph.append(block, Operation::Sharing(Sharing::Poll), &[], Plain);
                graph[block].nodes.rotate_right(1);
            }
        }
    }
}

fn blocks_to_poll(graph: &Graph, is_recursive: bool) -> Vec<BlockId> {
    let flow = Flow::of(graph);
    // The blocks of each loop, without those of the loops within it.
    let mut bodies: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    let mut outer_heads = FxHashSet::default();
    for id in graph.block_ids() {
        if let Some(head) = flow.head(id) {
            bodies.entry(head).or_default().push(id);
            outer_heads.extend(flow.outer_head(head));
        }
    }
    let starts_long_loop =
        |id| flow.is_head(id) && (outer_heads.contains(&id) || !steps_through_sequence(graph, &flow, &bodies[&id]));
    // Every recursion passes a check of its depth.
    let is_depth_check =
        |&value: &Value| matches!(graph[value].operation, Operation::TooDeep(_) | Operation::StackIsFull);
    let checks_depth = |id: BlockId| graph[id].nodes.iter().any(is_depth_check);
    graph.block_ids().filter(|&id| starts_long_loop(id) || is_recursive && checks_depth(id)).collect()
}

/// Whether each round of an innermost loop calls no function, and reads an element that no other round reads.
/// Such a read is only reached with a valid position, so there are no more rounds than elements.
fn steps_through_sequence(graph: &Graph, flow: &Flow, body: &[BlockId]) -> bool {
    let head = body[0];
    let mut latches = flow.predecessors(head).iter().filter(|&&from| from >= head);
    let (Some(&latch), None) = (latches.next(), latches.next()) else { return false };
    let Exit::Jump(_, arguments) = &graph[latch].exit else { return false };
    let is_vector_loop = |&value: &Value| graph[value].operation.kernel().is_some();
    if body.iter().any(|&id| graph[id].exit.called_graph().is_some() || graph[id].nodes.iter().any(is_vector_loop)) {
        return false;
    }
    let defined: FxHashSet<Value> = body.iter().flat_map(|&id| graph[id].values()).collect();
    let carried = graph[head].parameters.iter().zip(arguments);
    let counters: Vec<Value> = carried
        .filter_map(|(&parameter, &next)| Counter::of(graph, &defined, parameter, next))
        .filter(|counter| graph.word_of(counter.step).is_some_and(|step| step != 0))
        .map(|counter| counter.parameter)
        .collect();
    let in_every_round = body.iter().filter(|&&id| flow.dominates(id, latch));
    in_every_round.flat_map(|&id| &graph[id].nodes).any(|&value| {
        let read = &graph[value];
        matches!(read.operation, Operation::Element(_) | Operation::Character)
            && counters.contains(&without_offsets(graph, &defined, read.inputs[1]))
    })
}

/// The part of a sum that changes from round to round.
fn without_offsets(graph: &Graph, defined: &FxHashSet<Value>, mut sum: Value) -> Value {
    while graph[sum].operation == Integer::Add.into()
        && let Some((moving, _)) = moving_and_fixed(&graph[sum].inputs, defined)
    {
        sum = moving;
    }
    sum
}
