//! What line values, mutants and suggestions need of analysis.

pub mod code_lines;
pub mod notation;
pub mod probes;
mod stalls;
pub mod variants;
