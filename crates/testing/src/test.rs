//! Runs one test by itself, within its budget, and gives the verdict.

use std::time::Instant;

use strict_analysis::tree::FunctionId;
use strict_analysis::{Problem, Test, TestForm};
use strict_runtime::Budget;
use strict_vm::{Outcome, Value};

use crate::failure::Failure;
use crate::runner::{Memory, Runner};
use crate::verdict::{Judgement, Sampling, Verdict};

const TEST_STEPS: i64 = 10_000_000;
const SLOW_TEST_STEPS: i64 = 1000 * TEST_STEPS;
const TEST_BYTES: usize = 256 << 20;

impl<'a> Runner<'a> {
    /// Makes a test ready to run, as `load` does a function.
    pub fn load_test(&mut self, test: &Test) -> Result<(), Vec<Problem<'a>>> {
        match test.form {
            TestForm::Line(function) => self.load(function),
            _ => Ok(()),
        }
    }

    /// Runs a loaded test, whose file has the text `source`, and hands each of its verdicts to `report`.
    /// Its code is gone afterwards.
    pub fn test(&mut self, test: &Test, source: &str, _sampling: Sampling, report: &mut dyn FnMut(Judgement)) {
        let (started, text) = (Instant::now(), test.span.text(source));
        let (failure, memory) = match test.form {
            TestForm::Line(function) => {
                let steps = if test.slow { SLOW_TEST_STEPS } else { TEST_STEPS };
                let failure = self.test_line(function, text, Budget { steps, bytes: Some(TEST_BYTES) });
                (failure, self.end_run(text))
            }
            TestForm::Compile { expected, got } => {
                let failure = (got != expected).then(|| Failure::got(got.map_or("no error", |rule| rule.name())));
                (failure.map(Box::new), Memory::default())
            }
            TestForm::Reserved(_) => unreachable!("analysis gives no such test"),
        };
        let verdict = failure.map_or(Verdict::Passed, Verdict::Failed);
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
        let log = runtime.take_captured_output();
        // `Process.FilesRead` must not tell one test of another.
        runtime.take_files_read();
        let failure = match outcome {
            Outcome::Returned(Value::Boolean(true)) => return None,
            Outcome::Returned(_) => Failure::falsified(runtime, text),
            Outcome::Raised(error) => Failure::raised(error),
            Outcome::Stopped(reason) => Failure::stopped(reason),
        };
        Some(Box::new(Failure { log, ..failure }))
    }
}
