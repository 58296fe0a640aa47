//! A sum of prices as Decimals against the same sum as Numbers, in a built executable and on the VM.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::on_threads;
use crate::measure::{self, interleaved};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

/// Each adds 10,000 prices.
const ROUNDS: &str = "20000";

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("decimal/Takings.strict");
    let executable = workbench.scratch().join("takings");
    measure::run(&mut workbench.build(&source, &executable))?;
    let mut on_vm = workbench.strict();
    on_vm.args(["run", "--vm", "--no-cache"]).arg(&source);
    Ok(vec![row(workbench, "built", &Command::new(&executable))?, row(workbench, "on the VM", &on_vm)?])
}

fn row(workbench: &Workbench, place: &str, program: &Command) -> Result<Row> {
    let commands = ["exact", "rounded"].map(|kind| {
        let mut command = on_threads(program, 1);
        command.args([kind, ROUNDS]);
        command
    });
    let [decimals, numbers] = interleaved(commands, workbench.rounds_or(5))?;
    ensure!(decimals.printed == numbers.printed, "Decimals gave {}but Numbers {}", decimals.printed, numbers.printed);
    let ratio = decimals.ratio_to(&numbers);
    Ok(Row {
        what: format!("A sum of Decimals, {place}"),
        strict: format!("{ratio:.2}x the time, {}", decimals.shown()),
        peers: format!("Numbers {}", numbers.shown()),
        must: Verdict::at_most(5.0, ratio, "x the time of Numbers"),
        goal: None,
    })
}
