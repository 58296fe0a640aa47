//! Powers that mathematics would read the other way.

use rustc_hash::FxHashSet;
use strict_analysis::types::TypeId;
use strict_syntax::ast::{Expression, ExpressionKind, Operator};
use strict_syntax::lexer::{Lexer, TokenKind};
use strict_syntax::{Lines, Rule, Span, limits};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::Edit;
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::PowerNeedsBrackets,
        text: "In Strict `a ^ b ^ c` is `(a ^ b) ^ c`, and `-a ^ b` is `(-a) ^ b`. Mathematics reads both the other\n\
            way, so brackets must say which is meant. `--fix` adds those that keep the value.",
        wrong: Example::Files(&[("Tower", "has number\nHeight = number ^ 3 ^ 2")]),
        right: Example::Files(&[("Tower", "has number\nHeight = (number ^ 3) ^ 2")]),
    },
};

fn check(review: &mut Review) {
    let (mut inner_links, mut depth) = (FxHashSet::default(), None);
    for part in review.parts.clone().iter() {
        if power(part).is_none() || inner_links.contains(&part.span) {
            continue;
        }
        // From the whole chain down to its first power.
        let links: Vec<_> = std::iter::successors(power(part), |[base, _]| power(base)).collect();
        let mut bases: Vec<Span> = links.iter().map(|[base, _]| base.span).collect();
        inner_links.extend(bases.iter().copied());
        let [first, exponent] = links[links.len() - 1];
        let is_negative_literal = matches!(first.kind, ExpressionKind::Number(number) if number.is_sign_negative());
        let is_negative = is_negative_literal || matches!(first.kind, ExpressionKind::Negate(_));
        if !is_negative {
            bases.pop();
        }
        if bases.is_empty() {
            continue;
        }
        // Next to anything but a Number, `(-2)` is a list.
        let groups = !is_negative_literal
            || (review.index.type_of(exponent.span) == Some(TypeId::NUMBER) && !review.is_in_template(part.span));
        let is_safe = groups && bases.len() + *depth.get_or_insert_with(|| deepest_brackets(review)) < limits::NESTING;
        let (message, hint) = match is_negative {
            true => ("the minus applies before `^`, unlike in mathematics", "write `(-a) ^ b` or `-(a ^ b)`"),
            false => ("`^` groups from the left, unlike in mathematics", "write `(a ^ b) ^ c` or `a ^ (b ^ c)`"),
        };
        let issue = review.report(part.span, message, hint);
        if is_safe {
            let closing = bases.iter().rev().map(|base| Edit::insert(base.end, ")"));
            issue.fix(
                "Add the brackets that keep the value",
                [Edit::insert(part.span.start, "(".repeat(bases.len()))].into_iter().chain(closing),
            );
        }
    }
}

fn power<'a>(expression: &Expression<'a>) -> Option<&'a [Expression<'a>; 2]> {
    match expression.kind {
        ExpressionKind::Binary(Operator::Power, _, operands) => Some(operands),
        _ => None,
    }
}

fn deepest_brackets(review: &Review) -> usize {
    let tokens = Lines::new(review.text, review.span(), 1).map(|line| Lexer::new(review.text, line.content));
    let depths = tokens.flat_map(|line| {
        line.scan(0, |depth: &mut usize, token| {
            *depth = (*depth + usize::from(token.kind == TokenKind::Open))
                .saturating_sub(usize::from(token.kind == TokenKind::Close));
            Some(*depth)
        })
    });
    depths.max().unwrap_or(0)
}
