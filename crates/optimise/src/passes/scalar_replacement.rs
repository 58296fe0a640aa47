//! Scalar replacement: passes a record across a join as its fields, so that one which is only read is never made.
//!
//! The record is made anew right after the join. There `simplify` can read each field from where it was put, and the
//! record is left unused.
//!
//! A line of a trace is treated as such a record, around its error. So an error that is only compared gets no trace.

use strict_runtime::Representation::{self, Counted, Number, Plain};
use strict_runtime::native::{NO_FUNCTION, Service};
use strict_runtime::{Header, Kind, Primitive};

use super::simplify::fold_objects::MOST_LOOSE_FIELDS;
use crate::analysis::flow::Flow;
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Exit, Graph, GraphId, Node, Value, Values};
use crate::module::Module;
use crate::operation::{Operation, Part};

#[derive(Clone, Copy, Default)]
struct RecordUse {
    is_opened: bool,
    /// The most loops that a use of the whole record lies in, other than a jump or a rare one.
    deepest_escape: Option<u32>,
}

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    let (flow, presences, size) = (Flow::of(graph), Presences::of(graph), graph.nodes.len());
    let usages = usages(graph, &flow);
    let compares = |&value: &Value| graph[value].operation.primitive() == Some(Primitive::ErrorMatches);
    let last_comparison = graph.block_ids().rfind(|&id| graph[id].nodes.iter().any(compares));
    for id in graph.block_ids() {
        let mut position = 0;
        while flow.is_join(graph, id) && position < graph[id].parameters.len() {
            let parameter = graph[id].parameters[position];
            let arguments: Values = flow.arguments(graph, id, position).filter(|&each| each != parameter).collect();
            let usage = usages.get(parameter.index()).copied().unwrap_or_default();
            let can_open_others = usage.is_opened
                && presences.is_object(graph, parameter)
                && usage.deepest_escape.is_none_or(|depth| depth < flow.depth(id));
            let has_trace = arguments.iter().any(|&each| graph[each].operation == Service::Trace.into());
            if let Some(header) = common_header(graph, &arguments, can_open_others) {
                let records = arguments
                    .iter()
                    .map(|&each| &graph[each])
                    .filter(|each| each.operation == Operation::Record(header));
                let fields = field_representations(graph, header, records);
                split(graph, &flow, id, position, Operation::Record(header), &fields);
            } else if has_trace
                && Some(id) <= last_comparison
                && !flow.is_head(id)
                && arguments.iter().all(|&each| is_error(graph, each))
            {
                split(graph, &flow, id, position, Service::Trace.into(), &[Counted, Plain, Plain]);
            } else {
                position += 1;
            }
        }
    }
    graph.nodes.len() > size
}

/// Where one argument is an error, others may be an absent one, or what a box of another shape holds.
fn is_error(graph: &Graph, value: Value) -> bool {
    !matches!(graph[value].operation, Operation::Word(_) | Operation::Record(_))
}

fn usages(graph: &Graph, flow: &Flow) -> Vec<RecordUse> {
    let mut usages = vec![RecordUse::default(); graph.nodes.len()];
    graph.for_each_use(|block, user, input| {
        let opens = user.is_some_and(|user| match &graph[user].operation {
            Operation::Field(_) => true,
            Operation::Update(path) | Operation::Forget(path) => {
                matches!(path[0], Part::Field(_)) && graph[user].inputs[0] == input
            }
            _ => false,
        });
        let usage = &mut usages[input.index()];
        usage.is_opened |= opens;
        if !opens && !flow.is_cold(block) && (user.is_some() || !matches!(graph[block].exit, Exit::Jump(..))) {
            usage.deepest_escape = usage.deepest_escape.max(Some(flow.depth(block)));
        }
    });
    usages
}

fn common_header(graph: &Graph, arguments: &[Value], can_open_others: bool) -> Option<Header> {
    let header = arguments.iter().find_map(|&each| match graph[each].operation {
        Operation::Record(header) => Some(header),
        _ => None,
    })?;
    let first = &graph[*arguments.first()?];
    let fits = |&each: &Value| match graph[each].operation {
        // Boxes of different shapes hold different things.
        Operation::Record(other) if header.kind() == Kind::Box => {
            other == header && first.inputs.get(1) == graph[each].inputs.get(1)
        }
        Operation::Record(other) => other == header,
        _ => can_open_others && header.kind() == Kind::Record,
    };
    (header.fields() <= MOST_LOOSE_FIELDS && arguments.iter().all(fits)).then_some(header)
}

/// A literal 0 does not say what it is, and is most often a Number.
pub(super) fn field_representations<'a>(
    graph: &Graph,
    header: Header,
    records: impl Iterator<Item = &'a Node> + Clone,
) -> Vec<Representation> {
    let of_slot = |slot: usize| {
        let telling = records.clone().map(|record| record.inputs[slot]).find(|&field| graph.word_of(field) != Some(0));
        if slot < header.counted_fields() {
            Counted
        } else {
            telling.map_or(Number, |field| graph[field].representation)
        }
    };
    (0..header.fields()).map(of_slot).collect()
}

/// Replaces a parameter by one for each input of a node, which makes it anew at the start of the block.
fn split(graph: &mut Graph, flow: &Flow, id: BlockId, position: usize, maker: Operation, fields: &[Representation]) {
    let parameter = graph[id].parameters.remove(position);
    let parts: Values = fields.iter().map(|&field| graph.add(Operation::Parameter, &[], field)).collect();
    graph[id].parameters.extend_from_slice(&parts);
    graph[parameter] = Node { operation: maker.clone(), inputs: parts, representation: Counted };
    graph[id].nodes.insert(0, parameter);
    for &from in flow.predecessors(id) {
        let Exit::Jump(_, mut arguments) = std::mem::take(&mut graph[from].exit) else { unreachable!("it is a join") };
        let whole = arguments.remove(position);
        for (slot, &field) in fields.iter().enumerate() {
            arguments.push(match maker {
                _ if graph[whole].operation == maker => graph.reinterpret(from, graph[whole].inputs[slot], field),
                Operation::Record(_) => graph.append(from, Operation::Field(slot as u32), &[whole], field),
                _ if slot == 0 => whole,
                _ => graph.word(NO_FUNCTION, Plain),
            });
        }
        graph[from].exit = Exit::Jump(id, arguments);
    }
}
