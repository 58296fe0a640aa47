//! The words about a test and a mutant that all front doors share. They hold the user's text unescaped.

use bumpalo::Bump;
use strict_runtime::Difference;
use strict_syntax::ast::{ExpressionKind, Operator};
use strict_syntax::parse_expression;
use strict_testing::{Detail, Failure, NamedValue};

use crate::mutants::{Fate, Mutant};
use crate::report::{Status, TestResult};

/// One line of what a report says below a test.
pub enum Explained {
    Fact(String),
    /// A line of an error's trace.
    TraceLine(String),
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Status::Passed => "passed",
            Status::Failed(_) => "failed",
            Status::Skipped => "skipped",
        }
    }
}

impl TestResult {
    /// Its number among the rows of a table.
    pub fn row(&self) -> Option<u32> {
        if let Detail::Row { number, .. } = self.detail.as_deref()? { Some(*number) } else { None }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Status::Failed(failure) = &self.status { Some(failure) } else { None }
    }

    /// The right side of a failed `is`, as code.
    pub fn expected(&self) -> Option<&str> {
        let (failure, arena) = (self.failure()?, Bump::new());
        let ExpressionKind::Binary(Operator::Is, _, [_, right]) = parse_expression(&self.expression, &arena).ok()?.kind
        else {
            return None;
        };
        Some(failure.expected.as_deref().unwrap_or(right.span.text(&self.expression)))
    }

    /// A false property's line with the values put in.
    pub fn counterexample(&self) -> Option<&str> {
        let Detail::Cases { counterexample, .. } = self.detail.as_deref()? else { return None };
        counterexample.as_ref()?.as_test.as_deref()
    }

    /// The row or the cases, and why it failed.
    pub fn explanation(&self) -> Vec<Explained> {
        let labelled = |label: &str, text: &str| Explained::Fact(format!("{label}: {text}"));
        let mut lines: Vec<_> = self.row_or_cases().into_iter().map(Explained::Fact).collect();
        if let Some(failure) = self.failure() {
            lines.push(labelled("got", &failure.got));
            lines.extend(failure.trace.iter().map(|frame| Explained::TraceLine(frame.to_string())));
            lines.extend(failure.expected.iter().map(|expected| labelled("expected", expected)));
            lines.extend(failure.difference.iter().map(|at| labelled("first difference", &describe_difference(at))));
            lines.extend(failure.note.iter().map(|note| labelled("note", note)));
            lines.extend(failure.log.lines().map(|line| labelled("log", line)));
            if failure.log_bytes_left_out > 0 {
                let bytes = failure.log_bytes_left_out;
                lines.push(labelled("log", &format!("... {bytes} bytes left out, since a run shows 4 MB of logs")));
            }
        }
        lines.extend(self.counterexample().map(|line| labelled("as a test", line)));
        lines
    }

    /// Nothing for a test of one line.
    pub fn row_or_cases(&self) -> Vec<String> {
        let named = |NamedValue { name, code }: &NamedValue| format!("{name} = {code}");
        match self.detail.as_deref() {
            None => Vec::new(),
            Some(Detail::Row { number, values }) => {
                vec![format!("row {number}: {}", values.iter().map(named).collect::<Vec<_>>().join(", "))]
            }
            Some(Detail::Cases { cases, discarded, counterexample: None, .. }) => {
                vec![format!("{cases} cases, {discarded} discarded")]
            }
            Some(Detail::Cases { cases, seed, counterexample: Some(found), .. }) => {
                let heading = format!("falsified after {cases} cases, seed {seed}");
                [heading].into_iter().chain(found.values.iter().map(named)).collect()
            }
        }
    }
}

pub fn describe_difference(Difference { path, text_position, got, expected }: &Difference) -> String {
    let place = match text_position {
        Some(position) if path.is_empty() => format!("character {position}"),
        Some(position) => format!("{path}, character {position}"),
        None => path.clone(),
    };
    format!("at {place}: {got} instead of {expected}")
}

impl Fate {
    pub fn name(&self) -> &'static str {
        match self {
            Fate::Killed | Fate::OverBudget => "killed",
            Fate::Survived(_) | Fate::Unreached => "survived",
            Fate::Undecided => "undecided",
            Fate::Skipped => "skipped",
        }
    }
}

impl Mutant {
    /// A test line that passes on the real code and fails on this survivor.
    pub fn killing_test(&self) -> Option<&str> {
        if let Fate::Survived(test) = &self.fate { Some(test) } else { None }
    }

    /// What to do about a survivor.
    pub fn advice(&self) -> Option<String> {
        match &self.fate {
            Fate::Survived(test) => Some(format!("add the test: {test}")),
            Fate::Unreached => Some("no test reaches this line".into()),
            Fate::Killed | Fate::OverBudget | Fate::Undecided | Fate::Skipped => None,
        }
    }
}
