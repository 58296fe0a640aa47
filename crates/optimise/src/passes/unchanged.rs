//! Reads a length or field that no change on the way can touch from where the value first came.
//!
//! So a loop that stores into a list still has one length to check against, and a loop that changes one field of a
//! record reads the others once.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::flow::Flow;
use crate::graph::{BlockId, Graph, Node, Value};
use crate::operation::{Operation, Part};
use crate::presence::Presences;

/// The search for an origin is given up after this many versions of a value.
const MOST_VERSIONS: usize = 48;

/// Says whether it has changed the graph, which is then no longer tidy.
pub(super) fn read_from_origins(graph: &mut Graph) -> bool {
    if !graph
        .blocks
        .iter()
        .flat_map(|block| &block.nodes)
        .any(|&value| matches!(graph[value].operation, Operation::Update(_)))
    {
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
            let found = origin(graph, &flow, &homes, &presences, &node);
            let Some(origin) = found.filter(|&origin| origin != node.inputs[0]) else { continue };
            if !graph[origin].operation.is_literal() {
                let early = graph.add(node.operation, &[origin], node.representation);
                early_reads.entry(origin).or_default().push(early);
                graph.replace(value, early);
            }
        }
    }
    // A read must come before the origin is changed, or the change could not be made in place.
    for block in &mut graph.blocks {
        let reads_of = |value: &Value| early_reads.get(value).into_iter().flatten().copied();
        let own = block.nodes.iter().flat_map(|value| [*value].into_iter().chain(reads_of(value)));
        block.nodes = block.parameters.iter().flat_map(reads_of).chain(own).collect();
    }
    !early_reads.is_empty()
}

/// The one value that all versions of what is read come from, by changes that the read cannot see.
fn origin(graph: &Graph, flow: &Flow, homes: &[(BlockId, usize)], presences: &Presences, read: &Node) -> Option<Value> {
    let mut versions: SmallVec<[Value; 16]> = smallvec![read.inputs[0]];
    let (mut visited, mut origin) = (0, None);
    while let Some(&version) = versions.get(visited).filter(|_| versions.len() <= MOST_VERSIONS) {
        visited += 1;
        let (home, position) = homes[version.index()];
        let earlier: SmallVec<[Value; 4]> = match &graph[version].operation {
            Operation::Update(path) | Operation::Forget(path) if !matches!((path[0], &read.operation), (Part::Field(changed), &Operation::Field(slot)) if changed == slot) =>
            {
                smallvec![graph[version].inputs[0]]
            }
            Operation::Parameter if flow.is_join(graph, home) => flow.arguments(graph, home, position).collect(),
            _ if origin.replace(version).is_some() => return None,
            _ => continue,
        };
        for each in earlier {
            if !versions.contains(&each) {
                versions.push(each);
            }
        }
    }
    origin.filter(|_| visited == versions.len() && !versions.iter().any(|&version| presences.is_doubted(version)))
}
