//! The tests of the `strict` binary that need more than a `.case` file can say. They share one binary, to link once.

mod layout;
mod library_reference;
mod lsp;
mod mcp;
mod rules;
