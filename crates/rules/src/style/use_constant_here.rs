//! `let` with a value that is written out.

use strict_analysis::walk::is_literal;
use strict_syntax::ast::{LocalKind, StatementKind};
use strict_syntax::{Rule, Span};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::Edit;
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::UseConstantHere,
        text: "`let` is for values that are computed. A number, a text, a Boolean or a list of them is a\n\
            `constant`. `--fix` replaces the word.",
        wrong: Example::Files(&[("Greeting", "Run\n\tlet name = \"Ann\"\n\tlogger.Log(name)")]),
        right: Example::Files(&[("Greeting", "Run\n\tconstant name = \"Ann\"\n\tlogger.Log(name)")]),
    },
};

fn check(review: &mut Review) {
    for statement in review.statements() {
        if let StatementKind::Declare(LocalKind::Let, name, value)
        | StatementKind::DeclareParts(LocalKind::Let, [name, ..], value) = statement.kind
            && is_literal(value)
        {
            let keyword = Span { end: statement.span.start + "let".len() as u32, ..statement.span };
            let issue = review.report(
                keyword,
                format!("`{}` is always the same value", name.text),
                "declare it with `constant`",
            );
            issue.fix(format!("Declare `{}` with `constant`", name.text), [Edit::replace(keyword, "constant")]);
        }
    }
}
