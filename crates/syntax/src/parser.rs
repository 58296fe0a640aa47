//! The cursor over one line's tokens, and the ways in which a line fails.

use bumpalo::Bump;

use crate::ast::Name;
use crate::lexer::{Lexer, Token, TokenKind};
use crate::limits::NESTING;
use crate::messages::SyntaxError;
use crate::{Diagnostic, Span, habits};

/// The first problem ends a line's parse.
pub(crate) type Parsed<'a, T> = Result<T, &'a Diagnostic<'a>>;

/// What the parser recurses on. Each has its own limit, so that one does not use up another's.
#[derive(Clone, Copy)]
pub(crate) enum Nesting {
    Brackets,
    Prefixes,
    Conditionals,
}

pub(crate) struct Parser<'a> {
    pub text: &'a str,
    pub arena: &'a Bump,
    pub line: Span,
    pub token: Token,
    pub previous: Token,
    lexer: Lexer<'a>,
    depths: [usize; 3],
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, arena: &'a Bump, line: Span) -> Self {
        let mut lexer = Lexer::new(text, line);
        let previous = Token { kind: TokenKind::End, span: Span { start: line.start, end: line.start } };
        Parser { text, arena, line, token: lexer.token(), previous, lexer, depths: [0; 3] }
    }

    /// Moves on, and gives the token that was current.
    #[inline]
    pub fn advance(&mut self) -> Token {
        self.previous = self.token;
        self.token = self.lexer.token();
        self.previous
    }

    #[inline]
    pub fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub fn take(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    /// Whether the current token is a name that is special in this place.
    #[inline]
    pub fn at_word(&self, word: &str) -> bool {
        self.at(TokenKind::Name) && &self.text.as_bytes()[self.token.span.range()] == word.as_bytes()
    }

    /// The tokens after the current one.
    pub fn ahead(&self) -> Lexer<'a> {
        self.lexer.clone()
    }

    pub fn next_kind(&self) -> TokenKind {
        self.ahead().token().kind
    }

    /// From `first` to the end of the last token taken.
    pub fn since(&self, first: Span) -> Span {
        first.to(self.previous.span)
    }

    /// Takes the current token as a name, whatever it is.
    #[inline]
    pub fn word(&mut self) -> Name<'a> {
        let span = self.advance().span;
        Name { text: span.text(self.text), span }
    }

    /// A name that is being declared.
    pub fn new_name(&mut self) -> Parsed<'a, Name<'a>> {
        match self.token.kind {
            TokenKind::Name => Ok(self.word()),
            kind if kind.is_keyword() => Err(self.keyword_as_name()),
            _ => Err(self.expected("a name")),
        }
    }

    pub fn finish(&self) -> Parsed<'a, ()> {
        if self.at(TokenKind::End) { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    #[inline]
    pub fn enter(&mut self, nesting: Nesting) -> Parsed<'a, ()> {
        self.depths[nesting as usize] += 1;
        if self.depths[nesting as usize] > NESTING { Err(self.too_deep(nesting)) } else { Ok(()) }
    }

    #[inline]
    pub fn leave(&mut self, nesting: Nesting) {
        self.depths[nesting as usize] -= 1;
    }

    pub fn is_in_brackets(&self) -> bool {
        self.depths[Nesting::Brackets as usize] > 0
    }

    /// Runs a step that may recurse, after `enter`.
    #[inline]
    pub fn deeper<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        with_stack(self.depths.iter().sum(), || step(self))
    }

    /// Takes the current `(`.
    #[inline]
    pub fn open(&mut self) -> Parsed<'a, Span> {
        self.enter(Nesting::Brackets)?;
        Ok(self.advance().span)
    }

    /// Takes the `)` that belongs to `open`, and gives the span of both.
    #[inline]
    pub fn close(&mut self, open: Span) -> Parsed<'a, Span> {
        if !self.take(TokenKind::Close) {
            return Err(self.unclosed(open));
        }
        self.leave(Nesting::Brackets);
        Ok(self.since(open))
    }

    #[cold]
    fn unclosed(&self, open: Span) -> &'a Diagnostic<'a> {
        if !self.at(TokenKind::End) {
            return self.expected("`,` or `)`");
        }
        self.fail(open, SyntaxError::UnclosedBracket)
    }

    #[cold]
    fn too_deep(&self, nesting: Nesting) -> &'a Diagnostic<'a> {
        let what = match nesting {
            Nesting::Brackets => "brackets",
            Nesting::Prefixes => "prefix operators",
            Nesting::Conditionals => "conditionals",
        };
        self.fail(self.token.span, SyntaxError::NestedTooDeep { what })
    }

    #[cold]
    pub fn keyword_as_name(&self) -> &'a Diagnostic<'a> {
        self.fail(self.token.span, SyntaxError::KeywordAsName { word: self.token.span })
    }

    /// The current token is not what the grammar needs here.
    #[cold]
    pub fn expected(&self, what: &str) -> &'a Diagnostic<'a> {
        if let Some(explained) = habits::explain_token(self) {
            return explained;
        }
        if self.at(TokenKind::End) {
            let last = self.previous.span;
            return self.fail(last, SyntaxError::LineEnds { what, last });
        }
        self.fail(self.token.span, SyntaxError::Expected { what, found: self.token.span })
    }

    pub fn fail(&self, span: Span, error: SyntaxError) -> &'a Diagnostic<'a> {
        error.at(span, self.text, self.arena)
    }
}

/// Runs one level of a recursion, on a new stack if the caller's is nearly used up.
#[inline]
pub(crate) fn with_stack<T>(depth: usize, step: impl FnOnce() -> T) -> T {
    // Asking for the stack's size costs more than parsing a small file, so shallow work never asks.
    if depth < 8 { step() } else { stacker::maybe_grow(256 << 10, 2 << 20, step) }
}
