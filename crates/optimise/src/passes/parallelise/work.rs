//! What the rounds of a loop do, with all that they call: how much work, whether it is pure, and which constants.

use std::collections::BTreeSet;

use strict_runtime::Primitive;
use strict_runtime::native::Routine;

use super::counted::CountedLoop;
use super::division::Division;
use crate::analysis::call_graph;
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Callee, Exit, Graph, Value};
use crate::module::{Loops, Module};
use crate::operation::Operation;

// Weights are in simple instructions.
/// Below this, the bookkeeping of a round would show, and threads would gain too little.
const LIGHTEST_ROUND: u32 = 36;
const LOOP_OR_RECURSION: u32 = 1000;
const PLAIN_NOTE: u32 = 4;
/// An object is copied to the main thread.
const COUNTED_NOTE: u32 = 20;

#[derive(Clone, Default, PartialEq)]
struct Summary {
    weight: u32,
    /// On a path that is not rare. A thread that meets the outside gives its rounds back in any case.
    needs_main_thread: bool,
    constants: BTreeSet<u32>,
}

pub(super) struct Summaries(Vec<Summary>);

impl Summaries {
    pub fn of(module: &Module) -> Summaries {
        let mut all = Summaries(vec![Summary::default(); module.graphs.len()]);
        for component in call_graph::components(module) {
            let mut summary = Summary::default();
            for graph in component.members.iter().map(|id| &module.graphs[id.index()]) {
                let flow = Flow::of(graph);
                for id in graph.block_ids() {
                    all.add_constants(graph, id, &mut summary.constants);
                    if !flow.is_cold(id) {
                        all.add_work(graph, &graph[id].nodes, Some(&graph[id].exit), &mut summary);
                        summary.weight += if flow.is_head(id) { LOOP_OR_RECURSION } else { 0 };
                    }
                }
            }
            summary.weight =
                if component.is_recursive { LOOP_OR_RECURSION } else { summary.weight.min(LOOP_OR_RECURSION) };
            for id in &component.members {
                all.0[id.index()] = summary.clone();
            }
        }
        all
    }

    pub fn may_share(
        &self,
        graph: &Graph,
        flow: &Flow,
        counted: &CountedLoop,
        division: &Division,
        loops: Loops,
    ) -> bool {
        let (mut map, mut fold, mut notes) = (Summary::default(), Summary::default(), 0);
        for &id in counted.blocks.iter().filter(|&&id| !flow.is_cold(id)) {
            let (folded, mapped): (Vec<Value>, Vec<Value>) =
                graph[id].nodes.iter().partition(|&&value| division.is_in_fold(value));
            let (exit, folds_exit) = (Some(&graph[id].exit), division.folds_exit(graph, id));
            self.add_work(graph, &mapped, exit.filter(|_| !folds_exit), &mut map);
            self.add_work(graph, &folded, exit.filter(|_| folds_exit), &mut fold);
            let weigh = |&value: &Value| if graph.is_counted(value) { COUNTED_NOTE } else { PLAIN_NOTE };
            notes += division.notes(id).iter().map(weigh).sum::<u32>();
            notes += if division.is_followed(id) { PLAIN_NOTE } else { 0 };
            // An inner loop that carries a total is as much work for the fold.
            if id != counted.head()
                && flow.is_head(id)
                && !graph[id].parameters.iter().any(|&it| division.is_in_fold(it))
            {
                map.weight += LOOP_OR_RECURSION;
            }
        }
        let is_heavy = map.weight >= LIGHTEST_ROUND + notes && map.weight >= fold.weight;
        !map.needs_main_thread && (loops == Loops::Eligible || is_heavy && !follows_kernel(graph, flow, counted))
    }

    pub fn constants_read(&self, graph: &Graph, counted: &CountedLoop) -> BTreeSet<u32> {
        let mut constants = BTreeSet::new();
        for &id in &counted.blocks {
            self.add_constants(graph, id, &mut constants);
        }
        constants
    }

    fn add_constants(&self, graph: &Graph, block: BlockId, constants: &mut BTreeSet<u32>) {
        for &value in &graph[block].nodes {
            if let Operation::Constant(slot) | Operation::ConstantIsReadable(slot) = graph[value].operation {
                constants.insert(slot.0);
            }
        }
        constants.extend(graph[block].exit.called_graph().iter().flat_map(|callee| &self.0[callee.index()].constants));
    }

    fn add_work(&self, graph: &Graph, nodes: &[Value], exit: Option<&Exit>, summary: &mut Summary) {
        for &value in nodes {
            match graph[value].operation {
                Operation::Routine(routine) => summary.add_routine(routine),
                Operation::Map(_) | Operation::Sum(_) => summary.weight += LOOP_OR_RECURSION,
                _ => summary.weight += 1,
            }
        }
        let Some(Exit::Call(call)) = exit else { return };
        match call.callee {
            Callee::Routine(routine) => summary.add_routine(routine),
            Callee::Graph(callee) => {
                summary.weight += self.0[callee.index()].weight;
                summary.needs_main_thread |= self.0[callee.index()].needs_main_thread;
            }
        }
    }
}

impl Summary {
    fn add_routine(&mut self, routine: Routine) {
        use Primitive::*;
        self.needs_main_thread |= routine.needs_main_thread();
        self.weight += match routine {
            Routine::Primitive(NumberDivide | NumberSquareRoot | NumberModulo | ListAppend) => 4,
            Routine::Primitive(
                NumberPower | NumberExponential | NumberLogarithm | NumberSine | NumberCosine | NumberArcSine
                | NumberArcCosine | NumberArcTangent | NumberRound,
            ) => 30,
            Routine::Primitive(primitive) if primitive.is_arithmetic() => 1,
            // Most of these take time in proportion to a text or a list.
            Routine::Primitive(_) => 40,
            Routine::Service(_) => 10,
        };
    }
}

/// Whether the loop only does the last rounds that its vectors have left.
fn follows_kernel(graph: &Graph, flow: &Flow, counted: &CountedLoop) -> bool {
    let entrance = flow.predecessors(counted.head())[0];
    graph[entrance].nodes.iter().any(|&node| graph[node].operation.kernel().is_some())
}
