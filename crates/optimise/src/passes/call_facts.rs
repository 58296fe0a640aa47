//! Notes in each graph how it is called, for `inlining` and `simplify`.

use strict_runtime::limits::CALL_DEPTH;

use super::inlining::Cost;
use crate::analysis::call_graph;
use crate::module::Module;

/// So few frames fit into the stack's spare room, whatever their size.
const SURELY_SHALLOW: usize = 200;

#[derive(Clone, Debug, Default)]
pub(crate) struct CallFacts {
    /// Only a few calls can lie beneath it on the stack, so it need not check their depth.
    pub is_shallow: bool,
    pub is_recursive: bool,
    pub call_sites: usize,
    /// Its place in the order in which graphs are optimised. One that comes later is not yet fit to be inlined.
    pub rank: usize,
    /// Inlining measures it on first need.
    pub cost: Option<Cost>,
}

pub(crate) fn run(module: &mut Module) {
    let components = call_graph::components(module);
    let mut facts = vec![CallFacts::default(); module.graphs.len()];
    let mut depths = vec![0; module.graphs.len()];
    let mut rank = module.graphs.len();
    for component in components.iter().rev() {
        for &id in component.members.iter().rev() {
            let depth = if component.is_recursive { CALL_DEPTH } else { depths[id.index()] };
            for callee in module[id].callees() {
                depths[callee.index()] = depths[callee.index()].max(depth + 1);
                facts[callee.index()].call_sites += 1;
            }
            rank -= 1;
            let own = &mut facts[id.index()];
            own.is_shallow = depth < SURELY_SHALLOW;
            own.is_recursive = component.is_recursive;
            own.rank = rank;
        }
    }
    for (graph, facts) in module.graphs.iter_mut().zip(facts) {
        graph.facts = facts;
    }
}
