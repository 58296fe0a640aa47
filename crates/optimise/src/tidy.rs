//! Brings a graph into its normal form, so that a pass need not clean up after itself.
//!
//! In that form the blocks are in reverse postorder, which puts each after its dominators. There is no unreachable or
//! needless block, no parameter that always has one value, and no replaced or unused node.

use std::cell::LazyCell;
use std::mem::take;

use smallvec::SmallVec;

use crate::graph::{BlockId, Exit, Graph, Value};
use crate::operation::Operation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unused {
    Dropped,
    /// Even a primitive without effects takes steps and memory.
    Kept,
}

/// The blocks that jump to one block with arguments.
type Jumps = SmallVec<[BlockId; 4]>;

impl Graph {
    pub(crate) fn tidy(&mut self, unused: Unused) {
        self.order_blocks();
        let has_merged = self.merge_blocks();
        let jumps = self.jumps();
        self.drop_trivial_parameters(&jumps);
        self.resolve_inputs();
        self.drop_unused(unused, &jumps);
        if self.skip_empty_blocks() || has_merged {
            self.order_blocks();
        }
    }

    /// Also drops those that cannot be reached.
    pub(crate) fn order_blocks(&mut self) {
        const UNSEEN: u32 = u32::MAX;
        let mut places = vec![UNSEEN; self.blocks.len()];
        let mut postorder = Vec::with_capacity(self.blocks.len());
        let mut path = Vec::with_capacity(self.blocks.len());
        path.push((BlockId::ENTRY, self[BlockId::ENTRY].exit.successors()));
        while let Some((block, successors)) = path.last_mut() {
            match successors.pop() {
                Some(next) if places[next.index()] == UNSEEN => {
                    places[next.index()] = 0;
                    path.push((next, self[next].exit.successors()));
                }
                Some(_) => {}
                None => {
                    postorder.push(*block);
                    path.pop();
                }
            }
        }
        if postorder.iter().rev().copied().eq(self.block_ids()) {
            return;
        }
        for (place, block) in postorder.iter().rev().enumerate() {
            places[block.index()] = place as u32;
        }
        self.blocks = postorder.iter().rev().map(|&block| take(&mut self[block])).collect();
        for block in &mut self.blocks {
            block.exit.rename_successors(|old| BlockId(places[old.index()]));
        }
    }

