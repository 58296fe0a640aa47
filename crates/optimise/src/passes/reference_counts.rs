//! Adds each `Retain` and `Release` to finished graphs.
//!
//! A value is kept exactly while it is live, as on the VM, so whatever is unique there is unique here. But a part
//! needs no count of its own while a container that it was read from is live: values never change.

use std::mem::take;

use smallvec::SmallVec;
use strict_runtime::{Passing, Representation};

use crate::analysis::flow::Flow;
use crate::analysis::ownership::{self, Keeper};
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Exit, Graph, Value, Values};
use crate::module::Module;
use crate::operation::{Operation, Presence};

pub(crate) fn run(module: &mut Module) {
    for id in module.graph_ids() {
        let passings_of = |exit: &Exit| (0..exit.inputs().len()).map(|at| module.exit_passing(exit, at)).collect();
        let passings: Vec<SmallVec<[Passing; 8]>> =
            module[id].blocks.iter().map(|block| passings_of(&block.exit)).collect();
        let graph = &mut module[id];
        let flow = Flow::of(graph);
        let keepers = ownership::keepers(graph, &flow);
        let mut inserter = CountInserter {
            live_in: live_at_starts(graph, &flow, &keepers),
            presences: Presences::of(graph),
            is_live: vec![false; graph.nodes.len()],
            live: Vec::new(),
            nodes: Vec::new(),
            keepers,
            graph,
        };
        let mut arrivals = vec![Vec::new(); passings.len()];
        for block in inserter.graph.block_ids() {
            inserter.rewrite(block, &passings[block.index()], &mut arrivals);
        }
    }
    module.has_counts = true;
}

/// For each block, the tracked values that are live at its start, without its parameters.
fn live_at_starts(graph: &Graph, flow: &Flow, keepers: &[Keeper]) -> Vec<Vec<Value>> {
    let homes = graph.homes();
    let mut uses = Vec::new();
    graph.for_each_use(|block, _, value| {
        if keepers[value.index()].is_tracked() {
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

struct CountInserter<'a> {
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

impl CountInserter<'_> {
    fn is_tracked(&self, value: Value) -> bool {
        self.keepers[value.index()].is_tracked()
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
            for successor in exit.successors() {
                arrivals[successor.index()] = self.live.clone();
            }
        }
        for (value, _) in self.live.drain(..) {
            self.is_live[value.index()] = false;
        }
        (self.graph[id].nodes, self.graph[id].exit) = (take(&mut self.nodes), exit);
    }

    /// The parameters that are never used, and what is live for the last time at each node and at the exit.
    fn deaths(&mut self, id: BlockId, nodes: &[Value], exit: &Exit) -> (Values, Vec<Values>) {
        for successor in exit.successors() {
            for value in &self.live_in[successor.index()] {
                self.is_live[value.index()] = true;
            }
        }
        // Going backwards, the first use that is met is the last.
        let mut dying = vec![Values::new(); nodes.len() + 1];
        for (position, dying) in dying.iter_mut().enumerate().rev() {
            let mut inputs = exit.inputs();
            if let Some(&result) = nodes.get(position) {
                if self.is_tracked(result) && !self.is_live[result.index()] {
                    dying.push(result);
                }
                self.is_live[result.index()] = false;
                inputs = &self.graph[result].inputs;
            }
            for &input in inputs {
                if self.is_tracked(input) && !self.is_live[input.index()] {
                    self.is_live[input.index()] = true;
                    dying.push(input);
                }
            }
        }
        let parameters = &self.graph[id].parameters;
        let is_unused = |value: &Value| self.is_tracked(*value) && !self.is_live[value.index()];
        let unused = parameters.iter().copied().filter(is_unused).collect();
        for value in self.live_in[id.index()].iter().chain(parameters) {
            self.is_live[value.index()] = false;
        }
        (unused, dying)
    }

    fn arrive(&mut self, id: BlockId, arrival: Vec<(Value, bool)>, unused_parameters: &[Value]) {
        let mut dying = Values::from_slice(unused_parameters);
        let needed = &self.live_in[id.index()];
        dying.extend(arrival.iter().map(|&(value, _)| value).filter(|value| needed.binary_search(value).is_err()));
        if arrival.is_empty() {
            // After a jump, who has a count follows from what is live.
            for value in needed {
                self.is_live[value.index()] = true;
            }
            self.live = needed.iter().map(|&value| (value, !self.is_held(value))).collect();
        }
        for (value, has_count) in arrival {
            self.start(value, has_count);
        }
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

    /// Whether a container around the value is live.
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
        for value in ending {
            self.is_live[value.index()] = false;
        }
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
        for value in spare {
            self.emit(Operation::Release, value);
        }
    }

    fn emit(&mut self, operation: fn(Presence) -> Operation, value: Value) {
        let operation = operation(self.presences.presence(self.graph, value));
        self.nodes.push(self.graph.add(operation, &[value], Representation::Plain));
    }
}
