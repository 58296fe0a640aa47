//! Gives the native back end its functions, and runs tests on the code that it has made.

mod runner;
mod source;
mod stopwatch;

pub use runner::NativeRunner;
pub use stopwatch::merge_timed;