    fn edge_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.blocks.len()];
        for target in self.blocks.iter().flat_map(|block| block.exit.successors()) {
            counts[target.index()] += 1;
        }
        counts
    }

    /// Joins each block with one that only it jumps to. That one is left empty and unreachable. Says if any was.
    fn merge_blocks(&mut self) -> bool {
        let edges = self.edge_counts();
        let mut has_merged = false;
        for id in self.block_ids() {
            while let Exit::Jump(target, arguments) = &mut self[id].exit
                && edges[target.index()] == 1
            {
                let (target, arguments) = (*target, take(arguments));
                let mut next = take(&mut self[target]);
                for (&parameter, argument) in next.parameters.iter().zip(arguments) {
                    self.replace(parameter, argument);
                }
                let block = &mut self[id];
                block.nodes.append(&mut next.nodes);
                block.exit = next.exit;
                block.is_unlikely |= next.is_unlikely;
                has_merged = true;
            }
        }
        has_merged
    }

    fn jumps(&self) -> Vec<Jumps> {
        let mut jumps = vec![Jumps::new(); self.blocks.len()];
        for id in self.block_ids() {
            if let Exit::Jump(target, arguments) = &self[id].exit
                && !arguments.is_empty()
            {
                jumps[target.index()].push(id);
            }
        }
        jumps
    }

    /// Replaces each parameter that only ever receives one other value.
    fn drop_trivial_parameters(&mut self, jumps: &[Jumps]) {
        let mut has_changed = true;
        while take(&mut has_changed) {
            for id in self.block_ids().filter(|id| !jumps[id.index()].is_empty()) {
                for position in 0..self[id].parameters.len() {
                    let parameter = self[id].parameters[position];
                    if self[parameter].operation != Operation::Parameter {
                        continue;
                    }
                    let arguments =
                        jumps[id.index()].iter().map(|&from| self.resolve(self[from].exit.inputs()[position]));
                    let mut others = arguments.filter(|&argument| argument != parameter);
                    if let Some(only) = others.next()
                        && others.all(|other| other == only)
                    {
                        self.replace(parameter, only);
                        has_changed = true;
                    }
                }
            }
        }
    }

    fn resolve_inputs(&mut self) {
        for id in self.block_ids() {
            let mut block = take(&mut self[id]);
            block.nodes.retain(|&value| !matches!(self[value].operation, Operation::Replaced));
            for &value in &block.nodes {
                self.resolve_inputs_of(value);
            }
            for input in block.exit.inputs_mut() {
                *input = self.resolve(*input);
            }
            self[id] = block;
        }
    }

    pub(crate) fn resolve_inputs_of(&mut self, value: Value) {
        for position in 0..self[value].inputs.len() {
            self[value].inputs[position] = self.resolve(self[value].inputs[position]);
        }
    }

    fn drop_unused(&mut self, unused: Unused, jumps: &[Jumps]) {
        let homes = self.homes();
        let mut pending: Vec<Value> = Vec::with_capacity(self.nodes.len());
        for block in &self.blocks {
            pending.extend(
                block.nodes.iter().filter(|&&value| unused == Unused::Kept || self[value].operation.has_effect()),
            );
            if !matches!(block.exit, Exit::Jump(..)) {
                pending.extend(block.exit.inputs());
            }
        }
        let mut is_used = vec![false; self.nodes.len()];
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut is_used[value.index()], true) {
                continue;
            }
            pending.extend(&self[value].inputs);
            if matches!(self[value].operation, Operation::Parameter) {
                let (home, position) = homes[value.index()];
                pending.extend(jumps[home.index()].iter().map(|&from| self[from].exit.inputs()[position]));
            }
        }
        for id in self.block_ids() {
            self[id].nodes.retain(|value| is_used[value.index()]);
            if jumps[id.index()].is_empty() || self[id].parameters.iter().all(|value| is_used[value.index()]) {
                continue;
            }
            let parameters = self[id].parameters.clone();
            self[id].parameters.retain(|value| is_used[value.index()]);
            for &from in &jumps[id.index()] {
                let Exit::Jump(_, arguments) = &mut self[from].exit else { unreachable!("it was found as a jump") };
                let mut receivers = parameters.iter();
                arguments.retain(|_| receivers.next().is_some_and(|parameter| is_used[parameter.index()]));
            }
        }
    }

    /// Lets jumps go past each block that does nothing but jump forwards. Says if any did.
    fn skip_empty_blocks(&mut self) -> bool {
        let uses = LazyCell::new(|| self.use_counts());
        let only_passes_on = |id: BlockId| {
            let block = &self[id];
            let Exit::Jump(target, arguments) = &block.exit else { return false };
            let passed = |parameter: &Value| arguments.iter().filter(|&argument| argument == parameter).count() as u32;
            block.nodes.is_empty()
                && *target > id
                && block.parameters.iter().all(|parameter| uses[parameter.index()] == passed(parameter))
        };
        let is_skipped: Vec<bool> = self.block_ids().map(only_passes_on).collect();
        let mut has_skipped = false;
        for id in self.block_ids().rev() {
            let Exit::Jump(target, arguments) = &self[id].exit else { continue };
            if *target <= id || !is_skipped[target.index()] {
                continue;
            }
            let skipped = &self[*target];
            let mut exit = skipped.exit.clone();
            for input in exit.inputs_mut() {
                *input = skipped.parameters.iter().position(|each| each == input).map_or(*input, |at| arguments[at]);
            }
            let is_unlikely = skipped.is_unlikely;
            self[id].exit = exit;
            self[id].is_unlikely |= is_unlikely;
            has_skipped = true;
        }
        has_skipped
    }
}
