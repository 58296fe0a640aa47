//! One file for each piece of work that a front door can ask for by path.

#[cfg(not(target_family = "wasm"))]
pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod dependents;
pub(crate) mod execute;
pub(crate) mod format;
pub(crate) mod misnamed_entry;
pub(crate) mod repl;
pub(crate) mod scaffold;
pub(crate) mod suggestions;
pub mod suite;
