//! Runs functions that get and give their values through the runtime's `Exchange`.

use strict_ir::FunctionId;
use strict_runtime::{Budget, Delivering, ResultKind, RunOutcome};

use crate::machine::Vm;

impl Vm {
    /// What `deliver` makes counts against the budget. If it fails, nothing runs. The code may give values of up to
    /// `most_parts` parts.
    ///
    /// # Safety
    /// The function has no parameters and no result. What `deliver` and the answerer make are values of the types that
    /// the code takes.
    #[inline]
    pub unsafe fn run_for_host<E>(
        &mut self,
        function: FunctionId,
        budget: Budget,
        most_parts: usize,
        deliver: impl FnOnce(&mut Delivering) -> Result<(), E>,
    ) -> Result<RunOutcome, E> {
        assert!(self.is_loaded(function), "function {} is not loaded", function.0);
        self.constants.start_run(&mut self.runtime, budget, |constant| self.program.forget_constant(constant));
        // SAFETY: the caller's promise is passed on.
        let delivered = unsafe { self.runtime.deliver(most_parts, deliver) };
        if delivered.is_ok() {
            self.call_from_host(function.0, &[]);
        }
        self.abandon_if_stopped();
        self.runtime.end_exchange();
        // SAFETY: such a function has no result.
        let outcome = unsafe { self.runtime.finish_run(0, ResultKind::OtherPlain) };
        delivered.map(|()| outcome)
    }
}
