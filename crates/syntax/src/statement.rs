//! What one line of a block says, without the lines below it.

use crate::Span;
use crate::ast::{Argument, Case, Declaration, Expression, ExpressionKind, LocalKind, LoopHeader, Name, StatementKind};
use crate::lexer::{Lexer, TokenKind};
use crate::lines::Line;
use crate::messages::SyntaxError;
use crate::parser::{Parsed, Parser};

pub(crate) enum Head<'a> {
    /// A statement that takes no block.
    Complete(StatementKind<'a>),
    Select(&'a Expression<'a>),
    /// With the local that it is the value of, if any.
    Loop {
        local: Option<(LocalKind, &'a Name<'a>)>,
        header: LoopHeader<'a>,
        asks_all: bool,
    },
    Property(&'a [Declaration<'a>]),
    Rejects(Name<'a>),
}

/// Whether the line is a branch or holds a loop's header, and so needs a block below it.
pub fn opens_block(line: &str) -> bool {
    let mut kinds = Lexer::new(line, Span::of(0..line.len())).map(|token| token.kind);
    match kinds.next() {
        Some(TokenKind::If | TokenKind::Else | TokenKind::For) => true,
        Some(TokenKind::Let | TokenKind::Constant | TokenKind::Mutable) => kinds.nth(2) == Some(TokenKind::For),
        _ => false,
    }
}

impl<'a> Parser<'a> {
    /// Any line but a branch of an `if`.
    pub fn head(&mut self) -> Parsed<'a, Head<'a>> {
        if self.token.kind.is_keyword() && self.next_kind() == TokenKind::Equals {
            return Err(self.keyword_as_name());
        }
        let kind = match self.token.kind {
            TokenKind::Constant => return self.local(LocalKind::Constant),
            TokenKind::Let => return self.local(LocalKind::Let),
            TokenKind::Mutable => return self.local(LocalKind::Mutable),
            TokenKind::Return => {
                self.advance();
                StatementKind::Return(if self.at(TokenKind::End) { None } else { Some(self.last_expression()?) })
            }
            TokenKind::Star => {
                self.advance();
                StatementKind::Factor(self.last_expression()?)
            }
            TokenKind::If => return self.selector(),
            TokenKind::Else => return Err(self.fail(self.token.span, SyntaxError::ElseWithoutIf)),
            TokenKind::For => return self.loop_header(None),
            _ if self.at_word("primitive") && self.is_before_last_name() => {
                self.advance();
                StatementKind::Primitive(self.arena.alloc(self.word()))
            }
            _ if self.at_word("rejects") && self.is_before_last_name() => {
                self.advance();
                return Ok(Head::Rejects(self.word()));
            }
            _ => self.expression_or_assignment()?,
        };
        Ok(Head::Complete(kind))
    }

    fn is_before_last_name(&self) -> bool {
        let mut ahead = self.ahead();
        ahead.token().kind == TokenKind::Name && ahead.token().kind == TokenKind::End
    }

    fn local(&mut self, kind: LocalKind) -> Parsed<'a, Head<'a>> {
        let keyword = self.advance().span;
        let names = self.separated(Self::new_name)?;
        if self.at(TokenKind::End) || self.at(TokenKind::Name) {
            let declared = self.since(keyword);
            return Err(self.fail(declared.to(self.token.span), SyntaxError::LocalWithoutValue { declared }));
        }
        if !self.take(TokenKind::Equals) {
            return Err(self.expected("`=`"));
        }
        match names {
            [name] if self.at(TokenKind::For) => self.loop_header(Some((kind, name))),
            _ if self.at(TokenKind::For) => Err(self.fail(self.token.span, SyntaxError::LoopTakenApart)),
            [name] => Ok(Head::Complete(StatementKind::Declare(kind, name, self.last_expression()?))),
            _ => Ok(Head::Complete(StatementKind::DeclareParts(kind, names, self.last_expression()?))),
        }
    }

