//! The functions that no source declares: tests, generators, the answers to dynamic calls, and the ways in from outside.
//!
//! They are put together with the tree builder, and ask a `Checker` for the parts that the user wrote.

pub mod cases;
pub mod dispatch;
pub mod entry;
pub mod generators;
pub mod hosting;
pub mod options;
pub mod reflection;
pub mod repl;
pub mod steering;
mod steps;
mod tests;
pub mod written;
