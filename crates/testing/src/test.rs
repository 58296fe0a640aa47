//! Runs one test by itself, within its budget, and gives its verdicts.

use std::time::Instant;

use strict_analysis::tree::FunctionId;
use strict_analysis::{Cases, Literals, Problem, Test, TestForm};
use strict_runtime::{Budget, Runtime};
use strict_vm::{Argument, Outcome, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::cases::Trial;
use crate::failure::{Failure, take_log};
use crate::notation::Notation;
use crate::runner::{Memory, Runner};
use crate::sampling::{Machine, Sampler};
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

impl<'a> Runner<'a> {
    /// Makes a test ready to run, as `load` does a function.
    pub fn load_test(&mut self, test: &Test) -> Result<(), Vec<Problem<'a>>> {
        test.form.functions().try_for_each(|function| self.load(function))
    }

    /// Runs a loaded test, whose file has the text `source`, and hands each of its verdicts to `report`.
    /// A test line's code is gone afterwards.
    pub fn test(&mut self, test: &Test, source: &str, sampling: Sampling, report: &mut dyn FnMut(Judgement)) {
        let inspiration = self.inspiration(test);
        judge(self, (test, inspiration), source, sampling, report);
    }

    pub(crate) fn inspiration(&mut self, test: &Test) -> Inspiration {
        let TestForm::Property(cases) = test.form else { return Inspiration::default() };
        let (type_name, method) = self.program().function(cases.body).trace_name.unwrap_or_default();
        let seed = xxh3_64(format!("{type_name}.{method}").as_bytes()) >> 32;
        Inspiration { seed, literals: self.program().literals(cases.body), notation: None }
    }
}

pub(crate) fn judge(
    machine: &mut impl Machine,
    (test, inspiration): (&Test, Inspiration),
    source: &str,
    sampling: Sampling,
    report: &mut dyn FnMut(Judgement),
) {
    let (started, text) = (Instant::now(), test.span.text(source));
    let budget = Budget { steps: if test.slow { SLOW_TEST_STEPS } else { TEST_STEPS }, bytes: Some(TEST_BYTES) };
    let failure = match test.form {
        TestForm::Line(function) => test_line(machine, function, text, budget),
        TestForm::Compile { expected, got } => {
            (got != expected).then(|| Box::new(Failure::got(got.map_or("no error", |rule| rule.name()))))
        }
        TestForm::Table { count, rows } => {
            return table(machine, &Trial::new(test, rows, source, budget), count, sampling, report);
        }
        TestForm::Steps { cases, starts } => {
            return Trial::new(test, cases, source, budget).steps(machine, starts, report);
        }
        TestForm::Property(cases) => {
            let (trial, seed) = (Trial::new(test, cases, source, budget), sampling.seed.unwrap_or(inspiration.seed));
            let judgement = trial.property(machine, Inspiration { seed, ..inspiration }, sampling.cases.map(u32::from));
            return report(Judgement { memory: machine.end_run("a property"), ..judgement });
        }
    };
    let (verdict, memory) = (failure.map_or(Verdict::Passed, Verdict::Failed), machine.end_run(text));
    report(Judgement { verdict, line: test.line, span: test.span, detail: None, duration: started.elapsed(), memory });
}

fn test_line(machine: &mut impl Machine, function: FunctionId, text: &str, budget: Budget) -> Option<Box<Failure>> {
    let outcome = machine.call(function, &[], budget);
    machine.discard(function);
    let runtime = machine.runtime();
    let log = take_log(runtime);
    let failure = match outcome {
        Outcome::Returned(Value::Boolean(true)) => return None,
        Outcome::Returned(_) => Failure::falsified(runtime, text),
        Outcome::Raised(error) => Failure::raised(error),
        Outcome::Stopped(reason) => Failure::stopped(runtime, reason),
    };
    Some(Box::new(Failure { log, ..failure }))
}

fn table(
    machine: &mut impl Machine,
    trial: &Trial,
    count: FunctionId,
    sampling: Sampling,
    report: &mut dyn FnMut(Judgement),
) {
    let rows = match trial.count_rows(machine, count) {
        Ok(rows) => rows,
        Err(judgement) => return report(Judgement { memory: machine.end_run("a table"), ..judgement }),
    };
    let (mut sampler, mut is_empty) = (Sampler::new(0, Literals::default()), true);
    let mut stops_left = sampling.most_stopped_rows.map_or(u32::MAX, u32::from);
    for position in 0..rows {
        let mut judgement = trial.row(machine, &mut sampler, position);
        let memory = machine.end_run("a row");
        is_empty &= judgement.is_none();
        if let Some(Judgement { verdict: Verdict::Failed(failure), .. }) = &mut judgement
            && failure.is_over_budget()
        {
            stops_left -= 1;
            if stops_left == 0 && position + 1 < rows {
                failure.note = Some("several rows have used up a test's budget, so only `strict test` runs the rest");
            }
        }
        let has_failed = judgement.as_ref().is_some_and(|judgement| judgement.verdict != Verdict::Passed);
        judgement.into_iter().for_each(|judgement| report(Judgement { memory, ..judgement }));
        if stops_left == 0 || (has_failed && !machine.wants_details()) {
            break;
        }
    }
    if is_empty {
        report(trial.without_rows(rows));
    }
}

impl Machine for Runner<'_> {
    fn call(&mut self, function: FunctionId, arguments: &[Argument], budget: Budget) -> Outcome {
        Runner::call(self, function, arguments, budget)
    }

    fn steps_taken(&self) -> u64 {
        self.vm.steps_taken()
    }

    fn runtime(&mut self) -> &mut Runtime {
        self.vm.runtime_mut()
    }

    fn end_run(&mut self, what: &str) -> Memory {
        Runner::end_run(self, what)
    }

    fn notation_of(&mut self, test: &Test, cases: &Cases) -> Notation {
        let types = self.program.types_of_names(test, cases);
        self.notation(types)
    }

    fn discard(&mut self, function: FunctionId) {
        self.vm.discard(strict_vm::FunctionId(function.0));
    }
}
