//! Recognises the loops that count up in ones, whose number of rounds is known before they start.

use super::flow::Flow;
use crate::graph::{BlockId, Graph, Value};
use crate::operation::{Integer, Operation};

/// A loop that goes on while its counter is below `end`, and is otherwise only left by an error.
pub(crate) struct UnitStepLoop {
    pub head: BlockId,
    /// The blocks that jump to the head: from outside, and from within.
    pub entrance: BlockId,
    pub latch: BlockId,
    /// The position among the head's parameters.
    pub counter: usize,
    pub end: Value,
    pub blocks: Vec<BlockId>,
}

impl UnitStepLoop {
    pub fn all(graph: &Graph, flow: &Flow, homes: &[(BlockId, usize)]) -> Vec<UnitStepLoop> {
        let mut loops = flow.loops();
        graph.block_ids().filter_map(|head| UnitStepLoop::of(graph, flow, homes, loops.remove(&head)?)).collect()
    }

    fn of(graph: &Graph, flow: &Flow, homes: &[(BlockId, usize)], blocks: Vec<BlockId>) -> Option<UnitStepLoop> {
        let head = blocks[0];
        let &[entrance, latch] = flow.predecessors(head) else { return None };
        let (goes_on, true) = flow.condition(graph, latch)? else { return None };
        let (Operation::Integer(Integer::Less), &[next, end]) = (&graph[goes_on].operation, &graph[goes_on].inputs[..])
        else {
            return None;
        };
        let counter = graph[latch].exit.inputs().iter().position(|&argument| argument == next)?;
        let counts = graph.base_and_offset(next) == (Some(graph[head].parameters[counter]), 1);
        let successors = blocks.iter().flat_map(|&block| graph[block].exit.successors());
        let exits = successors.filter(|&block| !flow.is_cold(block) && !flow.is_in_loop(block, head)).count();
        if !counts || exits != 1 || homes[end.index()].0 >= head {
            return None;
        }
        Some(UnitStepLoop { head, entrance, latch, counter, end, blocks })
    }

    /// What one of the head's parameters is in the first round.
    pub fn start(&self, graph: &Graph, position: usize) -> Value {
        graph[self.entrance].exit.inputs()[position]
    }
}
