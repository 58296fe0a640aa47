//! Drops the `Forget` hints that gain nothing.
//!
//! A hint takes a part out of its container so that the part can be changed in place. The IR has one wherever that is
//! safe, since it cannot see what a callee does. With the whole program in sight, most parts are never changed.

use strict_runtime::Passing;

use crate::analysis::mutation::{self, Hints, PART_CHANGED};
use crate::graph::{Exit, Graph, Value};
use crate::module::Module;
use crate::operation::Operation;
use crate::tidy::Unused;

pub(crate) fn run(module: &mut Module) {
    let effects = mutation::effects_of_all(module, Hints::Proposed);
    for (graph, effects) in module.graphs.iter_mut().zip(effects) {
        let is_hint = |&value: &Value| matches!(graph[value].operation, Operation::Forget(_));
        let hints: Vec<Value> = graph.all_nodes().filter(is_hint).collect();
        if hints.is_empty() {
            continue;
        }
        let mut variables = Variables::of(graph);
        let mut is_needed = vec![false; graph.nodes.len()];
        for value in (0..effects.len()).filter(|&value| effects[value] & PART_CHANGED != 0) {
            is_needed[variables.find(value)] = true;
        }
        for hint in hints {
            if !is_needed[variables.find(hint.index())] {
                graph.replace(hint, graph[hint].inputs[0]);
            }
        }
        graph.tidy(Unused::Dropped);
    }
}

/// The sets of values that stand for one variable at different times, as a union-find forest.
struct Variables {
    parents: Vec<usize>,
}

impl Variables {
    fn of(graph: &Graph) -> Variables {
        let mut variables = Variables { parents: (0..graph.nodes.len()).collect() };
        for value in graph.all_nodes() {
            let node = &graph[value];
            if let Some(&root) = node.inputs.first()
                && node.operation.passing(0) == Passing::Consumed
                && !matches!(node.operation, Operation::Record(_))
            {
                variables.unite(value, root);
            }
        }
        for block in &graph.blocks {
            for successor in block.exit.successors() {
                for (position, &parameter) in graph[successor].parameters.iter().enumerate() {
                    // An instance is the argument after the depth, and comes back after the result or the error.
                    if matches!(block.exit, Exit::Jump(..)) || position == 1 {
                        variables.unite(parameter, block.exit.inputs()[position]);
                    }
                }
            }
        }
        variables
    }

    fn find(&mut self, mut value: usize) -> usize {
        while self.parents[value] != value {
            self.parents[value] = self.parents[self.parents[value]];
            value = self.parents[value];
        }
        value
    }

    fn unite(&mut self, one: Value, other: Value) {
        let (one, other) = (self.find(one.index()), self.find(other.index()));
        self.parents[one.max(other)] = one.min(other);
    }
}
