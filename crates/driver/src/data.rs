//! Calls functions with plain Rust data, and gives their results as such.

use smallvec::SmallVec;
use strict_analysis::Problem;
use strict_analysis::tree::FunctionId;
use strict_analysis::types::TypeId;
use strict_runtime::{Argument, Budget, Datum, Delivering, RunOutcome, Runtime, ShapeId};

use crate::runner::{Ending, Runner};

impl<'a> Runner<'a> {
    /// As `load`, for a function that is called with data.
    pub fn load_for_data(&mut self, id: FunctionId) -> Result<(), Vec<Problem<'a>>> {
        self.load(id)?;
        let function = self.program.function(id);
        self.define_shapes_of(function.locals[..function.parameters as usize].iter().copied().chain([function.result]));
        Ok(())
    }

    /// As `load`, with all the problems that keep the function from running, also those that were given before.
    pub fn load_or_explain(&mut self, id: FunctionId) -> Result<(), Vec<Problem<'a>>> {
        self.load(id).map_err(|_| self.program.blockers(id))
    }

    pub fn define_shapes_of(&mut self, types: impl Iterator<Item = TypeId>) {
        for ty in types {
            self.lowering.need_shape(ty);
        }
        self.define_new_shapes();
    }

    pub fn runtime_mut(&mut self) -> &mut Runtime {
        self.vm.runtime_mut()
    }

    /// Runs a loaded function that gets and gives its values through the runtime's exchange, unless `deliver` fails.
    /// What it gives stays until `end_call_for_host`.
    ///
    /// # Safety
    /// As for `Vm::run_for_host`.
    #[inline]
    pub unsafe fn run_for_host<E>(
        &mut self,
        id: FunctionId,
        budget: Budget,
        most_parts: usize,
        deliver: impl FnOnce(&mut Delivering) -> Result<(), E>,
    ) -> Result<Ending<()>, E> {
        // SAFETY: the caller's promise is passed on.
        let mut outcome = unsafe { self.vm.run_for_host(strict_vm::FunctionId(id.0), budget, most_parts, deliver) }?;
        let runtime = self.vm.runtime_mut();
        // A stop inside a constant loses the note of what its reader has touched.
        if runtime.touched_outside() || matches!(outcome, RunOutcome::Stopped(_)) {
            outcome = runtime.finish_program(outcome);
            // One call must not learn of another through `Process.FilesRead`.
            runtime.take_files_read();
            runtime.set_touched_outside(false);
        }
        Ok(Ending::of(outcome, drop))
    }

    #[inline]
    pub fn end_call_for_host(&mut self) {
        self.vm.runtime_mut().release_given();
        self.end_run("a host's call");
    }

    /// Gives nothing for an error, an exhausted budget, or a result of more than `most_parts` parts.
    ///
    /// # Safety
    /// Each `Boxed` and `Unset` in the data was copied from a value of the type that it stands for here. Any other
    /// misfit panics.
    pub unsafe fn call_with_data(
        &mut self,
        id: FunctionId,
        data: &[&Datum],
        budget: Budget,
        most_parts: usize,
    ) -> Option<Datum> {
        let function = self.program.function(id);
        assert_eq!(data.len(), function.parameters as usize, "each parameter needs an argument");
        let arguments: SmallVec<[Argument; 4]> =
            data.iter().zip(function.locals).map(|(datum, ty)| Argument::Datum(datum, ShapeId(ty.0))).collect();
        let budget = self.unless_cancelled(budget);
        let result = (ShapeId(function.result.0), most_parts);
        // SAFETY: the shapes are the function's own, and the caller vouches for what they cannot check.
        unsafe { self.vm.run_for_datum(strict_vm::FunctionId(id.0), &arguments, budget, result) }
    }

    /// The steps of the last call.
    pub fn steps_taken(&self) -> u64 {
        self.vm.steps_taken()
    }
}
