//! The language server, through the real binary's standard input and output.

mod bad_input;
mod editor;
mod lines;
mod results;
