//! Finds lines and words by their offsets, without parsing.

use strict_syntax::lexer::{Lexer, Token, TokenKind};
use strict_syntax::{Lines, Span};

/// The offset, moved back to the nearest place in the text that lies between characters.
pub(crate) fn within(text: &str, offset: u32) -> u32 {
    text.floor_char_boundary(offset as usize) as u32
}

/// With its indentation, without its line break.
pub(crate) fn line_at(text: &str, offset: u32) -> Span {
    let (before, after) = text.split_at(within(text, offset) as usize);
    let start = before.rfind(['\n', '\r']).map_or(0, |line_break| line_break + 1);
    Span::of(start..before.len() + after.find(['\n', '\r']).unwrap_or(after.len()))
}

/// The word that the offset is in, or at either end of; or else the token that it is in.
pub(crate) fn word_at(text: &str, offset: u32) -> Option<Token> {
    let mut started = Lexer::new(text, line_at(text, offset)).take_while(|token| token.span.start <= offset);
    started.find(|token| offset < token.span.end || token.kind.is_word() && offset == token.span.end)
}

pub(crate) fn tokens_of(text: &str) -> impl Iterator<Item = Token> {
    Lines::new(text, Span::of(0..text.len()), 1).flat_map(|line| Lexer::new(text, line.content))
}

pub(crate) fn is_name(text: &str) -> bool {
    let whole = Span::of(0..text.len());
    Lexer::new(text, whole).token() == Token { kind: TokenKind::Name, span: whole }
}

pub(crate) fn ends_operand(kind: TokenKind) -> bool {
    use TokenKind::*;
    matches!(kind, Name | Number | Text | Close | True | False | UnclosedText | MalformedName | MalformedNumber)
}

pub(crate) fn is_public(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
}

pub(crate) fn uncapitalised(name: &str) -> String {
    name.chars().take(1).map(|first| first.to_ascii_lowercase()).chain(name.chars().skip(1)).collect()
}
