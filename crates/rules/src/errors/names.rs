//! Errors in finding what a name means.

use strict_syntax::Rule;

use crate::explanation::{Example, Explanation};

pub(super) const RULES: &[Explanation] = &[
    Explanation {
        rule: Rule::TypeNotFound,
        text: "No file in the folder, the base types, the project or the bundled packages has this name. A member\n\
               or parameter without a written type takes its name, capitalised, as its type.",
        wrong: Example::Files(&[("Square", "has Side")]),
        right: Example::Files(&[("Square", "has Side Number")]),
    },
    Explanation {
        rule: Rule::AmbiguousType,
        text: "Two files of this name are equally near. In a declaration, choose one with its folder.",
        wrong: Example::Files(&[
            ("Map", "has Home Point"),
            ("Flat/Point", "has X Number"),
            ("Space/Point", "has Z Number"),
        ]),
        right: Example::Files(&[
            ("Map", "has Home Flat/Point"),
            ("Flat/Point", "has X Number"),
            ("Space/Point", "has Z Number"),
        ]),
    },
    Explanation {
        rule: Rule::NameNotFound,
        text: "A bare name is no local, parameter, member, method or type here. A local ends with its block, and a\n\
               test sees no parameter.",
        wrong: Example::Files(&[("Square", "has side Number\nArea = side * sied")]),
        right: Example::Files(&[("Square", "has side Number\nArea = side * side")]),
    },
    Explanation {
        rule: Rule::MethodNotFound,
        text: "The value before the dot has no member or method of this name, and neither have its members.",
        wrong: Example::Files(&[("Label", "has text\nSize = text.Lenght")]),
        right: Example::Files(&[("Label", "has text\nSize = text.Length")]),
    },
    Explanation {
        rule: Rule::AssignedNameIsNeverRead,
        text: "Assigning an unknown name declares it. If nothing then reads it, the name is most likely mistyped.",
        wrong: Example::Files(&[("Counter", "Run\n\tmutable count = 1\n\tcuont = count + 1\n\tlogger.Log(count)")]),
        right: Example::Files(&[("Counter", "Run\n\tmutable count = 1\n\tcount = count + 1\n\tlogger.Log(count)")]),
    },
    Explanation {
        rule: Rule::ConstantUsesItself,
        text: "A constant's value depends on itself, directly or through other constants and methods.",
        wrong: Example::Files(&[("Paper", "constant Width = Height / 2\nconstant Height = Width * 2")]),
        right: Example::Files(&[("Paper", "constant Width = 210\nconstant Height = Width * 2")]),
    },
    Explanation {
        rule: Rule::TypeContainsItself,
        text: "A type stores itself, so no value of it could end. It may do so through a list, a dictionary, a\n\
               trait or `or None`.",
        wrong: Example::Files(&[("Link", "has Label Text\nhas Next Link")]),
        right: Example::Files(&[("Link", "has Label Text\nhas Next Link or None")]),
    },
    Explanation {
        rule: Rule::TraitNotImplemented,
        text: "A type with a trait as a bare member defines only some of the trait's methods, or one with other\n\
               parameters or another result.",
        wrong: Example::Files(&[
            ("Square", "has Shape\nhas side Number\nArea = side * side"),
            ("Shape", "Area Number\nPerimeter Number"),
        ]),
        right: Example::Files(&[
            ("Square", "has Shape\nhas side Number\nArea = side * side\nPerimeter = side * 4"),
            ("Shape", "Area Number\nPerimeter Number"),
        ]),
    },
];
