//! Everything that the parser can say, by rule. A `Span` among the fields is shown as the source that it covers.

use std::fmt::{self, Formatter};

use bumpalo::Bump;

use crate::limits::NESTING;
use crate::{Diagnostic, Span, excerpt};

crate::messages! {
    pub(crate) enum SyntaxError<'a>: Show(str);

    ParsingFailed {
        Expected { what: &'a str, found: Span } => "expected {what}, but found `{found}`";
        LineEnds { what: &'a str, last: Span } =>
            "expected {what} after `{last}`, but the line ends", "a statement cannot continue on the next line";
        UnclosedBracket => "this bracket is never closed", "add `)`; a statement cannot continue on the next line";
        EmptyExpression => "the expression is empty", "try `1 + 2`";
        ExpressionContinues => "an expression cannot continue on the next line", "write it on one line";
        ThenWithoutElse => "this `then` has no `else`", "write `condition then a else b`, or use `if` with a block";
        NumberTooLarge => "this number is too large", "the largest Number is about 1.8e308; infinity is `1 / 0`";
        InexactHexadecimal => "a Number cannot hold all the digits of this whole number",
            "it has 53 bits, so the largest mask is `0x1FFFFFFFFFFFFF`";
        NumberTooSmall => "this number is too small", "the smallest Number above 0 is about 5e-324";

        BlockMissing => "this line needs a block below it", "indent the lines that belong to it by one more level";
        CaseAfterElse => "no case can follow `else`", "make `else` the last case";
        ElseWithoutIf =>
            "this `else` follows no `if`", "indent it like its `if`; below `if subject is`, like the other cases";
        CodeAfterElse => "`else` takes a block", "move this to the next line and indent it, or write `else if`";
        ThenAfterIf => "`if` takes no `then`",
            "put the block on indented lines below; a value on one line is `condition then a else b`";
        LocalWithoutValue { declared: Span } =>
            "a local needs a value, and takes no type", "write `{declared} = ...`; the value gives it its type";
        LoopTakenApart => "a loop gives its value to one name", "name it, and take that apart on a later line";
        PropertyAsValue => "`for any` starts a property, which gives no value",
            "a plain `for` that ends a Boolean method says whether any round is true";
        NotAssignable => "only a name, a member or an element can be assigned", "to compare two values, write `is`";
        SourcesWithoutNames { sources: usize } => "this loop has {sources} sources, but not as many names",
            "give each source a name, or put the values in brackets to make them one list";

        DefaultAfterConstraint => "a constraint cannot hold `=`",
            "a default comes first, as in `count = 1 with value > 0`; to compare, write `is`";
        DotAfterConversion { target: Span } =>
            "a dot cannot follow the type of a conversion", "put the conversion in brackets: `(... to {target}).`";
        TupleOfOne { only: Span } =>
            "a tuple type needs at least two types", "write `{only}`, or `List({only})` for a list";
        MisplacedConstraint => "a constraint cannot stand here",
            "it belongs to a member, a parameter or a result, or to the elements of their `List` or `Dictionary`";
        RoundingInDictionary => "the elements of a dictionary cannot be rounded",
            "use a type of your own, with the `Step` on its member";
        SecondStep => "a constraint can have only one `Step`", "remove one";
        InvalidStep => "a step must be a literal number above 0", "for example `Step 0.01`";
        InvalidBits => "a Number has either 32 or 64 bits";

        // Slips and habits from other languages, which `habits.rs` recognises.
        Lacks { word: &'a str, instead: &'a str } => "Strict has no `{word}`", "{instead}";
        UnknownSymbol { symbol: &'a str } => "Strict has no `{symbol}`";
        Increment { target: Span } => "Strict has no `++`", "write `{target} = {target} + 1`, or `{target}.Increment`";
        CompoundAssignment { target: Span, operator: &'a str } =>
            "Strict has no `{operator}=`", "write `{target} = {target} {operator} ...`";
        Decrement => "Strict has no `--`", "write `count = count - 1`, or `count.Decrement`";
        Comment => "Strict has no comments", "remove it; say it with a name or a test line instead";
        CommentOrQuotient =>
            "Strict has no comments, and no `//`", "remove a comment; to divide and round down, write `a.Quotient(b)`";
        Semicolon => "Strict has no semicolons", "remove it; each statement takes one line";
        Brace => "Strict has no braces", "a block is indented; a dictionary is `Dictionary((\"a\", 1), (\"b\", 2))`";
        SquareIndex =>
            "Strict has no square brackets", "an element is `items(0)`, and a list type `Numbers` or `List(Number)`";
        SquareList =>
            "Strict has no square brackets", "a list is `(1, 2)`, and an empty one its type, such as `Numbers`";
        FinalColon => "a line does not end in a colon", "remove it; the indented lines below are the block";
        Slice => "Strict has no slices with `:`",
            "write `items.Slice(start, count)`, `.Take(count)`, `.Skip(count)` or `.Reverse`";
        Backslash => "a statement cannot continue on the next line", "give a part of it a name with `let`";
        SingleQuotes => "a text stands in double quotes", "write `\"a\"`, also for a single character";
        TypographicQuotes => "these are typographic quotes", "write straight ones: `\"text\"`";
        TypographicDash => "this is a typographic dash", "write the minus sign `-`";
        NoBreakSpace => "this is a no-break space (U+00A0)", "replace it with an ordinary space";
        OddCharacter { character: char } => "the character {character} can only stand in a text", "remove it";
        UnclosedText => "this text is never closed", "end it with `\"`; a line break in it is `\\n`";
        TripleQuotes => "Strict has no triple quotes", "a method's tests describe it; a line break in a text is `\\n`";
        PrefixedText => "a text takes no prefix", "join the parts with `+`: `\"Hello \" + name`";
        MalformedNumber { written: Span } => "`{written}` is not a number",
            "numbers are written like `1000`, `7.25`, `3e8` and `0xFF`, and a name starts with a letter";
        MalformedName { written: Span } => "`{written}` is not a name: names have only ASCII letters and digits";
        SnakeCase { written: Span, better: &'a str } =>
            "`{written}` is not a name: names have only ASCII letters and digits", "write `{better}`";
        Underscore => "`_` is not a name", "a loop needs no name, as in `for 3`, and `ignore(call)` drops a value";
        BracketedNames => "the names of locals take no brackets", "write `let first, second = pair`";
        SeveralTargets => "a line assigns only one name",
            "new names are declared like `let first, second = pair`; to swap, keep one value in a `let`";
        EmptyBrackets => "Strict has no empty `()`",
            "a method without arguments has no brackets; an empty list is its type, such as `Numbers`";
        UnopenedBracket => "this `)` closes no bracket", "remove it, or add its `(`";
        TrailingComma => "nothing follows this comma", "remove it; `(8)` is already a list of one";
        CommaInDeclaration => "a comma needs brackets around it", "declare each name on a line of its own";
        CommaInCase => "a comma needs brackets around it", "a case for several values is `1 or 2 then ...`";
        CommaWithoutBrackets => "a comma needs brackets around it", "a list is `(1, 2)`";
        TrailingDot => "a name or digits must follow this dot", "write `5` or `5.0`";
        NumberAfterDot => "a name must follow a dot", "read an element by its position: `pair(0)`";
        LeadingDot => "a number starts with a digit", "write `0.5`";
        ForeignTypeArguments => "type arguments stand in round brackets", "write `List(Number)`, or `Numbers`";
        AssignmentAsValue => "`=` assigns, and cannot stand here", "to compare, write `is`";
        BareIn => "`in` alone is not an operator", "write `element is in list`";
        NotIn => "`not in` is not an operator", "write `is not in`";
        InlineIf => "`if` cannot stand inside a line", "choose a value with `condition then a else b`";
        InlineFor => "`for` cannot stand inside a line",
            "name the loop first: `let lengths = for word in words`, with its block below";
        InlineReturn => "`return` cannot stand inside a line", "move it to the next line and indent it";
        RangeWithTo => "`to` converts to a type", "a range is `Range(start, end)`";
        WithBlock => "`with` opens no block", "a file needs no opening or closing: `File(path).ReadLines`";
        LetMut => "Strict has no `let mut`", "write `mutable name = ...`";
        TypedLocal { name: Span } => "a local takes no type", "write `let {name} = ...`; the value gives it its type";
        LoopOfThreeParts => "Strict has no loop of three parts", "write `for 10` or `for step in Range(1, 10)`";
        ForeignElementLoop => "a loop is not written this way", "write `for item in items`";
        ForeignCountingLoop =>
            "a loop is not written this way", "write `for step in Range(1, 10)`, which stops before 10";
        BracketedLoopNames => "a loop is not written this way", "the names take no brackets: `for key, count in table`";
        MemberInMethod => "a member cannot be declared inside a method", "move it to the top of the file, unindented";
        LetOutsideMethod => "`let` belongs inside a method", "a type's value is a `constant`";
        CodeOutsideMethod => "this code stands outside any method",
            "indent it below a method's header; a program starts in the method `Run`";
    }
    InvalidIndentation {
        IndentedWithoutMethod => "this line is indented, but no method begins above it", "start it in the first column";
        IndentedBelowMember => "this line is indented, but a member has no body",
            "members and method headers start in the first column, and a member takes one line";
        IndentedBelowOneLiner => "this line is indented, but the method above ends with its `=` line",
            "remove `= ...` from the header to give the method a body";
        IndentedByNoBreakSpaces { wanted: Blanks } =>
            "this line is indented with no-break spaces (U+00A0)", "indent it by {wanted}";
        MixedIndentation { wanted: Blanks } => "this line's indentation mixes tabs and spaces", "indent it by {wanted}";
        TabsAmongSpaces { wanted: Blanks } =>
            "this line is indented with tabs, but the lines above it with spaces", "indent it by {wanted}";
        SpacesAmongTabs { wanted: Blanks } =>
            "this line is indented with spaces, but the lines above it with tabs", "indent it by {wanted}";
        BetweenLevels { found: Blanks, level: Blanks, wanted: Blanks } =>
            "this line is indented by {found}, but a level here is {level}", "indent it by {wanted}";
        IndentedTooDeep { wanted: Blanks } => "this line is indented deeper than its block",
            "indent it by {wanted}; only `if`, `else` and `for` open a block, one level deep, and no statement has a \
             second line";
    }
    CannotUseKeywordsAsName {
        KeywordAsName { word: Span } =>
            "`{word}` is a keyword, so it cannot be a name", "choose another name, such as `{word}Value`";
        IsDefined => "`is` cannot be defined", "it always compares by value, member by member";
        ToWithoutType => "`to` is a keyword, and must be followed by a type alone",
            "a conversion is written `to Text`; any other method needs another name";
    }
    MembersMustComeBeforeMethods {
        MemberBelowMethod { member: Span, method: Span, line: usize } =>
            "the member `{member}` stands below a method", "move it above `{method}` in line {line}";
    }
    ParameterMustNotBeMutableReturnTheChangedValue {
        MutableParameter { name: Span } => "the parameter `{name}` cannot be mutable",
            "parameters never change: copy it into a `mutable` local, and return the changed value";
    }
    LimitExceeded {
        NestedTooDeep { what: &'a str } =>
            "{what} are nested more than {NESTING} deep", "give the inner part a name with `let`";
        BlocksTooDeep => "blocks are nested more than {NESTING} deep", "move the inner part into a method of its own";
    }
}

/// For a symbol or a word that other languages have within a line.
pub(crate) fn lacked_in_line(word: &str) -> Option<SyntaxError<'_>> {
    let instead = match word {
        "==" => "compare with `is`",
        "!=" | "<>" | "~=" | "≠" => "compare with `is not`",
        "≤" => "write `<=`",
        "≥" => "write `>=`",
        "&&" | "&" => "write `and`, which on Numbers works bit by bit",
        "||" | "|" => "write `or`, which on Numbers works bit by bit",
        "!" | "~" => "write `not`",
        "**" => "a power is `a ^ b`",
        "<<" | ">>" => "multiply or divide by a power of two: `a * 2 ^ b`",
        "++" => "`+` adds numbers and joins texts and lists; to count up, write `count = count + 1`",
        ":=" => "declare with `let name = ...`, and assign with `=`",
        "::" => "a type's methods and constants follow a dot: `Text.Combine(parts)`",
        ".." => "a range is `Range(start, end)`, and `+` joins texts",
        "=>" => "there are no lambdas: use a `for` loop; a one-line method is `Area = ...`, a case `1 then ...`",
        "->" => "a type follows its name after a space, as in `Area(width Number) Number`",
        "?" => "choose a value with `condition then a else b`; an optional type is `Text or None`",
        ":" => "a type follows its name after a space (`width Number`), and an argument is named with `=`",
        "×" | "·" => "multiply with `*`",
        "÷" => "divide with `/`",
        "$" => "names take no prefix, and `+` builds texts: `\"Hello \" + name`",
        "__init__" => "remove it; the `has` lines, in order, are the constructor's parameters",
        "__str__" | "__repr__" => "name the method `to Text`",
        "as" => "convert with `to`: `count to Text`",
        "mod" => "the remainder is `a % b`",
        "do" => "remove it; the indented lines are the block",
        "instanceof" => "write `found is Text`",
        _ => return None,
    };
    Some(SyntaxError::Lacks { word, instead })
}

/// For a word that other languages put before a value.
pub(crate) fn lacked_prefix(word: &str) -> Option<SyntaxError<'_>> {
    let instead = match word {
        "new" => "the type's name constructs a value: `Account(50)`",
        "lambda" => "use a loop, or pass a value that implements a trait",
        _ => return None,
    };
    Some(SyntaxError::Lacks { word, instead })
}

/// For a word that starts a statement in other languages.
pub(crate) fn lacked_statement(word: &str) -> Option<SyntaxError<'_>> {
    let instead = match word {
        "while" | "until" | "loop" | "repeat" | "do" => "write `for as long as condition`",
        "foreach" => "write `for item in items`",
        "elif" | "elsif" | "elseif" => "write `else if`",
        "switch" | "match" | "when" | "case" => "write `if subject is`, and below it cases such as `1 then \"one\"`",
        "var" | "local" | "auto" => "write `mutable name = ...`, or `let name = ...` if it never changes",
        "const" | "val" | "final" => "write `let name = ...` or `constant name = ...`",
        "try" | "catch" | "except" | "finally" => "an error is a value: write `if result is Error`",
        "throw" | "raise" => "an error is a value: write `return Error(\"Name\")`",
        "assert" => "a Boolean on a line of its own is an assertion, and at the top of a method a test",
        "print" | "println" | "puts" | "echo" => "write `logger.Log(...)`",
        "del" => "write `table.Remove(key)` or `items.Remove(element)`",
        "global" | "nonlocal" => "methods share values through members, parameters and results",
        "import" => "remove the line; types are found by their names",
        "yield" => "the last line of a loop that ends the method gives each element",
        "def" | "fn" | "func" | "function" => "a method starts in the first column, with its name",
        _ => return None,
    };
    Some(SyntaxError::Lacks { word, instead })
}

/// For a word that starts a declaration in other languages.
pub(crate) fn lacked_declaration(word: &str) -> Option<SyntaxError<'_>> {
    let instead = match word {
        "def" | "fn" | "func" | "fun" | "function" | "void" | "static" => {
            "a method starts with its name, as in `Area(width Number) Number`"
        }
        "public" | "private" | "pub" => "a capitalised name is public, and a lower-case one private",
        "import" | "using" | "use" | "require" => "remove the line; types are found by their names",
        "implement" | "implements" | "extends" => {
            "a type implements a trait, or takes on another type's methods, by a member: `has Shape`"
        }
        "class" | "struct" | "interface" | "enum" => "remove the line; the file is the type, and has its name",
        "package" | "namespace" | "module" => "remove the line; the folder is the package",
        "var" | "val" | "const" => "a member starts with `has`, `mutable` or `constant`",
        "let" => return Some(SyntaxError::LetOutsideMethod),
        _ => return None,
    };
    Some(SyntaxError::Lacks { word, instead })
}

impl SyntaxError<'_> {
    /// The error at a place in the text.
    #[cold]
    pub fn at<'a>(self, span: Span, text: &str, arena: &'a Bump) -> &'a Diagnostic<'a> {
        let (message, hint) = self.wording(text);
        let hint = hint.map(|hint| &*arena.alloc_str(&hint));
        arena.alloc(Diagnostic { rule: self.rule(), span, message: arena.alloc_str(&message), hint })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Blanks {
    pub count: usize,
    pub blank: u8,
}

trait Show {
    fn show(&self, text: &str, out: &mut Formatter) -> fmt::Result;
}

impl Show for &str {
    fn show(&self, _: &str, out: &mut Formatter) -> fmt::Result {
        out.write_str(self)
    }
}

impl Show for usize {
    fn show(&self, _: &str, out: &mut Formatter) -> fmt::Result {
        write!(out, "{self}")
    }
}

impl Show for char {
    fn show(&self, _: &str, out: &mut Formatter) -> fmt::Result {
        write!(out, "U+{:04X}", u32::from(*self))
    }
}

impl Show for Span {
    fn show(&self, text: &str, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}", excerpt(self.text(text)))
    }
}

impl Show for Blanks {
    fn show(&self, _: &str, out: &mut Formatter) -> fmt::Result {
        let unit = if self.blank == b'\t' { "tab" } else { "space" };
        write!(out, "{} {unit}{}", self.count, if self.count == 1 { "" } else { "s" })
    }
}
