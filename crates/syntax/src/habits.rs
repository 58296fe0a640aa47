//! Recognises habits from other languages in a line that failed, and shows the Strict way.

use crate::ast::{Body, Method, TypeKind};
use crate::lexer::TokenKind;
use crate::parser::Parser;
use crate::{Diagnostic, Span};

type Explanation<'a> = Option<&'a Diagnostic<'a>>;

const NO_COMMENTS: &str = "remove it; say it with a name or a test line instead";
const ONE_NAME: &str = "give each name its own line, as in `let first = pair(0)`; to swap, keep one value in a `let`";
const HEADER: &str = "a method starts with its name, as in `Area(width Number) Number`";
const TYPE_AFTER_NAME: &str = "a type follows its name after a space, as in `Area(width Number) Number`";

/// Why the parser's current token cannot stand where it does.
pub(crate) fn explain_token<'a>(parser: &Parser<'a>) -> Explanation<'a> {
    use TokenKind::*;
    let (span, before) = (parser.token.span, parser.previous.span);
    let (written, quoted) = (span.text(parser.text), parser.quote(span));
    let fail = |span, message: &str, hint: &str| Some(parser.fail(span, message, hint));
    match (parser.previous.kind, parser.token.kind) {
        (_, Foreign) => Some(foreign_symbol(parser)),
        (_, UnclosedText) => fail(span, "this text is never closed", "end it with `\"`; a line break in it is `\\n`"),
        (_, MalformedNumber) => {
            let hint = "numbers are decimal, as in `1000`, `7.25` and `3e8`, and a name starts with a letter";
            fail(span, &format!("`{quoted}` is not a number"), hint)
        }
        (_, MalformedName) if written == "__init__" => fail(
            span,
            "Strict has no `__init__`",
            "remove it; the `has` lines, in order, are the constructor's parameters",
        ),
        (_, MalformedName) if matches!(written, "__str__" | "__repr__") => {
            fail(span, &format!("Strict has no `{written}`"), "name the method `to Text`")
        }
        (_, MalformedName) if written == "_" => {
            fail(span, "`_` is not a name", "a loop needs no name, as in `for 3`, and `ignore(call)` drops a value")
        }
        (Text, Text) if before.text(parser.text) == "\"\"" && before.end == span.start => fail(
            before.to(span),
            "Strict has no triple quotes",
            "a method's tests describe it; a line break in a text is `\\n`",
        ),
        (Let | Mutable, Open) => fail(span, "a line declares only one name", ONE_NAME),
        (_, MalformedName) => {
            let message = format!("`{quoted}` is not a name: names have only ASCII letters and digits");
            let usable = written.is_ascii() && written.contains(char::is_alphabetic) && written.len() < 60;
            fail(span, &message, &if usable { format!("write `{}`", camel_case(written)) } else { String::new() })
        }
        (Open, Close) => {
            let hint = "a method without arguments has no brackets; an empty list is its type, such as `Numbers`";
            fail(before.to(span), "Strict has no empty `()`", hint)
        }
        (Comma, Close) => fail(before, "nothing follows this comma", "remove it; `(8)` is already a list of one"),
        (Minus, End) if parser.text[..before.end as usize].ends_with("--") => {
            let both = Span { start: before.start - 1, end: before.end };
            fail(both, "Strict has no `--`", "write `count = count - 1`, or `count.Decrement`")
        }
        (Dot, End) if parser.text[..before.end as usize].trim_end_matches('.').ends_with(char::is_numeric) => {
            fail(before, "a name or digits must follow this dot", "write `5` or `5.0`")
        }
        (Dot, Number) => fail(span, "a name must follow a dot", "read an element by its position: `pair(0)`"),
        (_, Dot) if parser.next_kind() == Number => fail(span, "a number starts with a digit", "write `0.5`"),
        (Name, Less) => fail(span, "type arguments stand in round brackets", "write `List(Number)`, or `Numbers`"),
        (Name, Text) if before.end == span.start => {
            fail(before.to(span), "a text takes no prefix", "join the parts with `+`: `\"Hello \" + name`")
        }
        (End, _) => None,
        (_, Close) if is_after_value(parser) => fail(span, "this `)` closes no bracket", "remove it, or add its `(`"),
        (_, Equals) if is_after_value(parser) => {
            fail(span, "`=` assigns, and cannot stand here", "to compare, write `is`")
        }
        (_, In) if is_after_value(parser) => fail(span, "`in` alone is not an operator", "write `element is in list`"),
        (_, Not) if parser.next_kind() == In => fail(span, "`not in` is not an operator", "write `is not in`"),
        (_, If) => fail(span, "`if` cannot stand inside a line", "choose a value with `condition then a else b`"),
        (_, For) => fail(span, "`for` cannot stand inside a line", "a loop that ends a method collects its values"),
        (Name, Comma)
            if parser
                .ahead()
                .find(|token| !matches!(token.kind, Name | Comma))
                .is_some_and(|token| token.kind == Equals) =>
        {
            fail(span, "a line assigns only one name", ONE_NAME)
        }
        (_, Comma) if is_after_value(parser) => {
            let hint = match parser.line.text(parser.text).split(' ').next() {
                Some("has" | "constant" | "mutable")
                    if !parser.text[parser.line.start as usize..span.start as usize].contains('=') =>
                {
                    "declare each name on a line of its own"
                }
                _ if parser.ahead().any(|token| token.kind == Then) => "a case for several values is `1 or 2 then ...`",
                _ => "a list is `(1, 2)`",
            };
            fail(span, "a comma needs brackets around it", hint)
        }
        (_, Return) if is_after_value(parser) => {
            fail(span, "`return` cannot stand inside a line", "move it to the next line and indent it")
        }
        (To, Number) => fail(before.to(span), "`to` converts to a type", "a range is `Range(start, end)`"),
        (Name, Name) if written == "of" && before.text(parser.text) == "List" => {
            fail(span, "type arguments stand in round brackets", "write `List(Number)`, or `Numbers`")
        }
        (_, Name) if written == "as" => fail(span, "Strict has no `as`", "convert with `to`: `count to Text`"),
        (_, Name) if written == "mod" => fail(span, "Strict has no `mod`", "the remainder is `a % b`"),
        (_, Name) if written == "do" => fail(span, "Strict has no `do`", "remove it; the indented lines are the block"),
        (_, Name) if written == "instanceof" => fail(span, "Strict has no `instanceof`", "write `found is Text`"),
        (Name, _) => match before.text(parser.text) {
            "new" => fail(before, "Strict has no `new`", "the type's name constructs a value: `Account(50)`"),
            "lambda" => fail(before, "Strict has no `lambda`", "use a loop, or pass a value that implements a trait"),
            _ => None,
        },
        _ => None,
    }
}

