//! `strict build` of a long program, its tests included, against `gcc -O2` on its twin.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use strict_bench::long_program::{self, C_TWIN, ENTRY};

use crate::measure::{interleaved, run};
use crate::table::{Row, Verdict};
use crate::workbench::{Workbench, compile_c};

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let folder = workbench.scratch().join("long-program");
    let lines = long_program::write(&folder).context("writing the long program")?;
    let (built, twin) = (folder.join("built"), folder.join("twin"));
    let commands = [workbench.build(&folder.join(ENTRY), &built), compile_c(&folder.join(C_TWIN), &twin)?];
    let [strict, gcc] = interleaved(commands, workbench.rounds_or(9))?;
    let printed = |executable| run(Command::new(executable).arg("100")).map(|output| output.stdout);
    ensure!(printed(built)? == printed(twin)?, "the long program and its twin print different things");
    Ok(vec![Row {
        what: format!("strict build, {lines} lines"),
        strict: strict.shown(),
        peers: format!("gcc -O2 {}", gcc.shown()),
        must: Verdict::at_least(10.0, gcc.ratio_to(&strict), "x gcc's speed"),
        goal: Verdict::at_least(20.0, gcc.ratio_to(&strict), "x gcc's speed"),
    }])
}
