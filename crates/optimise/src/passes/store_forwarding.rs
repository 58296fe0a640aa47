//! Forwards a Number that one round stores to the next round, which would read it back from the list.
//!
//! In `sums(i) = sums(i - 1) + x` each round waits for the one before, and the way through memory is the longest part of
//! that wait. So the Number becomes a parameter of the loop. This is also known as predictive commoning.

use strict_runtime::Placement;
use strict_runtime::Representation::{Counted, Number, Plain};
use strict_runtime::{Primitive, Statics};

use crate::analysis::flow::Flow;
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::{Integer, Operation, Part};

/// A read of what the round before has stored.
struct CarriedLoad {
    read: Value,
    stored: Value,
    /// The blocks that jump to the loop's head: from outside, and from within.
    entrance: BlockId,
    latch: BlockId,
    /// Where the first round finds its element: in this list or that row of it, so far after a start.
    list: Value,
    row: Option<Value>,
    start: Value,
    offset: i64,
}

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let (graph, statics) = module.graph_and_statics(id);
    let (flow, homes) = (Flow::of(graph), graph.homes());
    let in_loops = graph.block_ids().filter(|&id| flow.depth(id) > 0).flat_map(|id| &graph[id].nodes);
    let mut carries: Vec<_> =
        in_loops.filter_map(|&read| CarriedLoad::of(graph, statics, &flow, &homes, read)).collect();
    if !carries.is_empty() {
        let presences = Presences::of(graph);
        carries.retain(|carry| !presences.is_doubted(carry.list));
    }
    for carry in &carries {
        carry.apply(graph, statics);
    }
    !carries.is_empty()
}

impl CarriedLoad {
    fn of(
        graph: &Graph,
        statics: &Statics,
        flow: &Flow,
        homes: &[(BlockId, usize)],
        read: Value,
    ) -> Option<CarriedLoad> {
        let (Operation::Element(Placement::WORD), &[list, position]) =
            (&graph[read].operation, &graph[read].inputs[..])
        else {
            return None;
        };
        let (root, row) = match graph[list].operation {
            Operation::Element(Placement::WORD) => (graph[list].inputs[0], Some(graph[list].inputs[1])),
            _ => (list, None),
        };
        let (head, slot) = homes[root.index()];
        let &[entrance, latch] = flow.predecessors(head) else { return None };
        let is_variable = graph[root].operation == Operation::Parameter && flow.is_head(head) && entrance < head;
        let is_same_row = row.is_none_or(|row| homes[row.index()].0 < head);
        if !is_variable || !is_same_row || graph[read].representation != Number {
            return None;
        }
        let (counter, offset) = graph.base_and_offset(position);
        let counter = counter?;
        let counter_slot = graph[head].parameters.iter().position(|&each| each == counter)?;
        let [first, next] = [entrance, latch].map(|from| graph[from].exit.inputs());
        let (change, start) = (&graph[next[slot]], first[counter_slot]);
        let (step_base, step) = graph.base_and_offset(next[counter_slot]);
        let is_read_next = match &change.operation {
            _ if step_base != Some(counter) => false,
            Operation::Update(path) if path.iter().all(|&part| part == Part::Element(Placement::WORD)) => {
                let (&stored_at, rows) = change.inputs[2..].split_last()?;
                rows == row.as_slice() && graph.base_and_offset(stored_at) == (Some(counter), offset + step)
            }
            operation if operation.primitive() == Some(Primitive::ListAppend) && change.inputs[0] == root => {
                let first_position = graph.word_of(start)? as i64 + offset;
                row.is_none() && step == 1 && known_length(graph, statics, first[slot])? == first_position + 1
            }
            _ => false,
        };
        if !is_read_next || graph[change.inputs[1]].representation != Number {
            return None;
        }
        Some(CarriedLoad { read, stored: change.inputs[1], entrance, latch, list: first[slot], row, start, offset })
    }

    fn apply(&self, graph: &mut Graph, statics: &mut Statics) {
        let (offset, zero) = (graph.integer(self.offset), graph.word(0, Number));
        let position = graph.append(self.entrance, Integer::Add, &[self.start, offset], Plain);
        // A missing element is never used, since its check stays in the loop.
        let list = self.row.map_or(self.list, |row| {
            let empty = graph.static_word(statics.add_text("").into(), Counted);
            graph.append(self.entrance, Operation::ElementOr(Placement::WORD), &[self.list, row, empty], Counted)
        });
        let first = graph.append(self.entrance, Operation::ElementOr(Placement::WORD), &[list, position, zero], Number);
        let parameter = graph.add(Operation::Parameter, &[], Number);
        let head = graph[self.latch].exit.successors()[0];
        graph[head].parameters.push(parameter);
        for (from, argument) in [(self.entrance, first), (self.latch, self.stored)] {
            let Exit::Jump(_, arguments) = &mut graph[from].exit else { unreachable!("a head is a join") };
            arguments.push(argument);
        }
        graph.replace(self.read, parameter);
    }
}

fn known_length(graph: &Graph, statics: &Statics, mut list: Value) -> Option<i64> {
    let mut appended = 0;
    while graph[list].operation.primitive() == Some(Primitive::ListAppend) {
        (list, appended) = (graph[list].inputs[0], appended + 1);
    }
    match graph[list].operation {
        Operation::List { .. } => Some(graph[list].inputs.len() as i64 + appended),
        Operation::Static(object) => Some(statics.length(object) as i64 + appended),
        _ => None,
    }
}
