//! Resolves names and checks types, on demand, and gives every function as a typed tree.

pub mod sources;
pub mod tree;
#[allow(dead_code)]
pub mod types;