fn is_after_value(parser: &Parser) -> bool {
    use TokenKind::*;
    matches!(parser.previous.kind, Name | Number | Text | Close | True | False)
}

fn foreign_symbol<'a>(parser: &Parser<'a>) -> &'a Diagnostic<'a> {
    let span = parser.token.span;
    let symbol = span.text(parser.text);
    let lacks = |hint: &str| parser.fail(span, format_args!("Strict has no `{symbol}`"), hint);
    let fail = |message: &str, hint: &str| parser.fail(span, message, hint);
    let target = parser.quote(Span { start: parser.line.start, end: parser.previous.span.end });
    match symbol {
        "==" => lacks("compare with `is`"),
        "!=" | "<>" | "~=" | "≠" => lacks("compare with `is not`"),
        "≤" => lacks("write `<=`"),
        "≥" => lacks("write `>=`"),
        "&&" | "&" => lacks("write `and`, which on Numbers works bit by bit"),
        "||" | "|" => lacks("write `or`, which on Numbers works bit by bit"),
        "!" | "~" => lacks("write `not`"),
        "**" => lacks("a power is `a ^ b`"),
        "<<" | ">>" => lacks("multiply or divide by a power of two: `a * 2 ^ b`"),
        "++" if is_after_value(parser) && parser.next_kind() == TokenKind::End => {
            lacks(&format!("write `{target} = {target} + 1`, or `{target}.Increment`"))
        }
        "++" => lacks("`+` adds numbers and joins texts and lists; to count up, write `count = count + 1`"),
        "+=" | "-=" | "*=" | "/=" | "%=" | "^=" => lacks(&format!("write `{target} = {target} {} ...`", &symbol[..1])),
        ":=" => lacks("declare with `let name = ...`, and assign with `=`"),
        "::" => lacks("a type's methods and constants follow a dot: `Text.Combine(parts)`"),
        ".." => lacks("a range is `Range(start, end)`, and `+` joins texts"),
        "=>" => lacks("there are no lambdas: use a `for` loop; a one-line method is `Area = ...`, a case `1 then ...`"),
        "->" => lacks(TYPE_AFTER_NAME),
        "?" => lacks("choose a value with `condition then a else b`; an optional type is `Text or None`"),
        "//" if is_after_value(parser) => fail(
            "Strict has no comments, and no `//`",
            "remove a comment; to divide and round down, write `a.Quotient(b)`",
        ),
        "//" | "/*" | "#" => fail("Strict has no comments", NO_COMMENTS),
        ";" => fail("Strict has no semicolons", "remove it; each statement takes one line"),
        "{" | "}" => {
            fail("Strict has no braces", "a block is indented; a dictionary is `Dictionary((\"a\", 1), (\"b\", 2))`")
        }
        "[" | "]" if is_after_value(parser) => fail(
            "Strict has no square brackets",
            "an element is `items(0)`, and a list type `Numbers` or `List(Number)`",
        ),
        "[" | "]" => {
            fail("Strict has no square brackets", "a list is `(1, 2)`, and an empty one its type, such as `Numbers`")
        }
        ":" if parser.next_kind() == TokenKind::End => {
            fail("a line does not end in a colon", "remove it; the indented lines below are the block")
        }
        ":" if is_slice(parser) => fail(
            "Strict has no slices with `:`",
            "write `items.Slice(start, count)`, `.Take(count)`, `.Skip(count)` or `.Reverse`",
        ),
        ":" => lacks("a type follows its name after a space (`width Number`), and an argument is named with `=`"),
        "'" | "`" => fail("a text stands in double quotes", "write `\"a\"`, also for a single character"),
        "“" | "”" | "„" | "‘" | "’" | "«" | "»" => {
            fail("these are typographic quotes", "write straight ones: `\"text\"`")
        }
        "−" | "–" | "—" => fail("this is a typographic dash", "write the minus sign `-`"),
        "×" | "·" => lacks("multiply with `*`"),
        "÷" => lacks("divide with `/`"),
        "\\" => fail("a statement cannot continue on the next line", "give a part of it a name with `let`"),
        "$" => lacks("names take no prefix, and `+` builds texts: `\"Hello \" + name`"),
        "\u{a0}" => fail("this is a no-break space (U+00A0)", "replace it with an ordinary space"),
        _ => match symbol.chars().next().filter(|character| !character.is_ascii_graphic()) {
            Some(odd) => fail(&format!("the character U+{:04X} can only stand in a text", u32::from(odd)), "remove it"),
            None => lacks(""),
        },
    }
}

