//! A file's errors, issues of style, failed tests and surviving mutants as the protocol's diagnostics.

use std::path::Path;

use gen_lsp_types::{Code, Diagnostic, DiagnosticSeverity as Severity, DiagnosticTag, Message, Range};
use strict_ide::live::{FileResult, Remark};
use strict_project::{Explained, Mutant, Rule, TestResult};
use strict_syntax::Span;

use crate::positions::Positions;
use crate::server::Server;

/// A table can fail in a million rows, and no editor can show them.
const MOST_FAILURES_OF_A_LINE: usize = 20;
pub const MOST_OF_A_FILE: usize = 1000;
const CRASHED: &str = "Strict itself failed on this file, so its tests did not run; please report this";

impl Server {
    /// The positions of the text that the file's current result is about.
    pub fn positions<'p>(&'p self, path: &Path, result: &'p FileResult) -> Positions<'p> {
        let of_file = || Positions::new(&result.text, self.capabilities.encoding);
        self.documents.at(path).map_or_else(of_file, |document| document.positions())
    }

    pub fn diagnostics(&self, path: &Path, result: &FileResult) -> Vec<Diagnostic> {
        let positions = self.positions(path, result);
        let crash = || diagnostic(Range::default(), Severity::Error, "InternalError", CRASHED.into());
        let (issues, errors): (Vec<_>, Vec<_>) = result.remarks.iter().partition(|remark| remark.rule.is_style());
        let failed: Vec<_> = result.tests().filter(|test| test.failure().is_some()).collect();
        let failed_by_line = failed.chunk_by(|one, other| one.line == other.line);
        let failed = failed_by_line.flat_map(|rows| rows.iter().take(MOST_FAILURES_OF_A_LINE));
        let advice = self.advice(path);
        let duplicates = advice.iter().flat_map(|advice| &advice.duplicates);
        let survivors = advice.iter().flat_map(|advice| &advice.survivors);
        // The gravest come first, since the list may be cut.
        (result.has_crashed.then(crash).into_iter())
            .chain(errors.into_iter().map(|error| of_remark(error, &positions)))
            .chain(failed.map(|test| of_test(test, result, &positions)))
            .chain(issues.into_iter().chain(duplicates).map(|issue| of_remark(issue, &positions)))
            .chain(survivors.map(|mutant| of_mutant(mutant, &positions)))
            .take(MOST_OF_A_FILE)
            .collect()
    }
}

fn diagnostic(range: Range, severity: Severity, code: &str, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity),
        code: Some(Code::String(code.into())),

        source: Some("strict".into()),
        message: Message::String(message),
        ..Diagnostic::default()
    }
}

pub fn of_remark(Remark { rule, span, message, hint, .. }: &Remark, positions: &Positions) -> Diagnostic {
    let severity = if rule.is_style() { Severity::Warning } else { Severity::Error };
    let message = hint.as_ref().map_or_else(|| message.clone(), |hint| format!("{message}\nhint: {hint}"));
    let is_needless = matches!(
        rule,
        Rule::UnreachableCode
            | Rule::UnusedMemberMustBeRemoved
            | Rule::UnusedMethodParameterMustBeRemoved
            | Rule::UnusedMethodVariableMustBeRemoved
    );
    let tags = is_needless.then(|| vec![DiagnosticTag::Unnecessary]);
    Diagnostic { tags, ..diagnostic(positions.range(*span), severity, rule.name(), message) }
}

pub fn of_test(test: &TestResult, result: &FileResult, positions: &Positions) -> Diagnostic {
    let range = positions.range(result.code_in(positions.line(test.line)));
    diagnostic(range, Severity::Error, "TestFailed", failure_message(test).unwrap_or_default())
}

pub fn of_mutant(mutant: &Mutant, positions: &Positions) -> Diagnostic {
    let message = format!("no test fails when {} is changed: {}", mutant.method, mutant.change);
    let message = [message].into_iter().chain(mutant.advice()).collect::<Vec<_>>().join("\n");
    diagnostic(positions.range(Span::of(mutant.replaced.clone())), Severity::Hint, "MutationSurvived", message)
}

/// The first line says the most, since many editors show only that beside the code.
pub fn failure_message(test: &TestResult) -> Option<String> {
    let failure = test.failure()?;
    let got = format!("got: {}", failure.got);
    let expected = test.expected().or(failure.expected.as_deref()).map(|expected| format!("expected: {expected}"));
    let lines = test.explanation().into_iter().filter_map(|line| match line {
        Explained::Fact(fact) => (fact != got && Some(&fact) != expected.as_ref()).then_some(fact),
        Explained::TraceLine(frame) => Some(format!("  {frame}")),
    });
    let first = expected.as_ref().map_or_else(|| got.clone(), |expected| format!("{expected}, {got}"));
    Some([first].into_iter().chain(lines).collect::<Vec<_>>().join("\n"))
}
