//! Turns "if the new Number is less (or greater) than the stored one, store it" into a store of the lesser (or
//! greater) one, which cannot be mispredicted.

use strict_runtime::Primitive;
use strict_runtime::Representation::Number;

use crate::flow::Flow;
use crate::graph::{BlockId, Exit, Graph};
use crate::operation::{Operation, Part};

/// Says whether it has changed the graph, which is then no longer tidy.
pub(super) fn store_without_branching(graph: &mut Graph, flow: &Flow) -> bool {
    let homes = graph.homes();
    graph.block_ids().filter(|&id| join_sides(graph, flow, &homes, id).is_some()).count() > 0
}

fn join_sides(graph: &mut Graph, flow: &Flow, homes: &[(BlockId, usize)], id: BlockId) -> Option<()> {
    let Exit::Branch(test, [taken, other]) = graph[id].exit else { return None };
    let (&[store], []) = (&graph[taken].nodes[..], &graph[other].nodes[..]) else { return None };
    let (Exit::Jump(join, arguments), Exit::Jump(other_join, others)) = (&graph[taken].exit, &graph[other].exit) else {
        return None;
    };
    let (Operation::Store(path), &[list, new, position]) = (&graph[store].operation, &graph[store].inputs[..]) else {
        return None;
    };
    let compared = Some(&graph[test]).filter(|test| test.operation.primitive() == Some(Primitive::NumberLess))?;
    let old = compared.inputs[1 - compared.inputs.iter().position(|&side| side == new)?];
    let since_read = &graph[id].nodes[graph[id].nodes.iter().position(|&each| each == old)?..];
    let fits = (join, arguments) == (other_join, others)
        && path[..] == [Part::Element]
        && graph[old].operation == Operation::Element
        && graph[old].inputs[..] == [list, position]
        && !since_read.iter().any(|&each| graph[each].operation.has_effect())
        // With one position for all rounds, each would wait for the store of the last.
        && flow.head(id).is_some_and(|head| homes[position.index()].0 >= head);
    if !fits {
        return None;
    }
    graph[store].inputs[1] = graph.append(id, Operation::Select, &[test, new, old], Number);
    graph[id].exit = Exit::Jump(taken, Default::default());
    Some(())
}
