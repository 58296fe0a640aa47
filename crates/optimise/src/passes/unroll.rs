//! Unrolls a small innermost loop whose few rounds are known while compiling, such as one over a pixel's neighbours.
//!
//! Its counter becomes a literal in each copy, so positions fold, and the range of a sum is known.

use rustc_hash::FxHashMap;
use strict_runtime::Primitive;

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;
use crate::ssa_repair;

const MOST_ROUNDS: f64 = 4.0;
/// In all copies of a loop together.
const MOST_NODES: usize = 400;
/// A graph that has grown to this many nodes is left alone.
const LARGEST_GRAPH: usize = 1500;

/// Takes one loop at a time, since the loop around it may be next.
pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    if graph.all_nodes().count() > LARGEST_GRAPH {
        return false;
    }
    let flow = Flow::of(graph);
    let mut loops = flow.loops();
    for head in graph.block_ids().filter(|&id| flow.is_head(id) && !flow.is_cold(id)) {
        let blocks = loops.remove(&head).expect("each head has a loop");
        let is_plain = |&id: &BlockId| flow.head(id) == Some(head) && !matches!(graph[id].exit, Exit::Call(_));
        let size: usize = blocks.iter().map(|&id| graph[id].nodes.len()).sum();
        if let &[entrance, latch] = flow.predecessors(head)
            && let Some(rounds) = rounds(graph, &flow, head, entrance, latch)
            && blocks.iter().all(is_plain)
            && size * rounds <= MOST_NODES
        {
            peel(graph, &flow, blocks, [entrance, latch], rounds);
            return true;
        }
    }
    false
}

/// For a loop that counts up in ones from a literal to a literal.
fn rounds(graph: &Graph, flow: &Flow, head: BlockId, entrance: BlockId, latch: BlockId) -> Option<usize> {
    let (goes_on, true) = flow.condition(graph, latch)? else { return None };
    let (Some(Primitive::NumberLess), &[next, end]) =
        (graph[goes_on].operation.primitive(), &graph[goes_on].inputs[..])
    else {
        return None;
    };
    let counter = graph[latch].exit.inputs().iter().position(|&argument| argument == next)?;
    let counts = graph[next].operation.primitive() == Some(Primitive::NumberAdd)
        && graph[next].inputs[0] == graph[head].parameters[counter]
        && graph.number_of(graph[next].inputs[1]) == Some(1.0);
    let rounds = graph.number_of(end)? - graph.number_of(graph[entrance].exit.inputs()[counter])?;
    (counts && (1.0..=MOST_ROUNDS).contains(&rounds)).then_some(rounds.ceil() as usize)
}

/// Puts copies of the first rounds before the loop. `simplify` then finds that nothing reaches the loop itself.
fn peel(graph: &mut Graph, flow: &Flow, mut blocks: Vec<BlockId>, [entrance, latch]: [BlockId; 2], rounds: usize) {
    let (head, first_edge) = (blocks[0], graph.blocks.len());
    ssa_repair::open_exits(graph, flow, &blocks);
    blocks.extend(graph.block_ids().skip(first_edge));
    let mut last = entrance;
    for _ in 0..rounds {
        let copies = copy_blocks(graph, &blocks);
        graph[last].exit.rename_successors(|_| copies[&head]);
        last = copies[&latch];
        graph[last].exit.rename_successors(|_| head);
    }
}

/// Each block must come after those that define its inputs.
fn copy_blocks(graph: &mut Graph, blocks: &[BlockId]) -> FxHashMap<BlockId, BlockId> {
    let mut values: FxHashMap<Value, Value> = FxHashMap::default();
    let mut copies = FxHashMap::default();
    for &id in blocks {
        let original = graph[id].clone();
        let copy = graph.add_block(&graph.representations(&original.parameters));
        values.extend(original.parameters.iter().copied().zip(graph[copy].parameters.clone()));
        for value in original.nodes {
            let node = graph[value].clone();
            let inputs: Values = node.inputs.iter().map(|input| *values.get(input).unwrap_or(input)).collect();
            let new = graph.append(copy, node.operation, &inputs, node.representation);
            graph.locate_nodes_from(new.index(), graph.location(value));
            values.insert(value, new);
        }
        let mut exit = original.exit;
        for input in exit.inputs_mut() {
            *input = *values.get(input).unwrap_or(input);
        }
        (graph[copy].exit, graph[copy].is_unlikely) = (exit, original.is_unlikely);
        copies.insert(id, copy);
    }
    for &copy in copies.values() {
        graph[copy].exit.rename_successors(|target| *copies.get(&target).unwrap_or(&target));
    }
    copies
}
