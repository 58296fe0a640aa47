//! Errors in the text and the form of a file.

use strict_syntax::Rule;

use crate::explanation::{Example, Explanation};

pub(super) const RULES: &[Explanation] = &[
    Explanation {
        rule: Rule::ParsingFailed,
        text: "A line does not parse. A statement takes one line, and there are no comments and no empty brackets.\n\
               For habits from other languages, such as `==`, the message shows the Strict way.",
        wrong: Example::Files(&[("Counter", "has number\nIsZero = number == 0")]),
        right: Example::Files(&[("Counter", "has number\nIsZero = number is 0")]),
    },
    Explanation {
        rule: Rule::InvalidIndentation,
        text: "A block is indented one level deeper than its header, by tabs or by one number of spaces throughout\n\
               the method. Only methods, `if`, `else`, `for` and compile tests open a block.",
        wrong: Example::Files(&[("Greeting", "Run\n\tlogger.Log(\"Hello\")\n\t\tlogger.Log(\"Goodbye\")")]),
        right: Example::Files(&[("Greeting", "Run\n\tlogger.Log(\"Hello\")\n\tlogger.Log(\"Goodbye\")")]),
    },
    Explanation {
        rule: Rule::InvalidEncoding,
        text: "The file holds bytes that are not text. Save it as UTF-8.",
        wrong: Example::Command("printf 'constant Drink = \"caf\\351\"\\n' > Menu.strict"),
        right: Example::Files(&[("Menu", "constant Drink = \"café\"")]),
    },
    Explanation {
        rule: Rule::InvalidTypeName,
        text: "A file's name is the name of its type: a capital letter, then only ASCII letters and digits.",
        wrong: Example::Files(&[("bank_account", "has Balance Number")]),
        right: Example::Files(&[("BankAccount", "has Balance Number")]),
    },
    Explanation {
        rule: Rule::FileUnreadable,
        text: "The system refuses to read the file, and the message says why. Mostly its permissions are the cause.",
        wrong: Example::Command("echo 'has Balance Number' > Account.strict && chmod a-r Account.strict"),
        right: Example::Files(&[("Account", "has Balance Number")]),
    },
    Explanation {
        rule: Rule::FileUnwritable,
        text: "`strict format` or a fix cannot write the file, which stays as it was. The message says why.",
        wrong: Example::Command("echo 'has  Balance Number' > Account.strict && chmod a-w Account.strict"),
        right: Example::Files(&[("Account", "has Balance Number")]),
    },
    Explanation {
        rule: Rule::MembersMustComeBeforeMethods,
        text: "A file lists all its members and constants first, and its methods after them.",
        wrong: Example::Files(&[("Square", "Area = side * side\nhas side Number")]),
        right: Example::Files(&[("Square", "has side Number\nArea = side * side")]),
    },
    Explanation {
        rule: Rule::CannotUseKeywordsAsName,
        text: "These words are reserved: `has constant let mutable if else then for with return is in to and or xor\n\
               not from true false`.",
        wrong: Example::Files(&[("Letter", "has from Text")]),
        right: Example::Files(&[("Letter", "has Sender Text")]),
    },
    Explanation {
        rule: Rule::NameAlreadyDeclared,
        text: "A member, a local, or a method with the same parameter types is declared twice. A local may not\n\
               repeat a parameter or another local, also one of a block around it. To change a local, declare it\n\
               `mutable`.",
        wrong: Example::Files(&[("Counter", "Run\n\tconstant count = 1\n\tconstant count = 2\n\tlogger.Log(count)")]),
        right: Example::Files(&[("Counter", "Run\n\tmutable count = 1\n\tcount = 2\n\tlogger.Log(count)")]),
    },
    Explanation {
        rule: Rule::LimitExceeded,
        text: "A source is larger than 16 MB, brackets or blocks nest more than 200 deep, or generics are\n\
               instantiated more than 64 deep. The message names the limit, of which there are a few more that only\n\
               generated code meets.",
        wrong: Example::Files(&[("Nest", "Depth(generic) Number\n\tDepth(1) is 1\n\tDepth((generic, generic)) + 1")]),
        right: Example::Files(&[("Nest", "Twice(generic) Generics\n\tTwice(1) is (1, 1)\n\t(generic, generic)")]),
    },
    Explanation {
        rule: Rule::PrimitiveMismatch,
        text: "Only a method of the base library may end in `primitive`, and it must name an operation of the\n\
               runtime with the same parameters and result.",
        wrong: Example::Files(&[("Rounding", "Down(number) Number\n\tDown(1.5) is 1\n\tprimitive NumberFloor")]),
        right: Example::Files(&[("Rounding", "Down(number) Number\n\tDown(1.5) is 1\n\tnumber.Floor")]),
    },
];
