//! Keeps a graph in SSA form when a pass copies some of its blocks.
//!
//! Code after those blocks uses their values, but may now be reached from the copy, which has values of its own. So each
//! such value is first passed out as a parameter. For a loop this is known as loop-closed SSA form.

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Value, Values};
use crate::operation::Operation;

/// Turns each block that a branch leads to from `inside` into a join. From there on, the values of `inside` are
/// passed as parameters. Gives for each such block the values that a jump to it must pass.
pub(crate) fn open_exits(graph: &mut Graph, flow: &Flow, inside: &[BlockId]) -> FxHashMap<BlockId, Values> {
    let contents = inside.iter().flat_map(|&id| graph[id].values());
    let defined: FxHashSet<Value> = contents.collect();
    let successors = inside.iter().flat_map(|&id| graph[id].exit.successors());
    let exits: Vec<BlockId> = successors.filter(|block| !inside.contains(block)).collect();
    let mut pending = Vec::new();
    graph.for_each_use(|block, _, input| {
        if defined.contains(&input) {
            pending.push((block, input));
        }
    });
    let mut live: Vec<Values> = vec![Values::new(); graph.blocks.len()];
    while let Some((block, value)) = pending.pop() {
        if !inside.contains(&block) && !live[block.index()].contains(&value) {
            live[block.index()].push(value);
            pending.extend(flow.predecessors(block).iter().map(|&predecessor| (predecessor, value)));
        }
    }
    let mut names: Vec<FxHashMap<Value, Value>> = vec![FxHashMap::default(); graph.blocks.len()];
    let region = graph.block_ids().filter(|block| !live[block.index()].is_empty());
    let region: Vec<_> = region.map(|block| (block, exits.contains(&block) || flow.is_join(graph, block))).collect();
    for (block, is_join) in region {
        let mut current = names[flow.predecessors(block)[0].index()].clone();
        if is_join {
            for &value in &live[block.index()] {
                let parameter = graph.add(Operation::Parameter, &[], graph[value].representation);
                graph[block].parameters.push(parameter);
                current.insert(value, parameter);
            }
        }
        let rename = |input: &mut Value| *input = *current.get(input).unwrap_or(input);
        let mut content = take(&mut graph[block]);
        for &node in &content.nodes {
            graph[node].inputs.iter_mut().for_each(rename);
        }
        if let Exit::Jump(target, arguments) = &mut content.exit {
            arguments.extend_from_slice(&live[target.index()]);
        }
        content.exit.inputs_mut().iter_mut().for_each(rename);
        (graph[block], names[block.index()]) = (content, current);
    }
    for &exit in &exits {
        let edge = graph.add_block(&[]);
        graph[edge].exit = Exit::Jump(exit, live[exit.index()].clone());
        graph[edge].is_unlikely = graph[exit].is_unlikely;
        graph[flow.predecessors(exit)[0]].exit.rename_successors(|old| if old == exit { edge } else { old });
    }
    exits.into_iter().map(|exit| (exit, take(&mut live[exit.index()]))).collect()
}
