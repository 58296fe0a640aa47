//! What analysis hands out: a file's tests, its entry points, and its problems.

use strict_syntax::{Diagnostic, Rule, Span};

use crate::messages::Error;
use crate::sources::FileId;
use crate::tree::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Problem<'a> {
    pub file: FileId,
    pub diagnostic: Diagnostic<'a>,
    /// The data behind the diagnostic, if analysis itself has raised it.
    pub(crate) error: Option<&'a Error<'a>>,
}

impl<'a> Problem<'a> {
    pub fn new(file: FileId, diagnostic: Diagnostic<'a>) -> Self {
        Problem { file, diagnostic, error: None }
    }

    /// Problems with the same key are the same mistake. Reports list them in this order.
    pub(crate) fn key(&self) -> (FileId, Span, Rule) {
        (self.file, self.diagnostic.span, self.diagnostic.rule)
    }
}

#[derive(Debug, Default)]
pub struct CheckedFile<'a> {
    /// In line order. A test that does not compile is among the problems instead.
    pub tests: Vec<Test<'a>>,
    /// Some may lie in other files, and some may be given again for another file.
    pub problems: Vec<Problem<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Test<'a> {
    /// The method's name as reports show it, such as `Squared`, `+` or `to Text`.
    pub method: &'a str,
    /// The method's position in the file's outline.
    pub method_index: u32,
    pub slow: bool,
    pub line: u32,
    /// The test's first line.
    pub span: Span,
    pub form: TestForm<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum TestForm<'a> {
    /// A test line. Its function has no parameters and gives a Boolean. It may observe `Got` and `Expected`.
    Line(FunctionId),
    /// A compile test, which analysis has already run.
    Compile { expected: Option<Rule>, got: Option<Rule> },
    /// `count` gives the number of rows. The body takes a row's position.
    Table { count: FunctionId, rows: &'a Cases<'a> },
    /// The body has no parameters, and draws the values of its names.
    Property(&'a Cases<'a>),
    /// Steps with claims among them, which run once and in order. Each test starts with the claim of one of these
    /// numbers, which always holds and only names the line to report.
    Steps { cases: &'a Cases<'a>, starts: &'a [u32] },
}

impl TestForm<'_> {
    /// The functions to prepare before the test runs.
    pub fn functions(self) -> impl Iterator<Item = FunctionId> {
        let functions = match self {
            TestForm::Line(function) => [Some(function), None],
            TestForm::Compile { .. } => [None, None],
            TestForm::Table { count, rows } => [Some(count), Some(rows.body)],
            TestForm::Property(cases) | TestForm::Steps { cases, .. } => [Some(cases.body), None],
        };
        functions.into_iter().flatten()
    }
}

/// The code that a table runs for each row, or a property for each case.
#[derive(Debug)]
pub struct Cases<'a> {
    /// Gives nothing. It tells the runtime's `Chooser` its names' values and its claims, and ends at a false claim.
    pub body: FunctionId,
    pub names: &'a [&'a str],
    /// By the numbers that the body calls them.
    pub claims: &'a [Claim<'a>],
}

/// A Boolean line in a table or a property.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    pub span: Span,
    /// The line as a test of its own, if the values of the names are all that it needs.
    pub as_test: Option<&'a [Piece<'a>]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    Source(&'a str),
    /// The value of the name at this position.
    Value(usize),
}

/// A function and all that it can reach, made ready to run.
#[derive(Debug, Default)]
pub struct Prepared<'a> {
    /// The functions that no earlier call has handed out, and that do not reach a broken one.
    pub new_functions: smallvec::SmallVec<[FunctionId; 8]>,
    /// Whether the function reaches a broken one, and so cannot run.
    pub blocked: bool,
    /// The problems of the broken functions reached that no earlier call has given.
    pub problems: Vec<Problem<'a>>,
}
