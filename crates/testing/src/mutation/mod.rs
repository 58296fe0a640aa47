//! Patches a mutant into loaded code, and lets tests judge it.

mod example;
mod killing_test;
mod search;

use strict_analysis::tree::{Function, FunctionId};
use strict_analysis::{EditedCode, Test, TestForm};
use strict_runtime::{Budget, Runtime, Stop};
use strict_vm::{Argument, Outcome, Value, Version};

use crate::failure::take_log;
use crate::runner::{Memory, Runner};
use crate::sampling::Machine;
use crate::test::{TEST_BYTES, TEST_STEPS, judge};
use crate::verdict::{Sampling, Verdict};
pub use example::Example;
pub use search::Search;

/// The real code's steps are rounded up to this times a power of four.
const FEWEST_STEPS: i64 = 200;
/// How many times the real code's steps a mutant gets at first.
const ALLOWANCE: i64 = 100;

/// A test that passes on the real code.
#[derive(Clone, Copy)]
pub struct Witness<'a> {
    pub test: Test<'a>,
    pub source: &'a str,
    /// Enough for each of its runs and constants. Constants do not count toward a run's steps, so this is found by trying.
    pub real_steps: i64,
}

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hearing {
    Passed,
    Failed,
    OutOfSteps,
    OutOfMemory,
}

impl Hearing {
    /// For a run that ended its test.
    fn of_failure(outcome: &Outcome) -> Hearing {
        match outcome {
            Outcome::Stopped(Stop::TestTookTooLong) => Hearing::OutOfSteps,
            Outcome::Stopped(Stop::TestUsedTooMuchMemory) => Hearing::OutOfMemory,
            _ => Hearing::Failed,
        }
    }
}

/// A variant for each function of one declaration: a generic method has several.
pub type Variants<'a> = Vec<(FunctionId, &'a Function<'a>)>;

/// Loaded variants beside the real functions, so that changing sides costs next to nothing.
pub struct Patch<'a>(Vec<(FunctionId, [(&'a Function<'a>, Version); 2])>);

#[derive(Clone, Copy)]
enum Side {
    Real,
    Mutant,
}

