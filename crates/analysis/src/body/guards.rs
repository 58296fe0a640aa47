//! What a condition says about names in the code that it guards: `found is Text`, `found is Error`.

use rustc_hash::FxHashMap;
use strict_syntax::Span;
use strict_syntax::ast::{Expression, ExpressionKind, Operator};

use super::Checker;
use crate::tree::{Kind, Node};
use crate::types::TypeId;

/// The type that a name has when a comparison is true, and when it is false. `ERROR` is the error in its place.
#[derive(Clone, Copy)]
pub(super) struct Fact<'a> {
    pub name: &'a str,
    pub when_true: Option<TypeId>,
    pub when_false: Option<TypeId>,
}

#[derive(Default)]
pub(super) struct Guards<'a> {
    /// By the span of each comparison that tells something.
    facts: FxHashMap<Span, Fact<'a>>,
    /// Innermost last. An assignment withdraws the type.
    assumed: Vec<(&'a str, Option<TypeId>)>,
}

impl<'a> Guards<'a> {
    pub fn learn(&mut self, comparison: Span, fact: Fact<'a>) {
        self.facts.insert(comparison, fact);
    }

    pub fn mark(&self) -> usize {
        self.assumed.len()
    }

    pub fn restore(&mut self, mark: usize) {
        self.assumed.truncate(mark);
    }

    pub fn withdraw(&mut self, name: &str) {
        self.assumed.iter_mut().filter(|(guarded, _)| *guarded == name).for_each(|(_, ty)| *ty = None);
    }

    /// For a name that now means something else.
    pub fn hide(&mut self, name: &'a str) {
        if self.type_of(name).is_some() {
            self.assumed.push((name, None));
        }
    }

    pub fn type_of(&self, name: &str) -> Option<TypeId> {
        self.assumed.iter().rev().find(|(guarded, _)| *guarded == name)?.1
    }

    /// Adds what follows from the condition having this truth.
    pub fn assume(&mut self, condition: &Expression<'a>, truth: bool) {
        if self.facts.is_empty() {
            return;
        }
        let mut pending = vec![(condition, truth)];
        while let Some((condition, truth)) = pending.pop() {
            match (condition.kind, truth) {
                (ExpressionKind::Group(inner), _) => pending.push((inner, truth)),
                (ExpressionKind::Not(inner), _) => pending.push((inner, !truth)),
                (ExpressionKind::Binary(Operator::And, _, [left, right]), true)
                | (ExpressionKind::Binary(Operator::Or, _, [left, right]), false) => {
                    pending.extend([(right, truth), (left, truth)])
                }
                _ => {
                    let Some(fact) = self.facts.get(&condition.span) else { continue };
                    let ty = if truth { fact.when_true } else { fact.when_false };
                    self.assumed.extend(ty.map(|ty| (fact.name, Some(ty))));
                }
            }
        }
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn assuming<T>(
        &mut self,
        condition: &Expression<'a>,
        truth: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mark = self.guards.mark();
        self.guards.assume(condition, truth);
        let checked = check(self);
        self.guards.restore(mark);
        checked
    }

    pub(super) fn is_guarded(&self, name: &str) -> bool {
        self.guards.type_of(name).is_some()
    }

    /// The name's value with the type that its guard gives it. Narrowing is checked all the same,
    /// because a loop or a call may have changed the variable since.
    pub(super) fn guarded(&mut self, name: &str, value: Node<'a>) -> Node<'a> {
        match self.guards.type_of(name) {
            Some(TypeId::ERROR) => {
                let error = self.scope.find(name).and_then(|position| self.scope.get(position).error);
                error.map_or(value, |error| self.narrow(self.local(error), TypeId::ERROR))
            }
            Some(ty) if ty != TypeId::NOTHING && !self.program.types.is_dynamic(ty) && self.can_hold(value.ty, ty) => {
                self.narrow(value, ty)
            }
            _ => value,
        }
    }

    /// The value of a name as it was declared, whatever its guard says.
    pub(super) fn unguarded(&self, value: Node<'a>) -> Node<'a> {
        match value.kind {
            Kind::Narrow(declared) if value.ty != TypeId::ERROR => Node { span: value.span, ..*declared },
            _ => value,
        }
    }
}
