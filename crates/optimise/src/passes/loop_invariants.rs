//! Loop-invariant code motion: computes before a loop what is the same in all of its rounds.
//!
//! Such a node then runs even if the loop would not have come to it, so it must be one that cannot go wrong.

use std::mem::take;

use crate::analysis::flow::Flow;
use crate::analysis::presence::Presences;
use crate::graph::{Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::{Integer, Operation};

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let (graph, statics) = module.graph_and_statics(id);
    let flow = Flow::of(graph);
    let (presences, mut homes) = (Presences::of(graph), graph.homes());
    let mut is_sequence = vec![false; graph.nodes.len()];
    graph.for_each_use(|_, user, input| {
        is_sequence[input.index()] |= user.is_some_and(|user| graph[user].operation == Operation::Length)
    });
    let mut has_moved = false;
    for id in graph.block_ids().filter(|&id| flow.depth(id) > 0 && !flow.is_cold(id)) {
        for value in take(&mut graph[id].nodes) {
            let mut home = id;
            while let Some(head) = flow.head(home)
                && (is_safe_anywhere(graph, &presences, value)
                    || can_do_without(graph, &presences, &is_sequence, value))
                && graph[value].inputs.iter().all(|input| homes[input.index()].0 < head)
            {
                home = flow.dominator(head);
            }
            if home != id
                && let Operation::Element(place) = graph[value].operation
            {
                let stand_in = if graph.is_counted(value) { statics.add_text("").into() } else { 0 };
                let stand_in = graph.static_word(stand_in, graph[value].representation);
                graph[value].operation = Operation::ElementOr(place);
                graph[value].inputs.push(stand_in);
            }
            has_moved |= home != id;
            homes[value.index()].0 = home;
            graph[home].nodes.push(value);
        }
    }
    has_moved
}

pub(crate) fn is_safe_anywhere(graph: &Graph, presences: &Presences, value: Value) -> bool {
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

/// An element can be read before the check of its position, which stays in the loop, if 0 or an empty sequence can
/// stand in for a missing one until then.
fn can_do_without(graph: &Graph, presences: &Presences, is_sequence: &[bool], value: Value) -> bool {
    matches!(graph[value].operation, Operation::Element(_))
        && presences.is_object(graph, graph[value].inputs[0])
        && (!graph.is_counted(value) || is_sequence[value.index()])
}
