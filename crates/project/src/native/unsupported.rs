//! Stands in for the `native` module in WebAssembly, where everything runs on the VM.

use strict_analysis::tree::FunctionId;
use strict_driver::{Ending, Runner};
use strict_testing::Memory;
use strict_workspace::Part;

use crate::commands::suite::Results;
use crate::{Options, UsageError};

pub(crate) fn run_program(
    _: &mut Runner,
    _: FunctionId,
    _: &[String],
    _: &Options,
    compiled: impl Fn(),
) -> Option<(Ending<f64>, Memory)> {
    compiled();
    None
}

pub(crate) fn run_tests(_: &[Part], _: &Options) -> Option<Result<Results, UsageError>> {
    None
}
