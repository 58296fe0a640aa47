//! The limits on a running program that every back end shares.

/// How many levels calls may nest before `StackOverflow`. The IR says how many a function's calls take.
pub const CALL_DEPTH: usize = 120_000;
/// A call takes one level for each so many registers of its caller. So levels run out before a stack does.
pub const REGISTERS_A_LEVEL: usize = 512;
/// Holds all levels at a word for each register, and the frames that take no level.
pub const STACK_BYTES: usize = 512 * 1024 * 1024;
/// How deep a value may nest to be copied as Rust data, which is built and dropped by recursion.
pub const HOSTED_DEPTH: usize = 200;
