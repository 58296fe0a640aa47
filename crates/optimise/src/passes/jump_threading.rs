//! Jump threading: lets a jump go past a test whose outcome follows from the jump's arguments.
//!
//! An inlined function that gives a Boolean, `None`, a box or an error leaves a join behind, which the caller tests at
//! once. Each path into that join knows the answer, so it gets a copy of the join's nodes and goes straight to its side.

use rustc_hash::FxHashMap;
use strict_runtime::Statics;

use super::simplify::fold::Folder;
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;
use crate::operation::Operation;
use crate::ssa_repair;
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

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let (graph, statics) = module.graph_and_statics(id);
    let mut has_changed = false;
    for _ in 0..MOST_VISITS / graph.blocks.len() {
        let flow = Flow::of(graph);
        let mut candidates = graph.block_ids().map(|id| (id, shortcuts(graph, statics, &flow, id)));
        let Some((id, shortcuts)) = candidates.find(|(_, shortcuts)| !shortcuts.is_empty()) else { break };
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
    flow.predecessors(id).iter().filter_map(|&from| shortcut(graph, statics, from, id, condition)).collect()
}

/// Copies the join's nodes to the end of `from`, and takes them back unless the condition folds there.
fn shortcut(
    graph: &mut Graph,
    statics: &mut Statics,
    from: BlockId,
    join: BlockId,
    condition: Value,
) -> Option<Shortcut> {
    let arguments = graph[from].exit.inputs();
    let is_telling =
        |&each: &Value| graph[each].operation.is_literal() || matches!(graph[each].operation, Operation::Record(_));
    if !arguments.iter().any(is_telling) {
        return None;
    }
    let mut values: FxHashMap<Value, Value> =
        graph[join].parameters.iter().copied().zip(arguments.iter().copied()).collect();
    let (old_length, old_count) = (graph[from].nodes.len(), graph.nodes.len());
    for original in graph[join].nodes.clone() {
        let node = graph[original].clone();
        let inputs: Values = node.inputs.iter().map(|input| *values.get(input).unwrap_or(input)).collect();
        let copy = graph.add(node.operation, &inputs, node.representation);
        let folded = Folder { graph, statics, block: from, uses: &[] }.fold(copy);
        if folded.is_none() {
            graph[from].nodes.push(copy);
        }
        values.insert(original, folded.unwrap_or(copy));
    }
    let Some(outcome) = values.get(&condition).and_then(|&condition| graph.word_of(condition)) else {
        graph[from].nodes.truncate(old_length);
        graph.forget_nodes_from(old_count);
        return None;
    };
    Some(Shortcut { from, side: usize::from(outcome == 0), values })
}

/// Both sides of the branch become joins.
fn take_shortcuts(graph: &mut Graph, flow: &Flow, id: BlockId, shortcuts: Vec<Shortcut>) {
    let Exit::Branch(_, sides) = graph[id].exit else { unreachable!("only branches are skipped") };
    let passed = ssa_repair::open_exits(graph, flow, &[id]);
    for Shortcut { from, side, values } in shortcuts {
        graph[from].exit = Exit::Jump(sides[side], passed[&sides[side]].iter().map(|value| values[value]).collect());
    }
}
