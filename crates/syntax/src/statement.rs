//! What one line of a block says, without the lines below it.

use crate::Span;
use crate::ast::{Argument, Case, Declaration, Expression, ExpressionKind, LocalKind, LoopHeader, Name, StatementKind};
use crate::lexer::TokenKind;
use crate::lines::Line;
use crate::messages::SyntaxError;
use crate::parser::{Parsed, Parser};

pub(crate) enum Head<'a> {
    /// A statement that takes no block.
    Complete(StatementKind<'a>),
    Select(&'a Expression<'a>),
    Loop(LoopHeader<'a>),
    Property(&'a [Declaration<'a>]),
    Rejects(Name<'a>),
}

impl<'a> Parser<'a> {
    /// Any line but a branch of an `if`.
    pub fn head(&mut self) -> Parsed<'a, Head<'a>> {
        if self.token.kind.is_keyword() && self.next_kind() == TokenKind::Equals {
            return Err(self.keyword_as_name());
        }
        let kind = match self.token.kind {
            TokenKind::Constant => self.local(LocalKind::Constant)?,
            TokenKind::Let => self.local(LocalKind::Let)?,
            TokenKind::Mutable => self.local(LocalKind::Mutable)?,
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
            TokenKind::For => return self.loop_header(),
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

    fn local(&mut self, kind: LocalKind) -> Parsed<'a, StatementKind<'a>> {
        let keyword = self.advance().span;
        let name = self.new_name()?;
        if self.at(TokenKind::End) || self.at(TokenKind::Name) {
            let declared = self.since(keyword);
            return Err(self.fail(declared.to(self.token.span), SyntaxError::LocalWithoutValue { declared }));
        }
        if !self.take(TokenKind::Equals) {
            return Err(self.expected("`=`"));
        }
        Ok(StatementKind::Declare(kind, self.arena.alloc(name), self.last_expression()?))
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

    fn loop_header(&mut self) -> Parsed<'a, Head<'a>> {
        self.advance();
        let header = match self.next_kind() {
            _ if self.at(TokenKind::End) => LoopHeader::Over(None),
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
        Ok(Head::Loop(header))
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
