//! Conditional store elimination: turns `if test` with `cells(i) = new` into `cells(i) = test then new else cells(i)`.
//!
//! Where the test looks at the element, the processor can seldom predict it, and a store that always happens is
//! cheaper than the branch. Only a fast loop has stores that neither check nor copy, so this follows their making.

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;
use crate::operation::{Operation, Part};
use strict_runtime::Placement;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let graph = &mut module[id];
    let flow = Flow::of(graph);
    let homes = graph.homes();
    let mut has_changed = false;
    for id in graph.block_ids() {
        let (Exit::Branch(test, sides), Some(head)) = (&graph[id].exit, flow.head(id)) else { continue };
        let (test, sides) = (*test, *sides);
        let Some((storing, store)) = lone_store(graph, sides) else { continue };
        let Some(old) = replaced_element(graph, id, test, store) else { continue };
        // With one position for all rounds, each would wait for the store of the last.
        if homes[graph[old].inputs[1].index()].0 < head {
            continue;
        }
        let representation = graph[old].representation;
        let new = graph.reinterpret(id, graph[store].inputs[1], representation);
        let inputs = if storing == sides[0] { [test, new, old] } else { [test, old, new] };
        graph[store].inputs[1] = graph.append(id, Operation::Select, &inputs, representation);
        graph[id].exit = Exit::Jump(storing, Values::new());
        has_changed = true;
    }
    has_changed
}

/// The side of a branch that stores an element, and that store, if the sides differ in nothing else.
fn lone_store(graph: &Graph, [one, other]: [BlockId; 2]) -> Option<(BlockId, Value)> {
    let (side, store) = match (&graph[one].nodes[..], &graph[other].nodes[..]) {
        (&[store], []) => (one, store),
        ([], &[store]) => (other, store),
        _ => return None,
    };
    let (Exit::Jump(join, arguments), Exit::Jump(other_join, others)) = (&graph[one].exit, &graph[other].exit) else {
        return None;
    };
    let stores_element =
        matches!(&graph[store].operation, Operation::Store(path) if path[..] == [Part::Element(Placement::WORD)]);
    (stores_element && join == other_join && arguments == others).then_some((side, store))
}

/// The element that a store replaces, if the test has just read it and it needs no count.
fn replaced_element(graph: &Graph, block: BlockId, test: Value, store: Value) -> Option<Value> {
    let place = [graph[store].inputs[0], graph[store].inputs[2]];
    let mut since_last_effect =
        graph[block].nodes.iter().rev().take_while(|&&each| !graph[each].operation.has_effect());
    let &old = since_last_effect.find(|&&each| {
        graph[each].operation == Operation::Element(Placement::WORD) && graph[each].inputs[..] == place
    })?;
    let is_tested = test == old || graph[test].inputs.contains(&old);
    (is_tested && !graph.is_counted(old)).then_some(old)
}
