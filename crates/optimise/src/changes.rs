//! Finds the values that may be changed in place, and must therefore have no needless owner.
//!
//! All others are free of that worry: hints about them can go, and a caller can keep them during a call.

use strict_runtime::native::{Routine, Service};
use strict_runtime::{Passing, Pattern};

use crate::calls;
use crate::flow::Flow;
use crate::graph::{Callee, Exit, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::{Operation, routine_passing};
use crate::tidy::Unused;

/// A set of the three below.
type Fate = u8;
const CHANGED: Fate = 1;
const PART_CHANGED: Fate = 2;
/// Something takes over the value.
const CONSUMED: Fate = 4;
const ANY_CHANGE: Fate = CHANGED | PART_CHANGED;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hints {
    Proposed,
    Chosen,
}

/// Drops each `Forget` from whose root nothing is taken to be changed before the function ends.
pub(crate) fn drop_useless_hints(module: &mut Module) {
    let fates = fates_of_all(module, Hints::Proposed);
    for (graph, fates) in module.graphs.iter_mut().zip(fates) {
        let nodes = graph.blocks.iter().flat_map(|block| &block.nodes).copied();
        let hints: Vec<Value> = nodes.filter(|&value| matches!(graph[value].operation, Operation::Forget(_))).collect();
        if hints.is_empty() {
            continue;
        }
        let mut versions = Versions::of(graph);
        let mut is_needed = vec![false; graph.nodes.len()];
        for value in (0..fates.len()).filter(|&value| fates[value] & PART_CHANGED != 0) {
            is_needed[versions.first(value)] = true;
        }
        for hint in hints.into_iter().filter(|hint| !is_needed[versions.first(hint.index())]) {
            graph.replace(hint, graph[hint].inputs[0]);
        }
        graph.tidy(Unused::Dropped);
    }
}

pub(crate) fn choose_borrowed_parameters(module: &mut Module) {
    let fates = fates_of_all(module, Hints::Chosen);
    for (graph, fates) in module.graphs.iter_mut().zip(fates).skip(module.entries.len()) {
        let summary = summary(graph, &fates);
        graph.borrowed = (0..summary.len()).filter(|&position| summary[position] == 0).collect();
    }
}

/// The fates of a graph's parameters, as callers must see them.
fn summary(graph: &Graph, fates: &[Fate]) -> Vec<Fate> {
    let own = graph.parameters().iter().map(|parameter| fates[parameter.index()]);
    // Any other argument may hold the one that is changed, and must then be let go of in time.
    let shared = if own.clone().any(|fate| fate & ANY_CHANGE != 0) { CONSUMED } else { 0 };
    own.map(|fate| fate | shared).collect()
}

fn fates_of_all(module: &Module, hints: Hints) -> Vec<Vec<Fate>> {
    let mut fates = vec![Vec::new(); module.graphs.len()];
    let mut summaries: Vec<Vec<Fate>> = module.graphs.iter().map(|graph| vec![0; graph.parameters().len()]).collect();
    for component in calls::components(module) {
        loop {
            let mut has_changed = false;
            for id in component.members.iter().copied().map(GraphId::index) {
                fates[id] = Search::run(&module.graphs[id], &summaries, hints);
                let found = summary(&module.graphs[id], &fates[id]);
                has_changed |= found != summaries[id];
                summaries[id] = found;
            }
            if !(has_changed && component.is_recursive) {
                break;
            }
        }
    }
    fates
}

/// Goes from each use of a value back to where it came from.
struct Search<'a> {
    graph: &'a Graph,
    fates: Vec<Fate>,
    pending: Vec<Value>,
}

