//! Types, constraints, and the declarations that members, parameters and properties share.

use smallvec::SmallVec;

use crate::Span;
use crate::ast::{Constraint, Declaration, Expression, ExpressionKind, Name, Operator, Rounding, Step, Type, TypeKind};
use crate::lexer::TokenKind;
use crate::messages::SyntaxError;
use crate::parser::{Parsed, Parser};

impl<'a> Declaration<'a> {
    pub(crate) fn bare(name: Name<'a>) -> Self {
        Declaration { name, declared: None, default: None, constraint: None }
    }
}

/// Parses one line as a type.
pub fn parse_type<'a>(text: &'a str, arena: &'a bumpalo::Bump) -> Result<Type<'a>, crate::Diagnostic<'a>> {
    let mut parser = Parser::new(text, arena, Span::of(0..text.len()));
    parser
        .declared_type()
        .and_then(|ty| parser.refuse_constraints(&ty).and_then(|()| parser.finish()).map(|()| ty))
        .map_err(|problem| *problem)
}

impl<'a> Parser<'a> {
    pub fn declaration(&mut self) -> Parsed<'a, Declaration<'a>> {
        let mut declaration = Declaration::bare(self.new_name()?);
        self.complete(&mut declaration)?;
        Ok(declaration)
    }

    /// Fills in what follows a declaration's name, as far as it parses.
    pub fn complete(&mut self, declaration: &mut Declaration<'a>) -> Parsed<'a, ()> {
        if self.at_type() {
            declaration.declared = Some(self.arena.alloc(self.declared_type()?));
        }
        if self.take(TokenKind::Equals) {
            declaration.default = Some(self.arena.alloc(self.expression()?));
        }
        declaration.constraint = self.constraint_on(declaration.declared)?;
        if declaration.constraint.is_some() && self.at(TokenKind::Equals) {
            return Err(self.fail(self.token.span, SyntaxError::DefaultAfterConstraint));
        }
        Ok(())
    }

    pub fn at_type(&self) -> bool {
        matches!(self.token.kind, TokenKind::Name | TokenKind::Open)
    }

    pub fn declared_type(&mut self) -> Parsed<'a, Type<'a>> {
        let first = self.alternative()?;
        if !self.at(TokenKind::Or) {
            return Ok(first);
        }
        let mut alternatives = SmallVec::<[_; 4]>::from_slice(&[first]);
        while self.take(TokenKind::Or) {
            alternatives.push(self.alternative()?);
        }
        Ok(Type {
            constraint: None,
            kind: TypeKind::Union(self.arena.alloc_slice_copy(&alternatives)),
            span: self.since(first.span),
        })
    }

    fn alternative(&mut self) -> Parsed<'a, Type<'a>> {
        if self.at(TokenKind::Open) {
            return self.tuple_type();
        }
        let first = self.type_name()?;
        let (mut package, mut name) = (None, first);
        if self.at(TokenKind::Slash) {
            let mut path = bumpalo::collections::String::new_in(self.arena);
            while self.take(TokenKind::Slash) {
                path.extend([if path.is_empty() { "" } else { "/" }, name.text]);
                name = self.type_name()?;
            }
            package = Some(path.into_bump_str());
        }
        self.named_type(first.span, package, name)
    }

    /// The type after the operator `to`, where `or` and `/` are operators again.
    pub fn conversion_target(&mut self) -> Parsed<'a, Type<'a>> {
        let target = if self.at(TokenKind::Open) {
            self.tuple_type()?
        } else {
            let name = self.type_name()?;
            self.named_type(name.span, None, name)?
        };
        self.refuse_constraints(&target)?;
        if self.at(TokenKind::Dot) {
            return Err(self.fail(self.token.span, SyntaxError::DotAfterConversion { target: target.span }));
        }
        Ok(target)
    }

    fn type_name(&mut self) -> Parsed<'a, Name<'a>> {
        if self.at(TokenKind::Name) { Ok(self.word()) } else { Err(self.expected("a type")) }
    }

    fn named_type(&mut self, first: Span, package: Option<&'a str>, name: Name<'a>) -> Parsed<'a, Type<'a>> {
        let arguments = if self.at(TokenKind::Open) { self.bracketed_types()? } else { &[] };
        Ok(Type { constraint: None, kind: TypeKind::Named { package, name, arguments }, span: self.since(first) })
    }

    fn tuple_type(&mut self) -> Parsed<'a, Type<'a>> {
        let open = self.token.span;
        match self.bracketed_types()? {
            [only] => Err(self.fail(self.since(open), SyntaxError::TupleOfOne { only: only.span })),
            elements => Ok(Type { constraint: None, kind: TypeKind::Tuple(elements), span: self.since(open) }),
        }
    }

    fn bracketed_types(&mut self) -> Parsed<'a, &'a [Type<'a>]> {
        let open = self.open()?;
        let types = self.deeper(|parser| parser.separated(Self::element_type))?;
        self.close(open)?;
        Ok(types)
    }

    fn element_type(&mut self) -> Parsed<'a, Type<'a>> {
        let written = self.declared_type()?;
        Ok(Type { constraint: self.constraint()?, ..written })
    }

    /// What follows a declared type or its default, together with the constraints on that type's elements.
    #[inline]
    pub fn constraint_on(&mut self, declared: Option<&'a Type<'a>>) -> Parsed<'a, Option<&'a Constraint<'a>>> {
        let own = self.constraint()?;
        let Some(declared) = declared.filter(|written| !written.constraints().is_empty()) else { return Ok(own) };
        self.check_places_of_constraints(declared)?;
        let span = Span { start: declared.span.end, end: declared.span.end };
        let none = Constraint { step: None, single_precision: false, conditions: &[], elements: None, span };
        Ok(Some(self.arena.alloc(Constraint { elements: Some(declared), ..*own.unwrap_or(&none) })))
    }

