//! Bare names in a loop that could mean the element or the instance.

use strict_analysis::index::{Ambiguity, TargetKind, Usage, Winner};
use strict_syntax::Rule;

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::Edit;
use crate::review::{Review, is_private};

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::AmbiguousName,
        text: "Inside a loop a bare name may belong to the element or to the type itself. When both have it, write\n\
            `value.Name` for the element's and `outer.Name` for the type's. `--fix` writes the one that the name\n\
            means now.",
        wrong: Example::Files(&[(
            "Shelf",
            "has texts\nLetters Number\n\tShelf(\"ab\", \"c\").Letters is 3\n\tfor texts\n\t\tLength",
        )]),
        right: Example::Files(&[(
            "Shelf",
            "\
has texts
Letters Number
	Shelf(\"ab\", \"c\").Letters is 3
	for texts
		value.Length",
        )]),
    },
};

fn check(review: &mut Review) {
    let mut has_outer = None;
    for ambiguity in &review.index.ambiguities {
        let name = ambiguity.span.text(review.text);
        let loser = if ambiguity.winner == Winner::Element { ambiguity.of_type } else { ambiguity.of_element };
        // Another type does not offer its private names.
        if (is_private(name) && loser.file != review.index.file) || review.is_in_compile_test(ambiguity.span) {
            continue;
        }
        let (element, instance) = ("value.".to_owned(), "outer.".repeat(ambiguity.loops as usize));
        let hint = format!("write `{element}{name}` for the element's, or `{instance}{name}` for the type's");
        let (owner, prefix) = match ambiguity.winner {
            Winner::Element => ("element", element),
            Winner::Type => ("type", instance),
        };
        let message = format!(
            "both the loop's element and `{}` have `{name}`; here it is the {owner}'s",
            review.index.source.name
        );
        let has_prefix =
            ambiguity.winner == Winner::Element || *has_outer.get_or_insert_with(|| outer_is_instance(review));
        let is_safe = has_prefix && can_be_qualified(review, ambiguity);
        let issue = review.report(ambiguity.span, message, hint);
        if is_safe {
            issue.fix(format!("Write `{prefix}{name}`"), [Edit::insert(ambiguity.span.start, prefix)]);
        }
    }
}

/// Only a bare name is narrowed by a guard, is a tail call, or reaches the default instance in a test.
fn can_be_qualified(review: &Review, ambiguity: &Ambiguity) -> bool {
    let span = ambiguity.span;
    let mut meanings = review.index.references_in(span).iter().filter(|found| found.usage != Usage::Implied);
    let may_be_guarded = ambiguity.is_guarded || meanings.any(|found| review.program.types().is_dynamic(found.ty));
    let method = review.method_at(span).map(|method| method.method.name.text);
    let is_recursive =
        matches!(ambiguity.of_type.kind, TargetKind::Method(_)) && method == Some(span.text(review.text));
    let reaches_instance = !review.is_in_test(span) && !is_recursive;
    !may_be_guarded && !review.is_in_template(span) && (ambiguity.winner == Winner::Element || reaches_instance)
}

/// `outer` is the instance, unless a local has that name or a member is called `value`.
fn outer_is_instance(review: &Review) -> bool {
    let mut declarations = review.index.references.iter().filter(|found| found.usage == Usage::Declaration);
    review.member_named("value").is_none() && !declarations.any(|found| found.span.text(review.text) == "outer")
}
