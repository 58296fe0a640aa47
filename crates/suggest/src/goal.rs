//! Conditionals: terms that are each right on some rows, joined by conditions that tell those rows apart.

use rustc_hash::FxHashSet;
use strict_analysis::types::TypeId;
use strict_driver::Runner;

use crate::bank::{Bank, TermId};
use crate::operations::Operations;
use crate::values::Cell;

/// A set of rows.
type Rows = u128;

pub(crate) const MOST_ROWS: usize = Rows::BITS as usize;
/// With few tests almost any conditional fits, so it must be clearly smaller than a plain expression to come first.
const COST_OF_BRANCH: u8 = 3;
const MOST_KEPT: usize = 300;

/// A body. They are ordered by cost, and of equal costs the one with fewer lines comes first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Candidate {
    pub cost: u8,
    lines: usize,
    pub body: String,
}

impl Candidate {
    pub fn new(cost: u8, body: String) -> Candidate {
        Candidate { cost, lines: body.lines().count(), body }
    }
}

/// What a bank's terms should give in each row.
pub(crate) struct Goal {
    pub ty: TypeId,
    pub expected: Vec<Cell>,
    /// The cheapest term for each set of rows that it gets right, and for each on which a condition holds.
    branches: Vec<(Rows, TermId)>,
    conditions: Vec<(Rows, TermId)>,
    known: FxHashSet<(bool, Rows)>,
}

impl Goal {
    pub fn new(ty: TypeId, expected: Vec<Cell>) -> Goal {
        Goal { ty, expected, branches: Vec::new(), conditions: Vec::new(), known: FxHashSet::default() }
    }

    pub fn is_met(&self, operations: &Operations, ty: TypeId, cells: &[Cell]) -> bool {
        ty == self.ty
            && !self.expected.is_empty()
            && cells.iter().zip(&self.expected).all(|(&got, &expected)| operations.values.matches(got, expected, ty))
    }

    /// The cheapest conditionals, once the bank's newest terms are taken in.
    pub fn conditionals(&mut self, runner: &mut Runner, operations: &Operations, bank: &Bank) -> Vec<Candidate> {
        let rows_where = |holds: &dyn Fn(usize) -> bool| {
            (0..self.expected.len()).filter(|&row| holds(row)).fold(0, |rows: Rows, row| rows | 1 << row)
        };
        let all = rows_where(&|_| true);
        for &term in bank.terms(self.ty, bank.cost) {
            let rows = rows_where(&|row| operations.values.matches(bank.cells(term)[row], self.expected[row], self.ty));
            if rows != 0 && rows != all && self.branches.len() < MOST_KEPT && self.known.insert((false, rows)) {
                self.branches.push((rows, term));
            }
        }
        for &term in bank.terms(TypeId::BOOLEAN, bank.cost) {
            if bank.cells(term).contains(&Cell::FAILED) {
                continue;
            }
            let rows = rows_where(&|row| bank.cells(term)[row] == Cell::TRUE);
            if rows != 0 && rows != all && self.conditions.len() < MOST_KEPT && self.known.insert((true, rows)) {
                self.conditions.push((rows, term));
            }
        }
        // For Booleans, `and` and `or` say the same more plainly.
        let chains = if self.ty == TypeId::BOOLEAN { Vec::new() } else { self.chains(bank, all) };
        let write = |(cost, terms): (u8, Vec<TermId>)| {
            let parts = terms.iter().map(|&term| bank.write(runner, operations, term).text);
            let joints = [" then ", " else "].into_iter().cycle().take(terms.len() - 1).chain([""]);
            Candidate::new(cost, parts.zip(joints).map(|(part, joint)| part + joint).collect())
        };
        chains.into_iter().take(3).map(write).collect()
    }

    /// Conditions and branches as they are written, with one condition or two, cheapest first.
    fn chains(&self, bank: &Bank, all: Rows) -> Vec<(u8, Vec<TermId>)> {
        let cover = |rows: Rows| {
            self.branches.iter().find(|(right, _)| rows != 0 && right & rows == rows).map(|&(_, term)| (rows, term))
        };
        let mut chains = Vec::new();
        let mut add = |conditions: &[TermId], branches: &[(Rows, TermId)]| {
            // A branch that one row alone speaks for only recites that test. With another such, or in a chain, that is a lookup table.
            let recited = branches.iter().filter(|(rows, _)| rows.count_ones() == 1).count();
            let is_table = recited > 1 || (recited == 1 && (conditions.len() > 1 || all.count_ones() < 3));
            if is_table {
                return;
            }
            let mut terms: Vec<TermId> =
                conditions.iter().zip(branches).flat_map(|(&condition, &(_, branch))| [condition, branch]).collect();
            terms.extend(branches.last().map(|&(_, last)| last));
            let cost = terms.iter().map(|&term| bank.cost_of(term)).sum::<u8>()
                + COST_OF_BRANCH * (conditions.len() + recited) as u8;
            chains.push((cost, terms));
        };
        for &(first_rows, first) in &self.conditions {
            let Some(first_branch) = cover(first_rows) else { continue };
            let rest = all & !first_rows;
            if let Some(other) = cover(rest) {
                add(&[first], &[first_branch, other]);
            }
            let second = self
                .conditions
                .iter()
                .take(40)
                .find_map(|&(rows, second)| Some((second, cover(rest & rows)?, cover(rest & !rows)?)));
            if let Some((second, second_branch, other)) = second {
                add(&[first, second], &[first_branch, second_branch, other]);
            }
        }
        chains.sort_unstable();
        chains
    }
}
