//! Lets a loop that maps a list to one of the same layout write its results over the source.
//!
//! Each append becomes a store at the round's position. Like any store it copies the list first if that has another
//! owner, so this is always right, and it is done where the graph itself has no further use for the source.

use strict_runtime::Representation::Counted;
use strict_runtime::{Placement, Statics};

use crate::analysis::flow::Flow;
use crate::analysis::loops::UnitStepLoop;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value};
use crate::module::Module;
use crate::operation::{Operation, Part};

struct Map {
    source: Value,
    /// The position of the growing list among the head's parameters.
    list: usize,
    append: Value,
    places: Vec<Placement>,
    reads: Vec<Value>,
}

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let (graph, statics) = module.graph_and_statics(id);
    let (flow, homes) = (Flow::of(graph), graph.homes());
    let loops = UnitStepLoop::all(graph, &flow, &homes);
    let maps: Vec<_> = loops.iter().map(|counted| Map::of(graph, statics, &flow, &homes, counted)).collect();
    let mut has_changed = false;
    for (counted, map) in loops.iter().zip(maps) {
        if let Some(map) = map {
            map.apply(graph, homes[map.append.index()].0, counted);
            has_changed = true;
        }
    }
    has_changed
}

impl Map {
    fn of(
        graph: &Graph,
        statics: &Statics,
        flow: &Flow,
        homes: &[(BlockId, usize)],
        counted: &UnitStepLoop,
    ) -> Option<Map> {
        // A loop with calls or inner loops is better left for threads, which cannot share one that stores.
        let is_light = |&id: &BlockId| flow.head(id) == Some(counted.head) && !matches!(graph[id].exit, Exit::Call(_));
        let runs_through = graph[counted.end].operation == Operation::Length
            && graph.word_of(counted.start(graph, counted.counter)) == Some(0);
        if !runs_through || !counted.blocks.iter().all(is_light) {
            return None;
        }
        let (parameters, next) = (&graph[counted.head].parameters, graph[counted.latch].exit.inputs());
        let list = (0..parameters.len()).find(|&position| {
            let (first, append) = (&graph[counted.start(graph, position)].operation, &graph[next[position]]);
            append.operation.appends()
                && append.inputs[0] == parameters[position]
                && matches!(*first, Operation::Static(list) if statics.length(list) == 0)
        })?;
        let append = next[list];
        let places = match &graph[append].operation {
            Operation::Append(places) => places.to_vec(),
            _ if graph.is_counted(graph[append].inputs[1]) => return None,
            _ => vec![Placement::WORD],
        };
        let mut map = Map { source: graph[counted.end].inputs[0], list, append, places, reads: Vec::new() };
        let is_at_counter = |&read: &Value| graph[read].inputs[1] == parameters[counted.counter];
        // A read that comes before the store shows that the position exists.
        let comes_first = |read: &Value| flow.dominates(homes[read.index()].0, homes[append.index()].0);
        let fits = map.find_reads(graph, flow, homes, counted)
            && map.reads.iter().all(is_at_counter)
            && map.reads.iter().any(comes_first);
        fits.then_some(map)
    }

    /// Says whether nothing else sees the source from the loop on, or the new list before it is complete.
    fn find_reads(&mut self, graph: &Graph, flow: &Flow, homes: &[(BlockId, usize)], counted: &UnitStepLoop) -> bool {
        let list = graph[counted.head].parameters[self.list];
        let (append_block, append_position) = homes[self.append.index()];
        let finished = graph[flow.predecessors(counted.latch)[0]].exit.successors()[1];
        let mut fits = !graph[self.source].operation.is_literal() && flow.head(append_block) == Some(counted.head);
        graph.for_each_use(|block, user, input| {
            if input == list {
                fits &= user == Some(self.append);
            } else if input == self.append {
                fits &= (block == counted.latch && user.is_none()) || flow.dominates(finished, block);
            } else if input == self.source && !flow.dominates(block, counted.entrance) {
                let read = user.filter(|&user| self.has_layout_of(graph, user) && flow.is_in_loop(block, counted.head));
                fits &= read.is_some_and(|read| homes[read.index()] < (append_block, append_position));
                self.reads.extend(read);
            }
        });
        let passed = graph[counted.latch].exit.inputs().iter().filter(|&&argument| argument == self.append);
        // Around another loop, a source from further out is needed again.
        let is_used_once = flow.head(homes[self.source.index()].0) == flow.outer_head(counted.head);
        fits && passed.count() == 1 && is_used_once
    }

    /// Whether the node reads an element of a list that lies as the new one does. All records of one size do.
    fn has_layout_of(&self, graph: &Graph, read: Value) -> bool {
        let Operation::Element(place) = graph[read].operation else { return false };
        match self.places[..] {
            [only] => place == only && !graph.is_counted(read),
            _ => place.stride == self.places[0].stride && place.storage.size() < place.stride,
        }
    }

    fn apply(&self, graph: &mut Graph, block: BlockId, counted: &UnitStepLoop) {
        let parameters = &graph[counted.head].parameters;
        let (mut list, counter) = (parameters[self.list], parameters[counted.counter]);
        graph[counted.entrance].exit.inputs_mut()[self.list] = graph.resolve(self.source);
        for &read in &self.reads {
            graph[read].inputs[0] = list;
        }
        let (first_new, mut stores) = (graph.nodes.len(), Vec::new());
        for (&place, part) in self.places.iter().zip(graph[self.append].inputs[1..].to_vec()) {
            // A part that the map leaves as it was needs no store, unless it is the only one.
            if self.places.len() > 1 && self.reads.contains(&part) && graph[part].operation == Operation::Element(place)
            {
                continue;
            }
            list = graph.add(Operation::Update([Part::Element(place)].into()), &[list, part, counter], Counted);
            stores.push(list);
        }
        graph.locate_nodes_from(first_new, graph.location(self.append));
        let position = graph[block].nodes.iter().position(|&node| node == self.append).expect("it is in its block");
        graph[block].nodes.splice(position..=position, stores);
        graph.replace(self.append, list);
    }
}
