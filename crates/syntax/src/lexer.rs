//! Splits one line into tokens.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    /// With its quotes.
    Text,
    Open,
    Close,
    Comma,
    Dot,
    Equals,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Caret,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Has,
    Constant,
    Let,
    Mutable,
    If,
    Else,
    Then,
    For,
    With,
    Return,
    Is,
    In,
    To,
    And,
    Or,
    Xor,
    Not,
    From,
    True,
    False,
    /// A text without its closing quote.
    UnclosedText,
    /// Digits that run into letters, such as `0b11`.
    MalformedNumber,
    /// A word with characters that names cannot have.
    MalformedName,
    /// A symbol that Strict does not have, such as `==`.
    Foreign,
    /// The end of the line.
    End,
}

impl TokenKind {
    /// Whether this is a word that cannot be a name.
    pub fn is_keyword(self) -> bool {
        (TokenKind::Has as u8..=TokenKind::False as u8).contains(&(self as u8))
    }

    pub fn is_word(self) -> bool {
        self == TokenKind::Name || self.is_keyword()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// Gives a line's tokens one by one. A clone looks ahead.
#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    /// The text up to the end of the line.
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, line: Span) -> Self {
        Lexer { bytes: &text.as_bytes()[..line.end as usize], position: line.start as usize }
    }

    /// The next token; `End` from the end of the line on.
    #[inline]
    pub fn token(&mut self) -> Token {
        let (kind, start) = self.scan();
        Token { kind, span: Span::of(start..self.position) }
    }

    /// Moves past the next token, and gives its kind and start, which unlike a whole token fit into registers.
    fn scan(&mut self) -> (TokenKind, usize) {
        let mut start = self.position;
        let (kind, end) = loop {
            let Some(&first) = self.bytes.get(start) else { break (TokenKind::End, start) };
            break match OPENINGS[usize::from(first)] {
                Opening::Blank => {
                    start += 1;
                    continue;
                }
                Opening::Alone(kind) => (kind, start + 1),
                Opening::Word => self.word(start),
                Opening::Number => self.number(start),
                Opening::Text => self.text(start),
                Opening::Symbol => {
                    let (kind, length) = symbol(first, self.byte(start + 1));
                    (kind, start + length)
                }
                Opening::BeyondAscii => self.beyond_ascii(start),
            };
        };
        self.position = end;
        (kind, start)
    }

    fn byte(&self, position: usize) -> u8 {
        self.bytes.get(position).copied().unwrap_or(0)
    }

    fn skip(&self, mut position: usize, belongs: impl Fn(&u8) -> bool) -> usize {
        while self.bytes.get(position).is_some_and(&belongs) {
            position += 1;
        }
        position
    }

    fn word(&self, start: usize) -> (TokenKind, usize) {
        let end = self.skip(start, |&byte| IN_NAME[usize::from(byte)]);
        if matches!(self.byte(end), b'_' | 0x80..) {
            let whole = self.loose_word_end(end);
            if whole > end {
                return (TokenKind::MalformedName, whole);
            }
        }
        (keyword(&self.bytes[start..end]), end)
    }

    /// The end of what other languages would take as a name.
    #[cold]
    #[inline(never)]
    fn loose_word_end(&self, mut position: usize) -> usize {
        while let Some(next) = self.character(position).filter(|&next| next.is_alphanumeric() || next == '_') {
            position += next.len_utf8();
        }
        position
    }

    fn character(&self, position: usize) -> Option<char> {
        let longest = &self.bytes[position..self.bytes.len().min(position + 4)];
        longest.utf8_chunks().next()?.valid().chars().next()
    }

    #[cold]
    #[inline(never)]
    fn beyond_ascii(&self, start: usize) -> (TokenKind, usize) {
        match self.loose_word_end(start) {
            end if end > start => (TokenKind::MalformedName, end),
            _ => (TokenKind::Foreign, start + self.character(start).map_or(1, char::len_utf8)),
        }
    }

