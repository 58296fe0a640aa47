//! Marks the graphs that are seldom called. The back end gives them short code that is quick to compile.

use crate::analysis::call_graph;
use crate::analysis::flow::Flow;
use crate::module::{Loops, Mode, Module};

/// A call in a loop or a recursion counts as so many.
const OFTEN: u32 = 64;

pub(crate) fn run(module: &mut Module) {
    if module.mode == Mode::Threaded(Loops::Eligible) {
        return;
    }
    let mut counts = vec![0; module.graphs.len()];
    counts[..module.entries.len()].fill(1);
    for component in call_graph::components(module).iter().rev() {
        for &id in &component.members {
            let graph = &mut module[id];
            let own = if component.is_recursive { OFTEN } else { counts[id.index()] };
            graph.is_seldom_called = own < OFTEN;
            let mut flow = None;
            for block in graph.block_ids() {
                let Some(callee) = graph[block].exit.called_graph() else { continue };
                let is_in_loop = flow.get_or_insert_with(|| Flow::of(graph)).depth(block) > 0;
                counts[callee.index()] = OFTEN.min(counts[callee.index()] + if is_in_loop { OFTEN } else { own });
            }
        }
    }
}
