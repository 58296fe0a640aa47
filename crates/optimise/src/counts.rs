//! Adds each `Retain` and `Release` to finished graphs.
//!
//! A value is kept exactly while it is live, as on the VM, so whatever is unique there is unique here. But a part
//! needs no count of its own while a container that it was read from is live: values never change.

use std::mem::take;

use smallvec::SmallVec;
use strict_runtime::{Passing, Representation};

use crate::flow::Flow;
use crate::graph::{BlockId, Callee, Exit, Graph, Value, Values};
use crate::module::Module;
use crate::operation::{Operation, Presence, routine_passing};
use crate::presence::Presences;

/// A part that lies deeper than this in a container gets a count of its own, so that judging one takes bounded time.
const DEEPEST_PART: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeper {
    /// It is plain or immortal.
    Nobody,
    /// The caller or the machine, for as long as the function runs.
    Lender,
    /// The value that it was read from, or one around that, as long as one is live. Then the function.
    Container(Value, u8),
    Function,
}

pub(crate) fn add(module: &mut Module) {
    for id in 0..module.graphs.len() {
        let graph = &module.graphs[id];
        let passings: Vec<SmallVec<[Passing; 8]>> =
            graph.blocks.iter().map(|block| exit_passings(module, &block.exit)).collect();
        let graph = &mut module.graphs[id];
        let flow = Flow::of(graph);
        let keepers = keepers(graph, &flow);
        let live_in = live_at_starts(graph, &flow, &keepers);
        let (presences, is_live) = (Presences::of(graph), vec![false; graph.nodes.len()]);
        let mut counting =
            Counting { graph, keepers, presences, live_in, is_live, live: Vec::new(), nodes: Vec::new() };
        let mut arrivals = vec![Vec::new(); passings.len()];
        for block in counting.graph.block_ids() {
            counting.rewrite(block, &passings[block.index()], &mut arrivals);
        }
    }
}

fn exit_passings(module: &Module, exit: &Exit) -> SmallVec<[Passing; 8]> {
    let passing = |position| match exit {
        Exit::Call(call) => match call.callee {
            Callee::Graph(callee) => module.graphs[callee.index()].passing(position),
            Callee::Routine(routine) => routine_passing(routine, position),
        },
        _ => Passing::Consumed,
    };
    (0..exit.inputs().len()).map(passing).collect()
}

/// Starts from the hope that every parameter of a join is lent, and gives that up where it must.
fn keepers(graph: &Graph, flow: &Flow) -> Vec<Keeper> {
    let mut keepers = vec![Keeper::Nobody; graph.nodes.len()];
    let mut has_changed = true;
    while take(&mut has_changed) {
        for id in graph.block_ids() {
            let values = graph[id].parameters.iter().chain(&graph[id].nodes).enumerate();
            for (position, &value) in values.filter(|&(_, &value)| graph.is_counted(value)) {
                let node = &graph[value];
                let is_lent = |value: Value| matches!(keepers[value.index()], Keeper::Nobody | Keeper::Lender);
                let keeper = match node.operation {
                    Operation::Constant(_) | Operation::Bits => Keeper::Lender,
                    Operation::Parameter if id == BlockId::ENTRY && graph.passing(position) == Passing::Borrowed => {
                        Keeper::Lender
                    }
                    Operation::Parameter
                        if flow.is_join(graph, id) && flow.arguments(graph, id, position).all(is_lent) =>
                    {
                        Keeper::Lender
                    }
                    _ if node.operation.is_projection() => match keepers[node.inputs[0].index()] {
                        Keeper::Nobody | Keeper::Lender => Keeper::Lender,
                        Keeper::Function => Keeper::Container(node.inputs[0], 1),
                        Keeper::Container(_, DEEPEST_PART) => Keeper::Function,
                        Keeper::Container(_, depth) => Keeper::Container(node.inputs[0], depth + 1),
                    },
                    _ => Keeper::Function,
                };
                has_changed |= std::mem::replace(&mut keepers[value.index()], keeper) != keeper;
            }
        }
    }
    keepers
}

