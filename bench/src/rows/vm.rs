//! The programs on the VM against Lua 5.4, with LuaJIT, Node and C beside them.

use anyhow::{Result, ensure};
use strict_bench::programs::{Program, Suite};

use crate::measure::{Timing, geometric_mean, interleaved};
use crate::peers::{LUA, LUAJIT, NODE};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const RUNNERS: [&str; 5] = ["Strict", "Lua 5.4", "LuaJIT", "Node", "gcc -O2"];
const STRICT: usize = 0;
const BASELINE: usize = 1;

type Timings = [Timing; RUNNERS.len()];

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let all =
        workbench.programs(Suite::General).map(|program| timings(workbench, program)).collect::<Result<Vec<_>>>()?;
    let speed = |timings: &Timings, runner: usize| timings[BASELINE].ratio_to(&timings[runner]);
    let mean = |runner| geometric_mean(&all.iter().map(|timings| speed(timings, runner)).collect::<Vec<_>>());
    let mut rows = vec![Row {
        what: format!("VM, mean speed on {} programs", all.len()),
        strict: format!("{:.2}x", mean(STRICT)),
        peers: peers(|runner| format!("{:.2}x", mean(runner))),
        must: Verdict::at_least(2.2, mean(STRICT), "x Lua 5.4's speed"),
        goal: Verdict::at_least(4.0, mean(STRICT), "x Lua 5.4's speed"),
    }];
    rows.extend(workbench.programs(Suite::General).zip(&all).map(|(program, timings)| Row {
        what: format!("  {}", program.name),
        strict: format!("{:.2}x, {}", speed(timings, STRICT), timings[STRICT].shown()),
        peers: peers(|runner| timings[runner].shown()),
        must: None,
        goal: None,
    }));
    Ok(rows)
}

fn peers(figure: impl Fn(usize) -> String) -> String {
    let figures = (BASELINE..RUNNERS.len()).map(|runner| format!("{} {}", RUNNERS[runner], figure(runner)));
    figures.collect::<Vec<_>>().join(", ")
}

fn timings(workbench: &Workbench, program: &Program) -> Result<Timings> {
    eprintln!("  {}", program.name);
    let commands = [
        workbench.on_vm(program),
        LUA.twin(program, "lua")?,
        LUAJIT.twin(program, "lua")?,
        NODE.twin(program, "js")?,
        workbench.c_twin(program)?,
    ];
    let timings = interleaved(commands, workbench.rounds_or(5))?;
    let expected = &timings[BASELINE].printed;
    for (runner, Timing { printed, .. }) in RUNNERS.iter().zip(&timings) {
        ensure!(printed == expected, "{}: {runner} printed\n{printed}\nbut Lua 5.4 printed\n{expected}", program.name);
    }
    Ok(timings)
}
