//! Reads all fields of a record before a call that takes over one of them, so that the record need not outlive it.
//!
//! Then `Node(Key, Left.Inserted(key), Right)` hands the callee a tree that has one owner, and no path is copied.

use rustc_hash::FxHashMap;
use strict_runtime::Passing;

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::Operation;

/// More would crowd the registers.
const MOST_READS: usize = 8;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &module[id];
    let mut fields = Vec::new();
    for block in graph.blocks.iter().filter(|block| block.exit.called_graph().is_some()) {
        for (position, &argument) in block.exit.inputs().iter().enumerate() {
            let is_field = matches!(graph[argument].operation, Operation::Field(_)) && graph.is_counted(argument);
            if is_field && module.exit_passing(&block.exit, position) == Passing::Consumed {
                fields.push(argument);
            }
        }
    }
    !fields.is_empty() && read_beside(&mut module[id], &fields)
}

/// Moves the later reads of each field's record up to that field, if the record has no other use from there on.
fn read_beside(graph: &mut Graph, fields: &[Value]) -> bool {
    let (flow, homes) = (Flow::of(graph), graph.homes());
    let mut uses: FxHashMap<Value, Vec<(BlockId, Option<Value>)>> =
        fields.iter().map(|&field| (graph[field].inputs[0], Vec::new())).collect();
    graph.for_each_use(|block, user, input| {
        if let Some(uses) = uses.get_mut(&input) {
            uses.push((block, user));
        }
    });
    let mut early_reads: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for &field in fields {
        if graph[field].operation == Operation::Replaced {
            continue;
        }
        let (record, block) = (graph[field].inputs[0], homes[field.index()].0);
        let is_later = |&&(other, _): &&(BlockId, _)| other != block && flow.dominates(block, other);
        let is_read = |user: &Value| matches!(graph[*user].operation, Operation::Field(_));
        let later: Option<Vec<Value>> =
            uses[&record].iter().filter(is_later).take(MOST_READS + 1).map(|(_, user)| user.filter(is_read)).collect();
        let is_lent = graph.borrowed.iter().any(|&position| graph.parameters()[position] == record);
        let outlives_loop = flow.head(block) != flow.head(homes[record.index()].0);
        let is_used_whole = uses[&record].iter().any(|&(other, user)| other == block && !user.iter().any(is_read));
        let Some(later) = later.filter(|later| later.len() <= MOST_READS) else { continue };
        if is_lent || outlives_loop || is_used_whole {
            continue;
        }
        for read in later {
            let (node, early) = (graph[read].clone(), early_reads.entry(field).or_default());
            let same = match early.iter().find(|&&other| graph[other] == node) {
                Some(&known) => known,
                None => *early.push_mut(graph.add(node.operation, &node.inputs, node.representation)),
            };
            graph.replace(read, same);
        }
    }
    graph.insert_after(&early_reads);
    !early_reads.is_empty()
}
