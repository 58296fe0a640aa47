//! A problem in source text, as data. The front doors decide how it is shown.

use crate::{Rule, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Diagnostic<'a> {
    pub rule: Rule,
    pub span: Span,
    /// What is wrong, in terms of the user's code.
    pub message: &'a str,
    /// The fix, where one is evident.
    pub hint: Option<&'a str>,
}
