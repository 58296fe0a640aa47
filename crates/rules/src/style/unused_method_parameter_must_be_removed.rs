//! Parameters that nothing reads.

use strict_analysis::index::{Context, Usage};
use strict_analysis::walk::span_of;
use strict_syntax::Rule;
use strict_syntax::ast::{Body, Statement, StatementKind};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::UnusedMethodParameterMustBeRemoved,
        text: "Every caller has to supply a parameter, so the method must read it. A parameter that a trait\n\
            requires is exempt, and so is one that its own constraint checks.",
        wrong: Example::Files(&[("Price", "has cents Number\nDoubled(factor Number) = cents * 2")]),
        right: Example::Files(&[("Price", "has cents Number\nDoubled = cents * 2")]),
    },
};

fn check(review: &mut Review) {
    for index in review.headers().filter(|index| !index.is_required && !index.has_broken_code) {
        let method = index.method;
        let code = match (method.body, index.code) {
            (Body::Expression(value), _) => value.span,
            (_, [] | [.., Statement { kind: StatementKind::Primitive(_), .. }]) => continue,
            (_, code) => span_of(code),
        };
        for parameter in method.parameters {
            let name = parameter.name;
            let is_checked =
                parameter.constraint.is_some_and(|constraint| constraint.all_conditions().next().is_some());
            let uses = review.uses(name);
            let is_declared = index.is_template || uses.iter().any(|found| found.usage == Usage::Declaration);
            let is_used = uses.iter().any(|found| {
                found.context == Context::Code && !matches!(found.usage, Usage::Declaration | Usage::Label)
            });
            let may_be_used =
                || [method.header, code].into_iter().any(|span| review.is_mentioned_unchecked(name, span));
            if is_declared && !is_checked && !is_used && !may_be_used() {
                review.report(
                    name.span,
                    format!("the parameter `{}` is never read", name.text),
                    "use it, or remove it here and in the calls",
                );
            }
        }
    }
}
