//! `strict check` of the test project, against its fresh test run.

use anyhow::{Result, ensure};
use strict_bench::test_project::TestProject;

use crate::measure::interleaved;
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    [TestProject::SMALL, TestProject::LARGE].into_iter().map(|project| row(workbench, project)).collect()
}

fn row(workbench: &Workbench, project: TestProject) -> Result<Row> {
    let folder = workbench.generate(project)?;
    let commands = [workbench.check(&folder), workbench.fresh_test(&folder, ".")];
    let [check, test] = interleaved(commands, workbench.rounds_or(31))?;
    ensure!(check.printed == "Validation issues: 0\n", "strict check printed `{}`", check.printed);
    super::ensure_fresh_passes(&test, project.test_count())?;
    Ok(Row {
        what: format!("Check, {} files", project.files),
        strict: check.shown(),
        peers: format!("fresh test run {}", test.shown()),
        must: Verdict::at_most(2.0, check.ratio_to(&test), "x the test run's time"),
        goal: Verdict::at_most(1.0, check.ratio_to(&test), "x the test run's time"),
    })
}
