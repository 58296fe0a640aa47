//! Types with too many methods.

use strict_analysis::sources::Origin;
use strict_syntax::Rule;

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::MethodCountMustNotExceedLimit,
        text: "A type has at most 18 methods. One with more does several jobs: move some into another type, or join\n\
            methods that differ only in a value. Base types are exempt.",
        wrong: Example::Repeated { name: "Scale", start: "has number", line: "Times# = number * #", times: 19 },
        right: Example::Files(&[("Scale", "has number\nTimes(factor Number) = number * factor")]),
    },
};

const MOST_METHODS: usize = 18;

fn check(review: &mut Review) {
    let (source, methods) = (review.index.source, review.methods());
    if let Some(extra) = methods.get(MOST_METHODS).filter(|_| source.origin != Origin::Base) {
        let message = format!("`{}` has {} methods, and the limit is {MOST_METHODS}", source.name, methods.len());
        review.report(extra.method.header, message, "move the methods that belong together into a type of their own");
    }
}
