//! Evaluates an expression the way a unit test runs.

use strict_analysis::tree::FunctionId;
use strict_runtime::Budget;

use crate::failure::take_log;
use crate::runner::{Ending, Memory, Runner, code_of_evaluation};
use crate::test::{TEST_BYTES, TEST_STEPS};

impl Runner<'_> {
    /// Runs a loaded evaluation within a test's budget. Gives the value's `Code`, and what was logged.
    pub fn evaluate_as_test(&mut self, evaluation: FunctionId) -> ((Ending<String>, Memory), String) {
        let outcome = self.call(evaluation, &[], Budget { steps: TEST_STEPS, bytes: Some(TEST_BYTES) });
        let log = take_log(self.vm.runtime_mut());
        ((Ending::of(outcome, code_of_evaluation), self.end_run("the expression")), log)
    }
}
