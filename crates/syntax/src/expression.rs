//! Expressions. Chains of any length are loops; only nesting recurses, up to its limit.

use bumpalo::Bump;
use smallvec::SmallVec;

use crate::ast::{Argument, Expression, ExpressionKind, Operator};
use crate::lexer::TokenKind;
use crate::lines::Lines;
use crate::messages::SyntaxError;
use crate::parser::{Nesting, Parsed, Parser};
use crate::{Diagnostic, Span};

/// Parses a whole text as one expression.
pub fn parse_expression<'a>(text: &'a str, arena: &'a Bump) -> Result<&'a Expression<'a>, Diagnostic<'a>> {
    let fail = |span, error: SyntaxError| *error.at(span, text, arena);
    let mut lines = Lines::new(text, Span::of(0..text.len()), 1);
    let line = lines.next().ok_or_else(|| fail(Span::default(), SyntaxError::EmptyExpression))?;
    if let Some(second) = lines.next() {
        return Err(fail(second.content, SyntaxError::ExpressionContinues));
    }
    parse_expression_at(text, line.content, arena)
}

/// Parses a part of one line as an expression.
pub fn parse_expression_at<'a>(
    text: &'a str,
    span: Span,
    arena: &'a Bump,
) -> Result<&'a Expression<'a>, Diagnostic<'a>> {
    Parser::new(text, arena, span).last_expression().map_err(|problem| *problem)
}

/// How tightly a binary operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Nothing,
    Or,
    Xor,
    And,
    Comparison,
    Sum,
    Product,
    Power,
}

