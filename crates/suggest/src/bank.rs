//! Builds every expression over some leaves, cheapest first, and keeps one of those that give the same results.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use strict_analysis::OperationKind;
use strict_analysis::types::TypeId;
use strict_driver::Runner;

use crate::operations::{MOST_OPERANDS, Operations, TIGHTEST, Written};
use crate::task::Leaf;
use crate::values::{Cell, spread};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TermId(u32);

#[derive(Clone, Copy)]
enum Shape {
    Leaf(u32),
    Applied(u32, [TermId; MOST_OPERANDS]),
}

#[derive(Clone, Copy)]
struct Term {
    shape: Shape,
    cost: u8,
}

#[derive(Default)]
pub(crate) struct Bank {
    rows: usize,
    leaves: Vec<Leaf>,
    terms: Vec<Term>,
    /// Each term's value in each row.
    cells: Vec<Cell>,
    by_cost: FxHashMap<(TypeId, u8), Vec<TermId>>,
    seen: FxHashSet<u64>,
    /// Every term up to this cost has been built, as far as the work allowed.
    pub cost: u8,
}

/// Decides whether a term that gives nothing new is kept all the same, from its type and its values.
pub(crate) type IsWanted<'w> = &'w mut dyn FnMut(&Operations, TypeId, &[Cell]) -> bool;

impl Bank {
    pub fn new(leaves: Vec<Leaf>, rows: usize) -> Bank {
        Bank { rows, leaves, ..Bank::default() }
    }

    pub fn terms(&self, ty: TypeId, cost: u8) -> &[TermId] {
        self.by_cost.get(&(ty, cost)).map_or(&[], Vec::as_slice)
    }

    pub fn cells(&self, term: TermId) -> &[Cell] {
        &self.cells[term.0 as usize * self.rows..][..self.rows]
    }

    pub fn cost_of(&self, term: TermId) -> u8 {
        self.terms[term.0 as usize].cost
    }

    pub fn is_literal(&self, term: TermId) -> bool {
        matches!(self.terms[term.0 as usize].shape, Shape::Leaf(leaf) if self.leaves[leaf as usize].is_literal)
    }

