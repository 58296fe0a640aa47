//! The one layout of source text. Only blanks and line breaks ever change, and no line is split or joined.

mod layout;
mod spacing;

pub use layout::{format, format_parsed, format_statements};
pub use spacing::spaced_expression;
