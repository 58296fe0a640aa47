//! Methods that act on the outside world without saying so.

use strict_syntax::Rule;
use strict_syntax::ast::Body;

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::Edit;
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::InputOutputMustBeSlow,
        text: "A method other than `Run` that can write, start a process, wait or read standard input, itself or\n\
            through others, ends its header in `slow`. Only then may its tests do so. A call through a trait\n\
            does not count. `--fix` adds the word.",
        wrong: Example::Files(&[("Diary", "Save(text)\n\tFile(\"diary.txt\").Write(text)")]),
        right: Example::Files(&[("Diary", "Save(text) slow\n\tFile(\"diary.txt\").Write(text)")]),
    },
};

fn check(review: &mut Review) {
    for index in review.methods().iter().filter(|index| !index.method.slow && index.method.name.text != "Run") {
        let method = index.method;
        let Some(call) = index.functions.iter().filter_map(|&function| review.program.first_slow_call(function)).min()
        else {
            continue;
        };
        let end_of_header = match method.body {
            Body::Expression(value) => {
                let before = review.text[..value.span.start as usize].trim_end();
                before.strip_suffix('=').unwrap_or(before).trim_end().len() as u32
            }
            _ => method.header.end,
        };
        let name = method.name.text;
        let message = format!("this can write, start a process, wait or read input, but `{name}` is not `slow`");
        let issue =
            review.report(call, message, "end the method's header in `slow`, or take a trait that tests can replace");
        issue.fix(format!("Mark `{name}` as slow"), [Edit::insert(end_of_header, " slow")]);
    }
}
