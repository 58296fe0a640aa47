//! Looks for ever simpler choices that still fail. Each pass proposes changes, and only a simpler failure is kept.

mod numbers;
mod structure;

use rustc_hash::FxHashSet;

use super::choice::{Choice, Choices, Label};

/// In steps: as many as 200 tests may take.
const MOST_EFFORT: u64 = 2_000_000_000;
/// What a run costs besides its steps, and what each choice of a proposal does.
const RUN_EFFORT: u64 = 10_000;
const CHOICE_EFFORT: u64 = 50;
/// How many later choices of its kind each choice is paired with.
const PARTNERS: usize = 12;

/// Runs choices. Gives those that were really made if the run failed, and its steps.
type Run<'r> = &'r mut dyn FnMut(&Choices) -> (Option<Choices>, u64);

struct Shrinker<'r> {
    best: Choices,
    improvements: u64,
    effort: u64,
    tried: FxHashSet<u64>,
    strides: &'r [f64],
    run: Run<'r>,
}

/// Which trees a change applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    One,
    /// The later ones that are equal to it too.
    Copies,
}

pub(super) fn shrink<'r>(start: Choices, strides: &'r [f64], run: Run<'r>) -> Choices {
    // Each is tried at every position. The cheap ones get a round of their own, to leave the others less to do.
    const CHEAP_PASSES: usize = 4;
    let passes: [fn(&mut Shrinker<'r>, usize); 9] = [
        |shrinker, position| shrinker.prune(position, Reach::One),
        |shrinker, position| shrinker.prune(position, Reach::Copies),
        |shrinker, position| shrinker.lower(position, Reach::Copies),
        |shrinker, position| shrinker.lower(position, Reach::One),
        Shrinker::remove_and_adjust,
        Shrinker::try_each_earlier,
        Shrinker::rearrange,
        Shrinker::lower_in_pairs,
        Shrinker::lower_with_all_later,
    ];
    let mut shrinker = Shrinker { best: start, improvements: 0, effort: 0, tried: FxHashSet::default(), strides, run };
    for round in 0.. {
        let (improvements, is_first) = (shrinker.improvements, round == 0);
        for pass in &passes[..if is_first { CHEAP_PASSES } else { passes.len() }] {
            let mut position = 0;
            while position < shrinker.best.0.len() && !shrinker.is_spent() {
                pass(&mut shrinker, position);
                position += 1;
            }
        }
        if !is_first && shrinker.improvements == improvements {
            break;
        }
    }
    shrinker.best
}

impl Shrinker<'_> {
    fn is_spent(&self) -> bool {
        self.effort >= MOST_EFFORT
    }

    /// After a success a position may hold another choice, or none.
    fn at(&self, position: usize) -> Option<Choice> {
        self.best.0.get(position).copied()
    }

    /// The positions after the tree at `position` that have its label.
    fn later_alike(&mut self, position: usize) -> impl Iterator<Item = usize> {
        self.effort += (self.best.0.len() - position) as u64;
        let (all, label) = (&self.best.0, self.best.0[position].label);
        (self.best.range(position).end..all.len()).filter(move |&other| all[other].label == label)
    }

    /// The later trees that are equal to the one at `position`. They cannot overlap.
    fn copies(&mut self, position: usize) -> Vec<usize> {
        let mut copies: Vec<usize> = self.later_alike(position).collect();
        copies.retain(|&other| self.best.tree(other) == self.best.tree(position));
        copies
    }

    fn has_label(&self, position: usize, label: Label) -> bool {
        self.at(position).is_some_and(|choice| choice.label == label)
    }

    /// Runs the best choices with a change, and says whether that gave better ones.
    fn attempt(&mut self, change: impl FnOnce(&mut Choices)) -> bool {
        if self.is_spent() {
            return false;
        }
        let mut candidate = self.best.clone();
        change(&mut candidate);
        self.effort += CHOICE_EFFORT * self.best.0.len() as u64;
        if !candidate.is_simpler_than(&self.best) || !self.tried.insert(candidate.hash()) {
            return false;
        }
        let (failing, steps) = (self.run)(&candidate);
        self.effort += RUN_EFFORT + steps;
        let Some(simpler) = failing.filter(|made| made.is_simpler_than(&self.best)) else { return false };
        (self.best, self.improvements) = (simpler, self.improvements + 1);
        true
    }

    /// As `attempt`, for a change that sees only the tree at `position`.
    fn rewrite(&mut self, position: usize, reach: Reach, change: impl FnOnce(&mut Choices)) -> bool {
        if position >= self.best.0.len() || self.is_spent() {
            return false;
        }
        let mut tree = Choices(self.best.tree(position).to_vec());
        change(&mut tree);
        let copies = if reach == Reach::Copies { self.copies(position) } else { Vec::new() };
        self.effort += (copies.len() * self.best.0.len()) as u64;
        let is_affordable = !self.is_spent();
        is_affordable
            && self.attempt(|all| copies.iter().rev().chain([&position]).for_each(|&each| all.replace(each, &tree.0)))
    }
}
