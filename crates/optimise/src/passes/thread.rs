//! Lets a jump go past a test whose outcome follows from its arguments.
//!
//! That is what an inlined function leaves behind when it gives a Boolean, `None`, a box or an error.

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};
use strict_runtime::Statics;

use super::fold::Folder;
use crate::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Value, Values};
use crate::operation::Operation;
use crate::tidy::Unused;

const MOST_COPIED_NODES: usize = 10;
/// Each change costs a walk over the graph, so only this many blocks are walked in all.
const MOST_VISITS: usize = 20_000;

/// A jump that can go straight to one side of a branch, with what the skipped block's values then are.
struct Shortcut {
    from: BlockId,
    side: usize,
    values: FxHashMap<Value, Value>,
}

/// Says whether it has changed the graph, which stays tidy.
pub(super) fn thread_jumps(graph: &mut Graph, statics: &mut Statics) -> bool {
    let mut has_changed = false;
    for _ in 0..MOST_VISITS / graph.blocks.len() {
        let flow = Flow::of(graph);
        let found = graph.block_ids().find_map(|id| {
            Some((id, shortcuts(graph, statics, &flow, id))).filter(|(_, shortcuts)| !shortcuts.is_empty())
        });
        let Some((id, shortcuts)) = found else { break };
        take_shortcuts(graph, &flow, id, shortcuts);
        graph.tidy(Unused::Dropped);
        has_changed = true;
    }
    has_changed
}

fn shortcuts(graph: &mut Graph, statics: &mut Statics, flow: &Flow, id: BlockId) -> Vec<Shortcut> {
    let block = &graph[id];
    let Exit::Branch(condition, _) = block.exit else { return Vec::new() };
    let is_copyable =
        block.nodes.len() <= MOST_COPIED_NODES && !block.nodes.iter().any(|&each| graph[each].operation.has_effect());
    if block.parameters.is_empty() || !is_copyable || !flow.is_join(graph, id) || flow.is_head(id) {
        return Vec::new();
    }
    let shortcut = |&from: &BlockId| {
        let arguments = graph[from].exit.inputs();
        let is_telling =
            |&each: &Value| graph[each].operation.is_literal() || matches!(graph[each].operation, Operation::Record(_));
        if !arguments.iter().any(is_telling) {
            return None;
        }
        let mut values: FxHashMap<Value, Value> =
            graph[id].parameters.iter().copied().zip(arguments.iter().copied()).collect();
        let (length, count) = (graph[from].nodes.len(), graph.nodes.len());
        for original in graph[id].nodes.clone() {
            let node = graph[original].clone();
            let inputs: Values = node.inputs.iter().map(|input| *values.get(input).unwrap_or(input)).collect();
            let copy = graph.add(node.operation, &inputs, node.representation);
            let folded = Folder { graph, statics, block: from, uses: &[] }.fold(copy);
            graph[from].nodes.extend(folded.is_none().then_some(copy));
            values.insert(original, folded.unwrap_or(copy));
        }
        let outcome = values.get(&condition).and_then(|&condition| graph.word_of(condition));
        if outcome.is_none() {
            graph[from].nodes.truncate(length);
            graph.forget_nodes_from(count);
        }
        Some(Shortcut { from, side: usize::from(outcome? == 0), values })
    };
    flow.predecessors(id).iter().filter_map(shortcut).collect()
}

/// Both sides of the branch become joins. From there on, each of the block's values is passed as a parameter.
fn take_shortcuts(graph: &mut Graph, flow: &Flow, id: BlockId, shortcuts: Vec<Shortcut>) {
    let Exit::Branch(condition, sides) = graph[id].exit else { unreachable!("only branches are skipped") };
    let defined: FxHashSet<Value> = graph[id].parameters.iter().chain(&graph[id].nodes).copied().collect();
    let mut pending = Vec::new();
    graph.for_each_use(|block, _, input| pending.extend(defined.contains(&input).then_some((block, input))));
    let mut live: Vec<Values> = vec![Values::new(); graph.blocks.len()];
    while let Some((block, value)) = pending.pop() {
        if block != id && !live[block.index()].contains(&value) {
            live[block.index()].push(value);
            pending.extend(flow.predecessors(block).iter().map(|&predecessor| (predecessor, value)));
        }
    }
    let mut names: Vec<FxHashMap<Value, Value>> = vec![FxHashMap::default(); graph.blocks.len()];
    let region: Vec<BlockId> = graph.block_ids().filter(|block| !live[block.index()].is_empty()).collect();
    let joins: Vec<bool> =
        graph.block_ids().map(|block| sides.contains(&block) || flow.is_join(graph, block)).collect();
    for block in region {
        let mut current = names[flow.predecessors(block)[0].index()].clone();
        for &value in live[block.index()].iter().filter(|_| joins[block.index()]) {
            let parameter = graph.add(Operation::Parameter, &[], graph[value].representation);
            graph[block].parameters.push(parameter);
            current.insert(value, parameter);
        }
        let rename = |input: &mut Value| *input = *current.get(input).unwrap_or(input);
        let mut content = take(&mut graph[block]);
        content.nodes.iter().for_each(|&node| graph[node].inputs.iter_mut().for_each(rename));
        if let Exit::Jump(target, arguments) = &mut content.exit {
            arguments.extend_from_slice(&live[target.index()]);
        }
        content.exit.inputs_mut().iter_mut().for_each(rename);
        (graph[block], names[block.index()]) = (content, current);
    }
    let edges = sides.map(|side| {
        let edge = graph.add_block(&[]);
        graph[edge].exit = Exit::Jump(side, live[side.index()].clone());
        graph[edge].is_unlikely = graph[side].is_unlikely;
        edge
    });
    graph[id].exit = Exit::Branch(condition, edges);
    for Shortcut { from, side, values } in shortcuts {
        graph[from].exit =
            Exit::Jump(sides[side], live[sides[side].index()].iter().map(|value| values[value]).collect());
    }
}
