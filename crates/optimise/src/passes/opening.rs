//! The opening of a graph: the few tests after which it may return at once, as a recursion does at its end.

use crate::flow::Flow;
use crate::graph::{BlockId, Callee, Exit, Graph, GraphId, Value, Values};
use crate::operation::Operation;
use crate::tidy::Unused;

/// A graph that makes those tests, and unless it can return, calls the whole graph. That repeats them, which nothing
/// can notice, since they only read.
pub(super) fn of(graph: &Graph, id: GraphId) -> Option<Graph> {
    let is_kept = ways_to_return(graph);
    if !is_kept[BlockId::ENTRY.index()] {
        return None;
    }
    let mut opening = graph.clone();
    let (rest, arguments) = (opening.add_block(&[]), Values::from_slice(graph.parameters()));
    let [success, _] = opening.call(rest, Callee::Graph(id), arguments, &graph.results);
    opening[success].exit = Exit::Return(opening[success].parameters.clone());
    for block in graph.block_ids().filter(|block| !is_kept[block.index()]) {
        let block = &mut opening[block];
        (block.nodes, block.exit, block.is_unlikely) = (Vec::new(), Exit::Jump(rest, Values::new()), false);
    }
    opening.tidy(Unused::Dropped);
    Some(opening)
}

/// For each block, whether it lies on a way from the start to a return that has no call, no loop and only cheap reads.
fn ways_to_return(graph: &Graph) -> Vec<bool> {
    let flow = Flow::of(graph);
    let only_reads = |&value: &Value| {
        let operation = &graph[value].operation;
        operation.is_arithmetic() || operation.is_projection() || *operation == Operation::Length
    };
    let mut is_kept = vec![false; graph.blocks.len()];
    for id in graph.block_ids().rev().filter(|&id| flow.depth(id) == 0 && !flow.is_cold(id)) {
        let block = &graph[id];
        is_kept[id.index()] = block.nodes.iter().all(only_reads)
            && match block.exit {
                Exit::Return(_) => true,
                Exit::Jump(..) | Exit::Branch(..) => block.exit.successors().iter().any(|next| is_kept[next.index()]),
                _ => false,
            };
    }
    is_kept
}
