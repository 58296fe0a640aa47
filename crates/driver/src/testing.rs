//! A runner as the machine on which the `testing` crate runs tests, records lines and tries mutants.

use strict_analysis::sources::FileId;
use strict_analysis::tree::FunctionId;
use strict_analysis::{Cases, Problem, Program, Test};
use strict_runtime::{Budget, Runtime};
use strict_testing::mutation::{Patch, Side, Variants};
use strict_testing::{
    CoveringTest, Inspiration, Judgement, Loader, Machine, Memory, Notation, Recorded, Recording, Sampling, judge,
};
use strict_vm::{Argument, Outcome};

use crate::runner::Runner;

impl<'a> Runner<'a> {
    /// Makes a test ready to run, as `load` does a function.
    pub fn load_test(&mut self, test: &Test) -> Result<(), Vec<Problem<'a>>> {
        test.form.functions().try_for_each(|function| self.load(function))
    }

    /// Runs a loaded test, whose file has the text `source`, and hands each of its verdicts to `report`.
    /// A test line's code is gone afterwards.
    pub fn test(&mut self, test: &Test, source: &str, sampling: Sampling, report: &mut dyn FnMut(Judgement)) {
        let inspiration = Inspiration::of(&mut self.program, test);
        judge(self, (test, inspiration), source, sampling, report);
    }

    /// Records the lines of the wanted files from now on. Nothing may have been loaded yet.
    pub fn start_recording(&mut self, is_wanted: Box<dyn Fn(FileId) -> bool>) {
        self.vm.runtime_mut().start_recording();
        self.recording = Some(Box::new(Recording::new(is_wanted)));
    }

    /// Lists a wanted file as tested, with all its lines, even if none of them runs.
    pub fn record_file(&mut self, file: FileId) {
        if let Some(recording) = &mut self.recording {
            recording.add_tested_file(file, &mut self.program, self.sources);
        }
    }

    /// Names the test that everything since the last one belongs to. They must run in the order of `Coverage::tests`.
    pub fn record_test(&mut self, test: impl FnOnce() -> CoveringTest) {
        if let Some(recording) = &mut self.recording {
            recording.recorded.add_test(test(), self.vm.runtime_mut());
        }
    }

    pub fn finish_recording(&mut self) -> Option<Recorded> {
        self.recording.take()?.recorded.with_tallies_of(self.vm.runtime_mut())
    }

    /// Whether the code that ran since the last call asked for anything that its source does not decide.
    pub fn take_outside_influence(&mut self) -> bool {
        let runtime = self.vm.runtime_mut();
        let has_touched = runtime.touched_outside();
        runtime.set_touched_outside(false);
        runtime.take_unrepeatable() || has_touched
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
        Notation::new(self, types)
    }

    fn discard(&mut self, function: FunctionId) {
        self.vm.discard(strict_vm::FunctionId(function.0));
    }
}

impl<'a> Loader<'a> for Runner<'a> {
    fn program(&mut self) -> &mut Program<'a> {
        &mut self.program
    }

    fn load(&mut self, function: FunctionId) -> Result<(), Vec<Problem<'a>>> {
        Runner::load(self, function)
    }

    fn patch(&mut self, variants: &Variants<'a>) -> Patch<'a> {
        let mut patch = Vec::with_capacity(variants.len());
        for &(id, variant) in variants {
            // This lays out the types that only the variant has.
            self.program.prepare(id);
            let variant = self.program.noticing_stalls(variant);
            let (loaded, path) = (strict_vm::FunctionId(id.0), self.sources.source(variant.file).path);
            // SAFETY: analysis has checked the variant under the real function's header.
            let mutant = unsafe { self.vm.load_aside(self.lowering.lower(variant, id, path, self.program.types())) };
            patch.push((id, [(self.program.function(id), self.vm.version(loaded)), (variant, mutant)]));
        }
        self.define_new_shapes();
        Patch(patch)
    }

    fn switch_to(&mut self, side: Side, Patch(functions): &Patch<'a>) {
        for &(id, sides) in functions {
            let (function, version) = sides[side as usize];
            self.program.substitute(id, function);
            self.vm.restore(version);
        }
    }

    fn use_host_of(&mut self, function: FunctionId) {
        let file = self.program.function(function).file;
        if let Some(hosts) = self.hosts.as_mut().filter(|hosts| hosts.current != Some(file)) {
            hosts.current = Some(file);
            self.vm.runtime_mut().replace_host((hosts.for_file)(file));
        }
    }
}
