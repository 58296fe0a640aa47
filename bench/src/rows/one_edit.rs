//! Runs with caches on the large test project: the first, one without a change, and one after an edit.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use strict_bench::test_project::{LUA_TWIN, TESTS_PER_METHOD, TestProject};

use crate::measure::{Timing, interleaved_after};
use crate::peers::LUAJIT;
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const PROJECT: TestProject = TestProject::LARGE;
/// Its own tests reach it, and so do those of a method in another file.
const EDITED_LINE: &str = "\tnumber * ";

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let folder = workbench.generate(PROJECT)?;
    let row = |what: &str, rerun: usize, prepare: &mut dyn FnMut() -> Result<()>| -> Result<(Row, f64)> {
        let mut twin = LUAJIT.command()?;
        twin.arg(LUA_TWIN).current_dir(&folder);
        let [strict, luajit] =
            interleaved_after(prepare, [workbench.cached_test(&folder), twin], workbench.rounds_or(21))?;
        ensure_rerun(&strict, rerun)?;
        let what = format!("{what}, {} tests", PROJECT.test_count());
        let row =
            Row { what, strict: strict.shown(), peers: format!("LuaJIT {}", luajit.shown()), must: None, goal: None };
        Ok((row, strict.ratio_to(&luajit)))
    };
    let (first, _) = row("First run, writing the caches", PROJECT.test_count(), &mut || remove_caches(&folder))?;
    let (unchanged, _) = row("Run without a change", 0, &mut || Ok(()))?;
    let (name, text) = PROJECT.sources().nth(PROJECT.files / 2).context("the project is empty")?;
    let mut edits = 0;
    // Each edit gives new code with the same results.
    let mut edit = || {
        edits += 1;
        Ok(fs::write(folder.join(&name), text.replacen(EDITED_LINE, &format!("\t(number + {edits} - {edits}) * "), 1))?)
    };
    let (edited, ratio) = row("Run after one edit", 2 * TESTS_PER_METHOD, &mut edit)?;
    let verdict = |limit| Verdict::at_most(limit, ratio, "x LuaJIT's time");
    Ok(vec![Row { must: verdict(0.35), goal: verdict(0.1), ..edited }, unchanged, first])
}

fn remove_caches(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "strictbinary") {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// A time counts only if all tests passed, and exactly so many of them ran.
fn ensure_rerun(run: &Timing, rerun: usize) -> Result<()> {
    let summary = run.printed.lines().last().unwrap_or_default();
    let expected = format!("{} passed, 0 failed ({} cached", PROJECT.test_count(), PROJECT.test_count() - rerun);
    ensure!(summary.starts_with(&expected), "strict test ended with `{summary}`, not with `{expected}, ...)`");
    Ok(())
}