impl<'a> Runner<'a> {
    /// The loaded functions with the edit, if it compiles in all of them.
    pub fn variants(&mut self, functions: &[FunctionId], edit: EditedCode<'a>) -> Option<Variants<'a>> {
        let mut variants = Vec::with_capacity(functions.len());
        for &id in functions {
            let variant = self.program.edited(id, edit)?;
            let real = self.program.function(id).uses;
            for &used in variant.uses.iter().filter(|used| !real.contains(used)) {
                self.load(used).ok()?;
            }
            variants.push((id, variant));
        }
        Some(variants)
    }

    /// The real code stays in effect.
    pub fn patch(&mut self, variants: &Variants<'a>) -> Patch<'a> {
        let mut patch = Vec::with_capacity(variants.len());
        for &(id, variant) in variants {
            // This lays out the types that only the variant has.
            self.program.prepare(id);
            let variant = self.program.noticing_stalls(variant);
            let (loaded, path) = (strict_vm::FunctionId(id.0), self.sources.source(variant.file).path);
            let mutant = self.vm.load_aside(self.lowering.lower(variant, id, path, self.program.types()));
            patch.push((id, [(self.program.function(id), self.vm.version(loaded)), (variant, mutant)]));
        }
        self.vm.define_shapes(self.lowering.new_shapes(self.program.types()));
        Patch(patch)
    }

    /// The steps of a witness. Nothing if the loaded test fails on the real code.
    pub fn steps_to_pass(&mut self, test: &Test, source: &str, sampling: Sampling) -> Option<i64> {
        let mut steps = FEWEST_STEPS;
        loop {
            match self.hear(test, source, sampling, steps) {
                Hearing::Passed => return Some(steps),
                Hearing::OutOfSteps if steps < TEST_STEPS => steps = (steps * 4).min(TEST_STEPS),
                _ => return None,
            }
        }
    }

    /// The position of a test that fails on the mutant, and how it fails. Using up a whole budget takes long, so a
    /// test that needs far more steps than on the real code waits until the others have passed.
    pub fn killer(&mut self, patch: &Patch<'a>, witnesses: &[Witness], sampling: Sampling) -> Option<(usize, Hearing)> {
        self.on_mutant(patch, |runner| {
            let mut waiting = Vec::new();
            for (position, witness @ Witness { test, source, real_steps }) in witnesses.iter().enumerate() {
                let steps = (real_steps * ALLOWANCE).min(TEST_STEPS);
                match runner.hear(test, source, sampling, steps) {
                    Hearing::Passed => {}
                    Hearing::OutOfSteps if steps < TEST_STEPS => waiting.push((position, witness)),
                    failure => return Some((position, failure)),
                }
            }
            let in_full =
                |(position, it): (usize, &Witness)| (position, runner.hear(&it.test, it.source, sampling, TEST_STEPS));
            waiting.into_iter().map(in_full).find(|&(_, hearing)| hearing != Hearing::Passed)
        })
    }

    /// Whether any of the tests runs the line of the loaded functions.
    pub fn is_reached(
        &mut self,
        (functions, line): (&[FunctionId], u32),
        tests: &[Witness],
        sampling: Sampling,
    ) -> bool {
        let trapped = functions.iter().map(|&id| Some((id, self.program.trapped(id, line)?)));
        let Some(variants) = trapped.collect() else { return !tests.is_empty() };
        let patch = self.patch(&variants);
        self.on_mutant(&patch, |runner| {
            tests.iter().any(|it| runner.hear(&it.test, it.source, sampling, it.real_steps) != Hearing::Passed)
        })
    }

    /// Whether the code that ran since the last call asked for anything that its source does not decide.
    pub fn take_outside_influence(&mut self) -> bool {
        let runtime = self.vm.runtime_mut();
        let has_touched = runtime.touched_outside();
        runtime.set_touched_outside(false);
        runtime.take_unrepeatable() || has_touched
    }

    fn on_mutant<T>(&mut self, patch: &Patch<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.change_to(Side::Mutant, patch);
        let result = work(self);
        self.change_to(Side::Real, patch);
        result
    }

    /// The machine forgets its constants, since they may have been computed by the other side.
    fn change_to(&mut self, side: Side, Patch(functions): &Patch<'a>) {
        for &(id, sides) in functions {
            let (function, version) = sides[side as usize];
            self.program.substitute(id, function);
            self.vm.restore(strict_vm::FunctionId(id.0), version);
        }
    }

    fn hear(&mut self, test: &Test, source: &str, sampling: Sampling, steps: i64) -> Hearing {
        if let TestForm::Line(function) = test.form {
            return self.test_line(function, steps);
        }
        let (inspiration, mut has_failed) = (self.inspiration(test), false);
        let mut machine = Limited { runner: self, steps, failure: Hearing::Failed };
        judge(&mut machine, (test, inspiration), source, sampling, &mut |judgement| {
            has_failed |= judgement.verdict != Verdict::Passed;
        });
        if has_failed { machine.failure } else { Hearing::Passed }
    }

    fn test_line(&mut self, function: FunctionId, steps: i64) -> Hearing {
        self.use_host_of(function);
        let outcome = self.call(function, &[], budget(steps));
        take_log(self.vm.runtime_mut());
        self.end_run("a test of a mutant");
        if outcome == Outcome::Returned(Value::Boolean(true)) { Hearing::Passed } else { Hearing::of_failure(&outcome) }
    }
}

fn budget(steps: i64) -> Budget {
    Budget { steps, bytes: Some(TEST_BYTES) }
}

/// Gives each run fewer steps than a test has, and keeps all code for the next mutant.
struct Limited<'r, 'a> {
    runner: &'r mut Runner<'a>,
    steps: i64,
    /// How the test ended, if it failed.
    failure: Hearing,
}

impl Machine for Limited<'_, '_> {
    fn call(&mut self, function: FunctionId, arguments: &[Argument], _: Budget) -> Outcome {
        self.runner.use_host_of(function);
        let outcome = self.runner.call(function, arguments, budget(self.steps));
        if self.failure == Hearing::Failed {
            self.failure = Hearing::of_failure(&outcome);
        }
        outcome
    }

    fn steps_taken(&self) -> u64 {
        self.runner.steps_taken()
    }

    fn runtime(&mut self) -> &mut Runtime {
        self.runner.runtime()
    }

    fn end_run(&mut self, what: &str) -> Memory {
        self.runner.end_run(what)
    }

    fn wants_details(&self) -> bool {
        false
    }
}
