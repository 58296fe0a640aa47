//! The control flow of a tidy graph: predecessors, dominators, loops, and what is cold.
//!
//! A block *dominates* another if every path from the entry to that one passes it. A loop has one *head*, which
//! dominates all of its blocks, and a block that jumps back to the head is a *latch*.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::{BlockId, Exit, Graph, Value};

#[derive(Clone)]
struct BlockFacts {
    predecessors: SmallVec<[BlockId; 2]>,
    dominator: BlockId,
    /// A dominator further up, chosen so that any other is reached in logarithmic time.
    leap: BlockId,
    /// How many dominators it has.
    level: u32,
    /// The block's position in `Flow::preorder`, and how many blocks it dominates, itself included.
    position: u32,
    dominated: u32,
    /// The head of the innermost loop. A head lies in its own loop.
    head: Option<BlockId>,
    /// For a head, that of the loop around it.
    outer_head: Option<BlockId>,
    depth: u32,
    is_cold: bool,
}

pub struct Flow {
    blocks: Vec<BlockFacts>,
    /// The tree of dominators, depth first.
    pub(crate) preorder: Vec<BlockId>,
}

impl Flow {
    pub fn of(graph: &Graph) -> Flow {
        let unknown = BlockFacts {
            predecessors: SmallVec::new(),
            dominator: BlockId::ENTRY,
            leap: BlockId::ENTRY,
            level: 0,
            position: 0,
            dominated: 1,
            head: None,
            outer_head: None,
            depth: 0,
            is_cold: false,
        };
        let count = graph.blocks.len();
        let mut flow = Flow { blocks: vec![unknown; count], preorder: vec![BlockId::ENTRY; count] };
        for id in graph.block_ids() {
            for successor in graph[id].exit.successors() {
                flow.blocks[successor.index()].predecessors.push(id);
            }
        }
        flow.find_dominators(graph);
        flow.find_loops(graph);
        flow
    }

    /// Every loop has one head, so the edges back to it say nothing about dominance.
    fn find_dominators(&mut self, graph: &Graph) {
        // A block is as rare as the one that it jumps on to.
        for id in graph.block_ids().rev().filter(|&id| id != BlockId::ENTRY) {
            let leads_to_rare = matches!(graph[id].exit, Exit::Jump(target, _) if target > id && self.is_cold(target));
            self.blocks[id.index()].is_cold = graph[id].is_unlikely || leads_to_rare;
        }
        for id in graph.block_ids().skip(1) {
            let earlier = || self.predecessors(id).iter().rev().copied().filter(|&other| other < id);
            let dominator = earlier().reduce(|one, other| self.common_dominator(one, other));
            let is_cold = self.is_cold(id) || earlier().all(|other| self.is_cold(other));
            let dominator = dominator.expect("a tidy graph is in reverse postorder");
            let near = &self.blocks[dominator.index()];
            let far = &self.blocks[near.leap.index()];
            let are_leaps_equal = near.level - far.level == far.level - self.blocks[far.leap.index()].level;
            let (leap, level) = (if are_leaps_equal { far.leap } else { dominator }, near.level + 1);
            let facts = &mut self.blocks[id.index()];
            (facts.dominator, facts.leap, facts.level, facts.is_cold) = (dominator, leap, level, is_cold);
        }
        for id in (1..self.blocks.len()).rev() {
            let BlockFacts { dominator, dominated, .. } = self.blocks[id];
            self.blocks[dominator.index()].dominated += dominated;
        }
        let mut next_position = vec![1; self.blocks.len()];
        for id in graph.block_ids().skip(1) {
            let facts = &mut self.blocks[id.index()];
            facts.position = next_position[facts.dominator.index()];
            next_position[facts.dominator.index()] += facts.dominated;
            next_position[id.index()] = facts.position + 1;
            self.preorder[facts.position as usize] = id;
        }
    }

