//! Who calls whom.

use crate::flow::Flow;
use crate::graph::{Callee, Exit, Graph, GraphId};
use crate::module::Module;

/// Graphs that can all reach each other.
pub(crate) struct Component {
    /// Callees first, as far as a cycle allows.
    pub members: Vec<GraphId>,
    pub is_recursive: bool,
}

/// All that the entries reach, callees first. This is Tarjan's algorithm, without recursion.
pub(crate) fn components(module: &Module) -> Vec<Component> {
    const UNSEEN: u32 = 0;
    const PLACED: u32 = u32::MAX;
    let graphs = &module.graphs;
    let (mut arrivals, mut lowest) = (vec![UNSEEN; graphs.len()], vec![UNSEEN; graphs.len()]);
    let (mut finished, mut components, mut clock) = (Vec::<GraphId>::new(), Vec::new(), 0);
    for &(entry, _) in &module.entries {
        let mut path = Vec::new();
        let mut arriving = Some(entry);
        loop {
            if let Some(id) = arriving.take() {
                clock += 1;
                (arrivals[id.index()], lowest[id.index()]) = (clock, clock);
                path.push((id, graphs[id.index()].callees(), finished.len()));
            }
            let Some(&mut (id, ref mut callees, first_member)) = path.last_mut() else { break };
            match callees.next() {
                Some(callee) if arrivals[callee.index()] == UNSEEN => arriving = Some(callee),
                Some(callee) => lowest[id.index()] = lowest[id.index()].min(arrivals[callee.index()]),
                None => {
                    path.pop();
                    finished.push(id);
                    if let Some((caller, ..)) = path.last() {
                        lowest[caller.index()] = lowest[caller.index()].min(lowest[id.index()]);
                    }
                    if lowest[id.index()] == arrivals[id.index()] {
                        let members = finished.split_off(first_member);
                        members.iter().for_each(|member| arrivals[member.index()] = PLACED);
                        let is_recursive = members.len() > 1 || graphs[id.index()].callees().any(|callee| callee == id);
                        components.push(Component { members, is_recursive });
                    }
                }
            }
        }
    }
    components
}

pub(crate) fn mark_seldom_called(module: &mut Module) {
    const OFTEN: u32 = 64;
    let mut counts = vec![0; module.graphs.len()];
    counts[..module.entries.len()].fill(1);
    for component in components(module).iter().rev() {
        for id in &component.members {
            let graph = &mut module.graphs[id.index()];
            let own = if component.is_recursive { OFTEN } else { counts[id.index()] };
            graph.is_seldom_called = own < OFTEN;
            let mut flow = None;
            for (block, callee) in
                graph.block_ids().filter_map(|block| Some((block, graph[block].exit.called_graph()?)))
            {
                let is_in_loop = flow.get_or_insert_with(|| Flow::of(graph)).depth(block) > 0;
                counts[callee.index()] = OFTEN.min(counts[callee.index()] + if is_in_loop { OFTEN } else { own });
            }
        }
    }
}

/// Keeps the graphs that the entries reach, in their order.
pub(crate) fn drop_unreachable(module: &mut Module) {
    let mut kept: Vec<GraphId> = components(module).into_iter().flat_map(|component| component.members).collect();
    kept.sort_unstable();
    module.graphs = kept.iter().map(|id| std::mem::take(&mut module.graphs[id.index()])).collect();
    for block in module.graphs.iter_mut().flat_map(|graph| &mut graph.blocks) {
        if let Exit::Call(call) = &mut block.exit
            && let Callee::Graph(callee) = &mut call.callee
        {
            *callee = GraphId(kept.binary_search(callee).expect("what is called is reached") as u32);
        }
    }
}

/// Empties the `failure` of each graph that cannot fail, and takes the error paths from calls of it.
pub(crate) fn drop_impossible_failures(module: &mut Module) {
    for component in components(module) {
        component.members.iter().for_each(|&id| settle_failures(&mut module.graphs, id));
        if component.is_recursive {
            component.members.iter().for_each(|&id| drop_failure_paths(&mut module.graphs, id));
        }
    }
    drop_unreachable(module);
}

pub(crate) fn settle_failures(graphs: &mut [Graph], id: GraphId) {
    drop_failure_paths(graphs, id);
    if !graphs[id.index()].can_fail() {
        graphs[id.index()].failure.clear();
    }
}

fn drop_failure_paths(graphs: &mut [Graph], id: GraphId) {
    let mut has_changed = false;
    for block in graphs[id.index()].block_ids() {
        let callee = graphs[id.index()][block].exit.called_graph();
        if callee.is_some_and(|callee| graphs[callee.index()].failure.is_empty())
            && let Exit::Call(call) = &mut graphs[id.index()][block].exit
        {
            has_changed |= call.failure.take().is_some();
        }
    }
    if has_changed {
        graphs[id.index()].order_blocks();
    }
}
