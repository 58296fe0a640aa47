//! Finds who keeps each counted value alive. A function needs counts only for what nobody else does.

use strict_runtime::Passing;

use super::flow::Flow;
use crate::graph::{BlockId, Graph, Value};
use crate::operation::Operation;

/// A part that lies deeper than this in a container gets a count of its own, so that judging one takes bounded time.
const DEEPEST_PART: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeper {
    /// It is plain or immortal.
    Nobody,
    /// The caller or the machine, for as long as the function runs.
    Lender,
    /// The value that it was read from, or one around that, as long as one is live. Then the function.
    Container(Value, u8),
    Function,
}

impl Keeper {
    /// Whether the function may need a count of its own.
    pub fn is_tracked(self) -> bool {
        matches!(self, Keeper::Container(..) | Keeper::Function)
    }
}

/// For each value. It starts from the hope that every parameter of a join is lent, and gives that up where it must.
pub(crate) fn keepers(graph: &Graph, flow: &Flow) -> Vec<Keeper> {
    let mut keepers = vec![Keeper::Nobody; graph.nodes.len()];
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for id in graph.block_ids() {
            for (position, value) in graph[id].values().enumerate().filter(|&(_, value)| graph.is_counted(value)) {
                let node = &graph[value];
                let is_lent = |value: Value| !keepers[value.index()].is_tracked();
                let keeper = match node.operation {
                    Operation::Constant(_) | Operation::Bits => Keeper::Lender,
                    Operation::Parameter if id == BlockId::ENTRY && graph.passing(position) == Passing::Borrowed => {
                        Keeper::Lender
                    }
                    Operation::Parameter
                        if flow.is_join(graph, id) && flow.arguments(graph, id, position).all(is_lent) =>
                    {
                        Keeper::Lender
                    }
                    _ if node.operation.is_projection() => match keepers[node.inputs[0].index()] {
                        Keeper::Nobody | Keeper::Lender => Keeper::Lender,
                        Keeper::Function => Keeper::Container(node.inputs[0], 1),
                        Keeper::Container(_, DEEPEST_PART) => Keeper::Function,
                        Keeper::Container(_, depth) => Keeper::Container(node.inputs[0], depth + 1),
                    },
                    _ => Keeper::Function,
                };
                has_changed |= keepers[value.index()] != keeper;
                keepers[value.index()] = keeper;
            }
        }
    }
    keepers
}
