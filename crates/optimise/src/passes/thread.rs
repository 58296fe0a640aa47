//! Lets a jump go past a test whose outcome follows from its arguments.
//!
//! That is what an inlined function leaves behind when it gives a Boolean, `None`, a box or an error.

use rustc_hash::FxHashMap;
use strict_runtime::Statics;

use super::fold::Folder;
use crate::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, Value, Values};
use crate::operation::Operation;
use crate::rejoin;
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

/// Both sides of the branch become joins.
fn take_shortcuts(graph: &mut Graph, flow: &Flow, id: BlockId, shortcuts: Vec<Shortcut>) {
    let Exit::Branch(_, sides) = graph[id].exit else { unreachable!("only branches are skipped") };
    let passed = rejoin::open_exits(graph, flow, &[id]);
    for Shortcut { from, side, values } in shortcuts {
        graph[from].exit = Exit::Jump(sides[side], passed[&sides[side]].iter().map(|value| values[value]).collect());
    }
}
