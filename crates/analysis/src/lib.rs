//! Resolves names and checks types, on demand, and gives every function as a typed tree.

mod body;
mod check_file;
pub mod checked;
mod declarations;
mod functions;
mod hints;
mod prepare;
mod program;
pub mod sources;
pub mod tree;
pub mod types;

pub use checked::{CheckedFile, Prepared, Problem, Test, TestForm};
pub use program::Program;
