//! Runs checked code on the VM: a test within its budget, a program, or an expression. All I/O goes through a host.

mod cases;
mod compiled;
mod data;
mod entries;
mod evaluation;
mod failure;
mod mutation;
mod native_runner;
mod notation;
mod recording;
mod runner;
pub mod sampling;
mod source;
mod steps;
mod test;
mod verdict;

pub use compiled::CompiledTest;
pub use entries::Locals;
pub use failure::Failure;
pub use mutation::{Example, Hearing, Patch, Search, Variants, Witness};
pub use native_runner::NativeRunner;
pub use recording::{
    Coverage, CoveringTest, FileCoverage, LineCoverage, LineTime, MethodLines, Recorded, TestIndex, Values,
};
pub use runner::{Ending, Memory, Runner, result_of_entry};
pub use test::{Inspiration, TEST_BYTES, TEST_STEPS};
pub use verdict::{Counterexample, Detail, Judgement, NamedValue, Sampling, Verdict};
