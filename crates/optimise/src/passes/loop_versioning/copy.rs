//! Copies a loop, and moves to its guards whatever need not be done in each round.

use rustc_hash::{FxHashMap, FxHashSet};
use strict_runtime::Placement;
use strict_runtime::Representation::{Counted, Plain};

use super::InnerLoop;
use super::guards::Guards;
use super::owners::Variable;
use super::window::Window;
use crate::analysis::flow::Flow;
use crate::analysis::presence::Presences;
use crate::graph::{BlockId, Exit, Graph, Node, Value, Values};
use crate::operation::{Integer, Operation, Part};
use crate::passes::loop_invariants::is_safe_anywhere;

/// New blocks, to which nothing leads yet.
pub(super) struct FastLoop {
    pub guards: BlockId,
    /// An empty block for the code of the old head.
    pub slow_round: BlockId,
    /// Each block that has still to be given its jump out of the loop, and the target.
    pub exits: Vec<(BlockId, BlockId)>,
    /// What stands for each value of the loop.
    pub copies: FxHashMap<Value, Value>,
    /// How many checks and reads a round is spared.
    pub gain: usize,
}

struct Copier<'a> {
    graph: &'a mut Graph,
    flow: &'a Flow,
    original: &'a InnerLoop,
    presences: Presences,
    guards: Guards,
    window: Option<Window>,
    fast: FastLoop,
    blocks: FxHashMap<BlockId, BlockId>,
    variables: Vec<Variable>,
    /// Objects that stay where they are, and of which the plain parts change, or any parts.
    rigid: FxHashSet<Value>,
    changing: FxHashSet<Value>,
    /// Whether a round can have left the loop before the code that is being copied.
    may_have_left: bool,
}

impl FastLoop {
    pub fn of(graph: &mut Graph, flow: &Flow, original: &InnerLoop) -> FastLoop {
        let (presences, mut guards) = (Presences::of(graph), Guards::new(graph));
        let contents = original.blocks.iter().flat_map(|&id| graph[id].values());
        guards.varying.extend(contents);
        let variable = |position| Variable::of(graph, flow, original, position, |value| guards.is_fixed(value));
        let variables = (0..graph[original.head].parameters.len()).filter_map(variable).collect();
        let fast = FastLoop {
            guards: guards.block,
            slow_round: guards.slow_round,
            exits: Vec::new(),
            copies: FxHashMap::default(),
            gain: 0,
        };
        let mut copier = Copier {
            graph,
            flow,
            original,
            presences,
            guards,
            window: None,
            fast,
            blocks: FxHashMap::default(),
            variables,
            rigid: FxHashSet::default(),
            changing: FxHashSet::default(),
            may_have_left: false,
        };
        copier.add_blocks();
        let counter = copier.counter();
        let parameters = &copier.graph[copier.blocks[&original.head]].parameters;
        copier.window = counter.map(|position| Window { counter: parameters[position], start: None, end: None });
        for &id in &original.blocks {
            copier.copy_block(id);
        }
        if let Some(position) = counter {
            copier.stay_in_window(position);
        }
        let arguments = copier.graph[original.head].parameters.clone();
        copier.graph[copier.guards.block].exit = Exit::Jump(copier.blocks[&original.head], arguments);
        copier.fast
    }
}

