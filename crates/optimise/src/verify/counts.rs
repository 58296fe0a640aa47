//! Checks that reference counts balance, by keeping books on every path: each count that the function gets is given
//! away or released exactly once, and no value is used unless something keeps it alive.

use std::collections::BTreeMap;

use strict_runtime::Passing;

use super::Checked;
use crate::analysis::flow::Flow;
use crate::analysis::ownership::{self, Keeper};
use crate::graph::{BlockId, Exit, Graph, Value};
use crate::module::Module;
use crate::operation::Operation;

/// How many counts the function has of each value, where that is not 0.
type Counts = BTreeMap<Value, u32>;

struct Bookkeeper<'a> {
    graph: &'a Graph,
    keepers: Vec<Keeper>,
    /// The parameters that were passed a part without a count, as the exits of a versioned loop are.
    is_uncounted_part: Vec<bool>,
    at_starts: Vec<Option<Counts>>,
    counts: Counts,
}

pub(super) fn check(module: &Module, graph: &Graph, flow: &Flow) -> Checked {
    let mut books = Bookkeeper {
        graph,
        keepers: ownership::keepers(graph, flow),
        is_uncounted_part: vec![false; graph.nodes.len()],
        at_starts: vec![None; graph.blocks.len()],
        counts: Counts::new(),
    };
    for id in graph.block_ids() {
        books.counts = books.at_starts[id.index()].clone().unwrap_or_default();
        if !flow.is_join(graph, id) {
            for &parameter in &graph[id].parameters {
                books.receive(parameter);
            }
        }
        books.check_block(module, id).map_err(|fault| format!("in b{}, {fault}", id.0))?;
    }
    Ok(())
}

impl Bookkeeper<'_> {
    fn check_block(&mut self, module: &Module, id: BlockId) -> Checked {
        let graph = self.graph;
        for &value in &graph[id].nodes {
            let node = &graph[value];
            self.pass(&node.inputs, |position| node.operation.passing(position))?;
            if matches!(node.operation, Operation::Retain(_)) {
                self.add(node.inputs[0]);
            } else if !node.operation.is_projection() {
                self.receive(value);
            }
        }
        let exit = &graph[id].exit;
        match exit {
            Exit::Jump(target, arguments) => self.pass_to_join(&graph[*target].parameters, arguments)?,
            _ => self.pass(exit.inputs(), |position| module.exit_passing(exit, position))?,
        }
        if let (Exit::Return(_) | Exit::Fail(_), Some(leaked)) = (exit, self.counts.keys().next()) {
            return Err(format!("c{} leaks", leaked.0));
        }
        for successor in exit.successors() {
            let known = self.at_starts[successor.index()].get_or_insert_with(|| self.counts.clone());
            if *known != self.counts {
                return Err(format!(
                    "the edge to b{} has the counts {:?}, and another {known:?}",
                    successor.0, self.counts
                ));
            }
        }
        Ok(())
    }

    fn pass(&mut self, inputs: &[Value], passing: impl Fn(usize) -> Passing) -> Checked {
        for (position, &input) in inputs.iter().enumerate() {
            if passing(position) == Passing::Consumed && self.needs_counts(input) && !self.take(input) {
                return Err(format!("c{} is consumed without a count", input.0));
            }
        }
        // What is borrowed must outlast the node, so it must still be alive after the rest is consumed.
        for (position, &input) in inputs.iter().enumerate() {
            if passing(position) == Passing::Borrowed {
                self.check_alive(input)?;
            }
        }
        Ok(())
    }

    /// A parameter that is not lent takes over a count of its argument.
    fn pass_to_join(&mut self, parameters: &[Value], arguments: &[Value]) -> Checked {
        for &argument in arguments {
            self.check_alive(argument)?;
        }
        let mut owners = Vec::new();
        for (&parameter, &argument) in parameters.iter().zip(arguments) {
            if self.keepers[parameter.index()] != Keeper::Function {
                continue;
            }
            if !self.needs_counts(argument) || self.take(argument) {
                owners.push(parameter);
            } else {
                self.is_uncounted_part[parameter.index()] = true;
            }
        }
        for owner in owners {
            self.add(owner);
        }
        Ok(())
    }

    fn check_alive(&self, used: Value) -> Checked {
        let mut value = used;
        loop {
            let is_lent = !self.keepers[value.index()].is_tracked();
            if is_lent || self.counts.contains_key(&value) || self.is_uncounted_part[value.index()] {
                return Ok(());
            }
            if !self.graph[value].operation.is_projection() {
                return Err(format!("c{} is used when nothing keeps it alive", used.0));
            }
            value = self.graph[value].inputs[0];
        }
    }

    fn needs_counts(&self, value: Value) -> bool {
        self.keepers[value.index()] != Keeper::Nobody
    }

    fn receive(&mut self, value: Value) {
        if self.keepers[value.index()] == Keeper::Function {
            self.add(value);
        }
    }

    fn add(&mut self, value: Value) {
        if self.needs_counts(value) {
            *self.counts.entry(value).or_default() += 1;
        }
    }

    /// Says whether there was a count to take.
    fn take(&mut self, value: Value) -> bool {
        let Some(count) = self.counts.remove(&value) else { return false };
        if count > 1 {
            self.counts.insert(value, count - 1);
        }
        true
    }
}
