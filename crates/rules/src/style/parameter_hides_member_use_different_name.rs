//! Parameters that are named like a member.

use strict_syntax::Rule;

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::ParameterHidesMemberUseDifferentName,
        text: "A parameter with the name of a member or constant wins over it, which is easy to miss. `from` is\n\
            exempt, since its parameters fill the members.",
        wrong: Example::Files(&[("Box", "has width Number\nFits(width Number) = width <= value.width")]),
        right: Example::Files(&[("Box", "has width Number\nFits(needed Number) = needed <= width")]),
    },
};

fn check(review: &mut Review) {
    let methods = review.headers().map(|index| index.method).filter(|method| method.name.text != "from");
    for name in methods.flat_map(|method| method.parameters).map(|parameter| parameter.name) {
        if let Some(member) = review.member_named(name.text) {
            let message = format!("the parameter `{}` hides the member in line {}", name.text, member.line);
            review.report(name.span, message, "give the parameter another name");
        }
    }
}