    fn expression_or_assignment(&mut self) -> Parsed<'a, StatementKind<'a>> {
        let first = self.arena.alloc(self.expression()?);
        if self.take(TokenKind::Equals) {
            if !matches!(first.kind, ExpressionKind::Name(_) | ExpressionKind::Dot(..) | ExpressionKind::Apply(..)) {
                return Err(self.fail(first.span, SyntaxError::NotAssignable));
            }
            return Ok(StatementKind::Assign(first, self.last_expression()?));
        }
        self.finish()?;
        Ok(match first.kind {
            ExpressionKind::Apply(
                Expression { kind: ExpressionKind::Name("ignore"), .. },
                [Argument { name: None, value }],
            ) => StatementKind::Ignore(value),
            _ => StatementKind::Expression(first),
        })
    }

    /// Whether the line ends in the keyword `is`, as a selector's first line does.
    pub fn ends_in_is(&self) -> bool {
        self.line
            .text(self.text)
            .strip_suffix("is")
            .is_some_and(|before| !before.ends_with(char::is_alphanumeric) && !before.trim_ascii_end().ends_with('.'))
    }

    fn selector(&mut self) -> Parsed<'a, Head<'a>> {
        *self = Parser::new(self.text, self.arena, Span { start: self.line.start, end: self.line.end - 2 });
        self.advance();
        Ok(Head::Select(self.last_expression()?))
    }

    pub fn case(&mut self, line: Line) -> Parsed<'a, Case<'a>> {
        let mut pattern = None;
        if !self.take(TokenKind::Else) {
            pattern = Some(&*self.arena.alloc(self.operation()?));
            if !self.take(TokenKind::Then) {
                return Err(self.expected("`then` and the case's result"));
            }
        }
        Ok(Case { pattern, result: self.last_expression()?, line: line.number, span: line.content })
    }

    /// The condition of `if` or `else if`; none for `else`.
    pub fn branch(&mut self) -> Parsed<'a, Option<&'a Expression<'a>>> {
        if self.take(TokenKind::Else) && !self.at(TokenKind::If) {
            return match self.token.kind {
                TokenKind::End => Ok(None),
                TokenKind::Foreign => Err(self.expected("the end of the line")),
                _ => Err(self.fail(self.token.span.to(self.line), SyntaxError::CodeAfterElse)),
            };
        }
        self.advance();
        let condition = self.operation()?;
        if self.at(TokenKind::Then) {
            return Err(self.fail(self.token.span, SyntaxError::ThenAfterIf));
        }
        self.finish()?;
        Ok(Some(self.arena.alloc(condition)))
    }

    fn loop_header(&mut self, local: Option<(LocalKind, &'a Name<'a>)>) -> Parsed<'a, Head<'a>> {
        self.advance();
        // Before anything else `all` is an ordinary name, as in `for all in lists` and `for all(0)`.
        let asks_all =
            self.at_word("all") && matches!(self.next_kind(), TokenKind::Name | TokenKind::Number | TokenKind::Text);
        if asks_all {
            self.advance();
        }
        let header = match self.next_kind() {
            _ if self.at(TokenKind::End) => LoopHeader::Over(None),
            TokenKind::Name if self.at_word("any") && (asks_all || local.is_some()) => {
                return Err(self.fail(self.token.span, SyntaxError::PropertyAsValue));
            }
            TokenKind::Name if self.at_word("any") => {
                self.advance();
                let names = self.separated(Self::declaration)?;
                self.finish()?;
                return Ok(Head::Property(names));
            }
            TokenKind::Name if self.at_word("as") => {
                for word in ["as", "long", "as"] {
                    if !self.at_word(word) {
                        return Err(self.expected("`for as long as condition`"));
                    }
                    self.advance();
                }
                LoopHeader::While(self.last_expression()?)
            }
            TokenKind::In | TokenKind::Comma if self.token.kind.is_word() => self.named_loop()?,
            _ => LoopHeader::Over(Some(self.last_expression()?)),
        };
        Ok(Head::Loop { local, header, asks_all })
    }

    fn named_loop(&mut self) -> Parsed<'a, LoopHeader<'a>> {
        let names = self.separated(Self::new_name)?;
        if !self.take(TokenKind::In) {
            return Err(self.expected("`in`"));
        }
        let first = self.token.span;
        let sources = self.separated(Self::expression)?;
        self.finish()?;
        if sources.len() > 1 && sources.len() != names.len() {
            return Err(self.fail(self.since(first), SyntaxError::SourcesWithoutNames { sources: sources.len() }));
        }
        Ok(LoopHeader::Named(names, sources))
    }
}
