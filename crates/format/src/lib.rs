//! The one layout of source text. Only blanks and line breaks ever change, and no line is split or joined.

mod layout;
mod spacing;

pub use layout::{format, format_parsed, format_statements};
pub use spacing::spaced_expression;

/// Whether the text has the layout, if CRLF counts as LF. Git may check files out so, which is no fault of the author's.
pub fn differs_only_in_line_ends(written: &str, formatted: &str) -> bool {
    written == formatted || written.replace("\r\n", "\n") == formatted
}
