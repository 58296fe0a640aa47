//! Inlines a recursive function into itself: whole if it is small, and otherwise in part.
//!
//! Where a recursion branches, as in a walk over a tree, about half of the calls only find that it has ended. So the
//! calls that remain get a copy of the function's *base cases*: the few tests after which it returns at once. This is
//! known as partial inlining.

use super::{Cost, call_sites, inline};
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Callee, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;
use crate::operation::Operation;
use crate::tidy::Unused;

const HEAVIEST_UNROLLED: usize = 110;
/// For all copies of the base cases together.
const HEAVIEST_BASE_CASES: usize = 120;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    let self_calls = |graph: &Graph| call_sites(graph, |callee| callee == id);
    let first_sites = self_calls(graph);
    let Some(&(first_site, _)) = first_sites.first() else { return false };
    let original = graph.clone();
    let cost = Cost::of(graph);
    let mut total = cost.weight;
    for _ in 0..2 {
        let sites = self_calls(graph);
        total += cost.weight * sites.len();
        if cost.has_loop || total > HEAVIEST_UNROLLED {
            break;
        }
        for (site, _) in sites {
            inline(graph, site, &original);
        }
    }
    let sites = self_calls(graph);
    let branches = first_sites.len() > 1 || Flow::of(&original).depth(first_site) > 0;
    if branches
        && let Some(base_cases) = base_cases(&original, id)
        && Cost::of(&base_cases).weight * sites.len() <= HEAVIEST_BASE_CASES
    {
        for (site, _) in sites {
            inline(graph, site, &base_cases);
        }
    }
    graph.blocks.len() > original.blocks.len()
}

/// A graph that makes the tests, and unless it can return, calls the whole graph. That repeats them, which nothing
/// can notice, since they only read.
fn base_cases(graph: &Graph, id: GraphId) -> Option<Graph> {
    let is_kept = ways_to_return(graph);
    if !is_kept[BlockId::ENTRY.index()] {
        return None;
    }
    let mut part = graph.clone();
    let (rest, arguments) = (part.add_block(&[]), Values::from_slice(graph.parameters()));
    let [success, _] = part.call(rest, Callee::Graph(id), arguments, &graph.results);
    part[success].exit = Exit::Return(part[success].parameters.clone());
    for block in graph.block_ids().filter(|block| !is_kept[block.index()]) {
        let block = &mut part[block];
        (block.nodes, block.exit, block.is_unlikely) = (Vec::new(), Exit::Jump(rest, Values::new()), false);
    }
    part.tidy(Unused::Dropped);
    Some(part)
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
