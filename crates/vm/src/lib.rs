//! A register machine for the IR: quick to load, and as quick to run as an interpreter can be.
//!
//! `load` translates a function to the instructions of `code`. `execute` is the inner loop, and leaves all that is
//! rare to `drive`: errors, constants and the growth of the stack. Nothing recurses in Rust.
//!
//! The machine does not check types or counts. Whoever calls `Vm::load` vouches that the IR is well typed and
//! correctly counted, and whoever starts a run vouches for the arguments. Every `unsafe` block here rests on that.

mod code;
mod constants;
mod drive;
mod execute;
mod hosting;
mod keeping;
mod load;
mod machine;
mod program;
mod words;

pub use keeping::ResultUse;
pub use machine::{Version, Vm};
pub use strict_ir::FunctionId;
pub use strict_runtime::{Argument, Budget, RunOutcome as Outcome, Value};
