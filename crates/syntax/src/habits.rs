//! Recognises habits from other languages in a line that failed, and shows the Strict way.

use crate::ast::{Body, Method, TypeKind};
use crate::lexer::TokenKind;
use crate::messages::{SyntaxError, lacked_declaration, lacked_in_line, lacked_prefix, lacked_statement};
use crate::parser::Parser;
use crate::{Diagnostic, Span};

type Explanation<'a> = Option<&'a Diagnostic<'a>>;

/// Why the parser's current token cannot stand where it does.
pub(crate) fn explain_token<'a>(parser: &Parser<'a>) -> Explanation<'a> {
    use TokenKind::*;
    let (span, before) = (parser.token.span, parser.previous.span);
    let (written, up_to_token) = (span.text(parser.text), &parser.text[..before.end as usize]);
    let (span, error) = match (parser.previous.kind, parser.token.kind) {
        (_, Foreign) => (span, foreign_symbol(parser)),
        (_, UnclosedText) => (span, SyntaxError::UnclosedText),
        (_, MalformedNumber) => (span, SyntaxError::MalformedNumber { written: span }),
        (_, MalformedName) => (span, malformed_name(parser)),
        (Text, Text) if before.text(parser.text) == "\"\"" && before.end == span.start => {
            (before.to(span), SyntaxError::TripleQuotes)
        }
        (Let | Mutable, Open) => (span, SyntaxError::BracketedNames),
        (Open, Close) => (before.to(span), SyntaxError::EmptyBrackets),
        (Comma, Close) => (before, SyntaxError::TrailingComma),
        (Minus, End) if up_to_token.ends_with("--") => {
            (Span { start: before.start - 1, end: before.end }, SyntaxError::Decrement)
        }
        (Dot, End) if up_to_token.trim_end_matches('.').ends_with(char::is_numeric) => {
            (before, SyntaxError::TrailingDot)
        }
        (Dot, Number) => (span, SyntaxError::NumberAfterDot),
        (_, Dot) if parser.next_kind() == Number => (span, SyntaxError::LeadingDot),
        (Name, Less) => (span, SyntaxError::ForeignTypeArguments),
        (Name, Text) if before.end == span.start => (before.to(span), SyntaxError::PrefixedText),
        (End, _) => return None,
        (_, Close) if is_after_value(parser) => (span, SyntaxError::UnopenedBracket),
        (_, Equals) if is_after_value(parser) => (span, SyntaxError::AssignmentAsValue),
        (_, In) if is_after_value(parser) => (span, SyntaxError::BareIn),
        (_, Not) if parser.next_kind() == In => (span, SyntaxError::NotIn),
        (_, If) => (span, SyntaxError::InlineIf),
        (_, With) if is_after_value(parser) && parser.is_in_brackets() => (span, SyntaxError::MisplacedConstraint),
        (_, For) => (span, SyntaxError::InlineFor),
        (_, Comma) if is_after_value(parser) => (span, stray_comma(parser)),
        (_, Return) if is_after_value(parser) => (span, SyntaxError::InlineReturn),
        (To, Number) => (before.to(span), SyntaxError::RangeWithTo),
        (Name, Name) if written == "of" && before.text(parser.text) == "List" => {
            (span, SyntaxError::ForeignTypeArguments)
        }
        (_, Name) if let Some(error) = lacked_in_line(written) => (span, error),
        (Name, _) => (before, lacked_prefix(before.text(parser.text))?),
        _ => return None,
    };
    Some(parser.fail(span, error))
}

fn malformed_name<'a>(parser: &Parser<'a>) -> SyntaxError<'a> {
    let written = parser.token.span;
    match written.text(parser.text) {
        "_" => SyntaxError::Underscore,
        name if let Some(error) = lacked_in_line(name) => error,
        name if name.is_ascii() && name.contains(char::is_alphabetic) && name.len() < 60 => {
            SyntaxError::SnakeCase { written, better: parser.arena.alloc_str(&camel_case(name)) }
        }
        _ => SyntaxError::MalformedName { written },
    }
}

fn stray_comma(parser: &Parser) -> SyntaxError<'static> {
    let after_names = parser.ahead().find(|token| !matches!(token.kind, TokenKind::Name | TokenKind::Comma));
    if parser.previous.kind == TokenKind::Name && after_names.is_some_and(|token| token.kind == TokenKind::Equals) {
        return SyntaxError::SeveralTargets;
    }
    let has_value = Span { end: parser.token.span.start, ..parser.line }.text(parser.text).contains('=');
    match parser.line.text(parser.text).split(' ').next() {
        Some("has" | "constant" | "mutable") if !has_value => SyntaxError::CommaInDeclaration,
        _ if parser.ahead().any(|token| token.kind == TokenKind::Then) => SyntaxError::CommaInCase,
        _ => SyntaxError::CommaWithoutBrackets,
    }
}

