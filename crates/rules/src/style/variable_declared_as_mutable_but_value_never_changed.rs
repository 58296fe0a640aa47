//! `mutable` locals that stay as they are.

use strict_analysis::index::{MethodIndex, TargetKind, Usage};
use strict_analysis::types::TypeId;
use strict_analysis::walk::{blocks, each_statement, end_of, is_literal};
use strict_syntax::ast::{Expression, LocalKind, Name, Statement, StatementKind};
use strict_syntax::{Rule, Span};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::Edit;
use crate::review::{Review, is_operator};

pub(super) const STYLE: Style = Style {
    rule: Rule::VariableDeclaredAsMutableButValueNeverChanged,
    check,
    explanation: Explanation {
        text: "`mutable` tells the reader to look for a change. A local that is never assigned, and that no call\n\
            changes, is a `let` or a `constant`. `--fix` replaces the word, unless that would turn an assertion\n\
            below it into a test.",
        wrong: Example::Files(&[("Greeting", "Run\n\tmutable name = \"Ann\"\n\tlogger.Log(name)")]),
        right: Example::Files(&[("Greeting", "Run\n\tconstant name = \"Ann\"\n\tlogger.Log(name)")]),
    },
};

fn check(review: &mut Review) {
    for method in review.methods() {
        let mut unchanged = Vec::new();
        each_statement(method.code, &mut |statement| {
            if let StatementKind::Declare(LocalKind::Mutable, &name, value) = statement.kind
                && is_unchanged(review, method, name, value)
            {
                unchanged.push((statement, name, value));
            }
        });
        // Whether a call changes its variable is known only if the called method compiles.
        if unchanged.is_empty() || !method.functions.iter().all(|&function| review.program.is_sound(function)) {
            continue;
        }
        let before_test = end_of_what_could_be_shared(review, method);
        for (statement, name, value) in unchanged {
            let word = if is_literal(value) { "constant" } else { "let" };
            // An error is raised at once by `mutable`, which also does not take on the type that a guard gives.
            let keeps_type = review
                .uses(name)
                .first()
                .is_some_and(|found| found.ty != TypeId::NEVER && Some(found.ty) == review.index.type_of(value.span));
            let keyword = Span { end: statement.span.start + "mutable".len() as u32, ..statement.span };
            let issue = review.report(
                name.span,
                format!("`{}` is mutable, but never changes", name.text),
                format!("declare it with `{word}`"),
            );
            if keeps_type && statement.span.start >= before_test {
                issue.fix(format!("Declare `{}` with `{word}`", name.text), [Edit::replace(keyword, word)]);
            }
        }
    }
}

fn is_unchanged(review: &Review, method: &MethodIndex, name: Name, value: &Expression) -> bool {
    let uses = review.uses(name);
    // In a template, a call that changes nothing for these types may do so for others.
    (!method.is_template || is_literal(value))
        && uses.iter().any(|found| found.usage == Usage::Read)
        && !uses.iter().any(|found| matches!(found.usage, Usage::Change | Usage::Write))
        && !review.is_mentioned_unchecked(name, name.span.to(method.method.span))
}

/// A `mutable` line ends the test section. Without those before this offset, the line there could read as a test.
fn end_of_what_could_be_shared(review: &Review, method: &MethodIndex) -> u32 {
    for (position, statement) in method.code.iter().enumerate() {
        let whole = Span { start: statement.span.start, end: end_of(std::slice::from_ref(statement)) };
        let is_last = position + 1 == method.code.len();
        let (mut names_call, mut calls_method) = (false, false);
        for found in review.index.references_in(whole).iter().filter(|found| found.target.file == review.index.file) {
            let is_bare =
                found.usage == Usage::Read && !review.text[..found.span.start as usize].trim_end().ends_with('.');
            names_call |= is_bare && matches!(found.target.kind, TargetKind::Parameter | TargetKind::Member(_));
            calls_method |= found.target.kind == TargetKind::Method(method.position);
        }
        calls_method |= is_operator(method.method.name.text);
        match statement.kind {
            _ if names_call => return 0,
            StatementKind::Declare(..) | StatementKind::Assign(..) => {}
            StatementKind::Expression(_) | StatementKind::For(_)
                if ends_in_boolean(review, statement) && (!is_last || calls_method) =>
            {
                return statement.span.start;
            }
            _ => return 0,
        }
    }
    0
}

fn ends_in_boolean(review: &Review, statement: &Statement) -> bool {
    match statement.kind {
        StatementKind::Expression(value) => review.index.type_of(value.span).is_none_or(|ty| ty == TypeId::BOOLEAN),
        StatementKind::Select(..) => true,
        _ => blocks(statement).filter_map(<[_]>::last).any(|last| ends_in_boolean(review, last)),
    }
}
