//! Private members and constants that nothing reads.

use strict_analysis::sources::Origin;
use strict_analysis::types::Type;
use strict_syntax::Rule;
use strict_syntax::ast::{Expression, ExpressionKind, Member, MemberKind};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::{Review, Subject, is_private, is_read};

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::UnusedMemberMustBeRemoved,
        text: "A private member or constant that nothing reads only makes the type harder to build. Reading it\n\
            through a forwarded name, a conversion, `value` as a whole or a test counts.\n\
            A type without methods is plain data, and its members are exempt.",
        wrong: Example::Files(&[("Lamp", "has watts Number\nhas colour Text\nIsBright = watts > 60")]),
        right: Example::Files(&[("Lamp", "has watts Number\nIsBright = watts > 60")]),
    },
};

fn check(review: &mut Review) {
    let Subject::File(project) = review.subject else { return };
    let index = review.index;
    // The lower-case names of the library are open to every project.
    if index.source.origin != Origin::Project {
        return;
    }
    // A top-level line that is broken may be the method that reads it.
    if review.members().is_empty() || index.methods.is_empty() || !index.outline.problems.is_empty() {
        return;
    }
    let (mut unread, uses_all) = (Vec::new(), uses_whole_instance(review));
    for (position, member) in (0..).zip(review.members()) {
        let name = member.declaration.name;
        if uses_all && member.kind != MemberKind::Constant && name.text != "logger" {
            continue;
        }
        let is_exempt =
            !is_private(name.text) || member.problem.is_some() || has_other_purpose(review, position, member);
        if !is_exempt
            && !review.uses(name).iter().any(|found| is_read(found))
            && !review.is_mentioned_unchecked(name, review.span())
        {
            unread.push(name);
        }
    }
    if unread.is_empty() || !is_all_known(review) {
        return;
    }
    let elsewhere = project.members_read_elsewhere(review.program, index.file);
    for name in unread.into_iter().filter(|name| !elsewhere.contains(&name.span)) {
        review.report(
            name.span,
            format!("the member `{}` is never read", name.text),
            "remove it, or capitalise it if other types need it",
        );
    }
}

/// It implements a trait, or the constants after it count on from it.
fn has_other_purpose(review: &Review, position: u32, member: &Member) -> bool {
    let is_counted_on = || {
        let mut later = review.members()[position as usize + 1..].iter();
        later.find(|next| next.kind == MemberKind::Constant).is_some_and(|next| next.declaration.default.is_none())
    };
    match member.kind {
        MemberKind::Constant => is_counted_on(),
        _ => review.index.unstored_members.binary_search(&position).is_ok() && member.declaration.name.text != "logger",
    }
}

/// Code that is broken, or that was not checked, could read a member without naming it.
fn is_all_known(review: &mut Review) -> bool {
    review.methods().iter().all(|method| match method.functions[..] {
        [] => false,
        ref functions => functions.iter().all(|&function| review.program.is_sound(function)),
    })
}

/// Whether the code compares, shows or passes on `value`, and so every member that it stores.
fn uses_whole_instance(review: &Review) -> bool {
    let is_instance = |part: &Expression| {
        let ty = review.index.type_of(part.span).map(|ty| review.program.types().get(ty));
        matches!(part.kind, ExpressionKind::Name("value"))
            && matches!(ty, Some(Type::Record(file, _)) if file == review.index.file)
    };
    let (mut mentions, mut receivers) = (0, 0);
    for part in review.parts.iter() {
        match part.kind {
            ExpressionKind::Name("Code") => return true,
            ExpressionKind::Dot(receiver, name) => {
                receivers += usize::from(name.text != "Code" && is_instance(receiver))
            }
            _ => mentions += usize::from(is_instance(part)),
        }
    }
    mentions > receivers
}
