//! The one API of the front doors: it finds a project's files, tests and runs them, and answers with plain data.

mod access;
mod cache;
mod commands;
mod digest;
pub mod doc;
mod engine;
mod error;
mod files;
mod hosted;
pub mod live;
mod mutants;
mod native;
pub mod navigation;
mod options;
mod report;
mod session;
mod shard;

pub use access::confinement::Confinement;
pub use access::grants::{FileAccess, Grants};
pub use cache::{Caching, Miss, Reuse, cache_with_body};
pub use commands::build::{Build, Product, build};
pub use commands::check::{CheckReport, Fixing, check, check_unsaved};
pub use commands::execute::{Execution, evaluate, run};
pub use commands::format::{FormatReport, Formatting, format, format_unsaved};
pub use commands::misnamed_entry::misnamed_entry;
pub use commands::repl::Repl;
pub use commands::scaffold::{NewProject, new_project};
pub use commands::suggestions::{MethodAt, suggest, try_candidates};
pub use commands::suite::{test, test_unsaved};
pub use engine::interests::{DiskChange, Interests};
#[cfg(feature = "watch")]
pub use engine::watcher::DiskWatcher;
pub use engine::{Engine, Update};
pub use error::{EmptyFolder, UsageError};
pub use files::{OutputPath, allow_base_libraries, left_out_of_project, text_of};
pub use hosted::Hosted;
pub use mutants::{Fate, Mutant};
pub use native::compiled_tests::test_built;
pub use options::{BackEnd, Keep, Mutation, Options, Progress, Record, Selection, Untested, is_called};
pub use report::wording::{Explained, describe_difference};
pub use report::{Counts, Diagnostic, Entry, Excerpt, FileReport, LeftOut, Scope, Status, TestReport, TestResult};
pub use shard::Shard;
pub use strict_format::differs_only_in_line_ends;
pub use strict_rules::{RUN_TIME_ERRORS, explain};
pub use strict_runtime::{Difference, ErrorReport, Stop, TraceLine};
pub use strict_syntax::Rule;
pub use strict_syntax::limits::SOURCE_BYTES;
pub use strict_testing::{Counterexample, Detail, Ending, Failure, Memory, NamedValue, Sampling};
pub use strict_testing::{
    Coverage, CoveringTest, FileCoverage, LineCoverage, LineTime, MethodLines, TestIndex, Values,
};
