//! Finds code from tests: bodies for a method, and library methods that could replace one.
//!
//! `task` reads the tests as examples. `bank` builds expressions bottom-up and merges those with equal results,
//! `goal` and `loops` pick out the ones that fit, and `draft` checks each of those as real source.

mod bank;
mod draft;
mod duplicate;
mod goal;
mod literals;
mod loops;
mod operations;
mod search;
mod task;
mod values;

pub use draft::{Draft, HostMaker};
pub use duplicate::Replacements;
pub use search::suggest;
