//! Finds the graphs that cannot fail, and takes the error paths from calls of them.
//!
//! That may leave the caller without a way to fail either, so callees come first.

use crate::analysis::call_graph;
use crate::graph::{Exit, GraphId};
use crate::module::Module;

pub(crate) fn run(module: &mut Module) {
    for component in call_graph::components(module) {
        for &id in &component.members {
            run_on_graph(module, id);
        }
        if component.is_recursive {
            for &id in &component.members {
                drop_error_paths(module, id);
            }
        }
    }
}

pub(crate) fn run_on_graph(module: &mut Module, id: GraphId) -> bool {
    let has_dropped = drop_error_paths(module, id);
    let graph = &mut module[id];
    let stops_failing = !graph.failure.is_empty() && !graph.can_fail();
    if stops_failing {
        graph.failure.clear();
    }
    has_dropped || stops_failing
}

fn drop_error_paths(module: &mut Module, id: GraphId) -> bool {
    let mut has_changed = false;
    for block in module[id].block_ids() {
        if let Some(callee) = module[id][block].exit.called_graph()
            && module[callee].failure.is_empty()
            && let Exit::Call(call) = &mut module[id][block].exit
        {
            has_changed |= call.failure.take().is_some();
        }
    }
    if has_changed {
        module[id].order_blocks();
    }
    has_changed
}
