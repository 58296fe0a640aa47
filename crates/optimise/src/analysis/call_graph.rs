//! Who calls whom: the strongly connected components of the call graph.

use crate::graph::GraphId;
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
                        for member in &members {
                            arrivals[member.index()] = PLACED;
                        }
                        let is_recursive = members.len() > 1 || graphs[id.index()].callees().any(|callee| callee == id);
                        components.push(Component { members, is_recursive });
                    }
                }
            }
        }
    }
    components
}

/// All graphs that the entries reach.
pub(crate) fn callees_first(module: &Module) -> Vec<GraphId> {
    components(module).into_iter().flat_map(|component| component.members).collect()
}
