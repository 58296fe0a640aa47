//! What the reports say about mutants.

use serde::Serialize;
use strict_project::{Fate, Mutant, TestReport};

#[derive(Serialize)]
pub(super) struct Fields<'a> {
    file: &'a str,
    line: u32,
    status: &'static str,
    method: &'a str,
    change: &'a str,
    cached: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    over_budget: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    killing_test: Option<&'a str>,
}

pub(super) fn fields(report: &TestReport) -> impl Iterator<Item = Fields<'_>> {
    report.mutants.iter().flatten().map(|mutant| {
        let Mutant { path, line, method, change, fate, cached, .. } = mutant;
        let killing_test = if let Fate::Survived(test) = fate { Some(test.as_str()) } else { None };
        let (status, over_budget) = (status(fate), *fate == Fate::OverBudget);
        Fields { file: path, line: *line, status, method, change, cached: *cached, over_budget, killing_test }
    })
}

fn status(fate: &Fate) -> &'static str {
    match fate {
        Fate::Killed | Fate::OverBudget => "killed",
        Fate::Survived(_) | Fate::Unreached => "survived",
        Fate::Undecided => "undecided",
        Fate::Skipped => "skipped",
    }
}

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
    let count = |word| mutants.iter().filter(|mutant| status(&mutant.fate) == word).count();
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
