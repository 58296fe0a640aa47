//! Makes each record, box and line of a trace as late as can be, so that paths which do not need it never pay for it.
//!
//! The node moves down to the last block that dominates all its users, but into no loop.

use strict_runtime::native::Service;

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::Operation;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    let flow = Flow::of(graph);
    let mut lowest: Vec<Option<BlockId>> = vec![None; graph.nodes.len()];
    let mut arrivals: Vec<Vec<Value>> = vec![Vec::new(); graph.blocks.len()];
    let note = |lowest: &mut [Option<BlockId>], inputs: &[Value], block: BlockId| {
        for input in inputs.iter().filter(|&&input| is_movable(graph, input)) {
            let known = &mut lowest[input.index()];
            *known = Some(known.map_or(block, |other| flow.common_dominator(other, block)));
        }
    };
    let mut staying = Vec::new();
    for id in graph.block_ids().rev() {
        note(&mut lowest, graph[id].exit.inputs(), id);
        let mut nodes = Vec::new();
        for &value in graph[id].nodes.iter().rev() {
            let mut home = lowest[value.index()].unwrap_or(id);
            while flow.head(home).is_some_and(|head| !flow.is_in_loop(id, head)) {
                home = flow.dominator(home);
            }
            if home == id {
                nodes.push(value)
            } else {
                arrivals[home.index()].push(value)
            }
            note(&mut lowest, &graph[value].inputs, home);
        }
        staying.push(nodes);
    }
    let has_moved = arrivals.iter().any(|arrived| !arrived.is_empty());
    for (block, (mut nodes, arrived)) in graph.blocks.iter_mut().zip(staying.into_iter().rev().zip(arrivals)) {
        nodes.extend(arrived);
        nodes.reverse();
        block.nodes = nodes;
    }
    has_moved
}

fn is_movable(graph: &Graph, value: Value) -> bool {
    matches!(graph[value].operation, Operation::Record(_)) || graph[value].operation == Service::Trace.into()
}
