//! Loop versioning: gives a small innermost loop a fast version without checks of positions and owners.
//!
//! *Guards* make those checks once, before the fast version. The old head becomes the start of the guards. Where one
//! fails, the loop as it was does one round, which may copy a shared list or raise an error, and then the guards are
//! tried again.

mod copy;
mod guards;
mod owners;
mod window;

use std::mem::take;

use rustc_hash::FxHashSet;
use strict_runtime::Primitive;

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::Operation;
use crate::ssa_repair;
use crate::tidy::Unused;

const MOST_NODES: usize = 160;
/// A version must spare a round this many checks and reads, and one for every so many of its nodes.
const LEAST_GAIN: usize = 2;
const NODES_FOR_A_GAIN: usize = 14;
/// Each loop costs a walk over the graph, so only this many blocks are walked in all.
const MOST_VISITS: usize = 20_000;

struct InnerLoop {
    head: BlockId,
    /// The one block that jumps back to the head.
    latch: BlockId,
    /// In reverse postorder.
    blocks: Vec<BlockId>,
}

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    let mut flow = Flow::of(graph);
    let mut has_changed = false;
    // Blocks get new numbers with each change, so a loop is known by its parameters.
    let heads = graph.block_ids().filter(|&id| flow.is_head(id) && !flow.is_cold(id));
    let mut untried: FxHashSet<Value> = heads.flat_map(|id| graph[id].parameters.clone()).collect();
    for _ in 0..MOST_VISITS / graph.blocks.len() {
        let is_untried = |&id: &BlockId| graph[id].parameters.iter().any(|each| untried.contains(each));
        let Some(head) = graph.block_ids().rfind(is_untried) else { break };
        untried.retain(|parameter| !graph[head].parameters.contains(parameter));
        if let Some(found) = InnerLoop::of(graph, &flow, head)
            && found.add_fast_version(graph, &flow)
        {
            graph.tidy(Unused::Dropped);
            flow = Flow::of(graph);
            has_changed = true;
        }
    }
    has_changed
}

impl InnerLoop {
    /// Gives nothing for a loop in which checks are not what takes the time.
    fn of(graph: &Graph, flow: &Flow, head: BlockId) -> Option<InnerLoop> {
        let (&latch, entrances) = flow.predecessors(head).split_last()?;
        let blocks = graph.block_ids().filter(|&id| flow.is_in_loop(id, head)).collect();
        let found = InnerLoop { head, latch, blocks };
        let is_plain = |&id: &BlockId| flow.head(id) == Some(head) && !matches!(graph[id].exit, Exit::Call(_));
        let is_quick = |value: Value| match &graph[value].operation {
            operation @ Operation::Routine(_) => {
                operation.is_arithmetic() || operation.primitive() == Some(Primitive::ListAppend)
            }
            _ => true,
        };
        let fits = flow.is_head(head)
            && entrances.iter().all(|&from| from < head)
            && found.blocks.iter().all(is_plain)
            && found.nodes(graph).all(is_quick)
            && found.nodes(graph).count() <= MOST_NODES;
        fits.then_some(found)
    }

    fn nodes(&self, graph: &Graph) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|&id| graph[id].nodes.iter().copied())
    }

    /// Says whether that was worth it. The graph is then no longer tidy.
    fn add_fast_version(&self, graph: &mut Graph, flow: &Flow) -> bool {
        let (blocks, nodes) = (graph.blocks.len(), graph.nodes.len());
        let fast = copy::FastLoop::of(graph, flow, self);
        if fast.gain < LEAST_GAIN || fast.gain * NODES_FOR_A_GAIN < self.nodes(graph).count() {
            graph.blocks.truncate(blocks);
            graph.forget_nodes_from(nodes);
            return false;
        }
        // The copy is put aside, or its uses of the head's parameters would count as uses after the loop.
        let mut added: Vec<_> = graph.blocks[blocks..].iter_mut().map(take).collect();
        let passed = ssa_repair::open_exits(graph, flow, &self.blocks);
        graph.blocks[blocks..][..added.len()].swap_with_slice(&mut added);
        for &(edge, exit) in &fast.exits {
            graph[edge].exit = Exit::Jump(exit, passed[&exit].iter().map(|value| fast.copies[value]).collect());
        }
        graph[fast.slow_round].nodes = take(&mut graph[self.head].nodes);
        graph[fast.slow_round].exit = take(&mut graph[self.head].exit);
        graph[self.head].exit = Exit::Jump(fast.guards, Default::default());
        true
    }
}
