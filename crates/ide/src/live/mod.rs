//! What an editor needs, free of any protocol.
//!
//! A `Workspace` is a cheap copy of what the editor has open. `LiveTests` follows it, and keeps a `FileResult` for each
//! file. Costlier questions go to the `Workspace` itself, which reads the sources anew, so any thread may ask them.

mod background;
mod edits;
mod engines;
mod examples;
mod reaching;
mod requested;
mod result;
mod workspace;
mod writing;

pub use background::FileLines;
pub use engines::{LiveTests, Plan};
pub use requested::{Chosen, SlowTests};
pub use result::{FileResult, MethodBody, MethodResult};
pub use strict_project::report::problems::Remark;
pub use strict_rules::{Edit, Fix, apply_fixes};
pub use strict_workspace::workers::STACK_BYTES;
pub use workspace::{Workspace, is_same_path, real_path};
pub use writing::Unwritten;
