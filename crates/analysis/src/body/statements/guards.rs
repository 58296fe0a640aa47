//! What a condition says about names in the code that it guards: `found is Text`, `found is Error`.

use rustc_hash::{FxHashMap, FxHashSet};
use strict_syntax::Span;
use strict_syntax::ast::{Expression, ExpressionKind, Operator, Statement, StatementKind};

use crate::body::Checker;
use crate::body::statements::places::wholes_of;
use crate::declarations::Item;
use crate::functions::Mutation;
use crate::tree::{Kind, LocalId, Node};
use crate::types::TypeId;
use crate::walk::{parts_in, statements_in};

/// What a guard is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guarded<'a> {
    Name(&'a str),
    /// A loop's element, which is `value` in that loop and `outer` in the next.
    Element(LocalId),
}

/// The type that a subject has when a comparison is true, and when it is false. `ERROR` is the error in its place.
#[derive(Clone, Copy)]
pub struct Narrowing<'a> {
    pub subject: Option<Guarded<'a>>,
    pub when_true: Option<TypeId>,
    pub when_false: Option<TypeId>,
}

#[derive(Default)]
pub struct Guards<'a> {
    /// By the span of each comparison that tells something.
    narrowings: FxHashMap<Span, Narrowing<'a>>,
    /// Innermost last.
    assumed: Vec<Assumption<'a>>,
}

struct Assumption<'a> {
    subject: Guarded<'a>,
    /// A change of the subject withdraws it.
    ty: Option<TypeId>,
    comparison: Option<Span>,
}

impl<'a> Guards<'a> {
    pub fn learn(&mut self, comparison: Span, narrowing: Narrowing<'a>) {
        self.narrowings.insert(comparison, narrowing);
    }

    pub fn mark(&self) -> usize {
        self.assumed.len()
    }

    pub fn restore(&mut self, mark: usize) {
        self.assumed.truncate(mark);
    }

    /// As `restore`, within a condition: where a later part has changed a subject, an earlier one tells nothing.
    pub fn conclude(&mut self, mark: usize) {
        for withdrawn in self.assumed.drain(mark..).filter(|assumed| assumed.ty.is_none()) {
            if let Some(comparison) = withdrawn.comparison {
                self.narrowings.remove(&comparison);
            }
        }
    }

    pub fn withdraw(&mut self, name: &str) {
        for assumed in self.assumed.iter_mut().filter(|assumed| assumed.subject == Guarded::Name(name)) {
            assumed.ty = None;
        }
    }

