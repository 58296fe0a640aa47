//! Turns Strict source text into syntax trees. Parsing never fails: what is wrong is part of the tree.

pub mod ast;
mod block;
mod declaration;
mod diagnostic;
mod expression;
mod habits;
mod indentation;
pub mod lexer;
pub mod limits;
mod lines;
mod messages;
mod outline;
mod parser;
mod rule;
mod span;
mod statement;

pub use block::{parse_block, parse_statements};
pub use declaration::parse_type;
pub use diagnostic::{Diagnostic, excerpt};
pub use expression::{parse_expression, parse_expression_at};
pub use indentation::block_lines;
pub use lines::{Line, LineIndex, Lines, Position};
pub use outline::parse_outline;
pub use rule::Rule;
pub use span::Span;
pub use statement::opens_block;
