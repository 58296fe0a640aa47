//! A runner as the source of a native back end: it has the functions, and its VM computes constants.

use strict_analysis::tree;
use strict_ir::{Function, FunctionId, Probes, Stage};
use strict_optimise::Source;
use strict_runtime::{Budget, Shape, ShapeId, Statics, Word};

use crate::runner::Runner;
use crate::stored::StoredRunner;

/// A constant that needs more is computed by native code, when it is first read.
const CONSTANT_BUDGET: Budget = Budget { steps: 20_000, bytes: Some(1 << 20) };

/// The entries must be loaded, and the runner must still be one for tests, so that a constant can do no harm.
impl Source for Runner<'_> {
    fn function(&mut self, id: FunctionId, stage: Stage) -> Function {
        let id = tree::FunctionId(id.0);
        if let (Some(recording), Some(recorder)) = (&mut self.recording, self.vm.runtime_mut().recorder()) {
            // Native code is recorded to be timed, and writing down values would take most of that time.
            let probes = recording.probes(id, &mut self.program, self.sources, recorder);
            self.lowering.probe_next(probes.map(Probes::without_values));
        }
        let types = self.program.types();
        let function = self.program.function(id);
        self.lowering.lower_to(stage, function, id, self.sources.source(function.file).path, types).clone()
    }

    fn file(&self, id: FunctionId) -> (&str, &str) {
        let source = self.sources.source(self.program.function(tree::FunctionId(id.0)).file);
        (source.path, source.text)
    }

    fn shape(&self, id: ShapeId) -> Shape {
        self.vm.runtime().shape(id).expect("loading defines every shape").clone()
    }

    fn constant(&mut self, id: FunctionId, statics: &mut Statics) -> Option<Word> {
        assert!(self.takes(tree::FunctionId(id.0), &[]), "a constant has no parameters");
        // SAFETY: that has just been checked.
        let value = unsafe { self.vm.compute_into(id, CONSTANT_BUDGET, statics) };
        self.vm.runtime_mut().take_captured_output();
        self.end_run("a constant");
        value
    }
}

impl Source for StoredRunner {
    fn function(&mut self, id: FunctionId, stage: Stage) -> Function {
        assert_eq!(stage, Stage::HintsChosen, "only listings ask for another stage");
        self.functions[&id].clone()
    }

    /// It has no sources.
    fn file(&self, _: FunctionId) -> (&str, &str) {
        ("", "")
    }

    fn shape(&self, id: ShapeId) -> Shape {
        self.vm.runtime().shape(id).expect("loading defines every shape").clone()
    }

    fn constant(&mut self, id: FunctionId, statics: &mut Statics) -> Option<Word> {
        assert!(self.functions[&id].parameters == 0, "a constant has no parameters");
        // SAFETY: that has just been checked.
        let value = unsafe { self.vm.compute_into(id, CONSTANT_BUDGET, statics) };
        self.vm.runtime_mut().take_captured_output();
        self.end_run("a constant");
        value
    }
}
