//! The one API of the front doors: it finds a project's files, tests and runs them, and answers with plain data.

mod build;
mod cache;
mod check;
mod confinement;
mod digest;
pub mod doc;
mod engine;
mod error;
mod execute;
mod files;
mod format;
mod grants;
mod hosted;
mod interests;
mod listing;
pub mod live;
mod mutants;
mod native;
mod native_tests;
pub mod navigation;
mod options;
mod problems;
mod repl;
mod report;
mod sandbox;
mod scaffold;
mod session;
mod shard;
mod suggestions;
mod suite;
#[cfg(feature = "watch")]
mod watcher;
mod wear;
mod wording;
mod workers;

pub use build::{Build, Product, build};
pub use cache::{Caching, Miss, Reuse};
pub use check::{CheckReport, Fixing, check, check_unsaved};
pub use confinement::Confinement;
pub use engine::{Engine, Update};
pub use error::UsageError;
pub use execute::{Execution, evaluate, run};
pub use files::text_of;
pub use format::{FormatReport, Formatting, format, format_unsaved};
pub use grants::{FileAccess, Grants};
pub use hosted::Hosted;
pub use interests::{DiskChange, Interests};
pub use mutants::{Fate, Mutant};
pub use native_tests::test_built;
pub use options::{BackEnd, Keep, Mutation, Options, Progress, Record, Selection, Untested};
pub use repl::Repl;
pub use report::{Counts, Diagnostic, Entry, Excerpt, FileReport, Scope, Status, TestReport, TestResult};
pub use scaffold::{NewProject, new_project};
pub use shard::Shard;
pub use strict_rules::explain;
pub use strict_runtime::{Difference, ErrorReport, Stop, TraceLine};
pub use strict_syntax::Rule;
pub use strict_syntax::limits::SOURCE_BYTES;
pub use strict_testing::{Counterexample, Detail, Ending, Failure, Memory, NamedValue, Sampling};
pub use strict_testing::{
    Coverage, CoveringTest, FileCoverage, LineCoverage, LineTime, MethodLines, TestIndex, Values,
};
pub use suggestions::{MethodAt, suggest, try_candidates};
pub use suite::{test, test_unsaved};
#[cfg(feature = "watch")]
pub use watcher::DiskWatcher;
pub use wording::{Explained, describe_difference};