/// Whether the colon stands as in `items(1:3)`, `items(:3)` or `items(start:)`.
fn is_slice(parser: &Parser) -> bool {
    matches!(parser.previous.kind, TokenKind::Number | TokenKind::Open) || parser.next_kind() == TokenKind::Close
}

fn camel_case(snake_case: &str) -> String {
    let mut parts = snake_case.split('_').filter(|part| !part.is_empty());
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |name, part| name + &part[..1].to_ascii_uppercase() + &part[1..])
}

/// What the first word of a broken statement gives away. The parser is at the start of the line.
pub(crate) fn explain_statement<'a>(parser: &Parser<'a>) -> Explanation<'a> {
    let (first, second) = (parser.token.span, parser.ahead().token());
    let (word, next_word) = (first.text(parser.text), second.span.text(parser.text));
    if parser.line.text(parser.text).starts_with("-- ") {
        return Some(parser.fail(parser.line, "Strict has no comments", NO_COMMENTS));
    }
    if matches!(second.kind, TokenKind::Equals | TokenKind::Dot) {
        return None;
    }
    let fail = |message: &str, hint: &str| Some(parser.fail(first, message, hint));
    let hint = match word {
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
        "with" => return fail("`with` opens no block", "a file needs no opening or closing: `File(path).ReadLines`"),
        "yield" => "the last line of a loop that ends the method gives each element",
        "def" | "fn" | "func" | "function" => "a method starts in the first column, with its name",
        "let" if next_word == "mut" => return fail("Strict has no `let mut`", "write `mutable name = ...`"),
        "has" => {
            return fail("a member cannot be declared inside a method", "move it to the top of the file, unindented");
        }
        "for" if second.kind == TokenKind::Open && parser.ahead().any(|token| token.span.text(parser.text) == ";") => {
            return fail("Strict has no loop of three parts", "write `for 10` or `for step in Range(1, 10)`");
        }
        "for" if let Some(hint) = foreign_loop(parser) => return fail("a loop is not written this way", hint),
        _ if parser.at(TokenKind::Name)
            && second.kind == TokenKind::Name
            && parser.ahead().nth(1).is_some_and(|third| third.kind == TokenKind::Equals) =>
        {
            let name = if next_word.starts_with(char::is_uppercase) { first } else { second.span };
            let hint = format!("write `let {} = ...`; the value gives it its type", parser.quote(name));
            return fail("a local takes no type", &hint);
        }
        _ => return None,
    };
    fail(&format!("Strict has no `{word}`"), hint)
}

