//! Conditions that decide nothing.

use std::mem::discriminant;

use strict_analysis::walk::span_of;
use strict_syntax::ast::{Branch, Case, ExpressionKind, StatementKind};
use strict_syntax::lexer::Lexer;
use strict_syntax::{Lines, Rule, Span};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::ConditionalBranchesMustDiffer,
        text: "When both branches are the same the condition decides nothing, which is mostly a slip in copying.\n\
            Change one branch, or drop the condition.",
        wrong: Example::Files(&[("Ticket", "has age Number\nPrice = age < 12 then 5 else 5")]),
        right: Example::Files(&[("Ticket", "has age Number\nPrice = age < 12 then 5 else 9")]),
    },
};

fn check(review: &mut Review) {
    for part in review.parts.clone().iter() {
        // Comparing kinds first spares a long chain the reading of its whole rest at each link.
        if let ExpressionKind::Conditional([_, chosen, otherwise]) = part.kind
            && discriminant(&chosen.kind) == discriminant(&otherwise.kind)
        {
            compare(review, chosen.span, otherwise.span);
        }
    }
    for statement in review.statements() {
        match statement.kind {
            StatementKind::If([.., chosen, otherwise @ Branch { condition: None, .. }]) => {
                compare(review, span_of(chosen.body), span_of(otherwise.body))
            }
            StatementKind::Select(_, [only, otherwise @ Case { pattern: None, .. }]) => {
                compare(review, only.result.span, otherwise.result.span)
            }
            _ => {}
        }
    }
}

fn compare(review: &mut Review, chosen: Span, otherwise: Span) {
    let text = review.text;
    let words = |span| {
        Lines::new(text, span, 1).flat_map(move |line| {
            let tokens = Lexer::new(text, line.content).map(|token| token.span.text(text));
            [line.indentation().text(text)].into_iter().chain(tokens)
        })
    };
    // A guard, or a template's types, can give the same words another meaning in each branch.
    let meanings = |span| {
        let references = review.index.references_in(span).iter();
        references.map(|found| (found.target.file, found.target.kind, review.index.type_of(found.span)))
    };
    if words(chosen).eq(words(otherwise)) && meanings(chosen).eq(meanings(otherwise)) {
        review.report(
            otherwise,
            "both branches are the same, so the condition decides nothing",
            "change one of them, or drop the condition",
        );
    }
}
