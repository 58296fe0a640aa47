//! Errors in a method's tests.

use strict_syntax::Rule;

use crate::explanation::{Example, Explanation};

pub(super) const RULES: &[(Rule, Explanation)] = &[
    (
        Rule::MethodMustHaveTest,
        Explanation {
            text: "A method with a result starts with at least one test: a Boolean line that names no parameter and no\n\
                   member of the instance. `Run`, `for`, `slow` and `Name = expression` methods are exempt.\n\
                   `--allow-untested` lifts the rule, for code being ported.",
            wrong: Example::Files(&[("Square", "has side Number\nArea Number\n\tside * side")]),
            right: Example::Files(&[("Square", "has side Number\nArea Number\n\tSquare(3).Area is 9\n\tside * side")]),
        },
    ),
    (
        Rule::ImplementationNotFound,
        Explanation {
            text: "The method has no code below its tests. That is the first step of writing one, and `strict test`\n\
                   says so until the code is there.",
            wrong: Example::Files(&[("Square", "has side Number\nArea Number\n\tSquare(3).Area is 9")]),
            right: Example::Files(&[("Square", "has side Number\nArea Number\n\tSquare(3).Area is 9\n\tside * side")]),
        },
    ),
    (
        Rule::TestBelowCode,
        Explanation {
            text: "A test stands among the method's code, where it would run on every call. Tests come first.",
            wrong: Example::Files(&[(
                "Square",
                "has side Number\nArea Number\n\tlet area = side * side\n\tSquare(3).Area is 9\n\tarea",
            )]),
            right: Example::Files(&[("Square", "has side Number\nArea Number\n\tSquare(3).Area is 9\n\tside * side")]),
        },
    ),
    (
        Rule::UnknownRule,
        Explanation {
            text: "`rejects` names a rule that does not exist. `strict explain` lists them all.",
            wrong: Example::Files(&[(
                "Square",
                "\
has side Number
Area Number
	Square(3).Area is 9
	rejects WrongType
		Square(\"three\")
	side * side",
            )]),
            right: Example::Files(&[(
                "Square",
                "\
has side Number
Area Number
	Square(3).Area is 9
	rejects TypeMismatch
		Square(\"three\")
	side * side",
            )]),
        },
    ),
];
