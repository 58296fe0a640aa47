//! Locals that nothing reads.

use strict_analysis::index::Usage;
use strict_syntax::Rule;
use strict_syntax::ast::Name;

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::UnusedMethodVariableMustBeRemoved,
        text: "A local that is never read is left over, or shows that a later line uses the wrong name. To call a\n\
            method only for its effect, write `ignore(...)`. The names of a loop are exempt, and of several\n\
               names in one line, one has to be read.",
        wrong: Example::Files(&[("Greeting", "Run\n\tconstant name = \"Ann\"\n\tlogger.Log(\"Hello\")")]),
        right: Example::Files(&[("Greeting", "Run\n\tconstant name = \"Ann\"\n\tlogger.Log(\"Hello, \" + name)")]),
    },
};

fn check(review: &mut Review) {
    for statement in review.statements() {
        let Some((_, names @ [first, ..])) = statement.locals() else { continue };
        if names.iter().all(|&name| is_unread(review, name)) {
            review.report(first.span, format!("`{}` is never read", first.text), "use it, or remove it");
        }
    }
}

fn is_unread(review: &Review, name: Name) -> bool {
    let Some(method) = review.method_at(name.span).filter(|method| !method.has_broken_code) else { return false };
    let uses = review.uses(name);
    // A name that is declared twice has its own error.
    let is_declared = method.is_template || uses.iter().any(|found| found.usage == Usage::Declaration);
    let is_read = uses.iter().any(|found| matches!(found.usage, Usage::Read | Usage::Change));
    is_declared && !is_read && !review.is_mentioned_unchecked(name, name.span.to(method.method.span))
}