    fn number(&self, start: usize) -> (TokenKind, usize) {
        let mut end = self.skip(start + 1, u8::is_ascii_digit);
        if self.byte(end) < b'.' {
            return (TokenKind::Number, end);
        }
        if self.bytes[start..].starts_with(b"0x") && self.byte(end + 1).is_ascii_hexdigit() {
            end = self.skip(end + 1, u8::is_ascii_hexdigit);
        } else if self.byte(end) == b'.' && self.byte(end + 1).is_ascii_digit() {
            end = self.skip(end + 1, u8::is_ascii_digit);
        }
        if self.byte(end) == b'e' {
            let digits = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if self.byte(digits).is_ascii_digit() {
                end = self.skip(digits, u8::is_ascii_digit);
            }
        }
        if self.byte(end).is_ascii_alphabetic() || self.byte(end) == b'_' {
            return (TokenKind::MalformedNumber, self.loose_word_end(end));
        }
        (TokenKind::Number, end)
    }

    fn text(&self, start: usize) -> (TokenKind, usize) {
        let mut position = start + 1;
        while let Some(&byte) = self.bytes.get(position) {
            if byte == b'"' {
                return (TokenKind::Text, position + 1);
            }
            position += if byte == b'\\' { 2 } else { 1 };
        }
        (TokenKind::UnclosedText, self.bytes.len())
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        Some(self.token()).filter(|token| token.kind != TokenKind::End)
    }
}

/// What the first byte of a token says about it.
#[derive(Clone, Copy)]
enum Opening {
    Blank,
    Alone(TokenKind),
    Word,
    Number,
    Text,
    Symbol,
    BeyondAscii,
}

static OPENINGS: [Opening; 256] = {
    let mut table = [Opening::Blank; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b' ' | b'\t' => Opening::Blank,
            b'(' => Opening::Alone(TokenKind::Open),
            b')' => Opening::Alone(TokenKind::Close),
            b',' => Opening::Alone(TokenKind::Comma),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Opening::Word,
            b'0'..=b'9' => Opening::Number,
            b'"' => Opening::Text,
            0x80.. => Opening::BeyondAscii,
            _ => Opening::Symbol,
        };
        byte += 1;
    }
    table
};

static IN_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

fn keyword(word: &[u8]) -> TokenKind {
    use TokenKind::*;
    match word {
        b"has" => Has,
        b"constant" => Constant,
        b"let" => Let,
        b"mutable" => Mutable,
        b"if" => If,
        b"else" => Else,
        b"then" => Then,
        b"for" => For,
        b"with" => With,
        b"return" => Return,
        b"is" => Is,
        b"in" => In,
        b"to" => To,
        b"and" => And,
        b"or" => Or,
        b"xor" => Xor,
        b"not" => Not,
        b"from" => From,
        b"true" => True,
        b"false" => False,
        _ => Name,
    }
}

/// The symbol's kind and length.
fn symbol(first: u8, second: u8) -> (TokenKind, usize) {
    use TokenKind::*;
    match (first, second) {
        (b'<', b'=') => (LessOrEqual, 2),
        (b'>', b'=') => (GreaterOrEqual, 2),
        (b'=' | b'!' | b'~' | b':' | b'+' | b'-' | b'*' | b'/' | b'%' | b'^', b'=')
        | (b'=' | b'-' | b'<' | b'>', b'>')
        | (b'/' | b'*', b'*')
        | (b'/', b'/')
        | (b'+', b'+')
        | (b'&', b'&')
        | (b'|', b'|')
        | (b'<', b'<')
        | (b':', b':')
        | (b'.', b'.') => (Foreign, 2),
        (b'.', _) => (Dot, 1),
        (b'=', _) => (Equals, 1),
        (b'+', _) => (Plus, 1),
        (b'-', _) => (Minus, 1),
        (b'*', _) => (Star, 1),
        (b'/', _) => (Slash, 1),
        (b'%', _) => (Percent, 1),
        (b'^', _) => (Caret, 1),
        (b'<', _) => (Less, 1),
        (b'>', _) => (Greater, 1),
        _ => (Foreign, 1),
    }
}
