//! Methods with too much code.

use strict_analysis::walk::span_of;
use strict_syntax::{Lines, Rule};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::MethodLengthMustBeWithinLimit,
        text: "A method has at most 20 lines of code. Tests are not counted. Move a part that has a purpose of its\n\
            own into a method, which then gets its own tests.",
        wrong: Example::Repeated { name: "Countdown", start: "Run", line: "\tlogger.Log(\"Step #\")", times: 21 },
        right: Example::Files(&[("Countdown", "Run\n\tfor 21\n\t\tlogger.Log(\"Step \" + (value + 1))")]),
    },
};

const MOST_LINES: usize = 20;

fn check(review: &mut Review) {
    for index in review.methods() {
        let count = Lines::new(review.text, span_of(index.code), 1).count();
        if count > MOST_LINES {
            let message =
                format!("`{}` has {count} lines of code, and the limit is {MOST_LINES}", index.method.name.text);
            review.report(index.method.header, message, "move a part of it into a method of its own");
        }
    }
}
