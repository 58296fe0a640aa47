//! Puts the bodies of small functions in place of their calls. Depth and traces are ordinary nodes, and come along.

use std::mem::take;

use super::opening;
use crate::flow::Flow;
use crate::graph::{BlockId, Exit, Graph, GraphId, Value, Values};
use crate::module::Module;

/// The heaviest callee for each kind of call.
const ANYWHERE: usize = 10;
const ORDINARY: usize = 50;
const LOOP_IN_LOOP: usize = 70;
const REPEATED: usize = 160;
/// A caller takes no more once it weighs this much, since the allocation of registers gets slow and poor.
const HEAVIEST_CALLER: usize = 900;
const HEAVIEST_UNROLLED: usize = 110;
/// For all copies of a recursive graph's opening together.
const HEAVIEST_OPENINGS: usize = 120;

#[derive(Clone, Copy)]
struct Offer {
    weight: usize,
    has_loop: bool,
}

pub(super) struct Inliner {
    /// For each graph that is finished.
    offers: Vec<Option<Offer>>,
    call_counts: Vec<usize>,
}

fn measure(graph: &Graph) -> Offer {
    let flow = Flow::of(graph);
    let weigh = |id: BlockId| {
        let weight = 4 * (graph[id].nodes.len() + if matches!(graph[id].exit, Exit::Call(_)) { 4 } else { 1 });
        if flow.is_cold(id) { weight / 4 } else { weight }
    };
    Offer {
        weight: graph.block_ids().map(weigh).sum::<usize>() / 4,
        has_loop: graph.block_ids().any(|id| flow.is_head(id)),
    }
}

impl Inliner {
    pub fn new(module: &Module) -> Inliner {
        let mut call_counts = vec![0; module.graphs.len()];
        module.graphs.iter().flat_map(Graph::callees).for_each(|callee| call_counts[callee.index()] += 1);
        Inliner { offers: vec![None; module.graphs.len()], call_counts }
    }

    pub fn offer(&mut self, id: GraphId, graph: &Graph) {
        let is_recursive = graph.callees().any(|callee| callee == id);
        self.offers[id.index()] = (!is_recursive).then(|| measure(graph));
    }

    /// Says whether it has inlined any. The graph is then no longer tidy, as after the next two.
    pub fn inline_calls(&self, graph: &mut Graph, graphs: &[Graph], is_recursive: bool) -> bool {
        let flow = Flow::of(graph);
        let mut sites: Vec<BlockId> = graph.block_ids().filter(|&id| graph[id].exit.called_graph().is_some()).collect();
        sites.sort_by_key(|&site| std::cmp::Reverse(flow.depth(site)));
        let (mut weight, size) = (measure(graph).weight, graph.blocks.len());
        for site in sites {
            let id = graph[site].exit.called_graph().expect("it was found as a call");
            let Some(offer) = self.offers[id.index()] else { continue };
            let is_repeated = is_recursive || flow.depth(site) > 0;
            let heaviest = if flow.is_cold(site) || weight > HEAVIEST_CALLER {
                ANYWHERE
            } else if offer.has_loop {
                if flow.depth(site) > 0 { LOOP_IN_LOOP } else { ANYWHERE }
            } else if is_repeated || self.call_counts[id.index()] == 1 {
                REPEATED
            } else {
                ORDINARY
            };
            if offer.weight <= heaviest {
                inline(graph, site, &graphs[id.index()]);
                weight += offer.weight;
            }
        }
        graph.blocks.len() > size
    }
}

pub(super) fn inline_wrappers(graph: &mut Graph, graphs: &[Graph]) -> bool {
    let size = graph.blocks.len();
    for site in graph.block_ids() {
        if let Some(wrapper) = graph[site].exit.called_graph().map(|id| &graphs[id.index()]).filter(|it| it.is_wrapper)
        {
            inline(graph, site, wrapper);
        }
    }
    graph.blocks.len() > size
}

/// Inlines a small recursive graph into itself. Where a recursion branches, most calls only find its end, so the
/// calls that remain get the tests for that.
pub(super) fn unroll_recursion(graph: &mut Graph, id: GraphId) -> bool {
    let calls_itself = |graph: &Graph| {
        graph.block_ids().filter(|&site| graph[site].exit.called_graph() == Some(id)).collect::<Vec<_>>()
    };
    let first_sites = calls_itself(graph);
    if first_sites.is_empty() {
        return false;
    }
    let (original, Offer { weight, has_loop }) = (graph.clone(), measure(graph));
    let mut total = weight;
    for _ in 0..2 {
        let sites = calls_itself(graph);
        total += weight * sites.len();
        if has_loop || total > HEAVIEST_UNROLLED {
            break;
        }
        sites.into_iter().for_each(|site| inline(graph, site, &original));
    }
    let (sites, branches) =
        (calls_itself(graph), first_sites.len() > 1 || Flow::of(&original).depth(first_sites[0]) > 0);
    if branches
        && let Some(opening) = opening::of(&original, id)
        && measure(&opening).weight * sites.len() <= HEAVIEST_OPENINGS
    {
        sites.into_iter().for_each(|site| inline(graph, site, &opening));
    }
    graph.blocks.len() > original.blocks.len()
}

fn inline(graph: &mut Graph, site: BlockId, callee: &Graph) {
    let Exit::Call(call) = take(&mut graph[site].exit) else { unreachable!("only calls are inlined") };
    let first = graph.blocks.len() as u32;
    let mut copies: Vec<Option<Value>> = vec![None; callee.nodes.len()];
    for block in &callee.blocks {
        let copy = graph.add_block(&callee.representations(&block.parameters));
        for (original, &parameter) in block.parameters.iter().zip(&graph[copy].parameters) {
            copies[original.index()] = Some(parameter);
        }
        let copied = |graph: &mut Graph, copies: &[Option<Value>], value: Value| {
            copies[value.index()]
                .unwrap_or_else(|| graph.literal(callee[value].operation.clone(), callee[value].representation))
        };
        for &value in &block.nodes {
            let node = &callee[value];
            let inputs: Values = node.inputs.iter().map(|&input| copied(graph, &copies, input)).collect();
            copies[value.index()] = Some(graph.append(copy, node.operation.clone(), &inputs, node.representation));
        }
        let mut exit = block.exit.clone();
        exit.inputs_mut().iter_mut().for_each(|input| *input = copied(graph, &copies, *input));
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
