//! Inlining: puts the body of a small function in place of its call.
//!
//! That spares the call, and lets the other passes see caller and callee together. Checks of the depth and the lines
//! of traces are ordinary nodes, and come along.

pub(crate) mod recursion;

use std::cmp::Reverse;
use std::mem::take;

use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;

/// The heaviest callee for each kind of call.
const ANYWHERE: usize = 10;
const ORDINARY: usize = 50;
const LOOP_IN_LOOP: usize = 70;
const REPEATED: usize = 160;
/// A caller takes no more once it weighs this much, since the allocation of registers gets slow and poor.
const HEAVIEST_CALLER: usize = 900;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    /// About the number of nodes, of which cold ones count a quarter.
    weight: usize,
    has_loop: bool,
}

impl Cost {
    fn of(graph: &Graph) -> Cost {
        let flow = Flow::of(graph);
        let quarters = |id: BlockId| {
            let weight = graph[id].nodes.len() + if matches!(graph[id].exit, Exit::Call(_)) { 4 } else { 1 };
            if flow.is_cold(id) { weight } else { 4 * weight }
        };
        Cost { weight: graph.block_ids().map(quarters).sum::<usize>() / 4, has_loop: graph.has_loop() }
    }
}

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let mut sites = call_sites(&module[id], |callee| module[callee].facts.rank < module[id].facts.rank);
    if sites.is_empty() {
        return false;
    }
    let mut graph = take(&mut module[id]);
    let flow = Flow::of(&graph);
    sites.sort_by_key(|&(site, _)| Reverse(flow.depth(site)));
    let mut weight = Cost::of(&graph).weight;
    let mut has_changed = false;
    for (site, callee_id) in sites {
        let callee = &mut module[callee_id];
        if callee.facts.is_recursive && callee.callees().any(|each| each == callee_id) {
            continue;
        }
        let cost = callee.facts.cost.unwrap_or_else(|| Cost::of(callee));
        callee.facts.cost = Some(cost);
        let is_in_loop = flow.depth(site) > 0;
        let heaviest = if flow.is_cold(site) || weight > HEAVIEST_CALLER {
            ANYWHERE
        } else if cost.has_loop {
            if is_in_loop { LOOP_IN_LOOP } else { ANYWHERE }
        } else if is_in_loop || graph.facts.is_recursive || callee.facts.call_sites == 1 {
            REPEATED
        } else {
            ORDINARY
        };
        if cost.weight <= heaviest {
            inline(&mut graph, site, callee);
            weight += cost.weight;
            has_changed = true;
        }
    }
    module[id] = graph;
    has_changed
}

/// Inlines all that `argument_promotion` has left in place of the callees.
pub(crate) fn inline_wrappers(module: &mut Module, id: GraphId) -> bool {
    let sites = call_sites(&module[id], |callee| module[callee].is_wrapper);
    let mut graph = take(&mut module[id]);
    for &(site, wrapper) in &sites {
        inline(&mut graph, site, &module[wrapper]);
    }
    module[id] = graph;
    !sites.is_empty()
}

fn call_sites(graph: &Graph, is_wanted: impl Fn(GraphId) -> bool) -> Vec<(BlockId, GraphId)> {
    let sites = graph.block_ids().filter_map(|site| Some((site, graph[site].exit.called_graph()?)));
    sites.filter(|&(_, callee)| is_wanted(callee)).collect()
}

/// The callee's returns and failures become jumps to the blocks that followed the call.
fn inline(graph: &mut Graph, site: BlockId, callee: &Graph) {
    let Exit::Call(call) = take(&mut graph[site].exit) else { unreachable!("only calls are inlined") };
    let first = graph.blocks.len() as u32;
    let mut copies: Vec<Option<Value>> = vec![None; callee.nodes.len()];
    let copied = |graph: &mut Graph, copies: &[Option<Value>], value: Value| match copies[value.index()] {
        Some(copy) => copy,
        None => graph.literal(callee[value].operation.clone(), callee[value].representation),
    };
    for block in &callee.blocks {
        let copy = graph.add_block(&callee.representations(&block.parameters));
        for (&original, parameter) in block.parameters.iter().zip(graph[copy].parameters.clone()) {
            copies[original.index()] = Some(parameter);
            graph.locate_nodes_from(parameter.index(), callee.location(original));
        }
        for &value in &block.nodes {
            let inputs: Values = callee[value].inputs.iter().map(|&input| copied(graph, &copies, input)).collect();
            copies[value.index()] = Some(graph.append_copy(copy, callee, value, &inputs));
        }
        let mut exit = block.exit.clone();
        for input in exit.inputs_mut() {
            *input = copied(graph, &copies, *input);
        }
        exit.rename_successors(|successor| BlockId(first + successor.0));
        graph[copy].is_unlikely = block.is_unlikely;
        graph[copy].exit = match (exit, call.failure) {
            (Exit::Return(results), _) => Exit::Jump(call.success, results),
            (Exit::Fail(handed_over), Some(failure)) => Exit::Jump(failure, handed_over),
            (Exit::Fail(_), None) => Exit::Unreachable,
            (exit, _) => exit,
        };
    }
    graph[site].exit = Exit::Jump(BlockId(first), call.arguments);
}