/// The Strict way to write `for item of items` and its kin.
fn foreign_loop(parser: &Parser) -> Option<&'static str> {
    let words: Vec<&str> = parser.ahead().take(6).map(|token| token.span.text(parser.text)).collect();
    Some(match words[..] {
        [_, "of", ..] | ["each" | "let" | "const" | "var", _, "in" | "of", ..] => "write `for item in items`",
        ["(", "let" | "const" | "var", _, "in" | "of", ..] | ["(", _, "in" | "of", ..] => "write `for item in items`",
        ["(", _, ",", _, ")", "in" | "of"] => "the names take no brackets: `for key, count in table`",
        [_, "from" | "=", ..] => "write `for step in Range(1, 10)`, which stops before 10",
        _ => return None,
    })
}

/// Whether the lines below a broken line are statements, rather than its continuation.
pub(crate) fn opens_block(parser: &Parser) -> bool {
    let first = parser.token.span.text(parser.text);
    matches!(first, "if" | "else" | "for" | "while" | "foreach" | "elif" | "elsif" | "elseif" | "try" | "except")
        || first == "}" && parser.next_kind() == TokenKind::Else
}

/// Why a line in the first column is no method at all. `method` is what it parsed as, if it has a name.
#[inline]
pub(crate) fn explain_top_level<'a>(parser: &Parser<'a>, method: Option<&Method>) -> Explanation<'a> {
    let is_plain = |method: &Method| {
        method.problem.is_none() && method.name.text.starts_with(|first: char| !first.is_ascii_lowercase())
    };
    if method.is_some_and(is_plain) { None } else { explain_first_column(parser, method) }
}

fn explain_first_column<'a>(parsed: &Parser<'a>, method: Option<&Method>) -> Explanation<'a> {
    let mut parser = Parser::new(parsed.text, parsed.arena, parsed.line);
    let (first, second) = (parser.token.span, parser.next_kind());
    let word = first.text(parser.text);
    let is_broken = method.is_none_or(|method| method.problem.is_some());
    // `import Math` and `def area(width)` also read as headers, but as ones that nobody means.
    let is_unlikely = method.is_some_and(|method| match method.result.map(|result| result.kind) {
        Some(TypeKind::Named { name, arguments, .. }) => {
            name.text.starts_with(char::is_lowercase)
                || arguments.iter().any(|argument| argument.span.text(parser.text).starts_with(char::is_lowercase))
                || matches!(
                    (word, method.body),
                    ("import" | "using" | "implement" | "implements" | "extends", Body::Missing)
                        | ("def" | "fn" | "class", _)
                )
        }
        _ => false,
    });
    let hint = match word {
        _ if second != TokenKind::Name || !(is_broken || is_unlikely) => None,
        "def" | "fn" | "func" | "fun" | "function" | "void" | "static" => Some(HEADER),
        "public" | "private" | "pub" => Some("a capitalised name is public, and a lower-case one private"),
        "import" | "using" | "use" | "require" => Some("remove the line; types are found by their names"),
        "implement" | "implements" | "extends" => {
            Some("a type implements a trait, or takes on another type's methods, by a member: `has Shape`")
        }
        "class" | "struct" | "interface" | "enum" => Some("remove the line; the file is the type, and has its name"),
        "package" | "namespace" | "module" => Some("remove the line; the folder is the package"),
        "var" | "val" | "const" => Some("a member starts with `has`, `mutable` or `constant`"),
        "let" => return Some(parser.fail(first, "`let` belongs inside a method", "a type's value is a `constant`")),
        _ => None,
    };
    if let Some(hint) = hint {
        return Some(parser.fail(first, format_args!("Strict has no `{word}`"), hint));
    }
    let has_body = method.is_some_and(|method| !matches!(method.body, Body::Missing));
    let hint = "indent it below a method's header; a program starts in the method `Run`";
    (is_broken && !has_body && reads_as_code(&mut parser))
        .then(|| parsed.fail(parsed.line, "this code stands outside any method", hint))
}

/// `return Number` and `if(count)` are rather headers with a keyword for a name.
fn reads_as_code(parser: &mut Parser) -> bool {
    let second = parser.ahead().token().span.text(parser.text);
    match parser.token.kind {
        TokenKind::If | TokenKind::Return if second == "(" || second.starts_with(char::is_uppercase) => false,
        TokenKind::If => parser.branch().is_ok(),
        _ => second != "=" && parser.head().is_ok(),
    }
}
