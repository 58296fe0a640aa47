//! Which counted values are surely objects, wherever they exist.
//!
//! Graphs have no types to ask. But code tests a value that may be absent before it looks inside, so a value that
//! is looked into and never tested is an object.

use strict_runtime::Pattern;

use crate::graph::{Exit, Graph, Value};
use crate::operation::Sharing::Doubt;
use crate::operation::{Operation, Presence};

pub(crate) struct Presences {
    is_opened: Vec<bool>,
    is_doubted: Vec<bool>,
}

impl Presences {
    pub fn of(graph: &Graph) -> Presences {
        use Operation::*;
        let (mut is_opened, mut is_doubted) = (vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
        graph.for_each_use(|_, user, input| match user.map(|user| &graph[user]) {
            Some(node) if matches!(node.operation, Same | IsObject | Bits | Shape | Payload | Sharing(Doubt)) => {
                is_doubted[input.index()] = true;
            }
            Some(node) if matches!(node.operation, Field(_) | Length | DictionaryLength | Update(_)) => {
                is_opened[input.index()] |= node.inputs[0] == input;
            }
            _ => {}
        });
        // A local may start as `NONE` on a path where, for reasons that no graph shows, it is never read.
        let mut may_be_cleared: Vec<bool> = graph.nodes.iter().map(|node| matches!(node.operation, Word(_))).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for block in &graph.blocks {
                let Exit::Jump(target, arguments) = &block.exit else { continue };
                for (argument, &parameter) in arguments.iter().zip(&graph[*target].parameters) {
                    if graph.is_counted(parameter) && may_be_cleared[argument.index()] {
                        has_changed |= !std::mem::replace(&mut may_be_cleared[parameter.index()], true);
                    }
                }
            }
        }
        for (is_doubted, may_be_cleared) in is_doubted.iter_mut().zip(may_be_cleared) {
            *is_doubted |= may_be_cleared;
        }
        Presences { is_opened, is_doubted }
    }

    pub fn presence(&self, graph: &Graph, value: Value) -> Presence {
        let is_trusted = self.is_opened.get(value.index()) == Some(&true) && !self.is_doubted[value.index()];
        if is_trusted || makes_object(&graph[value].operation) { Presence::Object } else { Presence::Unknown }
    }

    /// Whether something shows that the value may be absent.
    pub fn is_doubted(&self, value: Value) -> bool {
        self.is_doubted[value.index()]
    }

    pub fn is_object(&self, graph: &Graph, value: Value) -> bool {
        self.presence(graph, value) == Presence::Object
    }
}

pub(crate) fn makes_object(operation: &Operation) -> bool {
    use Pattern::*;
    let gives_object = |pattern| matches!(pattern, Text | Error | Numbers | Texts | Same | Keys | Elements);
    matches!(
        operation,
        Operation::Static(_)
            | Operation::Letter
            | Operation::Record(_)
            | Operation::List { .. }
            | Operation::Update(_)
            | Operation::Append(_)
            | Operation::FlatList { .. }
    ) || operation.primitive().is_some_and(|primitive| gives_object(primitive.signature().result))
}
