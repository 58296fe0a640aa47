//! Runs Strict code inside a Rust program, within limits, and with no outside world but what is granted.
//!
//! A [`Project`] holds checked sources, and an [`Instance`] calls their methods with [`Value`]s.
//!
//! ```
//! let source = "Doubled(number) Number\n\tDoubled(2) is 4\n\tnumber * 2\n";
//! let project = strict_embed::Project::from_memory([("Sums.strict", source)])?;
//! let result = project.instance().call("Sums.Doubled", &[21.into()])?;
//! assert_eq!(result.to::<f64>()?, 42.0);
//! # Ok::<(), strict_embed::Error>(())
//! ```
#![warn(missing_docs)]

mod argument;
mod conversions;
mod error;
mod implementation;
mod inbound;
mod inlet;
mod instance;
mod methods;
mod outbound;
mod project;
mod schema;
mod value;

pub use argument::Argument;
pub use conversions::FromValue;
pub use error::{Diagnostic, Error, ErrorReport};
pub use implementation::{Answer, Implementation};
pub use inlet::Inlet;
pub use instance::{Instance, Limits};
pub use outbound::Borrowed;
pub use project::{FailedTest, Project, TestResults};
pub use strict_project::{FileAccess, Grants, PathError, UsageError};
pub use strict_runtime::{FunctionName, TraceLine};
pub use value::{Record, Value};

/// Runs the manual's examples.
#[cfg(doctest)]
#[doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("CARGO_PKG_README")))]
struct Manual;