impl Copier<'_> {
    fn copied(&self, value: Value) -> Value {
        *self.fast.copies.get(&value).unwrap_or(&value)
    }

    fn add_blocks(&mut self) {
        for &id in &self.original.blocks {
            let parameters = self.graph[id].parameters.clone();
            let copy = self.graph.add_block(&self.graph.representations(&parameters));
            self.graph[copy].is_unlikely = self.graph[id].is_unlikely;
            self.guards.varying.extend(&self.graph[copy].parameters);
            self.fast.copies.extend(parameters.into_iter().zip(self.graph[copy].parameters.clone()));
            self.blocks.insert(id, copy);
        }
        for Variable { root, versions, is_rigid } in &self.variables {
            self.fast.copies.extend(versions.iter().map(|&version| (version, *root)));
            self.guards.varying.remove(root);
            let kind = if *is_rigid { &mut self.rigid } else { &mut self.changing };
            kind.insert(*root);
            if !self.presences.is_object(self.graph, *root) {
                self.guards.test(self.graph, Operation::IsObject, &[*root]);
            }
            self.guards.test(self.graph, Operation::IsUnique, &[*root]);
        }
    }

    /// The position of a parameter that takes the same step in each round: best the one that ends the loop.
    fn counter(&self) -> Option<usize> {
        let (graph, InnerLoop { head, latch, .. }) = (&*self.graph, self.original);
        let next = graph[*latch].exit.inputs();
        let steps = |&position: &usize| {
            let node = &graph[next[position]];
            node.operation == Integer::Add.into()
                && node.inputs[0] == graph[*head].parameters[position]
                && self.guards.is_fixed(node.inputs[1])
        };
        let tested = self.flow.condition(graph, *latch).map_or(&[][..], |(condition, _)| &graph[condition].inputs);
        (0..next.len()).filter(steps).min_by_key(|&position| !tested.contains(&next[position]))
    }

    fn copy_block(&mut self, id: BlockId) {
        let (copy, is_in_each_round) = (self.blocks[&id], self.flow.dominates(id, self.original.latch));
        for value in self.graph[id].nodes.clone() {
            let first_new = self.graph.nodes.len();
            self.copy_node(id, copy, value);
            self.graph.locate_nodes_from(first_new, self.graph.location(value));
        }
        let mut exit = self.graph[id].exit.clone();
        for input in exit.inputs_mut() {
            *input = self.copied(*input);
        }
        if let Exit::Branch(condition, sides) = exit
            && let Some(side) = self.decide(condition, sides, is_in_each_round)
        {
            exit = Exit::Jump(side, Values::new());
        }
        exit.rename_successors(|target| self.blocks.get(&target).copied().unwrap_or_else(|| self.leave_to(target)));
        self.graph[copy].exit = exit;
    }

    fn copy_node(&mut self, from: BlockId, to: BlockId, value: Value) {
        let mut node = self.graph[value].clone();
        for input in &mut node.inputs {
            *input = self.copied(*input);
        }
        // Only the versions of a variable have a copy already.
        if self.fast.copies.contains_key(&value) {
            return self.store(to, node);
        }
        let copy = match self.guards.known(&node).or_else(|| self.move_to_guards(from, value, &node)) {
            Some(moved) => {
                self.fast.gain += usize::from(!node.operation.is_arithmetic());
                moved
            }
            None => self.add(to, node),
        };
        self.fast.copies.insert(value, copy);
    }

    fn add(&mut self, block: BlockId, node: Node) -> Value {
        let value = self.graph.append(block, node.operation, &node.inputs, node.representation);
        self.guards.varying.insert(value);
        value
    }

    fn leave_to(&mut self, target: BlockId) -> BlockId {
        let edge = self.graph.add_block(&[]);
        self.graph[edge].is_unlikely = self.graph[target].is_unlikely;
        self.fast.exits.push((edge, target));
        self.may_have_left = true;
        edge
    }

    /// `node` is the copy that `value` would get.
    fn move_to_guards(&mut self, id: BlockId, value: Value, node: &Node) -> Option<Value> {
        use Operation::*;
        let &first = node.inputs.first()?;
        if !node.inputs.iter().all(|&input| self.guards.is_fixed(input)) {
            return None;
        }
        let is_in_each_round = self.flow.dominates(id, self.original.latch);
        let is_sure = is_in_each_round && !self.may_have_left;
        let is_same_each_time = match node.operation {
            Length => true,
            Field(_) | Element(_) | Character => {
                !self.changing.contains(&first) && (!self.rigid.contains(&first) || node.representation == Counted)
            }
            ref operation => operation.is_arithmetic(),
        };
        if !is_same_each_time || self.flow.is_cold(id) {
            return None;
        }
        if !is_sure && !is_safe_anywhere(self.graph, &self.presences, value) {
            let is_object = self.presences.is_object(self.graph, self.graph[value].inputs[0]);
            if !(is_in_each_round && is_object && matches!(node.operation, Element(_) | Character)) {
                return None;
            }
            self.guards.require_position(self.graph, first, node.inputs[1]);
        }
        let moved = self.guards.node(self.graph, node.operation.clone(), &node.inputs, node.representation);
        if self.rigid.contains(&first) && node.representation == Counted {
            self.rigid.insert(moved);
        }
        Some(moved)
    }

    /// In a rigid variable the guards follow the path, up to the container that is stored into.
    fn store(&mut self, block: BlockId, update: Node) {
        let (Operation::Update(path), mut inputs) = (update.operation, update.inputs) else {
            unreachable!("a variable's versions come from updates")
        };
        let followed = if self.rigid.contains(&inputs[0]) { path.len() - 1 } else { 0 };
        for &part in &path[..followed] {
            let inner = if let Part::Field(slot) = part {
                self.guards.node(self.graph, Operation::Field(slot), &inputs[..1], Counted)
            } else {
                let position = inputs.remove(2);
                self.guards.require_position(self.graph, inputs[0], position);
                self.guards.node(self.graph, Operation::Element(Placement::WORD), &[inputs[0], position], Counted)
            };
            self.guards.test(self.graph, Operation::IsObject, &[inner]);
            self.guards.test(self.graph, Operation::IsUnique, &[inner]);
            self.rigid.insert(inner);
            inputs[0] = inner;
        }
        self.fast.gain += 2 + 2 * followed;
        self.add(block, Node { operation: Operation::Store(path[followed..].into()), inputs, representation: Plain });
    }

    /// The side that a branch takes in the fast loop, if guards can see to that.
    fn decide(&mut self, condition: Value, sides: [BlockId; 2], is_in_each_round: bool) -> Option<BlockId> {
        let is_failure = |side: &BlockId| self.flow.is_cold(*side) && !self.blocks.contains_key(side);
        let passes = sides.iter().position(is_failure)? == 1;
        let passed = sides[usize::from(!passes)];
        if !self.blocks.contains_key(&passed) {
            return None;
        }
        if self.guards.outcome(condition) == Some(passes) {
            self.fast.gain += 1;
        } else if is_in_each_round && self.guards.is_fixed(condition) {
            self.guards.require(self.graph, condition, passes);
            self.fast.gain += 1;
        } else if is_in_each_round && passes {
            self.fast.gain += self.window.as_mut()?.take_check(self.graph, &mut self.guards, condition)?;
        } else {
            return None;
        }
        Some(passed)
    }

    /// Enters the fast loop only within the window, and goes back to the guards on leaving that.
    fn stay_in_window(&mut self, position: usize) {
        let Some(Window { start, end: Some(end), counter }) = self.window else { return };
        let (graph, InnerLoop { head, latch, .. }) = (&mut *self.graph, self.original);
        let first = graph[*head].parameters[position];
        if let Some(start) = start {
            self.guards.test(graph, Integer::LessOrEqual, &[start, first]);
        }
        self.guards.test(graph, Integer::Less, &[first, end]);
        let (fast_latch, outside) = (self.blocks[latch], graph.add_unlikely_block(&[]));
        let arguments = Values::from_slice(graph[fast_latch].exit.inputs());
        let next = arguments[position];
        graph[outside].exit = Exit::Jump(*head, arguments);
        let before = self.flow.predecessors(*latch)[0];
        if let Some(&last) = self.blocks.get(&before)
            && let Exit::Branch(goes_on, [taken, finished]) = graph[last].exit
            && taken == fast_latch
            && graph[fast_latch].nodes.is_empty()
            && graph[goes_on].operation == Integer::Less.into()
            && graph[goes_on].inputs[0] == next
            && self.guards.is_fixed(graph[goes_on].inputs[1])
            && graph.base_and_offset(next) == (Some(counter), 1)
        {
            // A loop that counts up needs no more than an earlier end.
            let own_end = graph[goes_on].inputs[1];
            let earlier = self.guards.node(graph, Integer::Minimum, &[end, own_end], Plain);
            let (stays, ended) = (graph.append(last, Integer::Less, &[next, earlier], Plain), graph.add_block(&[]));
            graph[last].exit = Exit::Branch(stays, [fast_latch, ended]);
            let goes_on = graph.append(ended, Integer::Less, &[next, own_end], Plain);
            graph[ended].exit = Exit::Branch(goes_on, [outside, finished]);
            return;
        }
        let stays = match start {
            None => graph.append(fast_latch, Integer::Less, &[next, end], Plain),
            Some(start) => {
                let width = self.guards.node(graph, Integer::Subtract, &[end, start], Plain);
                let distance = graph.append(fast_latch, Integer::Subtract, &[next, start], Plain);
                graph.append(fast_latch, Integer::Below, &[distance, width], Plain)
            }
        };
        let inside = graph.add_block(&[]);
        graph[inside].exit = std::mem::replace(&mut graph[fast_latch].exit, Exit::Branch(stays, [inside, outside]));
        self.fast.gain -= 1;
    }
}