fn is_after_value(parser: &Parser) -> bool {
    use TokenKind::*;
    matches!(parser.previous.kind, Name | Number | Text | Close | True | False)
}

fn foreign_symbol<'a>(parser: &Parser<'a>) -> SyntaxError<'a> {
    let symbol = parser.token.span.text(parser.text);
    let target = Span { start: parser.line.start, end: parser.previous.span.end };
    let ends_line = parser.next_kind() == TokenKind::End;
    match symbol {
        "++" if is_after_value(parser) && ends_line => SyntaxError::Increment { target },
        "+=" | "-=" | "*=" | "/=" | "%=" | "^=" => SyntaxError::CompoundAssignment { target, operator: &symbol[..1] },
        "//" if is_after_value(parser) => SyntaxError::CommentOrQuotient,
        "//" | "/*" | "#" => SyntaxError::Comment,
        ";" => SyntaxError::Semicolon,
        "{" | "}" => SyntaxError::Brace,
        "[" | "]" if is_after_value(parser) => SyntaxError::SquareIndex,
        "[" | "]" => SyntaxError::SquareList,
        ":" if ends_line => SyntaxError::FinalColon,
        ":" if is_slice(parser) => SyntaxError::Slice,
        "'" | "`" => SyntaxError::SingleQuotes,
        "“" | "”" | "„" | "‘" | "’" | "«" | "»" => SyntaxError::TypographicQuotes,
        "−" | "–" | "—" => SyntaxError::TypographicDash,
        "\\" => SyntaxError::Backslash,
        "\u{a0}" => SyntaxError::NoBreakSpace,
        _ if let Some(error) = lacked_in_line(symbol) => error,
        _ => match symbol.chars().next() {
            Some(character) if !character.is_ascii_graphic() => SyntaxError::OddCharacter { character },
            _ => SyntaxError::UnknownSymbol { symbol },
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
        return Some(parser.fail(parser.line, SyntaxError::Comment));
    }
    if matches!(second.kind, TokenKind::Equals | TokenKind::Dot) {
        return None;
    }
    let is_before_assignment = parser.ahead().nth(1).is_some_and(|third| third.kind == TokenKind::Equals);
    let error = match word {
        _ if let Some(error) = lacked_statement(word) => error,
        "with" => SyntaxError::WithBlock,
        "let" if next_word == "mut" => SyntaxError::LetMut,
        "has" => SyntaxError::MemberInMethod,
        "for" if second.kind == TokenKind::Open && parser.ahead().any(|token| token.span.text(parser.text) == ";") => {
            SyntaxError::LoopOfThreeParts
        }
        "for" => foreign_loop(parser)?,
        _ if parser.at(TokenKind::Name) && second.kind == TokenKind::Name && is_before_assignment => {
            let name = if next_word.starts_with(char::is_uppercase) { first } else { second.span };
            SyntaxError::TypedLocal { name }
        }
        _ => return None,
    };
    Some(parser.fail(first, error))
}

/// `for item of items` and its kin.
fn foreign_loop(parser: &Parser) -> Option<SyntaxError<'static>> {
    let words: Vec<&str> = parser.ahead().take(6).map(|token| token.span.text(parser.text)).collect();
    Some(match words[..] {
        [_, "of", ..] | ["each" | "let" | "const" | "var", _, "in" | "of", ..] => SyntaxError::ForeignElementLoop,
        ["(", "let" | "const" | "var", _, "in" | "of", ..] | ["(", _, "in" | "of", ..] => {
            SyntaxError::ForeignElementLoop
        }
        ["(", _, ",", _, ")", "in" | "of"] => SyntaxError::BracketedLoopNames,
        [_, "from" | "=", ..] => SyntaxError::ForeignCountingLoop,
        _ => return None,
    })
}

/// Whether the lines below a broken line are statements, rather than its continuation.
pub(crate) fn opens_block(parser: &Parser) -> bool {
    let first = parser.token.span.text(parser.text);
    crate::opens_block(parser.line.text(parser.text))
        || matches!(first, "while" | "foreach" | "elif" | "elsif" | "elseif" | "try" | "except")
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
    if second == TokenKind::Name
        && (is_broken || is_unlikely)
        && let Some(error) = lacked_declaration(word)
    {
        return Some(parser.fail(first, error));
    }
    let has_body = method.is_some_and(|method| !matches!(method.body, Body::Missing));
    (is_broken && !has_body && reads_as_code(&mut parser))
        .then(|| parsed.fail(parsed.line, SyntaxError::CodeOutsideMethod))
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
