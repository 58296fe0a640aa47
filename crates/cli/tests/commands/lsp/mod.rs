//! The language server, through the real binary's standard input and output.

mod actions;
mod bad_input;
mod capabilities;
mod commands;
mod completion;
mod editor;
mod endless;
mod lifetime;
mod lines;
mod many_files;
mod marked;
mod moves;
mod navigation;
mod polling;
mod random_edits;
mod rename;
mod results;
#[cfg(windows)]
mod spelling;
mod steps;
