//! Runs functions that pass a list on from one to the next, as the entries of a REPL do with their locals.

use strict_ir::FunctionId;
use strict_runtime::{Argument, Budget, Kept, ResultKind, RunOutcome};

use crate::machine::Vm;

impl Vm {
    /// Runs a function from a list of boxes to another. Gives a copy of the result if it ends well and one is wanted.
    ///
    /// # Safety
    /// The function takes and gives such a list, and the boxes hold the types that it expects. The list outlives what
    /// the run observes.
    pub unsafe fn run_on_kept(
        &mut self,
        function: FunctionId,
        list: Option<&Kept>,
        budget: Budget,
        wanted: ResultUse,
    ) -> (RunOutcome, Option<Kept>) {
        let result = self.start(function, &[list.map_or(Argument::Texts(&[]), Argument::Kept)], budget);
        let is_kept = wanted == ResultUse::Keep && self.runtime.is_running();
        // SAFETY: the function has handed over its list, unless the status says otherwise.
        unsafe {
            let kept = is_kept.then(|| self.runtime.copy_out(result, list)).flatten();
            self.abandon_if_stopped();
            (self.runtime.finish_run(result, ResultKind::OtherCounted), kept)
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResultUse {
    Keep,
    Drop,
}
