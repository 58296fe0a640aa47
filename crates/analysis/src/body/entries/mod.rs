//! The functions through which code is entered from outside: by a command, a REPL or a Rust host.

pub mod hosting;
pub mod program;
pub mod repl;
