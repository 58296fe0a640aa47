//! Constant folding, common subexpression elimination, and the removal of branches whose outcome is known.
//!
//! One walk down the tree of dominators does all three. What it has learned in a block, such as a computed value or the
//! outcome of a test, holds in all the blocks that this one dominates.

pub(super) mod fold;
mod fold_flat;
pub(super) mod fold_objects;

use std::mem::take;

use rustc_hash::FxHashMap;
use strict_runtime::native::{Routine, Service};
use strict_runtime::{Primitive, Representation, Statics};

use self::fold::Folder;
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Callee, Exit, Graph, GraphId, Node, Value, Values};
use crate::module::Module;
use crate::operation::{Operation, Part};
use crate::tidy::Unused;

/// Each decided branch can make a parameter trivial, and so let more be folded.
const MOST_ROUNDS: usize = 4;
/// Through so many a list is followed back to an earlier reading of its length.
const MOST_STORES: usize = 8;

pub(crate) fn run(module: &mut Module, id: GraphId) -> bool {
    let (graph, statics) = module.graph_and_statics(id);
    for _ in 0..MOST_ROUNDS {
        let mut simplifier = Simplifier {
            flow: Flow::of(graph),
            uses: graph.use_counts(),
            known: FxHashMap::default(),
            outcomes: FxHashMap::default(),
            free_levels: Vec::new(),
            has_decided: false,
            graph,
            statics,
        };
        simplifier.run();
        if !simplifier.has_decided {
            break;
        }
        graph.tidy(Unused::Dropped);
    }
    true
}

/// The entries of the three tables hold only in the blocks that theirs dominates.
struct Simplifier<'a> {
    graph: &'a mut Graph,
    statics: &'a mut Statics,
    flow: Flow,
    uses: Vec<u32>,
    known: FxHashMap<Node, (BlockId, Value)>,
    outcomes: FxHashMap<Value, (BlockId, bool)>,
    /// The levels of calls for which there is room, innermost last.
    free_levels: Vec<(BlockId, u32)>,
    has_decided: bool,
}

impl Simplifier<'_> {
    fn run(&mut self) {
        let mut is_reached = vec![false; self.graph.blocks.len()];
        is_reached[0] = true;
        for id in take(&mut self.flow.preorder) {
            // Code behind a test that fails may read a literal as what it is not.
            if !is_reached[id.index()] {
                continue;
            }
            self.enter(id);
            for value in take(&mut self.graph[id].nodes) {
                self.graph.resolve_inputs_of(value);
                self.node(id, value);
            }
            self.exit(id);
            for successor in self.graph[id].exit.successors() {
                is_reached[successor.index()] = true;
            }
        }
    }

    fn enter(&mut self, id: BlockId) {
        while self.free_levels.pop_if(|&mut (block, _)| !self.flow.dominates(block, id)).is_some() {}
        if let Some((condition, outcome)) = self.flow.condition(self.graph, id) {
            self.outcomes.insert(condition, (id, outcome));
            if let (Operation::TooDeep(levels), false) = (&self.graph[condition].operation, outcome) {
                self.free_levels.push((id, *levels));
            }
        }
    }

    fn node(&mut self, block: BlockId, value: Value) {
        let folded = Folder { graph: self.graph, statics: self.statics, block, uses: &self.uses }.fold(value);
        let same = folded.or_else(|| self.needless_check(value)).or_else(|| self.earlier(block, value));
        match same {
            Some(same) => {
                // More users may come to share it.
                if let Some(uses) = self.uses.get_mut(same.index()) {
                    *uses = u32::MAX;
                }
                self.graph.replace(value, same);
            }
            None => self.graph[block].nodes.push(value),
        }
    }

    /// Every check of a graph is about the one depth that it was called with.
    fn needless_check(&mut self, value: Value) -> Option<Value> {
        let is_needless = match self.graph[value].operation {
            Operation::TooDeep(_) | Operation::StackIsFull if self.graph.facts.is_shallow => true,
            Operation::TooDeep(levels) => {
                self.graph.parameters().first() == self.graph[value].inputs.first()
                    && self.free_levels.last().is_some_and(|&(_, free)| free >= levels)
            }
            _ => false,
        };
        is_needless.then(|| self.graph.integer(0))
    }

    fn earlier(&mut self, block: BlockId, value: Value) -> Option<Value> {
        let node = &self.graph[value];
        if !is_repeatable(node) {
            return None;
        }
        let mut key = node.clone();
        // Storing an element leaves the length as it was.
        if key.operation == Operation::Length {
            for _ in 0..MOST_STORES {
                let list = &self.graph[key.inputs[0]];
                if matches!(&list.operation, Operation::Update(path) if matches!(path[0], Part::Element(_))) {
                    key.inputs[0] = list.inputs[0];
                }
            }
        }
        let known = self.known.entry(key).or_insert((block, value));
        if !self.flow.dominates(known.0, block) {
            *known = (block, value);
        }
        (known.1 != value).then_some(known.1)
    }

    /// What was read from a text is surely a character, so making a text of it cannot fail.
    fn make_letter(&mut self, id: BlockId) {
        let Exit::Call(call) = &self.graph[id].exit else { return };
        if call.callee != Callee::Routine(Primitive::CharacterToText.into()) {
            return;
        }
        let (number, success) = (&self.graph[self.graph.resolve(call.arguments[0])], call.success);
        if number.operation == Operation::ToNumber && self.graph[number.inputs[0]].operation == Operation::Character {
            let letter = self.graph.append(id, Operation::Letter, &[number.inputs[0]], Representation::Counted);
            self.graph[id].exit = Exit::Jump(success, Values::from_slice(&[letter]));
            self.has_decided = true;
        }
    }

    fn exit(&mut self, id: BlockId) {
        self.make_letter(id);
        let Exit::Branch(mut condition, mut targets) = self.graph[id].exit else { return };
        condition = self.graph.resolve(condition);
        while self.graph[condition].operation.primitive() == Some(Primitive::BooleanNot) {
            condition = self.graph[condition].inputs[0];
            targets.reverse();
        }
        let earlier = self.outcomes.get(&condition).filter(|(block, _)| self.flow.dominates(*block, id));
        let outcome = self.graph.word_of(condition).map(|word| word != 0).or(earlier.map(|&(_, outcome)| outcome));
        self.has_decided |= outcome.is_some();
        self.graph[id].exit = match outcome {
            Some(outcome) => Exit::Jump(targets[usize::from(!outcome)], Values::new()),
            None => Exit::Branch(condition, targets),
        };
    }
}

/// Whether one such node can stand for a later one. A new object cannot: it would have a second owner.
fn is_repeatable(node: &Node) -> bool {
    match node.operation {
        Operation::Routine(Routine::Service(service)) => service == Service::FindEntry,
        Operation::ConstantIsReadable(_) => false,
        Operation::Constant(_) => true,
        ref operation => {
            operation.is_projection() || node.representation != Representation::Counted && !operation.has_effect()
        }
    }
}