fn is_tracked(keeper: Keeper) -> bool {
    matches!(keeper, Keeper::Container(..) | Keeper::Function)
}

/// For each block, the tracked values that are live at its start, without its parameters.
fn live_at_starts(graph: &Graph, flow: &Flow, keepers: &[Keeper]) -> Vec<Vec<Value>> {
    let homes = graph.homes();
    let mut uses = Vec::new();
    graph.for_each_use(|block, _, value| {
        if is_tracked(keepers[value.index()]) {
            uses.push((value, block));
        }
    });
    uses.sort_unstable();
    let mut live = vec![Vec::new(); graph.blocks.len()];
    let mut pending = Vec::new();
    for (value, block) in uses {
        pending.push(block);
        while let Some(block) = pending.pop() {
            if block != homes[value.index()].0 && live[block.index()].last() != Some(&value) {
                live[block.index()].push(value);
                pending.extend(flow.predecessors(block));
            }
        }
    }
    live
}

struct Counting<'a> {
    graph: &'a mut Graph,
    keepers: Vec<Keeper>,
    presences: Presences,
    live_in: Vec<Vec<Value>>,
    is_live: Vec<bool>,
    /// Each live value, and whether the function has a count for it.
    live: Vec<(Value, bool)>,
    /// The block so far.
    nodes: Vec<Value>,
}

