//! Reads a length or a field from the first version of a value, if no change on the way can touch it.
//!
//! In a graph each store gives a new list, so a loop that stores would read a new length in each round. After this pass
//! it has one length to check against, and a loop that changes one field of a record reads the others once.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::analysis::flow::Flow;
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Graph, GraphId, Node, Value};
use crate::module::Module;
use crate::operation::{Operation, Part};

/// The search for an origin is given up after this many versions of a value.
const MOST_VERSIONS: usize = 48;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    if !graph.all_nodes().any(|value| matches!(graph[value].operation, Operation::Update(_))) {
        return false;
    }
    let (flow, homes, presences) = (Flow::of(graph), graph.homes(), Presences::of(graph));
    let mut early_reads: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for id in graph.block_ids().filter(|&id| !flow.is_cold(id)) {
        for value in graph[id].nodes.clone() {
            let node = graph[value].clone();
            let is_plain_read =
                matches!(node.operation, Operation::Field(_) | Operation::Length) && !graph.is_counted(value);
            if !is_plain_read {
                continue;
            }
            if let Some(origin) = origin(graph, &flow, &homes, &presences, &node)
                && origin != node.inputs[0]
                && !graph[origin].operation.is_literal()
            {
                let early = graph.add(node.operation, &[origin], node.representation);
                early_reads.entry(origin).or_default().push(early);
                graph.replace(value, early);
            }
        }
    }
    // A read must come before the origin is changed, or the change could not be made in place.
    graph.insert_after(&early_reads);
    !early_reads.is_empty()
}

/// The one value that all versions of what is read come from, by changes that the read cannot see.
fn origin(graph: &Graph, flow: &Flow, homes: &[(BlockId, usize)], presences: &Presences, read: &Node) -> Option<Value> {
    let mut versions: SmallVec<[Value; 16]> = smallvec![read.inputs[0]];
    let changes_read = |part: Part| matches!(part, Part::Field(slot) if read.operation == Operation::Field(slot));
    let mut origin = None;
    let mut visited = 0;
    while let Some(&version) = versions.get(visited) {
        if versions.len() > MOST_VERSIONS || presences.is_doubted(version) {
            return None;
        }
        visited += 1;
        let (home, position) = homes[version.index()];
        let earlier: SmallVec<[Value; 4]> = match &graph[version].operation {
            Operation::Update(path) | Operation::Forget(path) if !changes_read(path[0]) => {
                smallvec![graph[version].inputs[0]]
            }
            Operation::Parameter if flow.is_join(graph, home) => flow.arguments(graph, home, position).collect(),
            _ if origin.is_some() => return None,
            _ => {
                origin = Some(version);
                continue;
            }
        };
        for each in earlier {
            if !versions.contains(&each) {
                versions.push(each);
            }
        }
    }
    origin
}