    /// They can stand in lists and dictionaries, which may be optional.
    fn check_places_of_constraints(&self, written: &Type<'a>) -> Parsed<'a, ()> {
        let is_named = |written: &Type, word| matches!(written.kind, TypeKind::Named { name, .. } if name.text == word);
        let is_optional =
            matches!(written.kind, TypeKind::Union(parts @ [_, _]) if parts.iter().any(|part| is_named(part, "None")));
        if is_named(written, "Dictionary") {
            // Rounding could make two keys one.
            if let Some(rounding) = written.constraints().iter().find(|it| it.step.is_some() || it.single_precision) {
                return Err(self.fail(rounding.span, SyntaxError::RoundingInDictionary));
            }
        } else if !is_named(written, "List") && !is_optional {
            return self.refuse_constraints(written);
        }
        written.parts().iter().try_for_each(|part| self.check_places_of_constraints(part))
    }

    fn refuse_constraints(&self, written: &Type<'a>) -> Parsed<'a, ()> {
        match written.constraints().first() {
            Some(first) => Err(self.fail(first.span, SyntaxError::MisplacedConstraint)),
            None => Ok(()),
        }
    }

    /// `with ...`, if it follows.
    #[inline]
    fn constraint(&mut self) -> Parsed<'a, Option<&'a Constraint<'a>>> {
        if self.take(TokenKind::With) { self.constraint_parts().map(Some) } else { Ok(None) }
    }

    fn constraint_parts(&mut self) -> Parsed<'a, &'a Constraint<'a>> {
        let first = self.token.span;
        let (mut step, mut single_precision) = (None, false);
        let mut conditions = SmallVec::<[_; 4]>::new();
        loop {
            if self.at_step() {
                let word = self.token.span;
                if step.replace(self.step()?).is_some() {
                    return Err(self.fail(self.since(word), SyntaxError::SecondStep));
                }
            } else {
                for operand in operands_of_and(self.expression()?) {
                    match bits(&operand) {
                        None => conditions.push(operand),
                        Some(32.0) => single_precision = true,
                        Some(64.0) => {}
                        Some(_) => return Err(self.fail(operand.span, SyntaxError::InvalidBits)),
                    }
                }
            }
            if !self.take(TokenKind::And) {
                let conditions = self.arena.alloc_slice_copy(&conditions);
                return Ok(self.arena.alloc(Constraint {
                    step,
                    single_precision,
                    conditions,
                    elements: None,
                    span: self.since(first),
                }));
            }
        }
    }

    /// `Step` before anything else is an ordinary name, as in `with Step > 0`.
    fn at_step(&self) -> bool {
        let mut ahead = self.ahead();
        self.at_word("Step")
            && match ahead.token().kind {
                TokenKind::Number | TokenKind::Name => true,
                TokenKind::Minus => {
                    ahead.token().kind == TokenKind::Number
                        && matches!(ahead.token().kind, TokenKind::End | TokenKind::Close | TokenKind::Comma)
                }
                _ => false,
            }
    }

    fn step(&mut self) -> Parsed<'a, Step> {
        let word = self.advance().span;
        let written = word.to(self.token.span);
        let size = if self.at(TokenKind::Number) { self.number()? } else { 0.0 };
        if size <= 0.0 {
            return Err(self.fail(written, SyntaxError::InvalidStep));
        }
        let directed = [("Floor", Rounding::Floor), ("Ceiling", Rounding::Ceiling)];
        let Some((_, rounding)) = directed.into_iter().find(|(word, _)| self.at_word(word)) else {
            return Ok(Step { size, rounding: Rounding::Nearest });
        };
        self.advance();
        Ok(Step { size, rounding })
    }
}

fn operands_of_and<'a>(mut condition: Expression<'a>) -> impl Iterator<Item = Expression<'a>> {
    let mut backwards = SmallVec::<[_; 4]>::new();
    while let ExpressionKind::Binary(Operator::And, _, &[left, right]) = condition.kind {
        backwards.push(right);
        condition = left;
    }
    backwards.push(condition);
    backwards.into_iter().rev()
}

/// The number in `value.Bits is 32`.
fn bits(condition: &Expression) -> Option<f64> {
    let ExpressionKind::Binary(Operator::Is, _, [left, right]) = condition.kind else { return None };
    match (left.kind, right.kind) {
        (
            ExpressionKind::Dot(Expression { kind: ExpressionKind::Name("value"), .. }, Name { text: "Bits", .. }),
            ExpressionKind::Number(bits),
        ) => Some(bits),
        _ => None,
    }
}
