//! Reads all fields of a record before a call that takes over one of them, so that the record need not outlive it.
//!
//! Then `Node(Key, Left.Inserted(key), Right)` hands the callee a tree that has one owner, and no path is copied.

use rustc_hash::FxHashMap;
use strict_runtime::Passing;

use crate::flow::Flow;
use crate::graph::{BlockId, Graph, Value};
use crate::module::Module;
use crate::operation::Operation;
use crate::tidy::Unused;

/// More would crowd the registers.
const MOST_READS: usize = 8;

pub(crate) fn read_fields_before_calls(module: &mut Module) {
    for id in 0..module.graphs.len() {
        let graph = &module.graphs[id];
        let taken_over = graph.blocks.iter().flat_map(|block| {
            let callee = block.exit.called_graph().map(|callee| &module.graphs[callee.index()]);
            let is_consumed =
                move |position| callee.is_some_and(|callee| callee.passing(position) == Passing::Consumed);
            block.exit.inputs().iter().enumerate().filter(move |&(position, _)| is_consumed(position))
        });
        let is_field =
            |&value: &Value| matches!(graph[value].operation, Operation::Field(_)) && graph.is_counted(value);
        let fields: Vec<Value> = taken_over.map(|(_, &argument)| argument).filter(is_field).collect();
        if !fields.is_empty() {
            read_beside(&mut module.graphs[id], &fields);
        }
    }
}

/// Moves the later reads of each field's record up to that field, if the record has no other use from there on.
fn read_beside(graph: &mut Graph, fields: &[Value]) {
    let (flow, homes) = (Flow::of(graph), graph.homes());
    let mut uses: FxHashMap<Value, Vec<(BlockId, Option<Value>)>> =
        fields.iter().map(|&field| (graph[field].inputs[0], Vec::new())).collect();
    graph.for_each_use(|block, user, input| uses.get_mut(&input).into_iter().for_each(|uses| uses.push((block, user))));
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
            let known = early.iter().copied().find(|&other| graph[other] == node);
            let same = known.unwrap_or_else(|| graph.add(node.operation, &node.inputs, node.representation));
            early.extend(known.is_none().then_some(same));
            graph.replace(read, same);
        }
    }
    for block in &mut graph.blocks {
        let with_reads =
            |value: &Value| [*value].into_iter().chain(early_reads.get(value).into_iter().flatten().copied());
        block.nodes = block.nodes.iter().flat_map(with_reads).collect();
    }
    graph.tidy(Unused::Dropped);
}
