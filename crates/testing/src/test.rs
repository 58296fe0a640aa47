//! Runs one test by itself, within its budget, and gives its verdicts.

use std::time::Instant;

use strict_analysis::tree::FunctionId;
use strict_analysis::{Literals, Problem, Test, TestForm};
use strict_runtime::{Budget, Runtime};
use strict_vm::{Argument, Outcome, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::cases::Trial;
use crate::failure::{Failure, take_log};
use crate::runner::Runner;
use crate::sampling::{Machine, Sampler};
use crate::verdict::{Judgement, Sampling, Verdict};

const TEST_STEPS: i64 = 10_000_000;
const SLOW_TEST_STEPS: i64 = 1000 * TEST_STEPS;
const TEST_BYTES: usize = 256 << 20;

impl<'a> Runner<'a> {
    /// Makes a test ready to run, as `load` does a function.
    pub fn load_test(&mut self, test: &Test) -> Result<(), Vec<Problem<'a>>> {
        test.form.functions().try_for_each(|function| self.load(function))
    }

    /// Runs a loaded test, whose file has the text `source`, and hands each of its verdicts to `report`.
    /// A test line's code is gone afterwards.
    pub fn test(&mut self, test: &Test, source: &str, sampling: Sampling, report: &mut dyn FnMut(Judgement)) {
        let (started, text) = (Instant::now(), test.span.text(source));
        let budget = Budget { steps: if test.slow { SLOW_TEST_STEPS } else { TEST_STEPS }, bytes: Some(TEST_BYTES) };
        let failure = match test.form {
            TestForm::Line(function) => self.test_line(function, text, budget),
            TestForm::Compile { expected, got } => {
                (got != expected).then(|| Box::new(Failure::got(got.map_or("no error", |rule| rule.name()))))
            }
            TestForm::Table { count, rows } => {
                return self.table(&Trial { test, cases: rows, source, budget }, count, report);
            }
            TestForm::Property(cases) => {
                return report(self.property(&Trial { test, cases, source, budget }, sampling));
            }
        };
        let (verdict, memory) = (failure.map_or(Verdict::Passed, Verdict::Failed), self.end_run(text));
        report(Judgement {
            verdict,
            line: test.line,
            span: test.span,
            detail: None,
            duration: started.elapsed(),
            memory,
        });
    }

    fn test_line(&mut self, function: FunctionId, text: &str, budget: Budget) -> Option<Box<Failure>> {
        let outcome = self.call(function, &[], budget);
        self.vm.discard(strict_vm::FunctionId(function.0));
        let runtime = self.vm.runtime_mut();
        let log = take_log(runtime);
        let failure = match outcome {
            Outcome::Returned(Value::Boolean(true)) => return None,
            Outcome::Returned(_) => Failure::falsified(runtime, text),
            Outcome::Raised(error) => Failure::raised(error),
            Outcome::Stopped(reason) => Failure::stopped(reason),
        };
        Some(Box::new(Failure { log, ..failure }))
    }

    fn table(&mut self, trial: &Trial, count: FunctionId, report: &mut dyn FnMut(Judgement)) {
        let rows = match trial.count_rows(self, count) {
            Ok(rows) => rows,
            Err(judgement) => return report(Judgement { memory: self.end_run("a table"), ..judgement }),
        };
        let (mut sampler, mut is_empty) = (Sampler::new(0, Literals::default()), true);
        for position in 0..rows {
            let judgement = trial.row(self, &mut sampler, position);
            let memory = self.end_run("a row");
            is_empty &= judgement.is_none();
            judgement.into_iter().for_each(|judgement| report(Judgement { memory, ..judgement }));
        }
        if is_empty {
            report(trial.without_rows(rows));
        }
    }

    fn property(&mut self, trial: &Trial, sampling: Sampling) -> Judgement {
        let (type_name, method) = self.program().function(trial.cases.body).trace_name.unwrap_or_default();
        let seed = sampling.seed.unwrap_or_else(|| xxh3_64(format!("{type_name}.{method}").as_bytes()) >> 32);
        let literals = self.program().literals(trial.cases.body);
        let judgement = trial.property(self, seed, literals, sampling.cases.map(u32::from));
        Judgement { memory: self.end_run("a property"), ..judgement }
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
}