    fn find_loops(&mut self, graph: &Graph) {
        let mut pending = Vec::new();
        for head in graph.block_ids().rev() {
            pending.extend(self.predecessors(head).iter().filter(|&&other| other >= head));
            if !pending.is_empty() {
                self.blocks[head.index()].head = Some(head);
            }
            while let Some(block) = pending.pop() {
                let inner = self.heads_around(block).last();
                let member = inner.unwrap_or(block);
                match inner {
                    Some(inner) if inner == head => continue,
                    Some(inner) => self.blocks[inner.index()].outer_head = Some(head),
                    None => self.blocks[member.index()].head = Some(head),
                }
                pending.extend(self.predecessors(member).iter().filter(|&&other| other < member));
            }
        }
        for id in graph.block_ids() {
            self.blocks[id.index()].depth = match self.head(id) {
                Some(head) if head == id => 1 + self.outer_head(id).map_or(0, |outer| self.depth(outer)),
                head => head.map_or(0, |head| self.depth(head)),
            };
        }
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.blocks[block.index()].predecessors
    }

    /// Whether the block is only reached on a path that is rare.
    pub fn is_cold(&self, block: BlockId) -> bool {
        self.blocks[block.index()].is_cold
    }

    /// How many loops the block lies in.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.blocks[block.index()].depth
    }

    pub(crate) fn head(&self, block: BlockId) -> Option<BlockId> {
        self.blocks[block.index()].head
    }

    pub(crate) fn outer_head(&self, head: BlockId) -> Option<BlockId> {
        self.blocks[head.index()].outer_head
    }

    pub(crate) fn is_head(&self, block: BlockId) -> bool {
        self.head(block) == Some(block)
    }

    /// The heads of the loops that a block lies in, innermost first.
    pub(crate) fn heads_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.head(block), |&inner| self.outer_head(inner))
    }

    /// For each head, the blocks of its loop in their order, those of inner loops included.
    pub(crate) fn loops(&self) -> FxHashMap<BlockId, Vec<BlockId>> {
        let mut loops: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
        for block in (0..self.blocks.len() as u32).map(BlockId) {
            for head in self.heads_around(block) {
                loops.entry(head).or_default().push(block);
            }
        }
        loops
    }

    pub(crate) fn is_in_loop(&self, block: BlockId, head: BlockId) -> bool {
        self.heads_around(block).any(|each| each == head)
    }

    pub(crate) fn dominator(&self, block: BlockId) -> BlockId {
        self.blocks[block.index()].dominator
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let above = &self.blocks[above.index()];
        self.blocks[below.index()].position.wrapping_sub(above.position) < above.dominated
    }

    pub(crate) fn common_dominator(&self, mut one: BlockId, mut other: BlockId) -> BlockId {
        while one != other {
            let (earlier, later) = (one.min(other), &self.blocks[one.max(other).index()]);
            (one, other) = (earlier, if later.leap >= earlier { later.leap } else { later.dominator });
        }
        one
    }

    /// What the jumps to a block pass for one of its parameters. Nothing, for the results of a call.
    pub(crate) fn arguments(&self, graph: &Graph, block: BlockId, position: usize) -> impl Iterator<Item = Value> {
        self.predecessors(block).iter().filter_map(move |&predecessor| match &graph[predecessor].exit {
            Exit::Jump(_, arguments) => Some(arguments[position]),
            _ => None,
        })
    }

    /// Whether the block's parameters come from jumps, and not from a call or the caller.
    pub fn is_join(&self, graph: &Graph, block: BlockId) -> bool {
        self.predecessors(block).first().is_some_and(|&first| matches!(graph[first].exit, Exit::Jump(..)))
    }

    /// The condition of the branch that leads straight to a block, and how it came out.
    pub(crate) fn condition(&self, graph: &Graph, block: BlockId) -> Option<(Value, bool)> {
        match graph[*self.predecessors(block).first()?].exit {
            Exit::Branch(condition, [taken, _]) => Some((condition, taken == block)),
            _ => None,
        }
    }
}
