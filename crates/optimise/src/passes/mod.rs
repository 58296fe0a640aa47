//! The optimiser's passes, in their order.
//!
//! None of them lets a counted value live longer than the program held it, alone or within another. So what the VM
//! changes in place, native code does too.

mod bounds;
mod carry;
mod collecting;
mod fold;
mod fold_objects;
mod hoist;
mod inline;
mod limits;
mod opening;
mod placement;
mod ranges;
mod select;
mod signature;
mod simplify;
mod split;
mod thread;
mod unchanged;
mod unpack;
mod whole;

use std::mem::take;

use strict_runtime::Statics;
use strict_runtime::limits::CALL_DEPTH;

use crate::calls::{self, Component};
use crate::changes;
use crate::graph::{Graph, GraphId};
use crate::module::Module;
use crate::tidy::Unused;
pub(crate) use hoist::is_safe_anywhere;
use inline::Inliner;
pub(crate) use unpack::read_fields_before_calls;

/// Splitting a join can make the next one worth splitting, so this is how far a record is followed.
const MOST_ROUNDS: usize = 8;

/// Whether calls can nest so deeply in a graph that it must check.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Shallow,
    Unbounded,
}

pub(crate) fn optimise(module: &mut Module) {
    calls::drop_unreachable(module);
    changes::drop_useless_hints(module);
    let components = calls::components(module);
    let depths = depths(module, &components);
    let mut inliner = Inliner::new(module);
    for component in &components {
        inline_component(module, component, depths[component.members[0].index()], &mut inliner);
    }
    calls::drop_unreachable(module);
    for component in calls::components(module) {
        improve_signatures(module, &component);
    }
    calls::drop_unreachable(module);
    whole::use_integers(module);
    for graph in &mut module.graphs {
        simplify::simplify(graph, &mut module.statics, Depth::Unbounded);
        if select::select_instead_of_branching(graph) {
            graph.tidy(Unused::Dropped);
        }
        if unchanged::read_from_origins(graph) {
            graph.tidy(Unused::Dropped);
        }
        if hoist::hoist(graph, &mut module.statics) {
            simplify::simplify(graph, &mut module.statics, Depth::Unbounded);
        }
        if bounds::drop_needless_checks(graph) {
            graph.tidy(Unused::Dropped);
        }
        if carry::carry_stored_numbers(graph, &mut module.statics) {
            graph.tidy(Unused::Dropped);
        }
        collecting::prepare_collecting_loops(graph);
        placement::freeze(graph, &mut module.statics);
        placement::sink(graph);
    }
    calls::drop_unreachable(module);
}

fn depths(module: &Module, components: &[Component]) -> Vec<Depth> {
    let mut deepest = vec![0; module.graphs.len()];
    for component in components.iter().rev() {
        for member in &component.members {
            if component.is_recursive {
                deepest[member.index()] = CALL_DEPTH;
            }
            for callee in module.graphs[member.index()].callees() {
                deepest[callee.index()] = deepest[callee.index()].max(deepest[member.index()] + 1);
            }
        }
    }
    // So few frames fit into the stack's spare room, whatever their size.
    const SURELY_SHALLOW: usize = 200;
    deepest.into_iter().map(|depth| if depth < SURELY_SHALLOW { Depth::Shallow } else { Depth::Unbounded }).collect()
}

fn inline_component(module: &mut Module, component: &Component, depth: Depth, inliner: &mut Inliner) {
    for &id in &component.members {
        let mut graph = take(&mut module.graphs[id.index()]);
        simplify::simplify(&mut graph, &mut module.statics, depth);
        let has_inlined = inliner.inline_calls(&mut graph, &module.graphs, component.is_recursive);
        clean(&mut graph, &mut module.statics, depth, has_inlined);
        if inline::unroll_recursion(&mut graph, id) {
            clean(&mut graph, &mut module.statics, depth, true);
        }
        module.graphs[id.index()] = graph;
        calls::settle_failures(&mut module.graphs, id);
        inliner.offer(id, &module.graphs[id.index()]);
    }
}

fn improve_signatures(module: &mut Module, component: &Component) {
    let inline_wrappers = |module: &mut Module, id: GraphId| {
        let mut graph = take(&mut module.graphs[id.index()]);
        if inline::inline_wrappers(&mut graph, &module.graphs) {
            clean(&mut graph, &mut module.statics, Depth::Unbounded, true);
        }
        module.graphs[id.index()] = graph;
    };
    let mut workers = Vec::new();
    for &id in &component.members {
        inline_wrappers(module, id);
        let worker = if module.is_entry(id) { None } else { signature::split_off_worker(module, id) };
        workers.push(worker.unwrap_or(id));
    }
    if component.is_recursive {
        workers.into_iter().for_each(|id| inline_wrappers(module, id));
    }
}

/// Repeats the local passes while they find work.
fn clean(graph: &mut Graph, statics: &mut Statics, depth: Depth, mut has_changed: bool) {
    for _ in 0..MOST_ROUNDS {
        if has_changed {
            simplify::simplify(graph, statics, depth);
        }
        has_changed = thread::thread_jumps(graph, statics) || split::split_joins(graph);
        if !has_changed {
            return;
        }
    }
    simplify::simplify(graph, statics, depth);
}
