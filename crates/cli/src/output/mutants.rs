//! What the reports say about mutants.

use strict_project::{Fate, Mutant, TestReport};

/// Those that were judged, and that no test killed.
pub(super) fn alive(report: &TestReport) -> impl Iterator<Item = &Mutant> {
    report.mutants.iter().flatten().filter(|mutant| !mutant.fate.is_killed() && mutant.fate != Fate::Skipped)
}

pub(super) fn survivors(report: &TestReport) -> impl Iterator<Item = &Mutant> {
    alive(report).filter(|mutant| mutant.fate.is_survivor())
}

pub(super) fn heading(Mutant { method, change, fate, .. }: &Mutant) -> String {
    let name = if fate.is_survivor() { "MutationSurvived" } else { "MutationUndecided" };
    format!("{name}: {method}: {change}")
}

/// The heading and the advice, each on a line.
pub(super) fn explanation(mutant: &Mutant) -> String {
    [heading(mutant)].into_iter().chain(mutant.advice()).collect::<Vec<_>>().join("\n")
}

/// Such as `12 killed, 1 survived, 0 undecided`.
pub(super) fn totals(mutants: &[Mutant]) -> String {
    let count = |word| mutants.iter().filter(|mutant| mutant.fate.name() == word).count();
    let words = ["killed", "survived", "undecided"].into_iter().chain((count("skipped") > 0).then_some("skipped"));
    words.map(|word| format!("{} {word}", count(word))).collect::<Vec<_>>().join(", ")
}

/// What the totals do not tell.
pub(super) fn remarks(mutants: &[Mutant]) -> Vec<String> {
    let remark = |fate, words| {
        let count = mutants.iter().filter(|mutant| mutant.fate == fate).count();
        (count > 0).then(|| format!("{words}: {count}"))
    };
    let over_budget = remark(Fate::OverBudget, "Killed by a test's budget of steps or memory, not by a wrong result");
    let skipped = remark(Fate::Skipped, "Skipped, since a test that reaches them fails or does not compile");
    over_budget.into_iter().chain(skipped).collect()
}
