//! Decides where the objects that remain are made: while compiling, or as late as can be.

use strict_runtime::Representation::Counted;
use strict_runtime::native::Service;
use strict_runtime::{Header, Kind, Statics};

use crate::flow::Flow;
use crate::graph::{BlockId, Graph, Value};
use crate::operation::Operation;
use crate::tidy::Unused;

/// Turns each record, box and full list of literals into an immortal object.
pub(super) fn freeze(graph: &mut Graph, statics: &mut Statics) {
    let mut has_changed = false;
    for value in graph.blocks.iter().flat_map(|block| block.nodes.clone()).collect::<Vec<_>>() {
        let node = &graph[value];
        let header = match node.operation {
            Operation::Record(header) => header,
            Operation::List { capacity, element } if capacity as usize == node.inputs.len() => {
                Header::new(Kind::list_of(element), 0, 0)
            }
            _ => continue,
        };
        if let Some(content) = graph.static_words(&node.inputs) {
            let frozen = graph.literal(Operation::Static(statics.add_object(header, &content)), Counted);
            graph.replace(value, frozen);
            has_changed = true;
        }
    }
    if has_changed {
        graph.tidy(Unused::Dropped);
    }
}

/// Moves each new record, box and line of a trace down to the block that dominates its users, but into no loop.
pub(super) fn sink(graph: &mut Graph) {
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
    for (block, (mut nodes, arrived)) in graph.blocks.iter_mut().zip(staying.into_iter().rev().zip(arrivals)) {
        nodes.extend(arrived);
        nodes.reverse();
        block.nodes = nodes;
    }
}

fn is_movable(graph: &Graph, value: Value) -> bool {
    matches!(graph[value].operation, Operation::Record(_)) || graph[value].operation == Service::Trace.into()
}
