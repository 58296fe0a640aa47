//! The programs as built executables, on one thread, against their twins from `gcc -O2`.

use anyhow::Result;
use strict_bench::programs::Suite;

use super::{ensure_same_as_c, on_threads};
use crate::measure::{geometric_mean, interleaved};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let (mut rows, mut ratios) = (Vec::new(), Vec::new());
    for program in workbench.programs(Suite::General) {
        eprintln!("  {}", program.name);
        let commands = [on_threads(&workbench.executable(program)?, 1), workbench.c_twin(program)?];
        let [strict, twin] = interleaved(commands, workbench.rounds_or(5))?;
        ensure_same_as_c(program, &strict, &twin)?;
        ratios.push(strict.ratio_to(&twin));
        rows.push(Row {
            what: format!("  {}", program.name),
            strict: format!("{:.2}x, {}", strict.ratio_to(&twin), strict.shown()),
            peers: format!("gcc -O2 {}", twin.shown()),
            must: None,
            goal: None,
        });
    }
    let mean = geometric_mean(&ratios);
    let summary = Row {
        what: format!("Executables on one thread, mean time on {} programs", ratios.len()),
        strict: format!("{mean:.2}x"),
        peers: "gcc -O2 1.00x".into(),
        must: Verdict::at_most(1.25, mean, "x gcc's time"),
        goal: Verdict::at_most(0.9, mean, "x gcc's time"),
    };
    rows.insert(0, summary);
    Ok(rows)
}
