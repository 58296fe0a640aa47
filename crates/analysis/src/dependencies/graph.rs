//! Which facts were read to work out which others. Nothing is recorded unless the program's user asks for it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Input;

/// The place of one remembered fact in the graph. It is kept beside the fact's value, and gets a node on first use.
#[derive(Default)]
pub(crate) struct Fact(Cell<Option<u32>>);

#[derive(Default)]
struct Node<'a> {
    /// Present in the leaves, which stand for questions to `Sources`.
    input: Option<Input<'a>>,
    reads: SmallVec<[u32; 4]>,
    /// Spares most repeated entries in `reads`.
    last_reader: Option<u32>,
    /// The node of the last piece of work whose inputs were looked for here.
    visited_for: Option<u32>,
}

#[derive(Default)]
struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    inputs: FxHashMap<Input<'a>, u32>,
    /// The piece of work in hand, and then the facts being worked out for it, outermost first.
    active: Vec<u32>,
}

impl<'a> Graph<'a> {
    fn add_node(&mut self, input: Option<Input<'a>>) -> u32 {
        self.nodes.push(Node { input, ..Node::default() });
        self.nodes.len() as u32 - 1
    }

    fn node_of(&mut self, fact: &Fact) -> u32 {
        let node = fact.0.get().unwrap_or_else(|| self.add_node(None));
        fact.0.set(Some(node));
        node
    }

    fn add_edge(&mut self, reader: u32, read: u32) {
        if self.nodes[read as usize].last_reader.replace(reader) != Some(reader) {
            self.nodes[reader as usize].reads.push(read);
        }
    }

    fn read(&mut self, node: u32) {
        if let Some(&reader) = self.active.last() {
            self.add_edge(reader, node);
        }
    }
}

#[derive(Default)]
pub(crate) struct Dependencies<'a> {
    graph: Option<RefCell<Graph<'a>>>,
}

impl<'a> Dependencies<'a> {
    pub(super) fn start_recording(&mut self) {
        self.graph = Some(RefCell::default());
    }

    pub(super) fn is_recording(&self) -> bool {
        self.graph.is_some()
    }

    #[inline]
    fn record(&self, change: impl FnOnce(&mut Graph<'a>)) {
        // Out of line, so that callers stay small for the runs that record nothing.
        #[inline(never)]
        fn apply<'a>(graph: &RefCell<Graph<'a>>, change: impl FnOnce(&mut Graph<'a>)) {
            change(&mut graph.borrow_mut());
        }
        if let Some(graph) = &self.graph {
            apply(graph, change);
        }
    }

    /// What is being worked out depends on the answer to this question.
    #[inline]
    pub(super) fn read_input(&self, input: impl FnOnce() -> Input<'a>) {
        self.record(|graph| {
            let input = input();
            let node = graph.inputs.get(&input).copied().unwrap_or_else(|| {
                let node = graph.add_node(Some(input));
                graph.inputs.insert(input, node);
                node
            });
            graph.read(node);
        });
    }

    /// What is being worked out depends on the fact, which itself may be worked out only later.
    #[inline]
    pub fn read(&self, fact: &Fact) {
        self.record(|graph| {
            let node = graph.node_of(fact);
            graph.read(node);
        });
    }

    /// As `read`. All that is read from now until `leave` is read for this fact.
    #[inline]
    pub fn enter(&self, fact: &Fact) {
        self.record(|graph| {
            let node = graph.node_of(fact);
            graph.read(node);
            graph.active.push(node);
        });
    }

    #[inline]
    pub fn leave(&self) {
        self.record(|graph| _ = graph.active.pop());
    }

    /// Whoever reads the fact depends on the others too.
    #[inline]
    pub fn link<'f>(&self, fact: &Fact, others: impl Iterator<Item = &'f Fact>) {
        self.record(|graph| {
            let reader = graph.node_of(fact);
            for other in others {
                let read = graph.node_of(other);
                graph.add_edge(reader, read);
            }
        });
    }

    fn recorded(&mut self) -> &mut Graph<'a> {
        self.graph.as_mut().expect("inputs are tracked").get_mut()
    }

    pub(super) fn start_work(&mut self) {
        let graph = self.recorded();
        graph.active = vec![graph.add_node(None)];
    }

    /// Searches breadth first, or a long chain of calls would be followed to its end before any input is given.
    pub(super) fn finish_work(&mut self) -> impl Iterator<Item = Input<'a>> {
        let graph = self.recorded();
        let mut pending = VecDeque::from(std::mem::take(&mut graph.active));
        let work = pending.front().copied();
        std::iter::from_fn(move || {
            loop {
                let node = &mut graph.nodes[pending.pop_front()? as usize];
                if node.visited_for == work {
                    continue;
                }
                node.visited_for = work;
                pending.extend(&node.reads);
                if node.input.is_some() {
                    return node.input;
                }
            }
        })
    }
}
