//! Booleans that are compared with `true`.

use rustc_hash::FxHashMap;
use strict_analysis::types::TypeId;
use strict_analysis::walk::is_literal;
use strict_syntax::ast::{Expression, ExpressionKind, Operator};
use strict_syntax::{Rule, Span};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::Edit;
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::IsTrueIsNotNeeded,
        text: "A Boolean is a condition and a test by itself. `--fix` removes the comparison. On a union or a\n\
            wrapper, where it is needed, it is not reported.",
        wrong: Example::Files(&[("Door", "has isOpen Boolean\nSign = isOpen is true then \"open\" else \"closed\"")]),
        right: Example::Files(&[("Door", "has isOpen Boolean\nSign = isOpen then \"open\" else \"closed\"")]),
    },
};

fn check(review: &mut Review) {
    let mut groups = FxHashMap::default();
    for part in review.parts.clone().iter() {
        match part.kind {
            ExpressionKind::Group(inner) if compared_with_true(inner).is_some() => {
                _ = groups.insert(inner.span, part.span)
            }
            _ if let Some(left) = compared_with_true(part) => {
                check_comparison(review, part.span, left, groups.get(&part.span).copied())
            }
            _ => {}
        }
    }
}

fn compared_with_true<'a>(expression: &Expression<'a>) -> Option<&'a Expression<'a>> {
    match expression.kind {
        ExpressionKind::Binary(Operator::Is, _, [left, Expression { kind: ExpressionKind::Boolean(true), .. }]) => {
            Some(left)
        }
        _ => None,
    }
}

fn check_comparison(review: &mut Review, whole: Span, left: &Expression, group: Option<Span>) {
    use ExpressionKind::*;
    let is_in_test = review.is_in_test(whole);
    let has_fixed_type = is_in_test
        || !review.is_in_template(whole)
        || matches!(left.kind, Binary(operator, ..) if operator.is_comparison());
    // The inner links of a chain of operators have no type of their own in the index.
    let is_boolean = match review.index.type_of(left.span) {
        Some(ty) => ty == TypeId::BOOLEAN,
        None => matches!(left.kind, Binary(Operator::Is | Operator::IsNot | Operator::IsIn | Operator::IsNotIn, ..)),
    };
    if !is_boolean || !has_fixed_type {
        return;
    }
    let edits = match group.filter(|_| !matches!(left.kind, Binary(..) | To(..) | Not(_) | Negate(_))) {
        // Brackets around what remains would make it a list. Blanks keep it apart from the words around it.
        Some(group) => {
            let gap = |neighbour: Option<&u8>| if neighbour.is_some_and(u8::is_ascii_alphanumeric) { " " } else { "" };
            let (before, after) =
                (review.text.as_bytes()[..group.start as usize].last(), review.text.as_bytes().get(group.end as usize));
            vec![
                Edit::replace(Span { end: left.span.start, ..group }, gap(before)),
                Edit::replace(Span { start: left.span.end, ..group }, gap(after)),
            ]
        }
        None => vec![Edit::remove(left.span.end, whole.end)],
    };
    let is_safe = !gains_meaning(review, left, is_in_test);
    let comparison = Span {
        start: whole.end - Span { start: left.span.end, ..whole }.text(review.text).trim_start().len() as u32,
        ..whole
    };
    let issue = review.report(comparison, "this is a Boolean already, so `is true` adds nothing", "remove `is true`");
    if is_safe {
        issue.fix("Remove `is true`", edits);
    }
}

/// Standing by itself, `name is Type` guards the name, and a test's own `is` lets near numbers match.
fn gains_meaning(review: &Review, condition: &Expression, is_in_test: bool) -> bool {
    let mut pending = vec![condition];
    while let Some(part) = pending.pop() {
        match part.kind {
            ExpressionKind::Group(inner) | ExpressionKind::Not(inner) => pending.push(inner),
            ExpressionKind::Binary(Operator::And | Operator::Or, _, sides) => pending.extend(sides),
            ExpressionKind::Binary(
                Operator::Is | Operator::IsNot | Operator::IsIn | Operator::IsNotIn,
                _,
                [left, right],
            ) => {
                let may_guard = matches!(left.kind, ExpressionKind::Name(_)) && !is_literal(right);
                let is_exact = matches!(
                    review.index.type_of(right.span),
                    Some(TypeId::TEXT | TypeId::TEXTS | TypeId::BOOLEAN | TypeId::CHARACTER)
                );
                if may_guard || (is_in_test && !is_exact) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}
