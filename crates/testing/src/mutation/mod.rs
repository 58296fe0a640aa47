//! Patches a mutant into loaded code, and lets tests judge it within a budget that is scaled to the real code's.

mod example;
mod killing_test;
mod search;

use strict_analysis::tree::{Function, FunctionId};
use strict_analysis::{EditedCode, Test, TestForm};
use strict_runtime::{Budget, Runtime};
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
/// How many times the real code's steps a mutant may take.
const ALLOWANCE: i64 = 100;

/// A test that passes on the real code.
#[derive(Clone, Copy)]
pub struct Witness<'a> {
    test: Test<'a>,
    source: &'a str,
    /// Enough for each of its runs and constants. Constants do not count toward a run's steps, so this is found by trying.
    real_steps: i64,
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
            let (loaded, path) = (strict_vm::FunctionId(id.0), self.sources.source(variant.file).path);
            let mutant = self.vm.load_aside(self.lowering.lower(variant, id, path, self.program.types()));
            patch.push((id, [(self.program.function(id), self.vm.version(loaded)), (variant, mutant)]));
        }
        self.vm.define_shapes(self.lowering.new_shapes(self.program.types()));
        Patch(patch)
    }

    /// Nothing if the loaded test fails on the real code.
    pub fn witness(&mut self, test: Test<'a>, source: &'a str, sampling: Sampling) -> Option<Witness<'a>> {
        let real_steps = least_steps(|steps| self.passes(&test, source, sampling, steps))?;
        Some(Witness { test, source, real_steps })
    }

    /// The position of the first test that fails on the mutant.
    pub fn first_to_fail(&mut self, patch: &Patch<'a>, witnesses: &[Witness], sampling: Sampling) -> Option<usize> {
        self.on_mutant(patch, |runner| {
            witnesses.iter().position(|it| !runner.passes(&it.test, it.source, sampling, allowed(it.real_steps)))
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
            tests.iter().any(|it| !runner.passes(&it.test, it.source, sampling, it.real_steps))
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

    fn passes(&mut self, test: &Test, source: &str, sampling: Sampling, steps: i64) -> bool {
        if let TestForm::Line(function) = test.form {
            return self.holds(function, steps);
        }
        let (inspiration, mut has_failed) = (self.inspiration(test), false);
        judge(&mut Limited { runner: self, steps }, (test, inspiration), source, sampling, &mut |judgement| {
            has_failed |= judgement.verdict != Verdict::Passed;
        });
        !has_failed
    }

    fn holds(&mut self, test_line: FunctionId, steps: i64) -> bool {
        let outcome = self.call(test_line, &[], budget(steps));
        take_log(self.vm.runtime_mut());
        self.end_run("a test of a mutant");
        matches!(outcome, Outcome::Returned(Value::Boolean(true)))
    }
}

fn budget(steps: i64) -> Budget {
    Budget { steps, bytes: Some(TEST_BYTES) }
}

fn allowed(real_steps: i64) -> i64 {
    (real_steps * ALLOWANCE).min(TEST_STEPS)
}

fn least_steps(mut passes: impl FnMut(i64) -> bool) -> Option<i64> {
    let next = |&steps: &i64| (steps < TEST_STEPS).then(|| (steps * 4).min(TEST_STEPS));
    std::iter::successors(Some(FEWEST_STEPS), next).find(|&steps| passes(steps))
}

/// Gives each run fewer steps than a test has, and keeps all code for the next mutant.
struct Limited<'r, 'a> {
    runner: &'r mut Runner<'a>,
    steps: i64,
}

impl Machine for Limited<'_, '_> {
    fn call(&mut self, function: FunctionId, arguments: &[Argument], _: Budget) -> Outcome {
        self.runner.call(function, arguments, budget(self.steps))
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
