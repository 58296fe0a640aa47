//! Runs one test by itself, within its budget, and gives its verdicts.

use std::time::Duration;

use strict_analysis::tree::FunctionId;
use strict_analysis::{Literals, Program, Test, TestForm};
use strict_runtime::Budget;
use strict_vm::{Outcome, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::cases::CaseRunner;
use crate::failure::{Failure, take_log};
use crate::machine::Machine;
use crate::notation::Notation;
use crate::sampling::Sampler;
use crate::verdict::{Judgement, Sampling, Verdict};

pub const TEST_STEPS: i64 = 10_000_000;
const SLOW_TEST_STEPS: i64 = 1000 * TEST_STEPS;
pub const TEST_BYTES: usize = 256 << 20;

/// What the cases of a property are drawn from.
#[derive(Default)]
pub struct Inspiration {
    /// Unless the run has chosen one.
    pub(crate) seed: u64,
    pub(crate) literals: Literals,
    /// For a machine without analysis. Others work it out only when a case fails.
    pub(crate) notation: Option<Notation>,
}

impl Inspiration {
    /// For a loaded test.
    pub fn of(program: &mut Program, test: &Test) -> Inspiration {
        let TestForm::Property(cases) = test.form else { return Inspiration::default() };
        let (type_name, method) = program.function(cases.body).trace_name.unwrap_or_default();
        let seed = xxh3_64(format!("{type_name}.{method}").as_bytes()) >> 32;
        Inspiration { seed, literals: program.literals(cases.body), notation: None }
    }
}

/// Runs a loaded test, whose file has the text `source`, and hands each of its verdicts to `report`.
pub fn judge(
    machine: &mut dyn Machine,
    (test, inspiration): (&Test, Inspiration),
    source: &str,
    sampling: Sampling,
    report: &mut dyn FnMut(Judgement),
) {
    let (started, text) = (machine.runtime().host_clock(), test.span.text(source));
    let budget = Budget { steps: if test.slow { SLOW_TEST_STEPS } else { TEST_STEPS }, bytes: Some(TEST_BYTES) };
    let failure = match test.form {
        TestForm::Line(function) => test_line(machine, function, text, budget),
        TestForm::Compile { expected, got } => {
            (got != expected).then(|| Box::new(Failure::got(got.map_or("no error", |rule| rule.name()))))
        }
        TestForm::Table { count, rows } => {
            return table(machine, &CaseRunner::new(test, rows, source, budget), count, sampling, report);
        }
        TestForm::Steps { cases, starts } => {
            return CaseRunner::new(test, cases, source, budget).steps(machine, starts, report);
        }
        TestForm::Property(cases) => {
            let (runner, seed) =
                (CaseRunner::new(test, cases, source, budget), sampling.seed.unwrap_or(inspiration.seed));
            let judgement =
                runner.property(machine, Inspiration { seed, ..inspiration }, sampling.cases.map(u32::from));
            return report(finish(machine, judgement, "a property", started));
        }
    };
    let judgement = Judgement::new(failure.map_or(Verdict::Passed, Verdict::Failed), test.line, test.span);
    report(finish(machine, judgement, text, started));
}

/// Ends the run, and adds its memory and its duration. `started` is a reading of the host's clock.
pub(crate) fn finish(machine: &mut dyn Machine, judgement: Judgement, what: &str, started: f64) -> Judgement {
    let memory = machine.end_run(what);
    let duration = Duration::try_from_secs_f64(machine.runtime().host_clock() - started).unwrap_or_default();
    Judgement { memory, duration, ..judgement }
}

fn test_line(machine: &mut dyn Machine, function: FunctionId, text: &str, budget: Budget) -> Option<Box<Failure>> {
    let outcome = machine.call(function, &[], budget);
    machine.discard(function);
    let runtime = machine.runtime();
    let log = take_log(runtime);
    let has_passed = matches!(outcome, Outcome::Returned(Value::Boolean(true)));
    (!has_passed).then(|| Box::new(Failure::of(outcome, runtime, text, log)))
}

fn table(
    machine: &mut dyn Machine,
    runner: &CaseRunner,
    count: FunctionId,
    sampling: Sampling,
    report: &mut dyn FnMut(Judgement),
) {
    let started = machine.runtime().host_clock();
    let rows = match runner.count_rows(machine, count) {
        Ok(rows) => rows,
        Err(judgement) => return report(finish(machine, judgement, "a table", started)),
    };
    let (mut sampler, mut is_empty) = (Sampler::new(0, Literals::default()), true);
    let mut stops_left = sampling.most_stopped_rows.map_or(u32::MAX, u32::from);
    for position in 0..rows {
        let started = machine.runtime().host_clock();
        let Some(mut judgement) = runner.row(machine, &mut sampler, position) else {
            machine.end_run("a row");
            continue;
        };
        is_empty = false;
        if let Verdict::Failed(failure) = &mut judgement.verdict
            && failure.is_over_budget()
        {
            stops_left -= 1;
            if stops_left == 0 && position + 1 < rows {
                failure.note = Some("several rows have used up a test's budget, so only `strict test` runs the rest");
            }
        }
        let has_failed = judgement.verdict != Verdict::Passed;
        report(finish(machine, judgement, "a row", started));
        if stops_left == 0 || (has_failed && !machine.wants_details()) {
            break;
        }
    }
    if is_empty {
        report(runner.without_rows(rows));
    }
}
