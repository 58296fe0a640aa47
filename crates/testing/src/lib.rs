//! Runs checked code on the VM: a test within its budget, a program, or an expression. All I/O goes through a host.

mod failure;
mod runner;
mod test;
mod verdict;

pub use failure::Failure;
pub use runner::{Ending, Memory, Runner};
pub use verdict::{Counterexample, Detail, Judgement, NamedValue, Sampling, Verdict};
