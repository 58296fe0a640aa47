//! `mutable` locals that stay as they are.

use strict_analysis::index::{MethodIndex, Usage};
use strict_analysis::types::TypeId;
use strict_analysis::walk::{is_literal, statements_in};
use strict_syntax::ast::{Name, StatementKind};
use strict_syntax::{Rule, Span};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::Edit;
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::VariableDeclaredAsMutableButValueNeverChanged,
        text: "`mutable` tells the reader to look for a change. A local that is never assigned, and that no call\n\
            changes, is a `let` or a `constant`. `--fix` replaces the word.",
        wrong: Example::Files(&[("Greeting", "Run\n\tmutable name = \"Ann\"\n\tlogger.Log(name)")]),
        right: Example::Files(&[("Greeting", "Run\n\tconstant name = \"Ann\"\n\tlogger.Log(name)")]),
    },
};

fn check(review: &mut Review) {
    for method in review.methods() {
        for statement in statements_in(method.code) {
            let names @ &[name, ..] = statement.variables() else { continue };
            let value = if let StatementKind::Declare(_, _, value) = statement.kind { Some(value) } else { None };
            let is_written_out = value.is_some_and(is_literal);
            // Whether a call changes its variable is known only if the called method compiles.
            if !names.iter().all(|&name| is_unchanged(review, method, name, is_written_out))
                || !method.functions.iter().all(|&function| review.program.is_sound(function))
            {
                continue;
            }
            let word = if is_written_out { "constant" } else { "let" };
            // An error is raised at once by `mutable`, which also does not take on the type that a guard gives.
            let keeps_type = value.is_none_or(|value| {
                review.uses(name).first().is_some_and(|found| {
                    found.ty != TypeId::NEVER && Some(found.ty) == review.index.type_of(value.span)
                })
            });
            let keyword = Span { end: statement.span.start + "mutable".len() as u32, ..statement.span };
            let issue = review.report(
                name.span,
                format!("`{}` is mutable, but never changes", name.text),
                format!("declare it with `{word}`"),
            );
            if keeps_type {
                issue.fix(format!("Declare `{}` with `{word}`", name.text), [Edit::replace(keyword, word)]);
            }
        }
    }
}

fn is_unchanged(review: &Review, method: &MethodIndex, name: Name, is_written_out: bool) -> bool {
    let uses = review.uses(name);
    // In a template, a call that changes nothing for these types may do so for others.
    (!method.is_template || is_written_out)
        && uses.iter().any(|found| found.usage == Usage::Read)
        && !uses.iter().any(|found| matches!(found.usage, Usage::Change | Usage::Write))
        && !review.is_mentioned_unchecked(name, name.span.to(method.method.span))
}
