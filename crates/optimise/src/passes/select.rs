//! Turns a branch that only picks between values into a choice without a jump, which cannot be mispredicted.

use std::mem::take;

use crate::graph::{BlockId, Exit, Graph, Value, Values};
use crate::operation::{Integer, Operation};

const MOST_NODES_A_SIDE: usize = 2;
const MOST_SELECTS: usize = 2;

/// Says whether it has changed the graph, which is then no longer tidy.
pub(super) fn select_instead_of_branching(graph: &mut Graph) -> bool {
    let mut has_changed = false;
    for id in graph.block_ids().rev() {
        let Exit::Branch(condition, sides) = graph[id].exit else { continue };
        let (Exit::Jump(join, first), Exit::Jump(other, second)) = (&graph[sides[0]].exit, &graph[sides[1]].exit)
        else {
            continue;
        };
        let pairs: Vec<_> = first.iter().copied().zip(second.iter().copied()).collect();
        let differing = || pairs.iter().filter(|(one, other)| one != other);
        let is_worth_it = join == other
            && sides.iter().all(|&side| is_cheap(graph, side))
            && differing().count() <= MOST_SELECTS
            && differing().all(|&(one, _)| !graph.is_counted(one));
        if !is_worth_it {
            continue;
        }
        let join = *join;
        for side in sides {
            let mut nodes = take(&mut graph[side].nodes);
            graph[id].nodes.append(&mut nodes);
        }
        let select = |(one, other)| {
            if one == other {
                one
            } else {
                graph.append(id, Operation::Select, &[condition, one, other], graph[one].representation)
            }
        };
        let arguments: Values = pairs.into_iter().map(select).collect();
        graph[id].exit = Exit::Jump(join, arguments);
        has_changed = true;
    }
    has_changed
}

fn is_cheap(graph: &Graph, side: BlockId) -> bool {
    let block = &graph[side];
    let is_quick =
        |&value: &Value| matches!(graph[value].operation, Operation::Integer(Integer::Add | Integer::Subtract));
    !block.is_unlikely && block.nodes.len() <= MOST_NODES_A_SIDE && block.nodes.iter().all(is_quick)
}
