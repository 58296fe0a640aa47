//! If-conversion: turns a branch that only picks between values into a `Select`, which has no jump to mispredict.
//!
//! Both sides are then always computed, so they must be very cheap.

use std::mem::take;

use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;
use crate::operation::{Integer, Operation};

const MOST_NODES_A_SIDE: usize = 2;
const MOST_SELECTS: usize = 2;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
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
