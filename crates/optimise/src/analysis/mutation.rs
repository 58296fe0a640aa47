//! Finds the values that may be changed in place, and must therefore have no needless owner.
//!
//! It starts at each node that changes or consumes a value, and goes back to where that value came from: to the
//! container that it was read from, the arguments of a join, and in the end the graph's parameters. What it finds for
//! those is the graph's *summary*, which callers use in place of its body.

use strict_runtime::native::{Routine, Service};
use strict_runtime::{Passing, Pattern};

use crate::analysis::call_graph;
use crate::analysis::flow::Flow;
use crate::graph::{Callee, Exit, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::{Operation, routine_passing};

/// What may happen to a value: a set of the three below.
pub(crate) type Effects = u8;
const CHANGED: Effects = 1;
pub(crate) const PART_CHANGED: Effects = 2;
/// Something takes over the value.
const CONSUMED: Effects = 4;
const ANY_CHANGE: Effects = CHANGED | PART_CHANGED;

/// Once the hints are chosen, each counts as a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hints {
    Proposed,
    Chosen,
}

/// The effects of a graph's parameters, as callers must see them.
pub(crate) fn summary(graph: &Graph, effects: &[Effects]) -> Vec<Effects> {
    let own = graph.parameters().iter().map(|parameter| effects[parameter.index()]);
    // Any other argument may hold the one that is changed, and must then be let go of in time.
    let shared = if own.clone().any(|effect| effect & ANY_CHANGE != 0) { CONSUMED } else { 0 };
    own.map(|effect| effect | shared).collect()
}

/// For each value of each graph. A recursion is gone through until its summaries settle.
pub(crate) fn effects_of_all(module: &Module, hints: Hints) -> Vec<Vec<Effects>> {
    let mut effects = vec![Vec::new(); module.graphs.len()];
    let mut summaries: Vec<Vec<Effects>> =
        module.graphs.iter().map(|graph| vec![0; graph.parameters().len()]).collect();
    for component in call_graph::components(module) {
        loop {
            let mut has_changed = false;
            for id in component.members.iter().copied().map(GraphId::index) {
                effects[id] = Backtrace::run(&module.graphs[id], &summaries, hints);
                let found = summary(&module.graphs[id], &effects[id]);
                has_changed |= found != summaries[id];
                summaries[id] = found;
            }
            if !(has_changed && component.is_recursive) {
                break;
            }
        }
    }
    effects
}

/// Goes from each use of a value back to where it came from.
struct Backtrace<'a> {
    graph: &'a Graph,
    effects: Vec<Effects>,
    pending: Vec<Value>,
}

impl Backtrace<'_> {
    fn run(graph: &Graph, summaries: &[Vec<Effects>], hints: Hints) -> Vec<Effects> {
        let mut trace = Backtrace { graph, effects: vec![0; graph.nodes.len()], pending: Vec::new() };
        for block in &graph.blocks {
            for &value in &block.nodes {
                trace.start_at_node(value, hints);
            }
            trace.start_at_exit(&block.exit, summaries);
        }
        if trace.pending.is_empty() {
            return trace.effects;
        }
        let (flow, homes) = (Flow::of(graph), graph.homes());
        while let Some(value) = trace.pending.pop() {
            let (effect, (home, position)) = (trace.effects[value.index()], homes[value.index()]);
            if graph[value].operation != Operation::Parameter {
                trace.go_to_inputs(&graph[value].operation, &graph[value].inputs, effect & ANY_CHANGE);
                continue;
            }
            for &predecessor in flow.predecessors(home) {
                match &graph[predecessor].exit {
                    Exit::Call(call) => match call.callee {
                        Callee::Routine(routine) => {
                            trace.go_to_inputs(&Operation::Routine(routine), &call.arguments, effect & ANY_CHANGE)
                        }
                        Callee::Graph(_) if effect & ANY_CHANGE != 0 => trace.note_all(&call.arguments, ANY_CHANGE),
                        Callee::Graph(_) => {}
                    },
                    jump => trace.note(jump.inputs()[position], effect),
                }
            }
        }
        trace.effects
    }

    fn start_at_node(&mut self, value: Value, hints: Hints) {
        let node = &self.graph[value];
        match &node.operation {
            Operation::Routine(routine) => return self.start_at_routine(*routine, &node.inputs),
            Operation::Update(path) => self.note(node.inputs[0], if path.len() > 1 { ANY_CHANGE } else { CHANGED }),
            Operation::Append(_) => self.note(node.inputs[0], CHANGED),
            Operation::Forget(_) if hints == Hints::Chosen => self.note(node.inputs[0], ANY_CHANGE),
            _ => {}
        }
        for (position, &input) in node.inputs.iter().enumerate() {
            if node.operation.passing(position) == Passing::Consumed {
                self.note(input, CONSUMED);
            }
        }
    }

    fn start_at_routine(&mut self, routine: Routine, inputs: &[Value]) {
        for (position, &input) in inputs.iter().enumerate() {
            if routine_passing(routine, position) == Passing::Consumed {
                let is_changed =
                    position == 0 && matches!(routine, Routine::Primitive(_) | Routine::Service(Service::Reserve));
                self.note(input, if is_changed { CONSUMED | CHANGED } else { CONSUMED });
            }
        }
    }

    fn start_at_exit(&mut self, exit: &Exit, summaries: &[Vec<Effects>]) {
        match exit {
            Exit::Return(values) | Exit::Fail(values) => self.note_all(values, CONSUMED),
            Exit::Call(call) => match call.callee {
                Callee::Routine(routine) => self.start_at_routine(routine, &call.arguments),
                Callee::Graph(callee) => {
                    for (&argument, &effect) in call.arguments.iter().zip(&summaries[callee.index()]) {
                        self.note(argument, effect);
                    }
                }
            },
            _ => {}
        }
    }

    fn go_to_inputs(&mut self, operation: &Operation, inputs: &[Value], change: Effects) {
        let Some((&first, others)) = inputs.split_first() else { return };
        if change == 0 {
            return;
        }
        let of_parts = if change & PART_CHANGED != 0 { ANY_CHANGE } else { 0 };
        match operation {
            _ if operation.is_projection() => self.note(first, PART_CHANGED),
            Operation::Record(_) | Operation::List { .. } => self.note_all(inputs, of_parts),
            _ if operation.passing(0) == Passing::Consumed => {
                self.note(first, change);
                self.note_all(others, of_parts);
            }
            _ => match operation.primitive().map(|primitive| primitive.signature().result) {
                Some(Pattern::Element) => {
                    self.note(first, PART_CHANGED);
                    self.note_all(others, change);
                }
                _ => self.note_all(inputs, change & PART_CHANGED),
            },
        }
    }

    fn note_all(&mut self, values: &[Value], effect: Effects) {
        for &value in values {
            self.note(value, effect);
        }
    }

    fn note(&mut self, value: Value, effect: Effects) {
        let known = &mut self.effects[value.index()];
        if effect & !*known != 0 && self.graph.is_counted(value) && !self.graph[value].operation.is_literal() {
            *known |= effect;
            self.pending.push(value);
        }
    }
}
