//! Errors in a method's tests.

use strict_syntax::Rule;

use crate::explanation::{Example, Explanation};

pub(super) const RULES: &[Explanation] = &[
    Explanation {
        rule: Rule::MethodMustHaveTest,
        text: "A method with a result starts with at least one test: a Boolean line that names no parameter and no\n\
               member of the instance. `Run`, `for`, `slow` and `Name = expression` methods are exempt.\n\
               `--allow-untested` lifts the rule, for code being ported.",
        wrong: Example::Files(&[("Square", "has side Number\nArea Number\n\tside * side")]),
        right: Example::Files(&[("Square", "has side Number\nArea Number\n\tSquare(3).Area is 9\n\tside * side")]),
    },
    Explanation {
        rule: Rule::ImplementationNotFound,
        text: "The method has no code below its tests. That is the first step of writing one, and `strict test`\n\
               says so until the code is there.",
        wrong: Example::Files(&[("Square", "has side Number\nArea Number\n\tSquare(3).Area is 9")]),
        right: Example::Files(&[("Square", "has side Number\nArea Number\n\tSquare(3).Area is 9\n\tside * side")]),
    },
    Explanation {
        rule: Rule::TestBelowCode,
        text: "A test stands among the method's code, where it would run on every call. Tests come first.",
        wrong: Example::Files(&[(
            "Square",
            "has side Number\nArea Number\n\tlet area = side * side\n\tSquare(3).Area is 9\n\tarea",
        )]),
        right: Example::Files(&[("Square", "has side Number\nArea Number\n\tSquare(3).Area is 9\n\tside * side")]),
    },
    Explanation {
        rule: Rule::TestOrCodeIsUnclear,
        text: "Lines that need no input from a call are tests, down to the last Boolean one. These could also be\n\
               meant to run on each call: they touch the outside without calling their method, or a `return` can\n\
               skip them. Lines below `for 1` are always a test, and an `if` that returns an error is always code.",
        wrong: Example::Files(&[("Report", "Run\n\tFile(\"sales.txt\").Exists\n\tlogger.Log(\"found\")")]),
        right: Example::Files(&[(
            "Report",
            "Run\n\tif not File(\"sales.txt\").Exists\n\t\treturn AssertionFailed\n\tlogger.Log(\"found\")",
        )]),
    },
    Explanation {
        rule: Rule::TestCannotFail,
        text: "A test asks for the type of a value that can have only one. `is Counter` does not compare with the\n\
               default instance, so it would pass whatever the code gives.",
        wrong: Example::Files(&[(
            "Counter",
            "has Count = 0\nReset Counter\n\tCounter(5).Reset is Counter\n\tCounter(0)",
        )]),
        right: Example::Files(&[(
            "Counter",
            "has Count = 0\nReset Counter\n\tCounter(5).Reset is Counter(0)\n\tCounter(0)",
        )]),
    },
    Explanation {
        rule: Rule::UnknownRule,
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
];
