//! An edit in a method that every file of the large test project calls, until the editor has the last result.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;
use strict_bench::test_project::{TESTS_PER_METHOD, TestProject};

use super::ensure_fresh_passes;
use crate::editor::Editor;
use crate::measure::{interleaved, median};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const PROJECT: TestProject = TestProject::LARGE;
const COMMON: &str = "Twice(number) Number\n\tTwice(2) is 4\n\tnumber * 2\n";
/// Every file gets this method too.
const USER: &str = "Shared(number) Number
\tShared(1) is 3
\tShared(2) is 6
\tShared(3) is 9
\tCommon.Twice(number) + number
";

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let folder = workbench.scratch().join("wide-edit");
    fs::create_dir_all(&folder)?;
    for (name, text) in PROJECT.sources() {
        fs::write(folder.join(name), text + USER)?;
    }
    let common = folder.join("Common.strict");
    fs::write(&common, COMMON)?;
    let reaching = PROJECT.files * TESTS_PER_METHOD + 1;
    let uri = format!("file://{}", common.display());
    let mut editor = Editor::start(workbench, &format!("file://{}", folder.display()))?;
    editor.results(None)?;
    editor.open(&uri, COMMON)?;
    let factor = [10, 11].map(|character| json!({ "line": 2, "character": character }));
    let (mut edits, mut fresh_runs) = (Vec::new(), Vec::new());
    for _ in 0..workbench.rounds_or(11) {
        for (typed, failures) in [("3", reaching), ("2", 0)] {
            edits.push(editor.keystroke(&uri, factor.clone(), typed)?);
            ensure!(editor.status["failed"] == failures, "typing {typed} gave {}", editor.status);
        }
        let [fresh] = interleaved([workbench.fresh_test(&folder, ".")], 1)?;
        ensure_fresh_passes(&fresh, PROJECT.test_count() + reaching)?;
        fresh_runs.push(fresh.median);
    }
    let (edit, fresh) = (median(edits), median(fresh_runs));
    let verdict = |limit| Verdict::at_most(limit, edit.div_duration_f64(fresh), "x the fresh run");
    Ok(vec![Row {
        what: format!("An edit that reaches {} files, to the editor's last result", PROJECT.files),
        strict: format!("{} ms", edit.as_millis()),
        peers: format!("a fresh run {} ms", fresh.as_millis()),
        must: verdict(1.5),
        goal: verdict(0.5),
    }])
}
