//! Lines after one that always leaves the method.

use strict_analysis::types::TypeId;
use strict_analysis::walk::blocks;
use strict_syntax::Rule;
use strict_syntax::ast::{Branch, Case, ExpressionKind, LoopHeader, Statement, StatementKind};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::UnreachableCode,
        text: "Nothing runs after `return`, an error, an endless loop, a selector with `else`, or an `if` whose\n\
            branches all leave. Remove the lines, or put the line above them under a condition.",
        wrong: Example::Files(&[("Greeting", "Run\n\tlogger.Log(\"Hello\")\n\treturn\n\tlogger.Log(\"Goodbye\")")]),
        right: Example::Files(&[("Greeting", "Run\n\tlogger.Log(\"Hello\")\n\tlogger.Log(\"Goodbye\")")]),
    },
};

fn check(review: &mut Review) {
    for method in review.methods() {
        check_block(review, method.code);
    }
}

/// Says whether the block always leaves the method.
fn check_block(review: &mut Review, statements: &[Statement]) -> bool {
    let Some(last) = statements.iter().position(|statement| check_statement(review, statement)) else { return false };
    if let Some(next) = statements.get(last + 1) {
        let hint = format!("remove it, or put line {} under a condition", statements[last].line);
        review.report(next.span, "this line can never run", hint);
    }
    true
}

fn check_statement(review: &mut Review, statement: &Statement) -> bool {
    if matches!(statement.kind, StatementKind::Broken(_)) {
        return false;
    }
    let staying = blocks(statement).filter(|block| !check_block(review, block)).count();
    match statement.kind {
        StatementKind::Return(_) | StatementKind::Select(_, [.., Case { pattern: None, .. }]) => true,
        StatementKind::If([.., Branch { condition: None, .. }]) => staying == 0,
        StatementKind::For(rounds) if !rounds.asks_all => {
            matches!(rounds.header, LoopHeader::While(condition) if matches!(condition.kind, ExpressionKind::Boolean(true)))
        }
        StatementKind::Expression(value) => {
            review.index.type_of(value.span) == Some(TypeId::NEVER) && !review.is_in_template(value.span)
        }
        _ => false,
    }
}
