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
    #[serde(skip_serializing_if = "Option::is_none")]
    killing_test: Option<&'a str>,
}

pub(super) fn fields(report: &TestReport) -> impl Iterator<Item = Fields<'_>> {
    report.mutants.iter().flatten().map(|mutant| {
        let Mutant { path, line, method, change, fate, cached, .. } = mutant;
        let killing_test = if let Fate::Survived(test) = fate { Some(test.as_str()) } else { None };
        Fields { file: path, line: *line, status: status(fate), method, change, cached: *cached, killing_test }
    })
}

fn status(fate: &Fate) -> &'static str {
    match fate {
        Fate::Killed => "killed",
        Fate::Survived(_) | Fate::Unreached => "survived",
        Fate::Undecided => "undecided",
    }
}

/// Those that no test killed.
pub(super) fn alive(report: &TestReport) -> impl Iterator<Item = &Mutant> {
    report.mutants.iter().flatten().filter(|mutant| mutant.fate != Fate::Killed)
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
    let total = |word| format!("{} {word}", mutants.iter().filter(|mutant| status(&mutant.fate) == word).count());
    ["killed", "survived", "undecided"].map(total).join(", ")
}
