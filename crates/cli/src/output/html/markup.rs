//! The small pieces that all parts of the page share. Users' text reaches the page only through `Escaped`.

use std::fmt::{self, Display, Write};
use std::time::Duration;

use strict_syntax::Span;
use strict_syntax::lexer::{Lexer, TokenKind};

use crate::output::milliseconds;

/// Text for an element or a quoted attribute.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            _ if let Some(entity) = entity(character) => out.write_str(entity),
            '\t' | '\n' => out.write_char(character),
            _ if character.is_control() => write!(out, "{}", character.escape_default()),
            _ => out.write_char(character),
        })
    }
}

/// For a character that has a meaning in HTML and XML.
pub fn entity(character: char) -> Option<&'static str> {
    match character {
        '&' => Some("&amp;"),
        '<' => Some("&lt;"),
        '>' => Some("&gt;"),
        '"' => Some("&quot;"),
        _ => None,
    }
}

/// One line of source in colours.
pub fn highlighted(line: &str) -> impl Display {
    fmt::from_fn(move |out| {
        let (mut lexer, mut written) = (Lexer::new(line, Span::of(0..line.len())), 0);
        loop {
            let token = lexer.token();
            // The shortest elements there are, because a page can have a million of them.
            let element = match token.kind {
                TokenKind::End => return Escaped(&line[written..]).fmt(out),
                TokenKind::Text | TokenKind::UnclosedText => "s",
                TokenKind::Number | TokenKind::True | TokenKind::False => "u",
                kind if kind.is_keyword() => "b",
                TokenKind::Name if token.span.text(line).starts_with(char::is_uppercase) => "i",
                _ => continue,
            };
            let before = &line[written..token.span.start as usize];
            write!(out, "{}<{element}>{}</{element}>", Escaped(before), Escaped(token.span.text(line)))?;
            written = token.span.end as usize;
        }
    })
}

/// The unit stays on the line of its number.
pub fn time(duration: Duration) -> impl Display {
    fmt::from_fn(move |out| match milliseconds(duration) {
        1000.0.. => write!(out, "{:.1}\u{a0}s", duration.as_secs_f64()),
        time @ 10.0.. => write!(out, "{time:.0}\u{a0}ms"),
        time @ 0.1.. => write!(out, "{time:.2}\u{a0}ms"),
        _ if duration.as_micros() < 10 => write!(out, "{:.1}\u{a0}µs", duration.as_nanos() as f64 / 1000.0),
        _ => write!(out, "{}\u{a0}µs", duration.as_micros()),
    })
}

/// With its digits in groups of three.
pub fn grouped(number: impl Display) -> impl Display {
    let digits = number.to_string();
    fmt::from_fn(move |out| {
        digits.char_indices().try_for_each(|(position, digit)| {
            let starts_group = position > 0 && (digits.len() - position).is_multiple_of(3);
            write!(out, "{}{digit}", if starts_group { "," } else { "" })
        })
    })
}

/// `1 test`, `2 tests`.
pub fn counted(count: usize, noun: &str) -> impl Display {
    fmt::from_fn(move |out| write!(out, "{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" }))
}
