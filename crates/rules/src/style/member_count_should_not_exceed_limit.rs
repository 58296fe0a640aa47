//! Types with too many members or constants.

use strict_analysis::sources::Origin;
use strict_syntax::Rule;
use strict_syntax::ast::{Member, MemberKind};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::MemberCountShouldNotExceedLimit,
        text: "A type has at most 15 members, and besides them at most 40 constants. Group those that belong\n\
            together in a type or a list. Base types are exempt.",
        wrong: Example::Repeated { name: "Season", start: "", line: "has Score# Number", times: 16 },
        right: Example::Files(&[("Season", "has Scores Numbers")]),
    },
};

const MOST_MEMBERS: usize = 15;
const MOST_CONSTANTS: usize = 40;

fn check(review: &mut Review) {
    let source = review.index.source;
    if source.origin == Origin::Base {
        return;
    }
    let (constants, members): (Vec<&Member>, Vec<_>) =
        review.members().iter().partition(|member| member.kind == MemberKind::Constant);
    for (all, limit, what) in [(members, MOST_MEMBERS, "members"), (constants, MOST_CONSTANTS, "constants")] {
        if let Some(extra) = all.get(limit).copied() {
            let message = format!("`{}` has {} {what}, and the limit is {limit}", source.name, all.len());
            review.report(
                extra.span,
                message,
                format!("move the {what} that belong together into a type of their own"),
            );
        }
    }
}