fn binary_operator(kind: TokenKind) -> Option<(Operator, Binding)> {
    Some(match kind {
        TokenKind::Or => (Operator::Or, Binding::Or),
        TokenKind::Xor => (Operator::Xor, Binding::Xor),
        TokenKind::And => (Operator::And, Binding::And),
        TokenKind::Is => (Operator::Is, Binding::Comparison),
        TokenKind::Less => (Operator::Less, Binding::Comparison),
        TokenKind::Greater => (Operator::Greater, Binding::Comparison),
        TokenKind::LessOrEqual => (Operator::LessOrEqual, Binding::Comparison),
        TokenKind::GreaterOrEqual => (Operator::GreaterOrEqual, Binding::Comparison),
        TokenKind::Plus => (Operator::Add, Binding::Sum),
        TokenKind::Minus => (Operator::Subtract, Binding::Sum),
        TokenKind::Star => (Operator::Multiply, Binding::Product),
        TokenKind::Slash => (Operator::Divide, Binding::Product),
        TokenKind::Percent => (Operator::Modulo, Binding::Product),
        TokenKind::Caret => (Operator::Power, Binding::Power),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    /// An expression that ends its line.
    pub fn last_expression(&mut self) -> Parsed<'a, &'a Expression<'a>> {
        let expression = self.expression()?;
        self.finish()?;
        Ok(self.arena.alloc(expression))
    }

    #[inline]
    pub fn expression(&mut self) -> Parsed<'a, Expression<'a>> {
        let mut value = self.operation();
        if let (Ok(first), TokenKind::Then) = (&value, self.token.kind) {
            value = self.conditional(*first);
        }
        value
    }

    /// An expression that stops before `then`.
    #[inline]
    pub fn operation(&mut self) -> Parsed<'a, Expression<'a>> {
        self.tighter_than(Binding::Nothing)
    }

    fn conditional(&mut self, condition: Expression<'a>) -> Parsed<'a, Expression<'a>> {
        let mut arms = SmallVec::<[_; 2]>::new();
        let mut last = condition;
        while self.at(TokenKind::Then) {
            self.enter(Nesting::Conditionals)?;
            let then = self.advance().span;
            let chosen = self.deeper(Self::expression)?;
            self.leave(Nesting::Conditionals);
            if !self.take(TokenKind::Else) {
                return Err(self.missing_else(then));
            }
            arms.push((last, chosen));
            last = self.operation()?;
        }
        Ok(arms.iter().rfold(last, |otherwise, &(condition, chosen)| Expression {
            span: condition.span.to(otherwise.span),
            kind: ExpressionKind::Conditional(self.arena.alloc([condition, chosen, otherwise])),
        }))
    }

    #[cold]
    fn missing_else(&self, then: Span) -> &'a Diagnostic<'a> {
        if !matches!(self.token.kind, TokenKind::End | TokenKind::Close | TokenKind::Comma) {
            return self.expected("`else`");
        }
        self.fail(then, SyntaxError::ThenWithoutElse)
    }

    #[inline]
    fn tighter_than(&mut self, floor: Binding) -> Parsed<'a, Expression<'a>> {
        let mut value = self.prefixed();
        if let Ok(first) = &mut value
            && (self.at(TokenKind::To) || binary_operator(self.token.kind).is_some_and(|(_, binding)| binding > floor))
        {
            self.operators(first, floor)?;
        }
        value
    }

    /// Extends `left` by the operators that follow it and bind tighter than `floor`.
    fn operators(&mut self, left: &mut Expression<'a>, floor: Binding) -> Parsed<'a, ()> {
        while self.take(TokenKind::To) {
            let target = self.arena.alloc(self.conversion_target()?);
            let span = left.span.to(target.span);
            *left = Expression { kind: ExpressionKind::To(self.arena.alloc(*left), target), span };
        }
        while let Some((mut operator, binding)) = binary_operator(self.token.kind)
            && binding > floor
            && !(operator == Operator::And && self.is_before_step())
        {
            let first = self.advance().span;
            if operator == Operator::Is {
                operator = match (self.take(TokenKind::Not), self.take(TokenKind::In)) {
                    (false, false) => Operator::Is,
                    (true, false) => Operator::IsNot,
                    (false, true) => Operator::IsIn,
                    (true, true) => Operator::IsNotIn,
                };
            }
            let symbol = self.since(first);
            let right = self.tighter_than(binding)?;
            let span = left.span.to(right.span);
            *left =
                Expression { kind: ExpressionKind::Binary(operator, symbol, self.arena.alloc([*left, right])), span };
        }
        Ok(())
    }

    /// Whether a constraint's `Step 0.1` follows, which is no operand.
    fn is_before_step(&self) -> bool {
        let mut ahead = self.ahead();
        ahead.token().span.text(self.text) == "Step" && ahead.token().kind == TokenKind::Number
    }

    fn prefixed(&mut self) -> Parsed<'a, Expression<'a>> {
        let mut value = match self.token.kind {
            TokenKind::Name => {
                let name = self.word();
                Expression { kind: ExpressionKind::Name(name.text), span: name.span }
            }
            TokenKind::Number => Expression { span: self.token.span, kind: ExpressionKind::Number(self.number()?) },
            TokenKind::Text => Expression { span: self.token.span, kind: ExpressionKind::Text(self.text_literal()) },
            TokenKind::True | TokenKind::False => {
                Expression { kind: ExpressionKind::Boolean(self.at(TokenKind::True)), span: self.advance().span }
            }
            TokenKind::Open => self.brackets()?,
            TokenKind::Minus if self.next_kind() == TokenKind::Number => {
                let minus = self.advance().span;
                Expression { kind: ExpressionKind::Number(-self.number()?), span: self.since(minus) }
            }
            TokenKind::Minus => return self.prefix(ExpressionKind::Negate),
            TokenKind::Not => return self.prefix(ExpressionKind::Not),
            _ => return Err(self.expected("a value")),
        };
        loop {
            let kind = match self.token.kind {
                TokenKind::Dot => {
                    self.advance();
                    if !self.token.kind.is_word() {
                        return Err(self.expected("a name"));
                    }
                    ExpressionKind::Dot(self.arena.alloc(value), self.arena.alloc(self.word()))
                }
                TokenKind::Open => ExpressionKind::Apply(self.arena.alloc(value), self.arguments()?),
                _ => return Ok(value),
            };
            value = Expression { kind, span: self.since(value.span) };
        }
    }

    fn prefix(&mut self, kind: fn(&'a Expression<'a>) -> ExpressionKind<'a>) -> Parsed<'a, Expression<'a>> {
        self.enter(Nesting::Prefixes)?;
        let operator = self.advance().span;
        let operand = self.deeper(Self::prefixed)?;
        self.leave(Nesting::Prefixes);
        Ok(Expression { kind: kind(self.arena.alloc(operand)), span: self.since(operator) })
    }

    /// One or more items with commas between them.
    #[inline]
    pub fn separated<T: Copy>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<'a, T>) -> Parsed<'a, &'a [T]> {
        let first = item(self)?;
        if !self.at(TokenKind::Comma) {
            return Ok(self.arena.alloc([first]));
        }
        let mut items = SmallVec::<[T; 8]>::new();
        items.push(first);
        while self.take(TokenKind::Comma) {
            items.push(item(self)?);
        }
        Ok(self.arena.alloc_slice_copy(&items))
    }

    fn brackets(&mut self) -> Parsed<'a, Expression<'a>> {
        use ExpressionKind::*;
        let open = self.open()?;
        let kind = match self.deeper(|parser| parser.separated(Self::expression))? {
            [only @ Expression { kind: Binary(..) | To(..) | Conditional(_) | Not(_) | Negate(_), .. }] => Group(only),
            elements => List(elements),
        };
        Ok(Expression { kind, span: self.close(open)? })
    }

    fn arguments(&mut self) -> Parsed<'a, &'a [Argument<'a>]> {
        let open = self.open()?;
        let arguments = self.deeper(|parser| parser.separated(Self::argument))?;
        self.close(open)?;
        Ok(arguments)
    }

    fn argument(&mut self) -> Parsed<'a, Argument<'a>> {
        let value = self.expression()?;
        match value.kind {
            ExpressionKind::Name(text) if self.take(TokenKind::Equals) => {
                let name = self.arena.alloc(crate::ast::Name { text, span: value.span });
                Ok(Argument { name: Some(name), value: self.expression()? })
            }
            _ => Ok(Argument { name: None, value }),
        }
    }

    /// Takes the current number.
    #[inline]
    pub fn number(&mut self) -> Parsed<'a, f64> {
        /// Up to this many digits, a whole number is exact as a double.
        const EXACT_DIGITS: usize = 15;
        let span = self.advance().span;
        let digits = &self.text.as_bytes()[span.range()];
        let add_digit = |sum: i64, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0'));
        match (digits.len() <= EXACT_DIGITS).then(|| digits.iter().try_fold(0, add_digit)).flatten() {
            Some(whole) => Ok(whole as f64),
            None => self.any_number(span),
        }
    }

    #[inline(never)]
    fn any_number(&self, span: Span) -> Parsed<'a, f64> {
        let written = span.text(self.text);
        if let Some(digits) = written.strip_prefix("0x") {
            let whole = u128::from_str_radix(digits, 16).ok();
            let is_exact =
                |whole: &u128| whole.leading_zeros() + whole.trailing_zeros() + f64::MANTISSA_DIGITS >= u128::BITS;
            return whole
                .filter(is_exact)
                .map(|whole| whole as f64)
                .ok_or_else(|| self.fail(span, SyntaxError::InexactHexadecimal));
        }
        let Some(number) = written.parse().ok().filter(|number: &f64| number.is_finite()) else {
            return Err(self.fail(span, SyntaxError::NumberTooLarge));
        };
        let digits = written.split('e').next().unwrap_or(written);
        if number == 0.0 && digits.contains(|digit| matches!(digit, '1'..='9')) {
            return Err(self.fail(span, SyntaxError::NumberTooSmall));
        }
        Ok(number)
    }

    /// Takes the current text, and resolves its escapes.
    fn text_literal(&mut self) -> &'a str {
        let span = self.advance().span;
        let written = &self.text[span.start as usize + 1..span.end as usize - 1];
        if !written.as_bytes().contains(&b'\\') {
            return written;
        }
        let mut resolved = bumpalo::collections::String::with_capacity_in(written.len(), self.arena);
        let mut characters = written.chars();
        while let Some(character) = characters.next() {
            match if character == '\\' { characters.next() } else { None } {
                None => resolved.push(character),
                Some('n') => resolved.push('\n'),
                Some('r') => resolved.push('\r'),
                Some('t') => resolved.push('\t'),
                Some(escaped @ ('\\' | '"')) => resolved.push(escaped),
                Some(other) => resolved.extend(['\\', other]),
            }
        }
        resolved.into_bump_str()
    }
}
