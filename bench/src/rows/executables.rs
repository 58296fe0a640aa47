//! The programs as built executables, on one thread, against their twins from `gcc -O2`.

use anyhow::{Result, ensure};

use crate::measure::{geometric_mean, interleaved};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let (mut rows, mut ratios) = (Vec::new(), Vec::new());
    for program in &workbench.programs {
        eprintln!("  {}", program.name);
        let mut executable = workbench.executable(program)?;
        executable.env("STRICT_THREADS", "1");
        let commands = [executable, workbench.c_twin(program)?];
        let [strict, twin] = interleaved(commands, workbench.rounds_or(5))?;
        let (name, printed, expected) = (&program.name, &strict.printed, &twin.printed);
        ensure!(printed == expected, "{name}: Strict printed\n{printed}\nbut C printed\n{expected}");
        ratios.push(strict.ratio_to(&twin));
        rows.push(Row {
            what: format!("  {name}"),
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
