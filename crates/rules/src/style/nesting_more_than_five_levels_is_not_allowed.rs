//! Blocks inside too many others.

use strict_analysis::walk::blocks;
use strict_syntax::ast::{Statement, StatementKind};
use strict_syntax::{Rule, Span};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::NestingMoreThanFiveLevelsIsNotAllowed,
        text: "A line is indented by at most five tabs. Join conditions with `and`, leave early with `return`, or\n\
            move the inner part into a method.",
        wrong: Example::Files(&[(
            "Grid",
            "\
Run
	for row in 3
		for column in 3
			if row > 0
				if column > 0
					if row is column
						logger.Log(row)",
        )]),
        right: Example::Files(&[(
            "Grid",
            "Run\n\tfor row, column in 3, 3\n\t\tif row > 0 and row is column\n\t\t\tlogger.Log(row)",
        )]),
    },
};

const DEEPEST: usize = 5;

fn check(review: &mut Review) {
    for method in review.methods() {
        check_block(review, method.tests, 1);
        check_block(review, method.code, 1);
    }
}

fn check_block(review: &mut Review, statements: &[Statement], level: usize) {
    for statement in statements {
        match (statement.kind, blocks(statement).flatten().next()) {
            (StatementKind::Broken(_), _) => {}
            _ if level < DEEPEST => blocks(statement).for_each(|block| check_block(review, block, level + 1)),
            (StatementKind::Select(_, [first, ..]), _) => report(review, first.span),
            (_, Some(first)) => report(review, first.span),
            (_, None) => {}
        }
    }
}

fn report(review: &mut Review, line: Span) {
    let message = format!("this line is nested more than {DEEPEST} levels deep");
    review.report(line, message, "join conditions with `and`, or move the inner part into a method");
}
