//! The verifier, which checks that a graph keeps the rules that the passes and the back end rely on.
//!
//! This file checks the blocks and the SSA form, `operands` what each node and exit is given, and `counts` that
//! reference counts balance.

mod counts;
mod operands;
#[cfg(test)]
mod tests;

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::Operation;

/// What is wrong.
type Checked = Result<(), String>;

/// In debug builds, panics unless the graphs are well formed.
pub(crate) fn after_pass(module: &Module, pass: &str, graphs: impl Iterator<Item = GraphId>) {
    if !cfg!(debug_assertions) {
        return;
    }
    for id in graphs {
        if let Err(fault) = verify(module, &module[id]) {
            panic!("the pass `{pass}` broke a graph: {fault}\n{}", module.listing(id));
        }
    }
}

fn verify(module: &Module, graph: &Graph) -> Checked {
    // Dominators can only be found for blocks that are in order.
    check_edges(graph)?;
    let flow = Flow::of(graph);
    check_loops(graph, &flow)?;
    check_definitions(graph, &flow)?;
    for id in graph.block_ids() {
        operands::check_block(module, graph, id).map_err(|fault| format!("in b{}, {fault}", id.0))?;
    }
    if module.has_counts { counts::check(module, graph, &flow) } else { Ok(()) }
}

fn check_edges(graph: &Graph) -> Checked {
    let mut edges = vec![0; graph.blocks.len()];
    for id in graph.block_ids() {
        if id != BlockId::ENTRY && edges[id.index()] == 0 {
            return Err(format!("no earlier block leads to b{}", id.0));
        }
        for successor in graph[id].exit.successors() {
            if successor == BlockId::ENTRY || successor.index() >= edges.len() {
                return Err(format!("b{} leads to the entry or to no block", id.0));
            }
            edges[successor.index()] += 1;
        }
    }
    for block in graph.blocks.iter().filter(|block| !matches!(block.exit, Exit::Jump(..))) {
        if let Some(shared) = block.exit.successors().iter().find(|successor| edges[successor.index()] > 1) {
            return Err(format!("b{} follows a branch or call, and has another predecessor", shared.0));
        }
    }
    Ok(())
}

fn check_loops(graph: &Graph, flow: &Flow) -> Checked {
    for id in graph.block_ids() {
        if flow.predecessors(id).iter().any(|&from| from >= id && !flow.dominates(id, from)) {
            return Err(format!("the loop at b{} has a second entrance", id.0));
        }
    }
    Ok(())
}

/// Each value is defined once, and that definition dominates its uses: every path to a use passes it.
fn check_definitions(graph: &Graph, flow: &Flow) -> Checked {
    // A dominator comes earlier, so the definition has been seen by the time of any lawful use.
    let mut homes: Vec<Option<BlockId>> = vec![None; graph.nodes.len()];
    let check_uses = |homes: &[Option<BlockId>], inputs: &[Value], block: BlockId| {
        for &input in inputs.iter().filter(|&&input| !graph[input].operation.is_literal()) {
            if !homes[input.index()].is_some_and(|home| flow.dominates(home, block)) {
                return Err(format!("the definition of value {} does not dominate its use in b{}", input.0, block.0));
            }
        }
        Ok(())
    };
    for id in graph.block_ids() {
        for (position, value) in graph[id].values().enumerate() {
            if (graph[value].operation == Operation::Parameter) != (position < graph[id].parameters.len()) {
                return Err(format!("value {} is in the wrong part of b{}", value.0, id.0));
            }
            check_uses(&homes, &graph[value].inputs, id)?;
            if homes[value.index()].replace(id).is_some() {
                return Err(format!("value {} is defined twice", value.0));
            }
        }
        check_uses(&homes, graph[id].exit.inputs(), id)?;
    }
    Ok(())
}