impl Search<'_> {
    fn run(graph: &Graph, summaries: &[Vec<Fate>], hints: Hints) -> Vec<Fate> {
        let mut search = Search { graph, fates: vec![0; graph.nodes.len()], pending: Vec::new() };
        for block in &graph.blocks {
            block.nodes.iter().for_each(|&value| search.start_at_node(value, hints));
            search.start_at_exit(&block.exit, summaries);
        }
        if search.pending.is_empty() {
            return search.fates;
        }
        let (flow, homes) = (Flow::of(graph), graph.homes());
        while let Some(value) = search.pending.pop() {
            let (fate, (home, position)) = (search.fates[value.index()], homes[value.index()]);
            if graph[value].operation != Operation::Parameter {
                search.go_to_inputs(&graph[value].operation, &graph[value].inputs, fate & ANY_CHANGE);
                continue;
            }
            for &predecessor in flow.predecessors(home) {
                match &graph[predecessor].exit {
                    Exit::Call(call) => match call.callee {
                        Callee::Routine(routine) => {
                            search.go_to_inputs(&Operation::Routine(routine), &call.arguments, fate & ANY_CHANGE)
                        }
                        Callee::Graph(_) if fate & ANY_CHANGE != 0 => search.note_all(&call.arguments, ANY_CHANGE),
                        Callee::Graph(_) => {}
                    },
                    jump => search.note(jump.inputs()[position], fate),
                }
            }
        }
        search.fates
    }

    fn start_at_node(&mut self, value: Value, hints: Hints) {
        let node = &self.graph[value];
        match &node.operation {
            Operation::Routine(routine) => return self.start_at_routine(*routine, &node.inputs),
            Operation::Update(path) => self.note(node.inputs[0], if path.len() > 1 { ANY_CHANGE } else { CHANGED }),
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

    fn start_at_exit(&mut self, exit: &Exit, summaries: &[Vec<Fate>]) {
        match exit {
            Exit::Return(values) | Exit::Fail(values) => self.note_all(values, CONSUMED),
            Exit::Call(call) => match call.callee {
                Callee::Routine(routine) => self.start_at_routine(routine, &call.arguments),
                Callee::Graph(callee) => call
                    .arguments
                    .iter()
                    .zip(&summaries[callee.index()])
                    .for_each(|(&value, &fate)| self.note(value, fate)),
            },
            _ => {}
        }
    }

    fn go_to_inputs(&mut self, operation: &Operation, inputs: &[Value], change: Fate) {
        let (Some((&first, others)), true) = (inputs.split_first(), change != 0) else { return };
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

    fn note_all(&mut self, values: &[Value], fate: Fate) {
        values.iter().for_each(|&value| self.note(value, fate));
    }

    fn note(&mut self, value: Value, fate: Fate) {
        let known = &mut self.fates[value.index()];
        if fate & !*known != 0 && self.graph.is_counted(value) && !self.graph[value].operation.is_literal() {
            *known |= fate;
            self.pending.push(value);
        }
    }
}

/// The sets of values that stand for one variable at different times.
struct Versions(Vec<usize>);

impl Versions {
    fn of(graph: &Graph) -> Versions {
        let mut versions = Versions((0..graph.nodes.len()).collect());
        for block in &graph.blocks {
            for &value in block.nodes.iter().filter(|&&value| graph[value].operation.passing(0) == Passing::Consumed) {
                if let (Some(&root), false) =
                    (graph[value].inputs.first(), matches!(graph[value].operation, Operation::Record(_)))
                {
                    versions.join(value, root);
                }
            }
            match &block.exit {
                Exit::Jump(target, arguments) => {
                    graph[*target].parameters.iter().zip(arguments).for_each(|(&one, &other)| versions.join(one, other))
                }
                // An instance is the argument after the depth, and comes back after the result or the error.
                Exit::Call(call) => {
                    let instances =
                        block.exit.successors().into_iter().filter_map(|each| graph[each].parameters.get(1));
                    instances.for_each(|&instance| versions.join(instance, call.arguments[1]));
                }
                _ => {}
            }
        }
        versions
    }

    fn first(&mut self, mut value: usize) -> usize {
        while self.0[value] != value {
            self.0[value] = self.0[self.0[value]];
            value = self.0[value];
        }
        value
    }

    fn join(&mut self, one: Value, other: Value) {
        let (one, other) = (self.first(one.index()), self.first(other.index()));
        self.0[one.max(other)] = one.min(other);
    }
}
