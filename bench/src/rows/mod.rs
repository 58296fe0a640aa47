//! The groups of rows. A new group is one file here and one line in `GROUPS`.

mod build_time;
mod check;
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
mod threads;
mod vm;

use anyhow::{Result, bail, ensure};

use crate::measure::Timing;
use crate::table::Row;
use crate::workbench::Workbench;

pub struct Group {
    pub name: &'static str,
    pub measure: fn(&Workbench) -> Result<Vec<Row>>,
}

const GROUPS: &[Group] = &[
    Group { name: "tests", measure: fresh_tests::measure },
    Group { name: "edit", measure: one_edit::measure },
    Group { name: "small-file", measure: small_file::measure },
    Group { name: "check", measure: check::measure },
    Group { name: "editor", measure: editor::measure },
    Group { name: "vm", measure: vm::measure },
    Group { name: "run", measure: run::measure },
    Group { name: "executables", measure: executables::measure },
    Group { name: "threads", measure: threads::measure },
    Group { name: "build", measure: build_time::measure },
    Group { name: "properties", measure: properties::measure },
    Group { name: "mutants", measure: mutants::measure },
    Group { name: "suggest", measure: suggest::measure },
    Group { name: "embedding", measure: embedding::measure },
    Group { name: "memory", measure: memory::measure },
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
