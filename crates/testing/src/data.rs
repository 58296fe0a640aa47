//! Calls functions with plain Rust data, and gives their results as such.

use smallvec::SmallVec;
use strict_analysis::Problem;
use strict_analysis::tree::FunctionId;
use strict_runtime::{Argument, Budget, Datum, ShapeId};

use crate::runner::Runner;

impl<'a> Runner<'a> {
    /// As `load`, for a function that is called with data.
    pub fn load_for_data(&mut self, id: FunctionId) -> Result<(), Vec<Problem<'a>>> {
        self.load(id)?;
        let function = self.program.function(id);
        for &ty in function.locals[..function.parameters as usize].iter().chain([&function.result]) {
            self.lowering.need_shape(ty);
        }
        self.vm.define_shapes(self.lowering.new_shapes(self.program.types()));
        Ok(())
    }

    /// The arguments must have the parameters' types. Gives nothing for an error, an exhausted budget,
    /// or a result of more than `most_parts` parts.
    pub fn call_with_data(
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
        self.vm.run_for_datum(strict_vm::FunctionId(id.0), &arguments, budget, (ShapeId(function.result.0), most_parts))
    }

    /// The steps of the last call.
    pub fn steps_taken(&self) -> u64 {
        self.vm.steps_taken()
    }
}
