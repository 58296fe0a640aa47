//! A loop that one call of a base-library method can replace. Finding that call runs code, so the caller does it.

use strict_syntax::Rule;

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

/// A call that passes a method's tests, and agrees with its code on generated inputs.
pub struct Replacement {
    /// The method's position in the file's outline.
    pub method: u32,
    pub call: String,
}

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::MethodAlreadyExists,
        text: "One call of a base-library method passes this method's tests, and gave the same result as its loop\n\
            for every generated input. The library's method is shorter, tested, and often faster.",
        wrong: Example::Files(&[(
            "Scores",
            "has numbers\nTotal Number\n\tScores(1, 2, 4).Total is 7\n\tfor numbers\n\t\tvalue",
        )]),
        right: Example::Files(&[("Scores", "has numbers\nTotal Number\n\tScores(1, 2, 4).Total is 7\n\tnumbers.Sum")]),
    },
};

fn check(review: &mut Review) {
    for Replacement { method, call } in review.replacements {
        let name = review.index.outline.methods[*method as usize].name;
        let message = format!("`{}` does what `{call}` already does", name.text);
        review.report(name.span, message, format!("replace its code with `{call}`"));
    }
}
