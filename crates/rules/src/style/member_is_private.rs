//! Uses of the lower-case names of other types.

use strict_analysis::index::{Context, TargetKind, Usage, is_operation};
use strict_analysis::sources::Origin;
use strict_syntax::Rule;

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::{Review, is_private};

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::MemberIsPrivate,
        text: "A member, constant or method with a lower-case name belongs to its own type. Other types of the\n\
            project may use it only in tests. Capitalise it, or give its type a method that does the work.",
        wrong: Example::Files(&[
            ("Bank", "has account\nIsRich = account.balance > 1000"),
            ("Account", "has balance Number"),
        ]),
        right: Example::Files(&[
            ("Bank", "has account\nIsRich = account.Balance > 1000"),
            ("Account", "has Balance Number"),
        ]),
    },
};

fn check(review: &mut Review) {
    let index = review.index;
    let mut reported = None;
    for found in
        index.references.iter().filter(|found| found.target.file != index.file && found.context == Context::Code)
    {
        let is_named =
            matches!(found.target.kind, TargetKind::Member(_) | TargetKind::Constant(_) | TargetKind::Method(_))
                && !matches!(found.usage, Usage::Implied | Usage::Label);
        let name = found.span.text(review.text);
        if !is_named || !is_private(name) || is_operation(name) || reported == Some(found.span) {
            continue;
        }
        let owner = review.program.source(found.target.file);
        if owner.origin == Origin::Project {
            let hint = format!("to make it public, call it `{}{}`", name[..1].to_ascii_uppercase(), &name[1..]);
            review.report(found.span, format!("`{name}` is private to `{}`", owner.name), hint);
            reported = Some(found.span);
        }
    }
}