    /// Builds the terms of the next cost, until the work reaches `limit`. Gives those that `is_wanted` picked.
    pub fn grow<'a>(
        &mut self,
        runner: &mut Runner<'a>,
        operations: &mut Operations<'a>,
        limit: u64,
        is_wanted: IsWanted,
    ) -> Vec<TermId> {
        self.cost += 1;
        let mut wanted = Vec::new();
        for leaf in 0..self.leaves.len() {
            if self.leaves[leaf].cost == self.cost {
                self.cells.extend_from_slice(&self.leaves[leaf].cells);
                self.keep(Shape::Leaf(leaf as u32), self.leaves[leaf].ty, operations, is_wanted, &mut wanted);
            }
        }
        // Cheap operands first, across all operations, so that a search that is cut short has tried the likelier terms.
        let mut batches = Vec::new();
        for (position, operation) in operations.all.iter().enumerate() {
            for costs in splits(self.cost.saturating_sub(operation.cost), operation.operands.len()) {
                let sizes = operation.operands.iter().zip(costs).map(|(&ty, cost)| self.terms(ty, cost).len() as u64);
                let size = sizes.product::<u64>()
                    * if operation.operands.iter().all(|&ty| ty == TypeId::NUMBER) { 1 } else { 2 };
                if size > 0 {
                    batches.push((size, position, costs));
                }
            }
        }
        batches.sort_unstable();
        for (_, operation, costs) in batches {
            let mut choices = [(); MOST_OPERANDS].map(|()| vec![TermId(0)]);
            for (at, &ty) in operations.all[operation].operands.iter().enumerate() {
                choices[at] = self.terms(ty, costs[at]).to_vec();
            }
            let ty = operations.all[operation].result;
            for &first in &choices[0] {
                for &second in &choices[1] {
                    if operations.is_spent(limit) {
                        return wanted;
                    }
                    for &third in &choices[2] {
                        if self.evaluate(runner, operations, operation, [first, second, third]) {
                            let shape = Shape::Applied(operation as u32, [first, second, third]);
                            self.keep(shape, ty, operations, is_wanted, &mut wanted);
                        }
                    }
                }
            }
        }
        wanted
    }

    /// Appends the term's values, unless it is not worth having.
    fn evaluate<'a>(
        &mut self,
        runner: &mut Runner<'a>,
        operations: &mut Operations<'a>,
        operation: usize,
        operands: [TermId; MOST_OPERANDS],
    ) -> bool {
        let count = operations.all[operation].operands.len();
        // Of two ways to write it, the one with a literal or the smaller part last reads better.
        let weight = |term: TermId| (!self.is_literal(term), self.cost_of(term), std::cmp::Reverse(term));
        let is_mirrored = operations.all[operation].commutes && weight(operands[0]) < weight(operands[1]);
        // `1 > count` is `count < 1`, and `a + (b + c)` is `a + b + c`.
        let is_awkward = match (operations.all[operation].form, self.terms[operands[1].0 as usize].shape) {
            (OperationKind::Binary("<" | ">" | "<=" | ">="), _) => self.is_literal(operands[0]),
            (OperationKind::Binary("+" | "and" | "or"), Shape::Applied(inner, _)) => {
                inner as usize == operation && !operations.all[operation].commutes
            }
            _ => false,
        };
        if is_mirrored || is_awkward || operands[..count].iter().all(|&operand| self.is_literal(operand)) {
            return false;
        }
        let mut failures = 0;
        for row in 0..self.rows {
            let cells = std::array::from_fn(|at| if at < count { self.cells(operands[at])[row] } else { Cell(0) });
            let cell = operations.apply(runner, operation, cells);
            self.cells.push(cell);
            // A branch may fail on a few rows, if its condition keeps those away from it.
            failures += usize::from(cell == Cell::FAILED);
            if failures * 3 > self.rows {
                self.cells.truncate(self.terms.len() * self.rows);
                return false;
            }
        }
        true
    }

    fn keep(
        &mut self,
        shape: Shape,
        ty: TypeId,
        operations: &mut Operations,
        is_wanted: IsWanted,
        wanted: &mut Vec<TermId>,
    ) {
        operations.work += 6;
        let id = TermId(self.terms.len() as u32);
        let mut hasher = FxHasher::default();
        hasher.write_u32(ty.0);
        self.cells(id).iter().for_each(|cell| hasher.write_u64(spread(cell.0)));
        let (is_new, is_wanted) = (self.seen.insert(hasher.finish()), is_wanted(operations, ty, self.cells(id)));
        if !is_new && !is_wanted {
            return self.cells.truncate(self.terms.len() * self.rows);
        }
        self.terms.push(Term { shape, cost: self.cost });
        if is_wanted {
            wanted.push(id);
        }
        if is_new {
            self.by_cost.entry((ty, self.cost)).or_default().push(id);
        }
    }

    pub fn write(&self, runner: &mut Runner, operations: &Operations, term: TermId) -> Written {
        match self.terms[term.0 as usize].shape {
            Shape::Leaf(leaf) => Written { text: self.leaves[leaf as usize].text.clone(), level: TIGHTEST },
            Shape::Applied(operation, operands) => {
                let operation = &operations.all[operation as usize];
                let operands: Vec<Written> = operands[..operation.operands.len()]
                    .iter()
                    .map(|&operand| self.write(runner, operations, operand))
                    .collect();
                operation.write(runner, &operands)
            }
        }
    }
}

/// The ways to share a cost among operands, each of which costs at least 1.
fn splits(total: u8, operands: usize) -> Vec<[u8; MOST_OPERANDS]> {
    match operands {
        1 => vec![[total, 0, 0]],
        2 => (1..total).map(|first| [first, total - first, 0]).collect(),
        _ => (1..total)
            .flat_map(|first| (1..total - first).map(move |second| [first, second, total - first - second]))
            .collect(),
    }
}
