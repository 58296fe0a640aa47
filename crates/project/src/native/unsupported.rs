//! Stands in for the `native` module in WebAssembly, where everything runs on the VM.

use std::path::Path;

use strict_analysis::sources::FileId;
use strict_analysis::tree::FunctionId;
use strict_driver::Ending;
use strict_testing::Memory;
use strict_workspace::{Files, Part};

use crate::cache::CachedProgram;
use crate::commands::suite::Results;
use crate::{Options, UsageError};

#[expect(dead_code, reason = "only native code needs these")]
pub(crate) struct Launch<'a> {
    pub arguments: &'a [String],
    pub options: &'a Options<'a>,
    pub compiled: &'a dyn Fn(),
}

type Ran = Option<(Ending<f64>, Memory)>;

impl Launch<'_> {
    pub fn run_image_of_source(&self, _: &Files, _: FileId) -> Ran {
        None
    }

    pub fn run_image_in_cache(&self, _: &Path, _: &CachedProgram) -> Ran {
        None
    }

    pub fn compile_and_run<S>(&self, _: &mut S, _: FunctionId, _: Option<(&Files, FileId)>) -> Ran {
        None
    }
}

pub(crate) fn run_tests(_: &[Part], _: &Options) -> Option<Result<Results, UsageError>> {
    None
}
