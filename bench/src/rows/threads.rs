//! A pure map in a built executable, on two threads against one.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::on_threads;
use crate::measure::{self, interleaved};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const SIDE: &str = "1000";

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("threads/Fractal.strict");
    let executable = workbench.scratch().join("fractal");
    measure::run(&mut workbench.build(&source, &executable))?;
    let commands = [1, 2].map(|threads| on_threads(Command::new(&executable).arg(SIDE), threads));
    let [one, two] = interleaved(commands, workbench.rounds_or(5))?;
    ensure!(one.printed == two.printed, "one thread printed\n{}\nbut two printed\n{}", one.printed, two.printed);
    let gain = one.ratio_to(&two);
    Ok(vec![Row {
        what: "A pure map on two threads".into(),
        strict: format!("{gain:.2}x as fast, {}", two.shown()),
        peers: format!("one thread {}", one.shown()),
        must: None,
        goal: Verdict::at_least(1.7, gain, "x one thread's speed"),
    }])
}
