//! Drops the graphs that no entry reaches any more, such as those that were inlined into all their callers.

use std::mem::take;

use crate::analysis::call_graph;
use crate::graph::GraphId;
use crate::module::Module;

pub(crate) fn run(module: &mut Module) {
    let mut kept = call_graph::callees_first(module);
    kept.sort_unstable();
    module.graphs = kept.iter().map(|&id| take(&mut module[id])).collect();
    module.rename_callees(|old| GraphId(kept.binary_search(&old).expect("what is called is reached") as u32));
}
