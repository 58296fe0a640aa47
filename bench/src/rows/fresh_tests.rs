//! A test run without caches, at both sizes of the test project, against Lua's bare asserts.

use anyhow::Result;
use strict_bench::test_project::{LUA_TWIN, TestProject};

use crate::measure::interleaved;
use crate::peers::{LUA, LUAJIT, Peer};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    [TestProject::SMALL, TestProject::LARGE].into_iter().map(|project| row(workbench, project)).collect()
}

fn row(workbench: &Workbench, project: TestProject) -> Result<Row> {
    let folder = workbench.generate(project)?;
    let twin = |peer: Peer| -> Result<_> {
        let mut command = peer.command()?;
        command.arg(LUA_TWIN).current_dir(&folder);
        Ok(command)
    };
    let commands = [workbench.fresh_test(&folder, "."), twin(LUA)?, twin(LUAJIT)?];
    let [strict, lua, luajit] = interleaved(commands, workbench.rounds_or(31))?;
    super::ensure_fresh_passes(&strict, project.test_count())?;
    Ok(Row {
        what: format!("Fresh test run, {} tests", project.test_count()),
        strict: strict.shown(),
        peers: format!("Lua 5.4 {}, LuaJIT {}", lua.shown(), luajit.shown()),
        must: Verdict::at_most(1.5, strict.ratio_to(&lua), "x Lua 5.4's time"),
        goal: Verdict::at_most(0.5, strict.ratio_to(&lua), "x Lua 5.4's time"),
    })
}
