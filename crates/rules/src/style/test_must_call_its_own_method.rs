//! Methods whose tests all test something else.

use strict_analysis::index::{MethodIndex, TargetKind, is_operation};
use strict_analysis::sources::Origin;
use strict_analysis::walk::span_of;
use strict_syntax::Rule;
use strict_syntax::ast::{Statement, StatementKind};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::TestMustCallItsOwnMethod,
        text: "At least one test of a method must be able to reach it, directly or through other methods. Otherwise\n\
            the method looks tested and is not. This often comes from copying a method with its tests. `Run` is\n\
            exempt.",
        wrong: Example::Files(&[(
            "Square",
            "has side Number\nArea = side * side\nPerimeter Number\n\tSquare(3).Area is 9\n\tside * 4",
        )]),
        right: Example::Files(&[(
            "Square",
            "\
has side Number
Area = side * side
Perimeter Number
	Square(3).Perimeter is 12
	side * 4",
        )]),
    },
};

fn check(review: &mut Review) {
    for index in review.headers() {
        let (method, tests) = (index.method, &index.test_functions);
        let has_own_code = !matches!(index.code, [] | [.., Statement { kind: StatementKind::Primitive(_), .. }]);
        // The compiler builds the operators and conversions of base types in, without a call.
        let is_built_in = review.index.source.origin == Origin::Base && is_operation(method.name.text);
        if index.tests.is_empty() || !has_own_code || is_built_in || method.name.text == "Run" {
            continue;
        }
        if review.program.reaches_method(tests, review.index.file, index.position)
            || is_named_in_compile_test(review, index)
        {
            continue;
        }
        // A broken test has its own error, and may be the one that calls the method.
        let is_broken = index.tests.iter().any(|test| matches!(test.kind, StatementKind::Broken(_)));
        if !is_broken
            && !review.is_mentioned_unchecked(method.name, span_of(index.tests))
            && (tests.iter().chain(&index.functions)).all(|&test| review.program.is_sound(test))
        {
            let name = method.name.text;
            review.report(
                method.name.span,
                format!("no test of `{name}` calls it"),
                format!("add a test that uses `{name}`"),
            );
        }
    }
}

fn is_named_in_compile_test(review: &Review, index: &MethodIndex) -> bool {
    let mut blocks = index.tests.iter().filter_map(|test| match test.kind {
        StatementKind::CompileTest(test) => Some(test.block.span),
        _ => None,
    });
    blocks.any(|block| {
        let mut targets = review.index.references_in(block).iter().map(|found| found.target);
        targets.any(|target| target.file == review.index.file && target.kind == TargetKind::Method(index.position))
    })
}
