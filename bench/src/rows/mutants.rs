//! The mutants that are judged in a second, against mutmut.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use strict_bench::test_project::TestProject;

use crate::measure::{median, run};
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

/// The twin of the whole project would take mutmut several minutes.
const TWIN: TestProject = TestProject { files: 10 };

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let (strict, mutmut) = (strict_rate(workbench)?, mutmut_rate(workbench)?);
    Ok(vec![Row {
        what: "Mutants, with the search for killing tests".into(),
        strict: format!("{strict:.0} a second"),
        peers: format!("mutmut {mutmut:.1} a second"),
        must: Verdict::at_least(5000.0, strict / mutmut, "x mutmut's rate"),
        goal: Verdict::at_least(15000.0, strict / mutmut, "x mutmut's rate"),
    }])
}

fn strict_rate(workbench: &Workbench) -> Result<f64> {
    let mut command = workbench.fresh_test(&workbench.generate(TestProject::SMALL)?, ".");
    command.arg("mutants");
    let (mut times, mut printed) = (Vec::new(), Vec::new());
    for _ in 0..workbench.rounds_or(9) {
        let started = Instant::now();
        // Survivors make the command fail, so only its totals tell that it did its work.
        printed = command.output().context("starting strict")?.stdout;
        times.push(started.elapsed());
    }
    let printed = String::from_utf8(printed)?;
    let totals = printed.lines().find_map(|line| line.strip_prefix("Mutants: ")).context("strict judged no mutants")?;
    let mutants: u32 = totals.split(' ').filter_map(|word| word.parse::<u32>().ok()).sum();
    ensure!(printed.contains("add the test: "), "strict found no killing test");
    Ok(f64::from(mutants) / median(times).as_secs_f64())
}

/// From a single run, which is long.
fn mutmut_rate(workbench: &Workbench) -> Result<f64> {
    let folder = workbench.scratch().join("python");
    TWIN.write_python_twin(&folder).context("writing the twin in Python")?;
    let mutmut = |arguments: &[&str]| {
        run(Command::new("mutmut").args(arguments).current_dir(&folder))
            .context("`pip install mutmut pytest` provides it")
    };
    let started = Instant::now();
    mutmut(&["run"])?;
    let elapsed = started.elapsed();
    let results = String::from_utf8(mutmut(&["results", "--all", "true"])?.stdout)?;
    let ending_in = |status| results.lines().filter(|line| line.ends_with(status)).count();
    let (killed, others) = (ending_in(": killed"), ending_in(": survived") + ending_in(": timeout"));
    ensure!(killed > others, "mutmut killed {killed} mutants, and left {others}");
    Ok((killed + others) as f64 / elapsed.as_secs_f64())
}
