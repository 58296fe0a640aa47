//! Divides a round into the map and the fold, and finds what the one must note for the other.

use rustc_hash::{FxHashMap, FxHashSet};
use strict_runtime::Primitive;

use super::counted::CountedLoop;
use crate::analysis::flow::Flow;
use crate::graph::{BlockId, Callee, Exit, Graph, Value};

#[derive(Default)]
pub(super) struct Division {
    /// The values that depend on an earlier round.
    in_fold: FxHashSet<Value>,
    /// The blocks that only a choice of the fold leads to, each with the block of that choice.
    chosen_by: FxHashMap<BlockId, BlockId>,
    /// For each block, the first that all ways from it to the round's end pass.
    meetings: FxHashMap<BlockId, BlockId>,
    /// The choices of the map that the fold must follow.
    followed: FxHashSet<BlockId>,
    /// The values that the map notes at the end of a block, and that the fold recalls at its start.
    notes: FxHashMap<BlockId, Vec<Value>>,
}

impl Division {
    /// Gives nothing if an earlier round can decide how often an inner loop runs, or whether this one is left.
    pub fn of(graph: &Graph, flow: &Flow, counted: &CountedLoop) -> Option<Division> {
        let totals = graph[counted.head()].parameters.iter().filter(|&&value| counted.counter(value).is_none());
        let in_fold = totals.copied().collect();
        let mut division = Division { in_fold, meetings: meetings(graph, flow, counted), ..Division::default() };
        loop {
            let before = (division.in_fold.len(), division.chosen_by.len());
            counted.blocks.iter().try_for_each(|&block| division.spread(graph, flow, counted, block))?;
            if before == (division.in_fold.len(), division.chosen_by.len()) {
                break;
            }
        }
        for &block in &counted.blocks {
            let needed = division.fold_inputs(graph, block);
            division.note(counted, block, needed);
            let is_choice = counted.onward(graph, block).len() == 2 && !division.folds_exit(graph, block);
            if is_choice && division.between(graph, counted, block).iter().any(|&id| division.has_fold_work(graph, id))
            {
                division.followed.insert(block);
            }
        }
        Some(division)
    }

    pub fn is_in_fold(&self, value: Value) -> bool {
        self.in_fold.contains(&value)
    }

    /// The block at whose end the map notes what this one needs. That is itself, unless the map skips it.
    pub fn noting_block(&self, block: BlockId) -> BlockId {
        self.chosen_by.get(&block).copied().unwrap_or(block)
    }

    pub fn is_in_map(&self, block: BlockId) -> bool {
        !self.chosen_by.contains_key(&block)
    }

    /// Whether the block ends in a call or a branch of the fold.
    pub fn folds_exit(&self, graph: &Graph, block: BlockId) -> bool {
        let exit = &graph[block].exit;
        !matches!(exit, Exit::Jump(..))
            && (!self.is_in_map(block) || exit.inputs().iter().any(|&input| self.is_in_fold(input)))
    }

    pub fn meeting(&self, block: BlockId) -> BlockId {
        self.meetings[&block]
    }

    pub fn is_followed(&self, block: BlockId) -> bool {
        self.followed.contains(&block)
    }

    pub fn notes(&self, block: BlockId) -> &[Value] {
        self.notes.get(&block).map_or(&[], Vec::as_slice)
    }

    /// Makes values available to the fold in a block.
    pub fn note(&mut self, counted: &CountedLoop, block: BlockId, values: impl IntoIterator<Item = Value>) {
        for value in values.into_iter().filter(|&value| counted.defines(value) && !self.in_fold.contains(&value)) {
            let notes = self.notes.entry(self.chosen_by.get(&block).copied().unwrap_or(block)).or_default();
            if !notes.contains(&value) {
                notes.push(value);
            }
        }
    }

