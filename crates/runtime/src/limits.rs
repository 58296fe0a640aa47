//! The limits on a running program that every back end shares. Passing one raises `StackOverflow`.

/// How deep calls may nest. Those made by a function that traces leave out are not counted.
pub const CALL_DEPTH: usize = 120_000;
/// The size of all frames together. Only methods with hundreds of locals reach it before `CALL_DEPTH`.
pub const STACK_BYTES: usize = 256 * 1024 * 1024;
