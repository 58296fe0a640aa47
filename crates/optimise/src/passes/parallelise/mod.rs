//! Lets the runtime share the rounds of counted loops among threads.
//!
//! A finished loop is divided into the *map*, which depends on no earlier round, and the *fold*, which is the rest.
//! Each becomes an entry of its own: the map writes notes on any thread, and the fold reads them in order. The loop
//! itself stays, asks the runtime now and then, and runs every round in which anything unusual happens.

mod counted;
mod division;
mod handover;
mod outline;
pub(crate) mod polls;
mod work;

use rustc_hash::FxHashSet;
use strict_runtime::ResultKind;

use crate::analysis::flow::Flow;
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Graph, GraphId, Value};
use crate::module::{Loops, Mode, Module};
use counted::CountedLoop;
use division::Division;
use handover::Handover;
use work::Summaries;

/// Each loop that is taken costs time in proportion to its graph.
const MOST_LOOPS_IN_GRAPH: usize = 16;
/// Dividing a loop can take quadratic time.
const MOST_BLOCKS: usize = 1000;

/// Adds two entries for each loop that it takes: the map, and then the fold.
pub(crate) fn run(module: &mut Module) {
    let Mode::Threaded(loops) = module.mode else { return };
    let summaries = Summaries::of(module);
    let first_new = module.entries.len();
    let mut added: Vec<Graph> = Vec::new();
    for graph in &mut module.graphs {
        let mut finder = LoopFinder::default();
        while let Some(handover) = finder.next_loop(graph, &summaries, loops) {
            let (site, presences) = ((first_new + added.len()) as u32, Presences::of(graph));
            added.push(outline::map(graph, &handover, &presences));
            added.push(outline::fold(graph, &handover, &presences));
            handover.install(graph, &presences, site, &mut module.statics);
        }
    }
    let count = added.len() as u32;
    module.graphs.splice(first_new..first_new, added);
    module.rename_callees(|callee| GraphId(callee.0 + count));
    module.maps = (first_new as u32..).take(count as usize).step_by(2).map(GraphId).collect();
    let kinds = [ResultKind::Boolean, ResultKind::OtherCounted].into_iter().cycle();
    module.entries.extend((first_new as u32..).map(GraphId).zip(kinds).take(count as usize));
}

/// Knows a loop by its counter, since blocks get new numbers.
#[derive(Default)]
struct LoopFinder {
    tried: FxHashSet<Value>,
    taken: Vec<Value>,
}

impl LoopFinder {
    /// Of nested loops only the outermost that qualifies is taken.
    fn next_loop(&mut self, graph: &Graph, summaries: &Summaries, loops: Loops) -> Option<Handover> {
        if self.taken.len() == MOST_LOOPS_IN_GRAPH || !graph.has_loop() {
            return None;
        }
        let flow = Flow::of(graph);
        let mut members = flow.loops();
        for head in graph.block_ids().filter(|&id| flow.is_head(id)) {
            let is_taken = |id: BlockId| graph[id].parameters.iter().any(|value| self.taken.contains(value));
            let blocks = members.remove(&head).expect("a head has a loop");
            if blocks.len() > MOST_BLOCKS || flow.heads_around(head).any(is_taken) {
                continue;
            }
            let Some(counted) = CountedLoop::of(graph, &flow, blocks) else { continue };
            let counter = counted.bound.counter;
            if self.tried.insert(counter)
                && let Some(division) = Division::of(graph, &flow, &counted)
                && summaries.may_share(graph, &flow, &counted, &division, loops)
                && let constants = summaries.constants_read(graph, &counted)
                && let Some(handover) = Handover::plan(graph, &flow, counted, division, constants)
            {
                self.taken.push(counter);
                return Some(handover);
            }
        }
        None
    }
}
