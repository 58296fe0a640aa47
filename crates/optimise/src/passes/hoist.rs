//! Moves what does not change in a loop to before it.

use std::mem::take;

use crate::flow::Flow;
use crate::graph::{Graph, Value};
use crate::operation::{Integer, Operation};
use crate::presence::Presences;

/// Says whether it has moved anything.
pub(super) fn hoist(graph: &mut Graph) -> bool {
    let flow = Flow::of(graph);
    if !graph.block_ids().any(|id| flow.is_head(id)) {
        return false;
    }
    let (presences, mut homes) = (Presences::of(graph), graph.homes());
    let mut has_moved = false;
    for id in graph.block_ids().filter(|&id| flow.depth(id) > 0 && !flow.is_cold(id)) {
        for value in take(&mut graph[id].nodes) {
            let mut home = id;
            while let Some(head) = flow.head(home)
                && is_safe_anywhere(graph, &presences, value)
                && graph[value].inputs.iter().all(|input| homes[input.index()].0 < head)
            {
                home = flow.dominator(head);
            }
            has_moved |= home != id;
            homes[value.index()].0 = home;
            graph[home].nodes.push(value);
        }
    }
    has_moved
}

fn is_safe_anywhere(graph: &Graph, presences: &Presences, value: Value) -> bool {
    let node = &graph[value];
    match node.operation {
        Operation::Field(_) | Operation::Length | Operation::DictionaryLength => {
            presences.is_object(graph, node.inputs[0])
        }
        Operation::Integer(Integer::Divide | Integer::Remainder | Integer::SignedRemainder) => {
            graph.word_of(node.inputs[1]).is_some_and(|divisor| divisor != 0)
        }
        ref operation => operation.is_arithmetic(),
    }
}
