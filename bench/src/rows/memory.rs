//! Peak memory: of the small test project, and of each program against its C twin.

use anyhow::Result;
use strict_bench::programs::Suite;
use strict_bench::test_project::TestProject;

use crate::measure::peak_megabytes;
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let rounds = workbench.rounds_or(3);
    let tests = peak_megabytes(&workbench.fresh_test(&workbench.generate(TestProject::SMALL)?, "."), rounds)?;
    let mut rows = vec![Row {
        what: format!("Peak memory, {} tests", TestProject::SMALL.test_count()),
        strict: format!("{tests:.1} MB"),
        peers: String::new(),
        must: Verdict::at_most(30.0, tests, " MB"),
        goal: None,
    }];
    for program in workbench.programs(Suite::General) {
        let twin = peak_megabytes(&workbench.c_twin(program)?, rounds)?;
        let built = peak_megabytes(&workbench.executable(program)?, rounds)?;
        let run = peak_megabytes(&workbench.natively(program), rounds)?;
        let on_vm = peak_megabytes(&workbench.on_vm(program), rounds)?;
        rows.push(Row {
            what: format!("Peak memory, {}", program.name),
            strict: format!("{built:.1} MB (strict run {run:.1}, VM {on_vm:.1})"),
            peers: format!("gcc -O2 {twin:.1} MB"),
            // Only the executable has a limit, since the other two hold the compiler as well.
            must: Verdict::at_most(limit(twin), built, " MB"),
            goal: None,
        });
    }
    Ok(rows)
}

/// An executable may take twice the megabytes of its twin in C, and ten more.
pub fn limit(twin: f64) -> f64 {
    ((2.0 * twin + 10.0) * 10.0).round() / 10.0
}
