//! Start-up: the tests of one small file against an empty Rust program.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::measure::{interleaved, run};
use crate::peers::RUSTC;
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const SQUARES: &str = "has numbers
Squared Numbers
\tSquares(2).Squared is (4)
\tSquares(1, 2, 3).Squared is (1, 4, 9)
\tfor numbers
\t\tvalue * value
Caption Text
\tSquares(1, 2).Caption is \"sum 5\"
\t\"sum \" + Squared.Sum
";

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let folder = workbench.scratch().join("small-file");
    fs::create_dir(&folder)?;
    fs::write(folder.join("Squares.strict"), SQUARES)?;
    fs::write(folder.join("empty.rs"), "fn main() {}")?;
    run(RUSTC.command()?.arg("-O").arg(folder.join("empty.rs")).arg("--out-dir").arg(&folder))?;
    let mut empty = Command::new(folder.join("empty"));
    empty.current_dir(&folder);
    let commands = [workbench.fresh_test(&folder, "Squares.strict"), empty];
    let [strict, empty] = interleaved(commands, workbench.rounds_or(301))?;
    super::ensure_fresh_passes(&strict, 3)?;
    Ok(vec![Row {
        what: "Tests of one small file".into(),
        strict: strict.shown(),
        peers: format!("empty Rust program {}", empty.shown()),
        must: Verdict::at_most(3.0, strict.ratio_to(&empty), "x its time"),
        goal: Verdict::at_most(1.5, strict.ratio_to(&empty), "x its time"),
    }])
}
