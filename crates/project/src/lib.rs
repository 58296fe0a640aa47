//! Tests, checks and runs a project, reuses the results that still hold, and answers with plain data.
//!
//! The front doors need only what is exported at the top. The public modules are the parts that `ide` and `embed`
//! build on.

pub mod access;
pub mod cache;
pub mod commands;
pub mod doc;
mod error;
pub mod hosted;
pub mod mutants;
#[cfg_attr(target_family = "wasm", path = "native/unsupported.rs")]
mod native;
mod options;
pub mod report;
pub mod session;
mod shard;

pub use access::confinement::Confinement;
pub use access::grants::{FileAccess, Grants};
pub use cache::{Caching, Miss, Reuse, cache_with_body};
#[cfg(not(target_family = "wasm"))]
pub use commands::build::{Build, Product, build};
pub use commands::check::{CheckReport, Fixing, check};
pub use commands::dependents::Dependents;
pub use commands::execute::{Execution, evaluate, run};
pub use commands::format::{FormatReport, Formatting, format, format_unsaved};
pub use commands::misnamed_entry::misnamed_entry;
pub use commands::repl::Repl;
pub use commands::scaffold::{NewProject, new_project};
pub use commands::suggestions::{MethodAt, suggest, try_candidates};
pub use commands::suite::{test, test_target, test_with};
pub use commands::target;
pub use error::UsageError;

pub use mutants::{Fate, Mutant};
#[cfg(not(target_family = "wasm"))]
pub use native::compiled_tests::test_built;
pub use options::{BackEnd, Keep, Mutation, Options, Progress, Record, Selection, Untested, is_called};
pub use report::records;
pub use report::wording::{Explained, describe_difference};
pub use report::{Counts, Diagnostic, Entry, Excerpt, FileReport, Status, TestReport, TestResult};
pub use shard::Shard;
pub use strict_driver::Ending;
pub use strict_format::differs_only_in_line_ends;
#[cfg(not(target_family = "wasm"))]
pub use strict_native::{Emit, pass_names};
pub use strict_rules::{RUN_TIME_ERRORS, explain};
#[cfg(not(target_family = "wasm"))]
pub use strict_runtime::native::Target;
pub use strict_runtime::{Difference, ErrorReport, Stop, TraceLine};
pub use strict_syntax::Rule;
pub use strict_syntax::limits::SOURCE_BYTES;
pub use strict_testing::{Counterexample, Detail, Failure, Memory, NamedValue, Sampling};
pub use strict_testing::{
    Coverage, CoveringTest, FileCoverage, LineCoverage, LineTime, MethodLines, TestIndex, Values,
};
pub use strict_workspace::{LeftOut, OutputPath, PathError, Scope, allow_base_libraries, left_out_of_project, text_of};
