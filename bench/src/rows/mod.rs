//! The groups of rows. A new group is one file here and one line in `GROUPS`.

mod build_time;
mod check;
mod data;
mod decimal;
mod editor;
mod embedding;
mod executables;
mod fresh_tests;
mod memory;
mod mutants;
mod one_edit;
mod properties;
mod run;
mod small_file;
mod suggest;
mod texts;
mod threads;
mod unchanged_run;
mod vm;
mod wide_edit;

use std::process::Command;

use anyhow::{Result, bail, ensure};
use strict_bench::programs::{Program, Suite};

use crate::measure::Timing;
use crate::table::Row;
use crate::workbench::Workbench;

pub struct Group {
    pub name: &'static str,
    /// The programs without which it has nothing to measure.
    pub suite: Option<Suite>,
    pub measure: fn(&Workbench) -> Result<Vec<Row>>,
}

const GROUPS: &[Group] = &[
    Group { name: "tests", suite: None, measure: fresh_tests::measure },
    Group { name: "edit", suite: None, measure: one_edit::measure },
    Group { name: "small-file", suite: None, measure: small_file::measure },
    Group { name: "check", suite: None, measure: check::measure },
    Group { name: "editor", suite: None, measure: editor::measure },
    Group { name: "wide-edit", suite: None, measure: wide_edit::measure },
    Group { name: "vm", suite: Some(Suite::General), measure: vm::measure },
    Group { name: "run", suite: Some(Suite::General), measure: run::measure },
    Group { name: "unchanged", suite: Some(Suite::General), measure: unchanged_run::measure },
    Group { name: "executables", suite: Some(Suite::General), measure: executables::measure },
    Group { name: "data", suite: Some(Suite::Data), measure: data::measure },
    Group { name: "unseen", suite: Some(Suite::Unseen), measure: data::measure_unseen },
    Group { name: "threads", suite: None, measure: threads::measure },
    Group { name: "decimal", suite: None, measure: decimal::measure },
    Group { name: "json", suite: None, measure: texts::json },
    Group { name: "log", suite: None, measure: texts::log },
    Group { name: "texts", suite: None, measure: texts::operations },
    Group { name: "build", suite: None, measure: build_time::measure },
    Group { name: "properties", suite: None, measure: properties::measure },
    Group { name: "mutants", suite: None, measure: mutants::measure },
    Group { name: "suggest", suite: None, measure: suggest::measure },
    Group { name: "embedding", suite: None, measure: embedding::measure },
    Group { name: "memory", suite: None, measure: memory::measure },
];

pub fn group_names() -> String {
    GROUPS.iter().map(|group| group.name).collect::<Vec<_>>().join(", ")
}

/// The named groups, or all when none is named.
pub fn select(names: &[String]) -> Result<Vec<&'static Group>> {
    if let Some(unknown) = names.iter().find(|name| GROUPS.iter().all(|group| group.name != *name)) {
        bail!("there is no group `{unknown}`; the groups are {}", group_names());
    }
    Ok(GROUPS.iter().filter(|group| names.is_empty() || names.iter().any(|name| name == group.name)).collect())
}

/// A time counts only if every test ran afresh and passed.
fn ensure_fresh_passes(run: &Timing, tests: usize) -> Result<()> {
    let summary = run.printed.lines().last().unwrap_or_default();
    let expected = format!("{tests} passed, 0 failed (0 cached");
    ensure!(summary.starts_with(&expected), "strict test ended with `{summary}`, not with `{expected}, ...)`");
    Ok(())
}

fn ensure_same_as_c(program: &Program, strict: &Timing, twin: &Timing) -> Result<()> {
    let (name, printed, expected) = (&program.name, &strict.printed, &twin.printed);
    ensure!(printed == expected, "{name}: Strict printed\n{printed}\nbut C printed\n{expected}");
    Ok(())
}

/// The same executable and arguments, held to that many threads.
fn on_threads(executable: &Command, threads: usize) -> Command {
    let mut command = Command::new(executable.get_program());
    command.args(executable.get_args()).env("STRICT_THREADS", threads.to_string());
    command
}
