//! Methods that start a local from their own name, where a type was meant.

use strict_analysis::index::TargetKind;
use strict_analysis::walk::statements_in;
use strict_syntax::Rule;
use strict_syntax::ast::{ExpressionKind, Statement, StatementKind};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::MethodCallsItselfForEver,
        text: "Within a method named after a type, that name is the method. A local that starts from it, with no\n\
            way out above, ends in `StackOverflow`. Write `outer.` before the name to mean the type.",
        wrong: Example::Files(&[(
            "Input",
            "Texts Texts slow\n\tmutable lines = Texts\n\tlines.Add(Process.InputLine)\n\tlines",
        )]),
        right: Example::Files(&[(
            "Input",
            "Texts Texts slow\n\tmutable lines = outer.Texts\n\tlines.Add(Process.InputLine)\n\tlines",
        )]),
    },
};

fn check(review: &mut Review) {
    for index in review.methods().iter().filter(|index| index.method.parameters.is_empty()) {
        for statement in index.code.iter().take_while(|statement| !may_leave(statement)) {
            let StatementKind::Declare(_, _, value) = statement.kind else { continue };
            let ExpressionKind::Name(name) = value.kind else { continue };
            let mut targets = review.index.references_in(value.span).iter().map(|found| found.target);
            if targets.any(|found| found.file == review.index.file && found.kind == TargetKind::Method(index.position))
            {
                let message = format!("`{name}` is this method, which so calls itself without end");
                review.report(value.span, message, format!("a type of that name is `outer.{name}`"));
            }
        }
    }
}

fn may_leave(statement: &Statement) -> bool {
    statements_in(std::slice::from_ref(statement)).any(|inner| {
        matches!(inner.kind, StatementKind::Return(_) | StatementKind::Select(..) | StatementKind::Broken(_))
    })
}
