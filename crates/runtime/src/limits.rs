//! The limits on a running program that every back end shares.

/// How deep calls may nest before `StackOverflow`. Those made by a function that traces leave out are not counted.
pub const CALL_DEPTH: usize = 120_000;
/// The size of all frames together. Only methods with hundreds of locals reach it before `CALL_DEPTH`.
pub const STACK_BYTES: usize = 256 * 1024 * 1024;
/// How deep a value may nest to be copied as Rust data, which is built and dropped by recursion.
pub const HOSTED_DEPTH: usize = 200;
