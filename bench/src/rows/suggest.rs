//! `strict suggest` on small exercises, judged by tests that it was not shown; and many candidates at once.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::measure::interleaved;
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const EXERCISES: &str = include_str!("../../exercises.txt");
const CANDIDATES: usize = 10_000;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let folder = workbench.scratch().join("suggest");
    fs::create_dir(&folder)?;
    let file = folder.join("Exercise.strict");
    let (mut solved, mut total) = (0, 0);
    for exercise in EXERCISES.split("\n\n") {
        let (shown, hidden) = exercise.split_once("hidden\n").context("an exercise has no hidden tests")?;
        let name = shown.split('(').next().unwrap_or_default();
        fs::write(&file, shown)?;
        let started = Instant::now();
        let output = workbench.strict().args(["suggest", "Exercise.strict", name]).current_dir(&folder).output()?;
        let elapsed = started.elapsed();
        let text = String::from_utf8(output.stdout)?;
        let first = text.split("Suggestion: ").nth(1).unwrap_or_default();
        fs::write(&file, format!("{shown}{}\n\t{first}", hidden.trim_end()))?;
        let passes = workbench.fresh_test(&folder, "Exercise.strict").output()?.status.success();
        let is_solved = passes && elapsed < Duration::from_secs(1);
        let body = first.split_whitespace().collect::<Vec<_>>().join(" ");
        eprintln!("  {} {name} in {} ms: {body}", if is_solved { "solved" } else { "MISSED" }, elapsed.as_millis());
        (solved, total) = (solved + u32::from(is_solved), total + 1);
    }
    fs::write(&file, "Doubled(number) Number\n\tDoubled(2) is 4\n\tDoubled(3) is 6\n")?;
    let bodies: String = (0..CANDIDATES).map(|body| format!("number * {} + {}\n\n", body / 100, body % 100)).collect();
    fs::write(folder.join("bodies"), bodies)?;
    let mut command = workbench.strict();
    command.args(["suggest", "Exercise.strict", "Doubled", "--candidates", "bodies"]).current_dir(&folder);
    let [candidates] = interleaved([command], workbench.rounds_or(5))?;
    Ok(vec![
        Row {
            what: "Exercises that `suggest` solves within a second".into(),
            strict: format!("{solved} of {total}"),
            peers: String::new(),
            must: Verdict::at_least(30.0, f64::from(solved), " solved"),
            goal: None,
        },
        Row {
            what: format!("Judging {CANDIDATES} candidates"),
            strict: candidates.shown(),
            peers: String::new(),
            must: Verdict::at_most(1.0, candidates.median.as_secs_f64(), " s"),
            goal: None,
        },
    ])
}
