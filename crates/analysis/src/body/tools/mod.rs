//! What editors, line values, mutants and suggestions need of the checker.

pub mod code_lines;
pub mod notation;
pub mod notes;
pub mod probes;
pub mod stalls;
pub mod survey;
pub mod variants;
