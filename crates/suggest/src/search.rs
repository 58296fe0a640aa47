//! The search for a body: plain expressions, conditionals and loops advance together, by cost.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use bumpalo::Bump;
use strict_analysis::types::TypeId;
use strict_driver::Runner;

use crate::bank::Bank;
use crate::draft::Draft;
use crate::goal::{Candidate, Goal};
use crate::literals::literals;
use crate::loops::Loop;
use crate::operations::Operations;
use crate::task::Task;

/// Under a second on a machine of today.
const WORK: u64 = 70_000_000;
/// What checking one candidate as real source counts as.
const WORK_OF_CHECK: u64 = 50_000;
const MOST_SUGGESTIONS: usize = 5;
const MOST_OF_A_COST: usize = 1000;
const HIGHEST_COST: u8 = 20;

/// Up to five bodies that pass the method's tests, smallest first. Lines after the first keep their relative tabs.
pub fn suggest(draft: &Draft) -> Vec<String> {
    let arena = Bump::new();
    let runner = &mut Runner::for_tests(draft.sources, &arena, (draft.host)());
    let operations = &mut Operations::remembering();
    runner.stop_when(draft.cancelled);
    operations.cancelled = draft.cancelled;
    let task = Task::read(runner, &mut operations.values, draft.file, draft.method);
    let Some(task) = task.or_else(|| Task::sampled(runner, &mut operations.values, draft.file, draft.method)) else {
        return Vec::new();
    };
    let literals = literals(&task, &mut operations.values);
    let types: Vec<TypeId> =
        [task.result].into_iter().chain(task.inputs.iter().chain(&literals).map(|leaf| leaf.ty)).collect();
    operations.add_all(runner, draft.file, &types);
    let mut loops = Loop::all(runner, operations, &task, &literals);
    let mut bank = Bank::new([task.inputs, literals].concat(), task.rows);
    let mut goal = Goal::new(task.result, task.expected);
    let mut shortlist =
        Shortlist { draft, arena: Bump::new(), waiting: BTreeSet::new(), tried: BTreeSet::new(), passed: Vec::new() };
    let mut levels_since_found = 0;
    for cost in 1..=HIGHEST_COST {
        // Each level costs several times the one before, so the last must not starve those that come after it.
        let share = |operations: &Operations, parts: usize| {
            operations.work + WORK.saturating_sub(operations.work) / parts as u64
        };
        let count = loops.len();
        for (position, each) in loops.iter_mut().enumerate().filter(|(_, each)| each.cost < cost) {
            let limit = share(operations, count - position + 2);
            shortlist.waiting.extend(each.grow(runner, operations, limit));
        }
        let limit = share(operations, if loops.is_empty() { 1 } else { 2 });
        let met = bank.grow(runner, operations, limit, &mut |operations, ty, cells| goal.is_met(operations, ty, cells));
        // Without examples, only the tests themselves can say which terms are right.
        let met = if goal.expected.is_empty() { bank.terms(goal.ty, cost).to_vec() } else { met };
        for &term in met.iter().take(MOST_OF_A_COST) {
            shortlist.waiting.insert(Candidate::new(cost, bank.write(runner, operations, term).text));
        }
        shortlist.waiting.extend(goal.conditionals(runner, operations, &bank));
        shortlist.check_up_to(cost, &mut operations.work);
        // A small body may fit the tests by chance, so a cheap search goes on a little, to offer others beside it.
        levels_since_found += u8::from(!shortlist.passed.is_empty());
        let has_enough = levels_since_found > 2
            || shortlist.passed.len() == MOST_SUGGESTIONS
            || (levels_since_found > 0 && operations.work > WORK / 50);
        if has_enough || operations.is_spent(WORK - WORK / 50) {
            break;
        }
    }
    if shortlist.passed.is_empty() {
        shortlist.check_up_to(u8::MAX, &mut 0);
    }
    shortlist.passed
}

struct Shortlist<'d> {
    draft: &'d Draft<'d>,
    arena: Bump,
    waiting: BTreeSet<Candidate>,
    tried: BTreeSet<String>,
    passed: Vec<String>,
}

impl Shortlist<'_> {
    /// A dearer candidate waits, since the search may still find a cheaper one.
    fn check_up_to(&mut self, cost: u8, work: &mut u64) {
        while self.passed.len() < MOST_SUGGESTIONS
            && *work < WORK
            && !self.draft.cancelled.is_some_and(|cancelled| cancelled.load(Relaxed))
            && self.waiting.first().is_some_and(|next| next.cost <= cost)
        {
            let Some(Candidate { body, .. }) = self.waiting.pop_first() else { return };
            if !self.tried.insert(body.clone()) {
                continue;
            }
            *work += WORK_OF_CHECK;
            if self.draft.judge(&body, &mut self.arena).is_ok() {
                self.passed.push(body);
            }
        }
    }
}
