//! What running a test gives, and what can be chosen about it.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strict_syntax::Span;

use crate::failure::Failure;
use crate::machine::Memory;

/// Which cases of properties and rows of tables run. Each choice can change a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Without it, the seed comes from the names of the type and the method.
    pub seed: Option<u64>,
    /// Exactly this many cases, each with a test's budget.
    pub cases: Option<NonZeroU32>,
    /// A table ends once so many of its rows have used up their budget.
    pub most_stopped_rows: Option<NonZeroU32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed(Box<Failure>),
}

/// One verdict. A table gives one for each row, steps one for each claim, and any other test exactly one.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The line to report: the test's first, or a Boolean line within it.
    pub line: u32,
    pub span: Span,
    pub detail: Option<Box<Detail>>,
    pub duration: Duration,
    pub memory: Memory,
}

impl Judgement {
    pub(crate) fn new(verdict: Verdict, line: u32, span: Span) -> Judgement {
        Judgement { verdict, line, span, detail: None, duration: Duration::ZERO, memory: Memory::default() }
    }
}

/// What a table or a property adds to its verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Detail {
    /// Rows are numbered from 1.
    Row { number: u32, values: Vec<NamedValue> },
    /// `cases` includes the discarded ones, and the one that failed.
    Cases { cases: u32, discarded: u32, seed: u64, counterexample: Option<Counterexample> },
}

/// The smallest case that was found to falsify a property.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counterexample {
    pub values: Vec<NamedValue>,
    /// The line that failed with the values put in, if they can be written down.
    pub as_test: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedValue {
    pub name: String,
    pub code: String,
}
