//! Brackets around one value make a list, and around an operation they group. Where the other reading would compile
//! too and mean something else, the reader cannot tell, and both are refused.

use smallvec::SmallVec;
use strict_syntax::ast::{Argument, Expression, ExpressionKind};
use strict_syntax::{Span, parse_expression};

use crate::body::Checker;
use crate::body::calls::Chosen;
use crate::body::calls::arguments::Given;
use crate::body::values::conversion::Fit;
use crate::messages::{Error, ListOfOne};
use crate::sources::Origin;
use crate::tree::{Kind, Node};
use crate::types::TypeId;
use crate::walk::is_literal;

#[derive(Default)]
pub struct Brackets {
    /// How many expressions are being checked within one another.
    pub depth: u32,
    /// The lists of one in the outermost expression that may be meant to group, each with the type of its element.
    suspects: SmallVec<[(Span, TypeId); 1]>,
    /// Those that group for the moment, while the other reading is tried.
    grouping: SmallVec<[(Span, TypeId); 1]>,
}

impl Brackets {
    pub fn groups(&self, list: Span) -> bool {
        self.grouping.iter().any(|&(span, _)| span == list)
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }
}

impl<'a> Checker<'_, 'a> {
    /// For an operand or a receiver. Nobody groups a literal, or an operation twice.
    pub fn note_brackets(&mut self, operand: Node<'a>) {
        let Kind::List([only]) = operand.kind else { return };
        let inner = parse_expression(self.file.text(only.span), self.arena);
        let is_deliberate =
            inner.is_ok_and(|inner| is_literal(inner) || matches!(inner.kind, ExpressionKind::Group(_)));
        let is_bracketed = self.file.text(operand.span).starts_with('(');
        if is_bracketed
            && !is_deliberate
            && self.file.source.origin == Origin::Project
            && self.brackets.grouping.is_empty()
        {
            self.brackets.suspects.push((operand.span, only.ty));
        }
    }

    /// Checks the whole expression again, with the suspects grouping.
    pub fn refuse_unclear_brackets(
        &mut self,
        expression: &'a Expression<'a>,
        value: Node<'a>,
        expected: Option<TypeId>,
    ) -> Option<Node<'a>> {
        const MOST_TRIED_ALONE: usize = 4;
        let suspects = std::mem::take(&mut self.brackets.suspects);
        // Another error has the better hint.
        let fits = |checker: &mut Self| expected.is_none_or(|ty| checker.convert(value, ty, Fit::Assigned).is_some());
        if value.ty == TypeId::UNKNOWN || !self.preview(fits) {
            return None;
        }
        let alone = suspects.iter().take(MOST_TRIED_ALONE).map(|&suspect| [suspect].into());
        let mut readings = alone.chain((suspects.len() > 1).then(|| suspects.clone()));
        let reading = readings.find(|reading| self.compiles_with(reading.clone(), expression, expected))?;
        let (list, element) = reading[0];
        let written = self.quoted(list);
        let inner = written.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or("...");
        Some(self.unclear_brackets(list, inner, element))
    }

    fn compiles_with(
        &mut self,
        grouping: SmallVec<[(Span, TypeId); 1]>,
        expression: &'a Expression<'a>,
        expected: Option<TypeId>,
    ) -> bool {
        self.brackets.grouping = grouping;
        let (checkpoint, is_indexing) = (self.checkpoint(), std::mem::take(&mut self.is_indexing));
        let value = self.expression_toward(expression, expected);
        let fits = expected.is_none_or(|ty| self.convert(value, ty, Fit::Assigned).is_some());
        let compiles = fits && self.is_sound_since(checkpoint);
        self.rollback(checkpoint);
        self.brackets.grouping.clear();
        self.is_indexing = is_indexing;
        compiles
    }

    /// `Append((a + b))`, where another overload takes a list.
    pub fn refuse_grouped_argument(
        &mut self,
        overloads: &[Chosen<'a>],
        chosen: Chosen<'a>,
        arguments: &'a [Argument<'a>],
        given: &[Given<'a>],
    ) -> Option<Node<'a>> {
        if overloads.len() < 2 {
            return None;
        }
        for (position, argument) in arguments.iter().enumerate() {
            let (ExpressionKind::Group(inner), element) = (argument.value.kind, given[position].node) else { continue };
            let mut as_list = given.to_vec();
            as_list[position].node = self.literal(&[element]);
            if let Ok((other, _)) = self.preview(|checker| checker.choose(overloads, &as_list))
                && other.index != chosen.index
                && !other.signature.is_generic()
            {
                return Some(self.unclear_brackets(argument.value.span, self.quoted(inner.span), element.ty));
            }
        }
        None
    }

    fn unclear_brackets(&mut self, span: Span, inner: &'a str, ty: TypeId) -> Node<'a> {
        self.error(span, Error::UnclearBrackets { inner, as_list: ListOfOne { element: inner, ty } })
    }
}
