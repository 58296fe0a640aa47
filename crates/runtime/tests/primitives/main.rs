//! The runtime as a back end sees it: through the table of primitives. Every test also ends with a leak check.

mod decimals;
mod dictionaries;
mod errors;
mod harness;
mod lists;
mod memory;
mod numbers;
mod outside;
mod texts;
mod values;
