//! Lines that are too long.

use strict_syntax::ast::MemberKind;
use strict_syntax::{Lines, Rule, Span};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::CharacterCountMustBeWithinLimit,
        text: "A line has at most 120 characters, and a type's constant at most 240. A tab counts as one. No\n\
            statement has a second line, so give a part of it a name.",
        wrong: Example::Files(&[("Notice", "\
Run
	logger.Log(\"The library is closed on Sundays and on public holidays, \" + \"and opens at nine on every other day of the year.\")")]),
        right: Example::Files(&[("Notice", "\
Run
	constant closed = \"The library is closed on Sundays and on public holidays, \"
	logger.Log(closed + \"and opens at nine on every other day of the year.\")")]),
    },
};

const LONGEST: usize = 120;
const LONGEST_CONSTANT: usize = 240;

fn check(review: &mut Review) {
    for line in Lines::new(review.text, review.span(), 1) {
        let written = Span { start: line.start, ..line.content }.text(review.text);
        if written.len() <= LONGEST || review.is_in_compile_test(line.content) {
            continue;
        }
        let member = review.members().binary_search_by_key(&line.content, |member| member.span);
        let is_constant = member.is_ok_and(|position| review.members()[position].kind == MemberKind::Constant);
        let limit = if is_constant { LONGEST_CONSTANT } else { LONGEST };
        if let Some((excess, _)) = written.char_indices().nth(limit) {
            let message = format!("this line has {} characters, and the limit is {limit}", written.chars().count());
            let span = Span { start: line.start + excess as u32, ..line.content };
            review.report(span, message, "give a part of it a name, with `let` or `constant`");
        }
    }
}
