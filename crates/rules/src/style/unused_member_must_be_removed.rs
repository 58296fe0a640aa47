//! Private members and constants that nothing reads.

use strict_analysis::index::{Reference, Usage};
use strict_analysis::sources::Origin;
use strict_syntax::Rule;
use strict_syntax::ast::{Member, MemberKind, Name};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::project::Project;
use crate::review::{Review, Subject, is_private};

pub(super) const STYLE: Style = Style {
    rule: Rule::UnusedMemberMustBeRemoved,
    check,
    explanation: Explanation {
        text: "A private member or constant that nothing reads only makes the type harder to build. Reading it\n\
            through a forwarded name, a conversion or a test counts. A type without methods is plain data, and\n\
            its members are exempt.",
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
    if index.methods.is_empty() || !index.outline.problems.is_empty() {
        return;
    }
    let mut unread = Vec::new();
    for (position, member) in (0..).zip(review.members()) {
        let name = member.declaration.name;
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
    drop_those_read_elsewhere(review, project, &mut unread);
    for name in unread {
        review.report(
            name.span,
            format!("the member `{}` is never read", name.text),
            "remove it, or capitalise it if other types need it",
        );
    }
}

fn is_read(reference: &Reference) -> bool {
    !matches!(reference.usage, Usage::Write | Usage::Label)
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

fn drop_those_read_elsewhere(review: &mut Review, project: &Project, unread: &mut Vec<Name>) {
    let own = review.index.file;
    for &file in project.files_naming(review.program, review.index.source.name).iter().filter(|&&file| file != own) {
        let (_, other) = review.program.index_file(file);
        for found in other.references.iter().filter(|found| found.target.file == own && is_read(found)) {
            unread.retain(|name| name.span != found.target.span);
        }
        if unread.is_empty() {
            return;
        }
    }
}
