//! `strict run` on the programs, with its tests and its compiling, against the faster of LuaJIT and Node.

use anyhow::{Result, ensure};
use strict_bench::programs::Suite;

use crate::measure::{geometric_mean, interleaved};
use crate::peers::{LUAJIT, NODE};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const UNIT: &str = "x the faster one's speed";

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let (mut rows, mut speeds) = (Vec::new(), Vec::new());
    for program in workbench.programs(Suite::General) {
        eprintln!("  {}", program.name);
        let commands = [workbench.natively(program), LUAJIT.twin(program, "lua")?, NODE.twin(program, "js")?];
        let [strict, luajit, node] = interleaved(commands, workbench.rounds_or(5))?;
        let (name, printed) = (&program.name, &strict.printed);
        ensure!(*printed == luajit.printed && *printed == node.printed, "{name}: no twin printed\n{printed}");
        let speed = luajit.ratio_to(&strict).min(node.ratio_to(&strict));
        speeds.push(speed);
        rows.push(Row {
            what: format!("  {name}"),
            strict: format!("{speed:.2}x, {}", strict.shown()),
            peers: format!("LuaJIT {}, Node {}", luajit.shown(), node.shown()),
            must: Verdict::at_least(1.3, speed, UNIT),
            goal: None,
        });
    }
    let mean = geometric_mean(&speeds);
    let summary = Row {
        what: format!("strict run, mean speed on {} programs", speeds.len()),
        strict: format!("{mean:.2}x"),
        peers: "the faster of LuaJIT and Node 1.00x".into(),
        must: Verdict::at_least(3.0, mean, UNIT),
        goal: Verdict::at_least(5.0, mean, UNIT),
    };
    rows.insert(0, summary);
    Ok(rows)
}
