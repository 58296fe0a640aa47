//! Locals that are named like a member.

use strict_syntax::Rule;
use strict_syntax::ast::LoopHeader;

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::VariableHidesMemberUseDifferentName,
        text: "A local with the name of a member or constant wins over it, which is easy to miss. The names of\n\
            tables and properties are exempt, because tests have no instance.",
        wrong: Example::Files(&[("Box", "has width Number\nShow\n\tlet width = value.width * 2\n\tlogger.Log(width)")]),
        right: Example::Files(&[("Box", "has width Number\nShow\n\tlet doubled = width * 2\n\tlogger.Log(doubled)")]),
    },
};

fn check(review: &mut Review) {
    for statement in review.statements() {
        let locals = statement.locals().map_or(&[][..], |(_, names)| names);
        let of_loop = match statement.as_loop().map(|rounds| rounds.header) {
            Some(LoopHeader::Named(names, _)) => names,
            _ => &[],
        };
        for (position, name) in locals.iter().chain(of_loop).enumerate() {
            let Some(member) = review.member_named(name.text) else { continue };
            let tests = review.method_at(name.span).map_or(&[][..], |method| method.tests);
            let is_shared =
                position < locals.len() && tests.binary_search_by_key(&statement.span, |test| test.span).is_ok();
            if is_shared || !review.is_in_test(name.span) {
                let message = format!("`{}` hides the member in line {}", name.text, member.line);
                review.report(name.span, message, "give the local another name");
            }
        }
    }
}
