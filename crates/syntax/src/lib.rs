//! Turns Strict source text into syntax trees. Parsing never fails: what is wrong is part of the tree.

pub mod ast;
mod diagnostic;
pub mod limits;
mod rule;
mod span;

pub use diagnostic::Diagnostic;
pub use rule::Rule;
pub use span::Span;
