//! Every limit on source text. Passing one is `LimitExceeded`.

/// The size of one source file in bytes.
pub const SOURCE_BYTES: usize = 16 * 1024 * 1024;
/// How deep brackets, prefix operators and `then` parts may each nest in a line, and blocks in a method.
pub const NESTING: usize = 200;
/// How deep generic types and methods may instantiate each other.
pub const GENERIC_DEPTH: usize = 64;
/// The stored members of a type, and the elements of a tuple.
pub const MEMBERS: usize = 10_000;
/// The parameters of one method.
pub const PARAMETERS: usize = 255;
/// How many cases of nested unions, tuples and records one method may spell out, beyond one for each byte of its file.
pub const EXPANSIONS: usize = 10_000;
