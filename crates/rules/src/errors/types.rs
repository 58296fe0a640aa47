//! Errors in the types and the use of values.

use strict_syntax::Rule;

use crate::explanation::{Example, Explanation};

pub(super) const RULES: &[Explanation] = &[
    Explanation {
        rule: Rule::TypeMismatch,
        text: "An argument, an operand, a condition, an assignment or a branch has a type that does not fit.\n\
               Numbers, Texts and Booleans convert into each other only with `to`. Brackets around a single value\n\
               make a list.",
        wrong: Example::Files(&[("Entry", "has text\nIsZero = text is 0")]),
        right: Example::Files(&[("Entry", "has text\nIsZero = text to Number is 0")]),
    },
    Explanation {
        rule: Rule::MeaningIsUnclear,
        text: "The line can be read in two ways that both compile and differ, such as brackets that could group or\n\
               make a list of one. The hint has a spelling for each.",
        wrong: Example::Files(&[("Greeting", "Run(text)\n\tlogger.Log(\"Hi \" + (text.Upper))")]),
        right: Example::Files(&[("Greeting", "Run(text)\n\tlogger.Log(\"Hi \" + text.Upper)")]),
    },
    Explanation {
        rule: Rule::ReturnTypeMismatch,
        text: "The last line, or a `return`, does not give the type that the method's header declares.",
        wrong: Example::Files(&[("Score", "has number\nShown Text\n\tScore(3).Shown is \"6\"\n\tnumber * 2")]),
        right: Example::Files(&[(
            "Score",
            "has number\nShown Text\n\tScore(3).Shown is \"6\"\n\t(number * 2) to Text",
        )]),
    },
    Explanation {
        rule: Rule::ResultTypeMustBeDeclared,
        text: "The type of `Name = expression` is inferred from the expression, so it cannot call itself. Write the\n\
               result type, with tests and code below it.",
        wrong: Example::Files(&[("Factorial", "Of(number) = number < 2 then 1 else number * Of(number - 1)")]),
        right: Example::Files(&[(
            "Factorial",
            "Of(number) Number\n\tOf(4) is 24\n\tnumber < 2 then 1 else number * Of(number - 1)",
        )]),
    },
    Explanation {
        rule: Rule::NotIterable,
        text: "A loop visits a number, a range, a list, a text, a dictionary, an enum, or a type with a `for`\n\
               method. To repeat while a condition holds, write `for as long as`.",
        wrong: Example::Files(&[("Halving", "Run\n\tmutable rest = 8\n\tfor rest > 1\n\t\trest = rest / 2")]),
        right: Example::Files(&[(
            "Halving",
            "Run\n\tmutable rest = 8\n\tfor as long as rest > 1\n\t\trest = rest / 2",
        )]),
    },
    Explanation {
        rule: Rule::ArgumentMissing,
        text: "A parameter without a default, or a member without an empty value, was given no argument.",
        wrong: Example::Files(&[("Label", "has text\nPlain = text.Replace(\"_\")")]),
        right: Example::Files(&[("Label", "has text\nPlain = text.Replace(\"_\", \" \")")]),
    },
    Explanation {
        rule: Rule::TooManyArguments,
        text: "A call has more arguments than the method has parameters, or gives one parameter twice.",
        wrong: Example::Files(&[("Label", "has text\nPlain = text.Replace(\"_\", \" \", \"-\")")]),
        right: Example::Files(&[("Label", "has text\nPlain = text.Replace(\"_\", \" \")")]),
    },
    Explanation {
        rule: Rule::AssignmentNeedsMutableVariable,
        text: "Only a `mutable` local or member can be assigned, or have an element assigned. A parameter never\n\
               changes: copy it into a `mutable` local.",
        wrong: Example::Files(&[("Counter", "Run\n\tconstant count = 1\n\tcount = count + 1\n\tlogger.Log(count)")]),
        right: Example::Files(&[("Counter", "Run\n\tmutable count = 1\n\tcount = count + 1\n\tlogger.Log(count)")]),
    },
    Explanation {
        rule: Rule::MutatingCallNeedsMutableVariable,
        text: "A call that changes the variable it is made on needs that variable to be `mutable`.",
        wrong: Example::Files(&[("Basket", "Run\n\tconstant items = (1, 2)\n\titems.Add(3)\n\tlogger.Log(items)")]),
        right: Example::Files(&[("Basket", "Run\n\tmutable items = (1, 2)\n\titems.Add(3)\n\tlogger.Log(items)")]),
    },
    Explanation {
        rule: Rule::ParameterMustNotBeMutableReturnTheChangedValue,
        text: "A method cannot change its caller's values. Return the changed value: its memory is reused when the\n\
               old one is dead.",
        wrong: Example::Files(&[("Padding", "Pad(mutable numbers)\n\tnumbers.Add(0)")]),
        right: Example::Files(&[("Padding", "Padded(numbers) = numbers + 0")]),
    },
    Explanation {
        rule: Rule::ResultMustBeUsed,
        text: "A line gives a value that nothing takes. Values never change in place, so such a line does nothing.\n\
               Keep the value, or drop it with `ignore(...)`.",
        wrong: Example::Files(&[("Greeting", "Run\n\tconstant name = \"Ann\"\n\tname.Upper\n\tlogger.Log(name)")]),
        right: Example::Files(&[("Greeting", "Run\n\tconstant name = \"Ann\"\n\tlogger.Log(name.Upper)")]),
    },
    Explanation {
        rule: Rule::ElseBranchMissing,
        text: "An `if` that ends a method gives its result, so it needs an `else`. Only in a loop may it filter\n\
               without one.",
        wrong: Example::Files(&[(
            "Sign",
            "Word(number) Text\n\tWord(-1) is \"minus\"\n\tif number < 0\n\t\t\"minus\"",
        )]),
        right: Example::Files(&[(
            "Sign",
            "\
Word(number) Text
	Word(-1) is \"minus\"
	if number < 0
		\"minus\"
	else
		\"plus\"",
        )]),
    },
];