    fn subjects(&self) -> Vec<Guarded<'a>> {
        self.assumed.iter().filter_map(|assumed| assumed.ty.and(Some(assumed.subject))).collect()
    }

    /// For a name that now means something else.
    pub fn hide(&mut self, name: &'a str) {
        if self.type_of(Guarded::Name(name)).is_some() {
            self.assumed.push(Assumption { subject: Guarded::Name(name), ty: None, comparison: None });
        }
    }

    fn type_of(&self, subject: Guarded) -> Option<TypeId> {
        self.assumed.iter().rev().find(|assumed| assumed.subject == subject)?.ty
    }

    /// Adds what follows from the condition having this truth.
    pub fn assume(&mut self, condition: &Expression<'a>, truth: bool) {
        if self.narrowings.is_empty() {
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
                    let Some(narrowing) = self.narrowings.get(&condition.span) else { continue };
                    let ty = if truth { narrowing.when_true } else { narrowing.when_false };
                    let assumed = |subject| Assumption { subject, ty, comparison: Some(condition.span) };
                    self.assumed.extend(ty.and(narrowing.subject).map(assumed));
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
    pub fn subject(&self, expression: &Expression<'a>) -> Option<Guarded<'a>> {
        match expression.kind {
            ExpressionKind::Name(name) => Some(self.subject_named(name)),
            ExpressionKind::Dot(receiver, name) if matches!(name.text, "value" | "outer") => {
                let levels = self.outer_levels(receiver)? + usize::from(name.text == "outer");
                self.loops.value(levels + 1).map(Guarded::Element)
            }
            _ => None,
        }
    }

    fn subject_named<'n>(&self, name: &'n str) -> Guarded<'n> {
        let element = match name {
            "value" if self.constrained.is_none() => self.loops.value(0),
            "outer" => self.loops.value(1),
            _ => None,
        };
        element.filter(|_| self.scope.find(name).is_none()).map_or(Guarded::Name(name), Guarded::Element)
    }

    pub fn is_guarded(&self, name: &str) -> bool {
        self.guards.type_of(self.subject_named(name)).is_some()
    }

    pub fn guarded_element(&mut self, element: LocalId) -> Node<'a> {
        self.under_guard(self.tree.local(element), self.guards.type_of(Guarded::Element(element)))
    }

    /// After an assignment to an own member, however it is spelt, nothing is known about its name.
    pub fn forget_replaced(&mut self, place: Node<'a>) {
        if let Kind::Field(&record, position) = place.kind
            && self.is_instance_place(record)
        {
            self.guards.withdraw(self.program.types.layout(self.owner).fields[position as usize].name);
        }
    }

    /// After a call that changes the instance, its members may have other types.
    pub fn forget_members_of(&mut self, place: Node<'a>) {
        if self.is_instance_place(place) {
            self.forget_unions(|checker, name| checker.scope.find(name).is_none());
        }
    }

    fn is_instance_place(&self, place: Node<'a>) -> bool {
        let whole = wholes_of(place).find(|part| !matches!(part.kind, Kind::Narrow(_) | Kind::Block(_)));
        matches!(whole.map(|whole| whole.kind), Some(Kind::Local(local)) if Some(local) == self.instance)
    }

    /// Forgets what an earlier round of the loop may have changed.
    pub fn forget_changed_by(&mut self, body: &'a [Statement<'a>]) {
        if self.guards.subjects().is_empty() {
            return;
        }
        let mut assigned = FxHashSet::default();
        for statement in statements_in(body) {
            if let StatementKind::Assign(target, _) = statement.kind {
                assigned.extend(own_name(target));
            }
        }
        let named: Vec<_> = parts_in(body).filter_map(own_name).collect();
        self.forget_unions(|checker, name| {
            assigned.contains(name)
                || (checker.scope.find(name).is_none() && named.iter().any(|name| checker.changes_instance(name)))
        });
    }

    fn changes_instance(&mut self, method: &'a str) -> bool {
        let Some(first) = self.program.own_methods(self.owner, method) else { return false };
        self.overloads(self.owner, first).into_iter().any(|chosen| self.mutation_of(chosen) != Mutation::No)
    }

    /// A union can be used as any of its types without a guard. A trait's value cannot, so that keeps its guard.
    fn forget_unions(&mut self, may_have_changed: impl Fn(&mut Self, &str) -> bool) {
        for subject in self.guards.subjects() {
            if let Guarded::Name(name) = subject
                && self.guards.type_of(subject) != Some(TypeId::ERROR)
                && self.type_of_mutable(name).is_some_and(|ty| !self.alternatives(ty).is_empty())
                && may_have_changed(self, name)
            {
                self.guards.withdraw(name);
            }
        }
    }

    /// The declared type of the `mutable` local or member of that name.
    pub fn type_of_mutable(&mut self, name: &'a str) -> Option<TypeId> {
        if let Some(position) = self.scope.find(name) {
            let local = self.scope.get(position).local;
            return self.scope.is_mutable(local).then(|| self.tree.local(local).ty);
        }
        let Item::Field(field) = self.program.own_item(self.owner, name)? else { return None };
        self.is_mutable_field(field).then(|| self.program.members(self.owner).fields[field as usize].ty)
    }

    /// The name's value with the type that its guard gives it. Narrowing is checked all the same,
    /// because a loop or a call may have changed a trait's value since.
    pub fn guarded(&mut self, name: &str, value: Node<'a>) -> Node<'a> {
        match self.guards.type_of(Guarded::Name(name)) {
            Some(TypeId::ERROR) => {
                let error = self.scope.find(name).and_then(|position| self.scope.get(position).error);
                error.map_or(value, |error| self.tree.narrow(self.tree.local(error), TypeId::ERROR))
            }
            guard => self.under_guard(value, guard),
        }
    }

    fn under_guard(&mut self, value: Node<'a>, guard: Option<TypeId>) -> Node<'a> {
        match guard {
            Some(TypeId::ERROR) => value,
            Some(ty) if ty != TypeId::NOTHING && !self.program.types.is_dynamic(ty) && self.can_hold(value.ty, ty) => {
                self.tree.narrow(value, ty)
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

/// The name, if the expression may mean one of the type's own by it: bare, or after `value` or `outer`.
fn own_name<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression.kind {
        ExpressionKind::Name(name) => Some(name),
        ExpressionKind::Dot(receiver, name) if matches!(last_name(receiver), Some("value" | "outer")) => {
            Some(name.text)
        }
        _ => None,
    }
}

fn last_name<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression.kind {
        ExpressionKind::Name(name) => Some(name),
        ExpressionKind::Dot(_, name) => Some(name.text),
        _ => None,
    }
}
