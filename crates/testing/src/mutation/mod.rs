//! Patches a mutant into loaded code, and lets tests judge it.

mod example;
mod killing_test;
mod search;

use strict_analysis::tree::{Function, FunctionId};
use strict_analysis::{EditedCode, Test, TestForm};
use strict_runtime::{Budget, Runtime, Stop};
use strict_vm::{Argument, Outcome, Value, Version};

use crate::failure::take_log;
use crate::machine::{Loader, Machine, Memory};
use crate::test::{Inspiration, TEST_BYTES, TEST_STEPS, judge};
use crate::verdict::{Sampling, Verdict};
pub use example::{Example, example_call};
pub use search::KillingTestSearch;

/// The real code's steps are rounded up to this times a power of four.
const FEWEST_STEPS: i64 = 200;
/// How many times the real code's steps a mutant gets at first.
const ALLOWANCE: i64 = 100;

/// A test that passes on the real code.
#[derive(Clone, Copy)]
pub struct PassingTest<'a> {
    pub test: Test<'a>,
    pub source: &'a str,
    /// Enough for each of its runs and constants. Constants do not count toward a run's steps, so this is found by trying.
    pub real_steps: i64,
}

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestEnding {
    Passed,
    Failed,
    OutOfSteps,
    OutOfMemory,
}

impl TestEnding {
    /// For a run that ended its test.
    fn of_failure(outcome: &Outcome) -> TestEnding {
        match outcome {
            Outcome::Stopped(Stop::TestTookTooLong) => TestEnding::OutOfSteps,
            Outcome::Stopped(Stop::TestUsedTooMuchMemory) => TestEnding::OutOfMemory,
            _ => TestEnding::Failed,
        }
    }
}

/// A variant for each function of one declaration: a generic method has several.
pub type Variants<'a> = Vec<(FunctionId, &'a Function<'a>)>;

/// Loaded variants beside the real functions, so that changing sides costs next to nothing.
pub struct Patch<'a>(pub Vec<(FunctionId, [(&'a Function<'a>, Version); 2])>);

#[derive(Clone, Copy)]
pub enum Side {
    Real,
    Mutant,
}

/// The loaded functions with the edit, if it compiles in all of them.
pub fn variants<'a>(
    machine: &mut dyn Loader<'a>,
    functions: &[FunctionId],
    edit: EditedCode<'a>,
) -> Option<Variants<'a>> {
    let mut variants = Vec::with_capacity(functions.len());
    for &id in functions {
        let variant = machine.program().edited(id, edit)?;
        let real = machine.program().function(id).uses;
        for &used in variant.uses.iter().filter(|used| !real.contains(used)) {
            machine.load(used).ok()?;
        }
        variants.push((id, variant));
    }
    Some(variants)
}

/// The steps within which the loaded test passes on the real code. Nothing if it fails.
pub fn steps_to_pass(machine: &mut dyn Loader, test: &Test, source: &str, sampling: Sampling) -> Option<i64> {
    let mut steps = FEWEST_STEPS;
    loop {
        match run_test(machine, test, source, sampling, steps) {
            TestEnding::Passed => return Some(steps),
            TestEnding::OutOfSteps if steps < TEST_STEPS => steps = (steps * 4).min(TEST_STEPS),
            _ => return None,
        }
    }
}

/// The position of a test that fails on the mutant, and how it fails. Using up a whole budget takes long, so a
/// test that needs far more steps than on the real code waits until the others have passed.
pub fn killer<'a>(
    machine: &mut dyn Loader<'a>,
    patch: &Patch<'a>,
    tests: &[PassingTest],
    sampling: Sampling,
) -> Option<(usize, TestEnding)> {
    on_mutant(machine, patch, |machine| {
        let mut waiting = Vec::new();
        for (position, PassingTest { test, source, real_steps }) in tests.iter().enumerate() {
            let steps = (real_steps * ALLOWANCE).min(TEST_STEPS);
            match run_test(machine, test, source, sampling, steps) {
                TestEnding::Passed => {}
                TestEnding::OutOfSteps if steps < TEST_STEPS => waiting.push((position, test, source)),
                failure => return Some((position, failure)),
            }
        }
        for (position, test, source) in waiting {
            let ending = run_test(machine, test, source, sampling, TEST_STEPS);
            if ending != TestEnding::Passed {
                return Some((position, ending));
            }
        }
        None
    })
}

/// Whether any of the tests runs the line of the loaded functions. For that, the line is made to fail.
pub fn is_reached(
    machine: &mut dyn Loader,
    (functions, line): (&[FunctionId], u32),
    tests: &[PassingTest],
    sampling: Sampling,
) -> bool {
    let variants = functions.iter().map(|&id| (id, machine.program().trapped(id, line))).collect();
    let patch = machine.patch(&variants);
    on_mutant(machine, &patch, |machine| {
        tests.iter().any(|it| run_test(machine, &it.test, it.source, sampling, it.real_steps) != TestEnding::Passed)
    })
}

fn on_mutant<'a, T>(machine: &mut dyn Loader<'a>, patch: &Patch<'a>, work: impl FnOnce(&mut dyn Loader<'a>) -> T) -> T {
    machine.switch_to(Side::Mutant, patch);
    let result = work(machine);
    machine.switch_to(Side::Real, patch);
    result
}

fn run_test(machine: &mut dyn Loader, test: &Test, source: &str, sampling: Sampling, steps: i64) -> TestEnding {
    if let TestForm::Line(function) = test.form {
        return run_line(machine, function, steps);
    }
    let inspiration = Inspiration::of(machine.program(), test);
    let mut limited = Limited { machine, steps, failure: TestEnding::Failed };
    let mut has_failed = false;
    judge(&mut limited, (test, inspiration), source, sampling, &mut |judgement| {
        has_failed |= judgement.verdict != Verdict::Passed;
    });
    if has_failed { limited.failure } else { TestEnding::Passed }
}

fn run_line(machine: &mut dyn Loader, function: FunctionId, steps: i64) -> TestEnding {
    machine.use_host_of(function);
    let outcome = machine.call(function, &[], budget(steps));
    take_log(machine.runtime());
    machine.end_run("a test of a mutant");
    match outcome {
        Outcome::Returned(Value::Boolean(true)) => TestEnding::Passed,
        failure => TestEnding::of_failure(&failure),
    }
}

fn budget(steps: i64) -> Budget {
    Budget { steps, bytes: Some(TEST_BYTES) }
}

/// Gives each run fewer steps than a test has, and keeps all code for the next mutant.
struct Limited<'r, 'a> {
    machine: &'r mut dyn Loader<'a>,
    steps: i64,
    /// How the test ended, if it failed.
    failure: TestEnding,
}

impl Machine for Limited<'_, '_> {
    fn call(&mut self, function: FunctionId, arguments: &[Argument], _: Budget) -> Outcome {
        self.machine.use_host_of(function);
        let outcome = self.machine.call(function, arguments, budget(self.steps));
        if self.failure == TestEnding::Failed {
            self.failure = TestEnding::of_failure(&outcome);
        }
        outcome
    }

    fn steps_taken(&self) -> u64 {
        self.machine.steps_taken()
    }

    fn runtime(&mut self) -> &mut Runtime {
        self.machine.runtime()
    }

    fn end_run(&mut self, what: &str) -> Memory {
        self.machine.end_run(what)
    }

    fn wants_details(&self) -> bool {
        false
    }
}
