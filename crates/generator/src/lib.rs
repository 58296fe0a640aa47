//! Writes random well-typed programs that always end, and looks for faults of the toolchain with them.

mod engine;
mod judge;
mod piece;
mod program;
mod reduce;
mod sections;
mod types;
mod worker;
mod write;

pub use judge::{Fault, FaultKind, Judge, Tally};
pub use piece::Spelling;
pub use program::{Program, Sources};
pub use reduce::reduce;
pub use sections::Section;
pub use worker::{Route, serve};
