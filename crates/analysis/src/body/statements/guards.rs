//! What a condition says about names in the code that it guards: `found is Text`, `found is Error`.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use strict_syntax::Span;
use strict_syntax::ast::{Expression, ExpressionKind, Operator, Statement, StatementKind};

use super::places::whole_of;
use crate::body::Checker;
use crate::body::walk::{bare_name, each_part, each_statement};
use crate::declarations::Item;
use crate::tree::{Kind, LocalId, Node};
use crate::types::TypeId;

/// What a guard is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject<'a> {
    Name(&'a str),
    /// A loop's element, which is `value` in that loop and `outer` in the next.
    Element(LocalId),
    /// A stored member after a dot, by the local that holds it and the positions of the members that lead there.
    Member(LocalId, &'a [u32]),
}

/// Guards reach no deeper, so that a long chain of members is read in linear time.
const DEEPEST_MEMBER: usize = 16;

type Path = SmallVec<[u32; 4]>;

/// The local that the node reads, and the stored members that it reads within it.
fn path_of(node: Node) -> Option<(LocalId, Path)> {
    let mut path = Path::new();
    for part in std::iter::successors(Some(node), |&part| whole_of(part)).take(2 * DEEPEST_MEMBER) {
        match part.kind {
            Kind::Local(local) => return Some((local, path)),
            Kind::Field(_, position) => path.insert(0, position),
            Kind::Narrow(_) | Kind::Block(_) => {}
            _ => return None,
        }
    }
    None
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
        self.withdraw_where(|guarded| guarded == Subject::Name(name));
    }

    fn withdraw_where(&mut self, is_outdated: impl Fn(Subject) -> bool) {
        self.assumed.iter_mut().filter(|(guarded, _)| is_outdated(*guarded)).for_each(|(_, ty)| *ty = None);
    }

    fn subjects(&self) -> Vec<Subject<'a>> {
        self.assumed.iter().filter_map(|&(subject, ty)| ty.and(Some(subject))).collect()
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

    /// What a comparison with this value can tell something about, if it is a stored member of a local.
    pub fn member_subject(&self, value: Node<'a>) -> Option<Subject<'a>> {
        let (local, path) = path_of(value).filter(|(_, path)| !path.is_empty())?;
        self.program
            .types
            .is_dynamic(self.unguarded(value).ty)
            .then(|| Subject::Member(local, self.arena.alloc_slice_copy(&path)))
    }

    pub fn guarded_member(&mut self, member: Node<'a>) -> Node<'a> {
        if self.guards.assumed.is_empty() || !self.program.types.is_dynamic(member.ty) {
            return member;
        }
        let guard = path_of(member).and_then(|(local, path)| self.guards.type_of(Subject::Member(local, &path)));
        self.under_guard(member, guard)
    }

    /// After an assignment, nothing is known about the place or its members.
    pub fn forget_replaced(&mut self, place: Node<'a>) {
        let Some((root, path)) = path_of(place) else { return };
        self.guards.withdraw_where(
            |guarded| matches!(guarded, Subject::Member(local, within) if local == root && within.starts_with(&path)),
        );
        if let ([position], true) = (&path[..], Some(root) == self.instance) {
            self.guards.withdraw(self.program.types.layout(self.owner).fields[*position as usize].name);
        }
    }

    /// After a call that changes the place, it has its type still, but its members may not.
    pub fn forget_members_of(&mut self, place: Node<'a>) {
        let Some((root, path)) = path_of(place) else { return };
        self.guards.withdraw_where(|guarded| {
            matches!(guarded, Subject::Member(local, within)
                if local == root && within.len() > path.len() && within.starts_with(&path))
        });
        if path.is_empty() && Some(root) == self.instance {
            self.forget_unions(|checker, name| checker.scope.find(name).is_none());
        }
    }

    /// Forgets what an earlier round of the loop may have changed.
    pub fn forget_changed_by(&mut self, body: &'a [Statement<'a>]) {
        let subjects = self.guards.subjects();
        if subjects.is_empty() {
            return;
        }
        let (mut assigned, mut calls_own) = (FxHashSet::default(), false);
        each_statement(body, &mut |statement| {
            if let StatementKind::Assign(&Expression { kind: ExpressionKind::Name(name), .. }, _) = statement.kind {
                assigned.insert(name);
            }
        });
        each_part(body, |part| {
            calls_own |= bare_name(part).is_some_and(|name| self.program.declared(self.file, name).method.is_some());
        });
        self.forget_unions(|checker, name| {
            assigned.contains(name) || (calls_own && checker.scope.find(name).is_none())
        });
        for subject in subjects {
            if matches!(subject, Subject::Member(local, _) if self.can_change(local)) {
                self.guards.withdraw_where(|guarded| guarded == subject);
            }
        }
    }

    /// A union can be used as any of its types without a guard. A trait's value cannot, so that keeps its guard.
    fn forget_unions(&mut self, may_have_changed: impl Fn(&Self, &str) -> bool) {
        for subject in self.guards.subjects() {
            if let Subject::Name(name) = subject
                && may_have_changed(self, name)
                && self.guards.type_of(subject) != Some(TypeId::ERROR)
                && self.type_of_mutable(name).is_some_and(|ty| !self.alternatives(ty).is_empty())
            {
                self.guards.withdraw(name);
            }
        }
    }

    /// The declared type of the `mutable` local or member of that name.
    pub fn type_of_mutable(&mut self, name: &'a str) -> Option<TypeId> {
        if let Some(position) = self.scope.find(name) {
            let local = self.scope.get(position).local;
            return self.scope.is_mutable(local).then(|| self.local(local).ty);
        }
        let Item::Field(field) = self.program.own_item(self.owner, name)? else { return None };
        self.is_mutable_field(field).then(|| self.program.members(self.owner).fields[field as usize].ty)
    }

    /// The name's value with the type that its guard gives it. Narrowing is checked all the same,
    /// because a loop or a call may have changed a trait's value since.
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
