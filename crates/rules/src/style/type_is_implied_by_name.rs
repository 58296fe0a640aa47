//! Written types that repeat the declared name.

use bumpalo::Bump;
use strict_analysis::sources::FileId;
use strict_analysis::types::Type;
use strict_syntax::ast::{Declaration, TypeKind};
use strict_syntax::{Rule, parse_outline};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::Edit;
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::TypeIsImpliedByName,
        text: "The name of a member or parameter, capitalised, is its type, so `has text Text` says it twice.\n\
            `--fix` removes the type. Where it makes a difference, as before a default, it is not reported.",
        wrong: Example::Files(&[("Label", "has text Text\nShouted = text.Upper")]),
        right: Example::Files(&[("Label", "has text\nShouted = text.Upper")]),
    },
};

fn check(review: &mut Review) {
    for declaration in review.declarations() {
        let (name, Some(written)) = (declaration.name, declaration.declared) else { continue };
        let TypeKind::Named { package: None, name: ty, arguments: [] } = written.kind else { continue };
        let is_implied = name.text[1..] == ty.text[1..] && name.text[..1].to_ascii_uppercase() == ty.text[..1];
        if is_implied && !means_more(review, declaration) {
            let issue = review.report(
                written.span,
                format!("the name `{}` already implies the type `{}`", name.text, ty.text),
                "remove the type",
            );
            issue.fix(format!("Remove `{}`", ty.text), [Edit::remove(name.span.end, written.span.end)]);
        }
    }
}

fn means_more(review: &Review, declaration: &Declaration) -> bool {
    let name = declaration.name;
    let resolved = declaration.declared.map_or(&[][..], |written| review.index.references_in(written.span));
    let is_member = review.member_named(name.text).is_some_and(|member| member.declaration.name.span == name.span);
    // A bare member of a trait implements it if the type has any of its methods.
    let could_implement = resolved.iter().any(|found| {
        is_member
            && matches!(review.program.types().get(found.ty), Type::Trait(_))
            && shares_a_method(review, found.target.file)
    });
    // `Pair (Text, Number)` is a result, so a capitalised parameter needs its type to stay one.
    let could_be_result = !is_member && name.text.starts_with(char::is_uppercase);
    declaration.default.is_some()
        || could_implement
        || could_be_result
        || matches!(name.text, "other" | "iterator" | "Iterator")
}

fn shares_a_method(review: &Review, file: FileId) -> bool {
    let arena = Bump::new();
    let required = parse_outline(review.program.source(file).text, &arena).methods;
    required.iter().any(|required| review.methods().iter().any(|own| own.method.name.text == required.name.text))
}