    fn spread(&mut self, graph: &Graph, flow: &Flow, counted: &CountedLoop, block: BlockId) -> Option<()> {
        for &value in &graph[block].nodes {
            if !self.is_in_map(block) || graph[value].inputs.iter().any(|&input| self.is_in_fold(input)) {
                self.in_fold.insert(value);
            }
        }
        let exit = &graph[block].exit;
        if let Exit::Jump(target, arguments) = exit {
            for (&parameter, &argument) in graph[*target].parameters.iter().zip(arguments) {
                if self.is_in_fold(argument) {
                    self.in_fold.insert(parameter);
                }
            }
        }
        if !self.folds_exit(graph, block) {
            return Some(());
        }
        let onward = counted.onward(graph, block);
        let is_checked_by_map =
            self.is_in_map(block) && appended_character(exit).is_some_and(|it| !self.is_in_fold(it));
        if onward.len() < exit.successors().len() && !is_checked_by_map {
            return None;
        }
        for &next in &onward {
            self.in_fold.extend(&graph[next].parameters);
        }
        if onward.len() == 2 && self.is_in_map(block) {
            for chosen in self.between(graph, counted, block) {
                if flow.is_head(chosen) || !flow.dominates(block, chosen) {
                    return None;
                }
                self.chosen_by.insert(chosen, block);
                self.in_fold.extend(&graph[chosen].parameters);
            }
            self.in_fold.extend(&graph[self.meeting(block)].parameters);
        }
        Some(())
    }

    /// The blocks on the ways from a choice to where they meet.
    fn between(&self, graph: &Graph, counted: &CountedLoop, choice: BlockId) -> FxHashSet<BlockId> {
        let (mut found, mut pending) = (FxHashSet::default(), counted.onward(graph, choice).to_vec());
        while let Some(block) = pending.pop() {
            if block != self.meeting(choice) && found.insert(block) {
                pending.extend(counted.onward(graph, block));
            }
        }
        found
    }

    /// All that the fold reads in a block.
    fn fold_inputs(&self, graph: &Graph, block: BlockId) -> Vec<Value> {
        let nodes = graph[block].nodes.iter().filter(|&&value| self.is_in_fold(value));
        let mut inputs: Vec<Value> = nodes.flat_map(|&value| &graph[value].inputs).copied().collect();
        match &graph[block].exit {
            Exit::Jump(target, arguments) => inputs.extend(self.arguments(graph, *target, arguments, Half::Fold)),
            exit if self.folds_exit(graph, block) => inputs.extend(exit.inputs()),
            _ => {}
        }
        inputs
    }

    fn has_fold_work(&self, graph: &Graph, block: BlockId) -> bool {
        self.folds_exit(graph, block) || !self.fold_inputs(graph, block).is_empty()
    }

    pub fn half(&self, value: Value) -> Half {
        if self.is_in_fold(value) { Half::Fold } else { Half::Map }
    }

    /// The arguments of a jump for the parameters that one half has.
    pub fn arguments(&self, graph: &Graph, target: BlockId, arguments: &[Value], half: Half) -> Vec<Value> {
        let pairs = graph[target].parameters.iter().zip(arguments);
        pairs.filter(|&(&parameter, _)| self.half(parameter) == half).map(|(_, &argument)| argument).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Half {
    Map,
    Fold,
}

/// Appending a character fails exactly where making a text of it does, which the map can try.
pub(super) fn appended_character(exit: &Exit) -> Option<Value> {
    let Exit::Call(call) = exit else { return None };
    (call.callee == Callee::Routine(Primitive::TextAppendCharacter.into())).then(|| call.arguments[1])
}

/// The tree of post-dominators within a round, by the iteration of Cooper, Harvey and Kennedy.
fn meetings(graph: &Graph, flow: &Flow, counted: &CountedLoop) -> FxHashMap<BlockId, BlockId> {
    let (mut order, mut ranks) = (vec![counted.latch], FxHashMap::from_iter([(counted.latch, 0)]));
    let mut parents = vec![0];
    for rank in 0..counted.blocks.len() {
        let block = order[rank];
        for &earlier in flow.predecessors(block).iter().filter(|_| block != counted.head()) {
            ranks.entry(earlier).or_insert_with(|| {
                order.push(earlier);
                parents.push(rank);
                order.len() - 1
            });
        }
    }
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for rank in 1..order.len() {
            let mut common = parents[rank];
            for mut other in counted.onward(graph, order[rank]).iter().map(|next| ranks[next]) {
                while common != other {
                    if common > other { common = parents[common] } else { other = parents[other] }
                }
            }
            has_changed |= std::mem::replace(&mut parents[rank], common) != common;
        }
    }
    order.iter().zip(parents).map(|(&block, parent)| (block, order[parent])).collect()
}
