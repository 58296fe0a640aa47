//! `strict run` of a program that has run before, against its executable.
//!
//! The programs run at their tiny size, since a millisecond would be lost in the noise of a long run.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use strict_bench::programs::Suite;

use crate::measure::{self, interleaved};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let (mut rows, mut most) = (Vec::new(), f64::MIN);
    for program in workbench.programs(Suite::General) {
        // The caches must not land in the repository.
        let folder = workbench.scratch().join("unchanged").join(&program.name);
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(&program.folder)? {
            let entry = entry?;
            fs::copy(entry.path(), folder.join(entry.file_name()))?;
        }
        let mut run = workbench.strict();
        run.arg("run").arg(folder.join(program.entry().strip_prefix(&program.folder)?)).arg(&program.tiny_size);
        measure::run(run.env_remove("STRICT_BACK_END"))?;
        let mut executable = Command::new(workbench.executable(program)?.get_program());
        executable.arg(&program.tiny_size);
        let [run, executable] = interleaved([run, executable], workbench.rounds_or(101))?;
        ensure!(run.printed == executable.printed, "{}: its executable printed otherwise", program.name);
        most = most.max((run.median.as_secs_f64() - executable.median.as_secs_f64()) * 1000.0);
        let peers = format!("its executable {}", executable.shown());
        rows.push(Row { what: format!("  {}", program.name), strict: run.shown(), peers, must: None, goal: None });
    }
    let verdict = |limit| Verdict::at_most(limit, most, " ms more");
    let summary = Row {
        what: format!("strict run of an unchanged program, the worst of {}", rows.len()),
        strict: format!("{most:.2} ms more"),
        peers: "its executable".into(),
        must: verdict(5.0),
        goal: verdict(1.0),
    };
    rows.insert(0, summary);
    Ok(rows)
}
