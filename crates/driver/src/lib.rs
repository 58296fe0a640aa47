//! Joins the phases of the compiler: a `Runner` has a function analysed, lowers it, loads it into the VM and runs it.
//!
//! It also feeds the native back end. All input and output goes through a host.

mod data;
mod entries;
#[cfg(not(target_family = "wasm"))]
mod native;
mod runner;
mod stored;
mod testing;

#[cfg(not(target_family = "wasm"))]
pub use native::{NativeRunner, merge_timed};
pub use runner::{Ending, Runner, result_of_entry};
pub use stored::{StoredProgram, StoredRunner};