impl Counting<'_> {
    fn is_tracked(&self, value: Value) -> bool {
        is_tracked(self.keepers[value.index()])
    }

    /// `arrivals` has what is live on the edge into each block that a branch or a call leads to.
    fn rewrite(&mut self, id: BlockId, passings: &[Passing], arrivals: &mut [Vec<(Value, bool)>]) {
        let (nodes, exit) = (take(&mut self.graph[id].nodes), take(&mut self.graph[id].exit));
        let (dying_at_start, dying) = self.deaths(id, &nodes, &exit);
        self.arrive(id, take(&mut arrivals[id.index()]), &dying_at_start);
        for (&value, dying) in nodes.iter().zip(&dying) {
            let node = &self.graph[value];
            let uses =
                node.inputs.iter().enumerate().map(|(position, &input)| (input, node.operation.passing(position)));
            self.hand_over(&uses.collect::<SmallVec<[_; 8]>>(), dying);
            self.nodes.push(value);
            if self.is_tracked(value) {
                self.start(value, !self.graph[value].operation.is_projection());
            }
            self.settle(dying, &[]);
        }
        let mut uses: SmallVec<[_; 8]> = exit.inputs().iter().copied().zip(passings.iter().copied()).collect();
        if let Exit::Jump(target, _) = exit {
            let mut receivers = self.graph[target].parameters.iter();
            uses.retain(|_| receivers.next().is_some_and(|&parameter| self.is_tracked(parameter)));
        }
        self.hand_over(&uses, &dying[nodes.len()]);
        if !matches!(exit, Exit::Jump(..)) {
            exit.successors().iter().for_each(|successor| arrivals[successor.index()] = self.live.clone());
        }
        self.live.drain(..).for_each(|(value, _)| self.is_live[value.index()] = false);
        (self.graph[id].nodes, self.graph[id].exit) = (take(&mut self.nodes), exit);
    }

    /// The parameters that are never used, and what is live for the last time at each node and at the exit.
    fn deaths(&mut self, id: BlockId, nodes: &[Value], exit: &Exit) -> (Values, Vec<Values>) {
        for successor in exit.successors() {
            self.live_in[successor.index()].iter().for_each(|value| self.is_live[value.index()] = true);
        }
        let mut dying = vec![Values::new(); nodes.len() + 1];
        for (position, dying) in dying.iter_mut().enumerate().rev() {
            let result = nodes.get(position).copied();
            dying.extend(
                result.filter(|&value| {
                    is_tracked(self.keepers[value.index()]) && !take(&mut self.is_live[value.index()])
                }),
            );
            for &input in result.map_or(exit.inputs(), |value| &self.graph[value].inputs) {
                if is_tracked(self.keepers[input.index()]) && !std::mem::replace(&mut self.is_live[input.index()], true)
                {
                    dying.push(input);
                }
            }
        }
        self.live_in[id.index()].iter().for_each(|value| self.is_live[value.index()] = false);
        let parameters = self.graph[id].parameters.iter().copied();
        let unused = parameters
            .filter(|&value| is_tracked(self.keepers[value.index()]) && !take(&mut self.is_live[value.index()]));
        (unused.collect(), dying)
    }

    fn arrive(&mut self, id: BlockId, arrival: Vec<(Value, bool)>, unused_parameters: &[Value]) {
        let mut dying = Values::from_slice(unused_parameters);
        let needed = &self.live_in[id.index()];
        dying.extend(arrival.iter().map(|&(value, _)| value).filter(|value| needed.binary_search(value).is_err()));
        if arrival.is_empty() {
            // After a jump, who has a count follows from what is live.
            needed.iter().for_each(|value| self.is_live[value.index()] = true);
            self.live = needed.iter().map(|&value| (value, !self.is_held(value))).collect();
        }
        arrival.into_iter().for_each(|(value, has_count)| self.start(value, has_count));
        for parameter in self.graph[id].parameters.clone() {
            if self.is_tracked(parameter) {
                self.start(parameter, true);
            }
        }
        self.settle(&dying, &[]);
    }

    fn start(&mut self, value: Value, has_count: bool) {
        self.is_live[value.index()] = true;
        self.live.push((value, has_count));
    }

    fn is_held(&self, mut value: Value) -> bool {
        while let Keeper::Container(container, _) = self.keepers[value.index()] {
            if self.is_live[container.index()] {
                return true;
            }
            value = container;
        }
        false
    }

    /// Prepares for a node or exit. What it borrows stays live.
    fn hand_over(&mut self, uses: &[(Value, Passing)], dying: &[Value]) {
        let is_consumed = |&&(value, passing): &&(Value, Passing)| {
            passing == Passing::Consumed && self.keepers[value.index()] != Keeper::Nobody
        };
        let consumed: Values = uses.iter().filter(is_consumed).map(|&(value, _)| value).collect();
        if consumed.is_empty() && dying.is_empty() {
            return;
        }
        let ending = dying.iter().copied().filter(|&value| !uses.contains(&(value, Passing::Borrowed)));
        self.settle(&ending.collect::<Values>(), &consumed);
    }

    /// Ends the lives of some values, and gives away a count for each of `consumed`.
    fn settle(&mut self, ending: &[Value], consumed: &[Value]) {
        if ending.is_empty() && consumed.is_empty() {
            return;
        }
        ending.iter().for_each(|value| self.is_live[value.index()] = false);
        let mut spare = Values::new();
        for (value, had_count) in take(&mut self.live) {
            let is_live = self.is_live[value.index()];
            let needs_count = is_live && !self.is_held(value);
            match (had_count, needs_count) {
                (false, true) => self.emit(Operation::Retain, value),
                (true, false) => spare.push(value),
                _ => {}
            }
            if is_live {
                self.live.push((value, needs_count));
            }
        }
        for &value in consumed {
            match spare.iter().position(|&other| other == value) {
                Some(position) => _ = spare.swap_remove(position),
                None => self.emit(Operation::Retain, value),
            }
        }
        spare.into_iter().for_each(|value| self.emit(Operation::Release, value));
    }

    fn emit(&mut self, operation: fn(Presence) -> Operation, value: Value) {
        let operation = operation(self.presences.presence(self.graph, value));
        self.nodes.push(self.graph.add(operation, &[value], Representation::Plain));
    }
}
