//! What a condition says about names in the code that it guards: `found is Text`, `found is Error`.

use rustc_hash::FxHashMap;
use strict_syntax::Span;
use strict_syntax::ast::{Expression, ExpressionKind, Operator};

use crate::body::Checker;
use crate::tree::{Kind, LocalId, Node};
use crate::types::TypeId;

/// What a guard is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject<'a> {
    Name(&'a str),
    /// A loop's element, which is `value` in that loop and `outer` in the next.
    Element(LocalId),
}

/// The type that a subject has when a comparison is true, and when it is false. `ERROR` is the error in its place.
#[derive(Clone, Copy)]
pub struct Fact<'a> {
    pub subject: Option<Subject<'a>>,
    pub when_true: Option<TypeId>,
    pub when_false: Option<TypeId>,
}

#[derive(Default)]
pub struct Guards<'a> {
    /// By the span of each comparison that tells something.
    facts: FxHashMap<Span, Fact<'a>>,
    /// Innermost last. An assignment withdraws the type.
    assumed: Vec<(Subject<'a>, Option<TypeId>)>,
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
        self.assumed.iter_mut().filter(|(guarded, _)| *guarded == Subject::Name(name)).for_each(|(_, ty)| *ty = None);
    }

    /// For a name that now means something else.
    pub fn hide(&mut self, name: &'a str) {
        if self.type_of(Subject::Name(name)).is_some() {
            self.assumed.push((Subject::Name(name), None));
        }
    }

    fn type_of(&self, subject: Subject) -> Option<TypeId> {
        self.assumed.iter().rev().find(|(guarded, _)| *guarded == subject)?.1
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
                    self.assumed.extend(fact.subject.zip(ty.map(Some)));
                }
            }
        }
    }
}

impl<'a> Checker<'_, 'a> {
    pub fn assuming<T>(&mut self, condition: &Expression<'a>, truth: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.guards.mark();
        self.guards.assume(condition, truth);
        let checked = check(self);
        self.guards.restore(mark);
        checked
    }

    /// What a comparison with this left side can tell something about.
    pub fn subject(&self, expression: &Expression<'a>) -> Option<Subject<'a>> {
        match expression.kind {
            ExpressionKind::Name(name) => Some(self.subject_named(name)),
            ExpressionKind::Dot(receiver, name) if matches!(name.text, "value" | "outer") => {
                let levels = self.outer_levels(receiver)? + usize::from(name.text == "outer");
                self.loops.value(levels + 1).map(Subject::Element)
            }
            _ => None,
        }
    }

    fn subject_named<'n>(&self, name: &'n str) -> Subject<'n> {
        let element = match name {
            "value" if self.constrained.is_none() => self.loops.value(0),
            "outer" => self.loops.value(1),
            _ => None,
        };
        element.filter(|_| self.scope.find(name).is_none()).map_or(Subject::Name(name), Subject::Element)
    }

    pub fn is_guarded(&self, name: &str) -> bool {
        self.guards.type_of(self.subject_named(name)).is_some()
    }

    pub fn guarded_element(&mut self, element: LocalId) -> Node<'a> {
        self.under_guard(self.local(element), self.guards.type_of(Subject::Element(element)))
    }

    /// The name's value with the type that its guard gives it. Narrowing is checked all the same,
    /// because a loop or a call may have changed the variable since.
    pub fn guarded(&mut self, name: &str, value: Node<'a>) -> Node<'a> {
        match self.guards.type_of(Subject::Name(name)) {
            Some(TypeId::ERROR) => {
                let error = self.scope.find(name).and_then(|position| self.scope.get(position).error);
                error.map_or(value, |error| self.narrow(self.local(error), TypeId::ERROR))
            }
            guard => self.under_guard(value, guard),
        }
    }

    fn under_guard(&mut self, value: Node<'a>, guard: Option<TypeId>) -> Node<'a> {
        match guard {
            Some(TypeId::ERROR) => value,
            Some(ty) if ty != TypeId::NOTHING && !self.program.types.is_dynamic(ty) && self.can_hold(value.ty, ty) => {
                self.narrow(value, ty)
            }
            _ => value,
        }
    }

    /// The value of a name as it was declared, whatever its guard says.
    pub fn unguarded(&self, value: Node<'a>) -> Node<'a> {
        match value.kind {
            Kind::Narrow(declared) if value.ty != TypeId::ERROR => Node { span: value.span, ..*declared },
            _ => value,
        }
    }
}
