//! The value of a loop that ends a method, which its result type decides.

use strict_abi::Primitive;
use strict_syntax::ast::{Expression, ExpressionKind, Operator, Statement, StatementKind};

use crate::body::Checker;
use crate::body::statements::Tail;
use crate::body::statements::loop_values::Goal;
use crate::body::values::conversion::Fit;
use crate::declarations::{Template, Wanted};
use crate::messages::Error;
use crate::sources::Origin;
use crate::tree::{Kind, LocalId, Node, Steps};
use crate::types::{Type, TypeId};
use crate::walk::statements_in;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combination {
    Append,
    Sum,
    Product,
    Join,
    /// The first true round leaves the method.
    AnyTrue,
    /// The first false round leaves the loop.
    AllTrue,
    /// A record's own `+`.
    Plus,
}

impl<'a> Checker<'_, 'a> {
    /// Checks a loop and gives its value as the method's result.
    pub fn folded(&mut self, body: &'a [Statement<'a>], rounds: impl FnOnce(&mut Self) -> Node<'a>) -> Node<'a> {
        self.loops.total = None;
        let checkpoint = self.checkpoint();
        let rounds = rounds(self);
        let total = self.loops.total.take();
        if total.is_none() && (rounds.ty == TypeId::NEVER || !self.needs_result()) {
            return rounds;
        }
        let planned = total.map(|(local, how)| (self.tree.local(local).ty, how)).or_else(|| self.plan(None));
        let Some((ty, how)) = planned else {
            let is_explained =
                !self.is_sound_since(checkpoint) || self.function.result == Wanted::Exact(TypeId::UNKNOWN);
            return if is_explained { self.tree.unknown() } else { self.cannot_combine() };
        };
        let is_search = how == Combination::AnyTrue && may_return_true(body);
        if total.is_none()
            && !is_search
            && self.is_sound_since(checkpoint)
            && self.file.source.origin == Origin::Project
        {
            return self.error(self.tree.span, Error::LoopWithoutValue { result: self.function.result });
        }
        let start = match how {
            Combination::Product if ty == TypeId::DECIMAL => self.decimal_literal("1"),
            Combination::Product => self.tree.number(1.0),
            _ => self.zero(ty),
        };
        let total = total.map_or_else(|| self.tree.new_local(ty), |(local, _)| local);
        let result = self.give(self.tree.local(total));
        self.tree.sequence(&[self.tree.define(total, start), rounds, result])
    }

    fn cannot_combine(&mut self) -> Node<'a> {
        self.error(self.tree.span, Error::LoopCannotCombine { result: self.function.result })
    }

    fn zero(&mut self, ty: TypeId) -> Node<'a> {
        match self.program.types.get(ty) {
            Type::Record(..) | Type::Tuple(_) if let Err(refused) = self.expand() => refused,
            Type::Record(..) | Type::Tuple(_) => {
                let fields = self.members(ty).fields.iter();
                let zeros: Steps = fields.map(|field| self.deeper(|checker| checker.zero(field.ty))).collect();
                self.tree.record(ty, &zeros)
            }
            _ if self.program.types.is_dynamic(ty) && !self.program.has_empty_value(ty) => {
                self.tree.node(Kind::Unset, ty)
            }
            _ => self.default_instance(ty),
        }
    }

    /// The type of the running total and how it grows, given the type of the first contribution.
    fn plan(&mut self, contributed: Option<TypeId>) -> Option<(TypeId, Combination)> {
        let ty = match self.function.result {
            Wanted::Exact(ty) => self.alternatives(ty).iter().copied().find(|&ty| ty != TypeId::NOTHING).unwrap_or(ty),
            Wanted::Anything => contributed?,
            Wanted::AnyOf(Template::List) => self.program.list_of(contributed?),
            Wanted::AnyOf(_) => self.owner,
        };
        let wrapped = self.program.only_field(ty).map(|only| only.ty);
        let has_plus =
            matches!(self.program.types.get(ty), Type::Record(..)) && self.program.own_methods(ty, "+").is_some();
        let collects = wrapped.is_some_and(|inner| self.element_type(inner).is_some()) && contributed != Some(ty);
        if has_plus && !collects {
            return Some((ty, Combination::Plus));
        }
        let ty = wrapped.unwrap_or(ty);
        match self.program.types.get(ty) {
            Type::List(_) => Some((ty, Combination::Append)),
            Type::Number | Type::Decimal => Some((ty, Combination::Sum)),
            Type::Text => Some((ty, Combination::Join)),
            Type::Boolean => Some((ty, Combination::AnyTrue)),
            _ => None,
        }
    }

    pub fn expected_contribution(&mut self) -> Option<TypeId> {
        let total = match self.loops.goal {
            Goal::Result => self.function.result.exact(),
            Goal::List | Goal::All => self.loops.total.map(|(total, _)| self.tree.local(total).ty),
        };
        total.and_then(|ty| self.element_type(ty))
    }

    pub fn factor(&mut self, factor: &'a Expression<'a>, tail: Tail) -> Node<'a> {
        let summed = self.plan(Some(TypeId::NUMBER)).filter(|&(_, how)| how == Combination::Sum);
        let (ty, is_number) = (summed.map_or(TypeId::NUMBER, |(ty, _)| ty), summed.is_some());
        let factor = self.expression_as(factor, ty);
        match self.loops.total {
            _ if tail == Tail::Free || self.function.result == Wanted::Exact(TypeId::UNKNOWN) => factor,
            _ if tail != Tail::Round || self.loops.goal != Goal::Result => {
                self.error(self.tree.span, Error::StrayFactor)
            }
            _ if !is_number => self.error(self.tree.span, Error::LoopIsProduct { result: self.function.result }),
            Some((_, Combination::Sum)) => self.error(self.tree.span, Error::SumAndProduct),
            total => {
                let total = total.map_or_else(|| self.start_total(ty, Combination::Product), |(total, _)| total);
                let total = self.tree.local(total);
                let times = if ty == TypeId::DECIMAL { Primitive::DecimalMultiply } else { Primitive::NumberMultiply };
                self.tree.assign(total, self.tree.primitive(times, &[total, factor]))
            }
        }
    }

    pub(super) fn start_total(&mut self, ty: TypeId, how: Combination) -> LocalId {
        let total = self.tree.new_local(ty);
        self.loops.total = Some((total, how));
        total
    }

    /// Adds one round's value to the total.
    pub fn contribution(&mut self, value: Node<'a>) -> Node<'a> {
        match self.loops.goal {
            Goal::List => return self.collected_round(value),
            Goal::All => return self.required_round(value),
            Goal::Result => {}
        }
        let (total, how) = match self.loops.total {
            Some(known) => known,
            None => match self.plan(Some(value.ty)) {
                Some((ty, how)) => (self.start_total(ty, how), how),
                None if self.function.result == Wanted::Exact(TypeId::UNKNOWN) => return self.tree.unknown(),
                None => return self.cannot_combine(),
            },
        };
        let total = self.tree.local(total);
        let piece = match how {
            Combination::Append => self.element_type(total.ty).expect("only lists are appended to"),
            _ => total.ty,
        };
        let grown = match how {
            Combination::Product => return self.error(self.tree.span, Error::SumAndProduct),
            Combination::Plus | Combination::Join
                if self.element_type(value.ty).is_none() || how == Combination::Plus =>
            {
                self.try_operation(Operator::Add, total, value)
                    .and_then(|sum| self.convert(sum, total.ty, Fit::Assigned))
            }
            _ => self.convert(value, piece, Fit::Assigned).map(|value| match how {
                Combination::Append => self.tree.primitive_as(Primitive::ListAppend, &[total, value], total.ty),
                Combination::Sum if piece == TypeId::DECIMAL => {
                    self.tree.primitive(Primitive::DecimalAdd, &[total, value])
                }
                Combination::Sum => self.tree.primitive_as(Primitive::NumberAdd, &[total, value], total.ty),
                _ => value,
            }),
        };
        match grown {
            Some(found) if how == Combination::AnyTrue => {
                let leave = self.give(self.tree.boolean(true));
                self.tree.when(found, leave)
            }
            Some(grown) => self.tree.assign(total, grown),
            None => {
                let hint = self.round_hint(value, piece).or_else(|| self.conversion_hint(value, piece));
                self.error_with_hint(value.span, Error::WrongRound { wanted: piece, found: value.ty }, hint)
            }
        }
    }
}

/// A loop that returns true when it finds something gives false by itself, as any loop of Booleans does.
fn may_return_true<'a>(body: &'a [Statement<'a>]) -> bool {
    let is_false = |value: &Expression| matches!(value.kind, ExpressionKind::Boolean(false));
    statements_in(body).any(|line| matches!(line.kind, StatementKind::Return(Some(value)) if !is_false(value)))
}
