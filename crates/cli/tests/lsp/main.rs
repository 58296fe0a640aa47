//! The language server, through the real binary's standard input and output.

mod bad_input;
mod completion;
mod editor;
mod lines;
mod marked;
mod navigation;
mod rename;
mod results;
