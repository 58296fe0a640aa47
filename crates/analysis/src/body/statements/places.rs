//! What can be changed, and changing it: assignments and calls that update a variable.

use strict_abi::Primitive;
use strict_abi::Storage;
use strict_syntax::ast::{Expression, ExpressionKind, MemberKind, Name};

use crate::body::calls::arguments::Bound;
use crate::body::calls::{CallSite, Chosen};
use crate::body::expressions::names::Meaning;
use crate::body::scope::BindingKind;
use crate::body::values::elements::Unchanged;
use crate::body::{Checker, Role};
use crate::declarations::{Found, Item};
use crate::functions::Mutation;
use crate::index::Usage;
use crate::messages::{Error, Hint};
use crate::tree::{Callee, Kind, LocalId, Node, OnError, Steps};
use crate::types::TypeId;
use crate::walk::{bare_name, parts_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// A value that no name holds.
    Temporary,
    /// Lies in a `mutable` local, or in the method's own copy of the instance.
    Mutable,
    /// Lies in the instance, and changing it changes the caller's variable.
    Instance,
    Fixed,
}

/// What runs around the change of a place.
#[derive(Default)]
struct Surroundings<'a> {
    before: Steps<'a>,
    /// These run from the last to the first.
    after: Steps<'a>,
    /// Those of `after` that check a member which is changed where it lies, and not in a view.
    checks: Steps<'a>,
}

/// The value that the node is a part or a view of.
pub fn whole_of<'a>(node: Node<'a>) -> Option<Node<'a>> {
    match node.kind {
        Kind::Field(whole, _)
        | Kind::Element(whole, _)
        | Kind::Narrow(whole)
        | Kind::Primitive(Primitive::TextCharacters, [whole]) => Some(*whole),
        // A local that may hold an error instead.
        Kind::Block([Node { kind: Kind::If(_), .. }, local @ Node { kind: Kind::Local(_), .. }]) => Some(*local),
        _ => None,
    }
}

/// The node, and then each value that the last is a part or a view of.
pub fn wholes_of(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |&part| whole_of(part))
}

pub fn root_of(node: Node<'_>) -> Node<'_> {
    wholes_of(node).last().unwrap_or(node)
}

impl<'a> Checker<'_, 'a> {
    pub fn is_place(&self, node: Node<'a>) -> bool {
        matches!(root_of(node).kind, Kind::Local(_))
    }

    pub fn can_change(&self, local: LocalId) -> bool {
        let is_own =
            Some(local) == self.instance && (self.function.role != Role::Method || self.file.has_mutable_members);
        is_own || self.scope.is_mutable(local)
    }

    pub fn access(&mut self, node: Node<'a>) -> Access {
        let (mut root, mut outermost) = (node, None);
        while let Some(whole) = whole_of(root) {
            // A Character is replaced whole.
            if whole.ty == TypeId::CHARACTER {
                return Access::Fixed;
            }
            (outermost, root) = (Some(root), whole);
        }
        match root.kind {
            Kind::Local(local) if self.scope.is_mutable(local) => Access::Mutable,
            Kind::Local(local) if Some(local) == self.instance => {
                match (self.function.role, outermost.map(|part| part.kind)) {
                    (Role::Changing | Role::Building, _) => Access::Mutable,
                    (Role::Method, None) if self.file.has_mutable_members => Access::Instance,
                    (Role::Method, Some(Kind::Field(_, field))) if self.is_mutable_field(field) => Access::Instance,
                    _ => Access::Fixed,
                }
            }
            Kind::Local(_) | Kind::Constant(_) => Access::Fixed,
            _ if root.is_literal() && self.file.text(root.span).starts_with(char::is_alphabetic) => Access::Fixed,
            _ => Access::Temporary,
        }
    }

    /// Whether the place lies in the variable that this statement replaces, and nothing else there reads that.
    pub fn is_being_replaced(&mut self, place: Node<'a>) -> bool {
        let Some((name, value)) =
            self.scope.assigning.filter(|_| self.catching == 0 && self.function.on_error == OnError::Release)
        else {
            return false;
        };
        let (root, is_local) = (root_of(place).span, self.scope.find(name).is_some());
        // The source of a copy with changes is read first, so it cannot see what happens to the place.
        let source = match value.kind {
            ExpressionKind::Apply(Expression { kind: ExpressionKind::Name(_), .. }, [first, ..]) => {
                Some(&first.value).filter(|it| first.name.is_none() && matches!(it.kind, ExpressionKind::Name(_)))
            }
            _ => None,
        };
        let reads_it_too = parts_of(value).any(|part| {
            let is_own =
                |other| !is_local && (other == "value" || self.program.declared(self.file, other).method.is_some());
            part.span.start != root.start
                && !source.is_some_and(|source| std::ptr::eq(source, part) && bare_name(part) == Some(name))
                && bare_name(part).is_some_and(|other| other == name || is_own(other))
        });
        self.file.text(root) == name && !reads_it_too
    }

    pub fn is_mutable_field(&mut self, field: u32) -> bool {
        let member = self.program.members(self.owner).fields[field as usize].member;
        self.file.has_mutable_members && self.file.member(member).kind == MemberKind::Mutable
    }

    fn note_mutation(&mut self, place: Node<'a>, access: Access, mutation: Mutation) {
        if self.is_indexing && access == Access::Mutable {
            self.note_change(root_of(place));
        }
        if let (Access::Instance, Some(id)) = (access, self.function.id) {
            let entry = self.program.functions.entry(id);
            entry.mutation = entry.mutation.max(mutation);
        }
    }

    /// Runs `change` on the target as a plain place, then writes views back and checks constraints.
    fn changing(&mut self, target: Node<'a>, change: impl FnOnce(&mut Self, Node<'a>) -> Node<'a>) -> Node<'a> {
        self.changing_at(target, None, change)
    }

    /// `index` is that of the only element of the target that changes, if that is known.
    fn changing_at(
        &mut self,
        target: Node<'a>,
        index: Option<Node<'a>>,
        change: impl FnOnce(&mut Self, Node<'a>) -> Node<'a>,
    ) -> Node<'a> {
        let mut around = Surroundings::default();
        let place = self.opened(target, index, &mut around);
        let Surroundings { mut before, after, checks } = around;
        let mut result = change(self, place);
        if !checks.is_empty() && matches!(result.kind, Kind::Update(_, OnError::HandBack, _)) {
            // A call that fails keeps the changes that it has made, so they are checked too. Its own error goes on.
            let quietly = |&check| self.tree.attempt(check, TypeId::NOTHING, |tree, _| tree.nothing());
            let checks = checks.iter().rev().map(quietly).collect();
            result = self.tree.attempt(result, result.ty, |tree, error| tree.after(checks, tree.raise(error)));
        }
        if !after.is_empty() {
            result = self.kept(result, &mut before);
            before.extend(after.into_iter().rev());
        }
        self.tree.after(before, result)
    }

    fn opened(&mut self, target: Node<'a>, changed: Option<Node<'a>>, around: &mut Surroundings<'a>) -> Node<'a> {
        let Some(whole) = whole_of(target) else { return target };
        if let (Kind::Element(_, &index), Kind::Field(record, field)) = (target.kind, whole.kind)
            && self.has_lasting_elements(record.ty, field)
        {
            let kept = self.tree.new_local(index.ty);
            let place = self.deeper(|checker| checker.opened(whole, Some(checker.tree.local(kept)), around));
            around.before.push(self.tree.define(kept, index));
            return self.tree.element(place, self.tree.local(kept), target.ty);
        }
        let place = self.deeper(|checker| checker.opened(whole, None, around));
        let Surroundings { before, after, checks } = around;
        match target.kind {
            // Its place may have no room for a value that is not yet rounded and checked.
            Kind::Field(_, field) if self.program.members(place.ty).fields[field as usize].storage != Storage::Word => {
                let number = self.field(place, field);
                let view = self.tree.variable(number, before);
                let checked = self.checked_copy(place, field, view);
                after.push(self.tree.assign(place, checked));
                view
            }
            Kind::Field(_, field) => {
                if self.is_checked_on_assignment(place, field) {
                    let checked = self.checked_after_change(place, field, changed, before);
                    let check = self.tree.assign(place, checked);
                    after.push(check);
                    checks.push(check);
                }
                self.field(place, field)
            }
            Kind::Element(_, index) => {
                let index = if index.is_simple() { *index } else { self.kept(*index, before) };
                self.tree.element(place, index, target.ty)
            }
            Kind::Block([check, _]) => {
                before.push(*check);
                place
            }
            Kind::Narrow(_) => {
                let held = self.tree.variable(place, before);
                let view = self.tree.variable(self.tree.narrow(held, target.ty), before);
                after.push(self.tree.assign(place, self.tree.widen(view, place.ty)));
                view
            }
            _ => {
                let view = self.tree.variable(self.tree.characters_of(place), before);
                after.push(self.tree.assign(place, self.tree.primitive(Primitive::TextFromCharacters, &[view])));
                view
            }
        }
    }

    /// The record with another value in a member, once that has met its constraint.
    fn checked_copy(&mut self, record: Node<'a>, field: u32, value: Node<'a>) -> Node<'a> {
        let copy = self.tree.node(Kind::Copy(self.tree.boxed(record), self.arena.alloc([(field, value)])), record.ty);
        self.constrained_anew(copy, Some(field))
    }

    /// The record, once its changed member has met its constraint. If it has not, and code that handles the error
    /// can see the record, the member gets its old value back.
    fn checked_after_change(
        &mut self,
        record: Node<'a>,
        field: u32,
        index: Option<Node<'a>>,
        before: &mut Steps<'a>,
    ) -> Node<'a> {
        let index = index.filter(|_| self.has_lasting_elements(record.ty, field));
        let unchanged = index.map_or(Unchanged::default(), |_| Unchanged::except_one_of(field));
        let (checked, member) =
            (self.constrained_except(record, Some(field), unchanged, index), self.field(record, field));
        let access = self.access(member);
        if !self.is_seen_after_error(access) {
            return checked;
        }
        let old = self.tree.stored(member, before);
        self.tree.attempt(checked, record.ty, |tree, error| {
            tree.after_step(tree.assign(member, tree.local(old)), tree.raise(error))
        })
    }

    fn is_seen_after_error(&self, access: Access) -> bool {
        match access {
            Access::Instance => self.catching > 0 || self.function.on_error == OnError::HandBack,
            Access::Mutable => self.catching > 0,
            Access::Fixed | Access::Temporary => false,
        }
    }

    /// `from` checks all constraints when it ends instead.
    fn is_checked_on_assignment(&mut self, record: Node<'a>, field: u32) -> bool {
        let is_being_built = self.function.role == Role::Building
            && matches!(record.kind, Kind::Local(local) if Some(local) == self.instance);
        !is_being_built && self.has_constraints(record.ty, Some(field))
    }

    /// Whether the target can be assigned as it stands.
    fn is_plain_place(&mut self, target: Node<'a>) -> bool {
        let mut part = target;
        loop {
            part = match part.kind {
                Kind::Local(_) => return true,
                Kind::Field(record, field) if !self.is_checked_on_assignment(*record, field) => *record,
                Kind::Element(container, _) => *container,
                _ => return false,
            }
        }
    }

    pub fn assignment(
        &mut self,
        target: &'a Expression<'a>,
        value: &'a Expression<'a>,
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        let place = match target.kind {
            ExpressionKind::Name(text) => {
                let name = Name { text, span: target.span };
                let member = self.program.own_item(self.owner, text).filter(|item| matches!(item, Item::Field(_)));
                match (self.meaning(text), member) {
                    // In `from` a parameter may share its name with the member that it fills.
                    (Meaning::Binding(position), Some(item))
                        if self.function.role == Role::Building
                            && matches!(self.scope.get(position).kind, BindingKind::Parameter) =>
                    {
                        let member = Meaning::Own(Found { path: &[], item });
                        self.within(target, |checker| checker.read(member, CallSite::new(name, &[], None)))
                    }
                    (Meaning::Binding(position), _) => return self.assign_binding(position, name, value),
                    (Meaning::Value(_) | Meaning::Index, _)
                    | (
                        Meaning::Own(Found {
                            item: Item::Field(_) | Item::Constant(_) | Item::Elements | Item::Characters,
                            ..
                        }),
                        _,
                    ) => {
                        let guarded = self.expression(target);
                        self.unguarded(guarded)
                    }
                    _ => return self.declaration(BindingKind::Implicit, name, value, steps),
                }
            }
            _ => self.expression(target),
        };
        let access = self.access(place);
        let is_own_instance = matches!(place.kind, Kind::Local(_)) && access == Access::Instance;
        if place.is_void() || matches!(access, Access::Fixed | Access::Temporary) || is_own_instance {
            self.expression(value);
            return if place.ty == TypeId::UNKNOWN { place } else { self.cannot_assign(place) };
        }
        self.note_mutation(place, access, Mutation::Yes);
        if self.is_indexing
            && let Kind::Field(record, position) = place.kind
        {
            let name = if let ExpressionKind::Dot(_, name) = target.kind { name.span } else { target.span };
            self.note_field(record.ty, position, name, Usage::Write);
        }
        let value = self.expression_toward(value, Some(place.ty));
        let value = if matches!(place.kind, Kind::Field(..)) { self.cut_for_byte(value, place.ty) } else { value };
        let value = self.converted(value, place.ty);
        if let ExpressionKind::Name(name) = target.kind {
            self.guards.withdraw(name);
        }
        self.forget_replaced(place);
        self.store(place, value)
    }

    fn store(&mut self, target: Node<'a>, value: Node<'a>) -> Node<'a> {
        match target.kind {
            // The new character may need the text's other form, so the text is replaced.
            Kind::Element(text, index) if text.ty == TypeId::TEXT => self.changing(*text, |checker, place| {
                let mut steps = Steps::new();
                let arguments = [place, checker.kept(*index, &mut steps), checker.kept(value, &mut steps)];
                let changed = checker.tree.primitive(Primitive::TextWithCharacter, &arguments);
                checker.tree.after(steps, checker.tree.assign(place, changed))
            }),
            _ if self.is_plain_place(target) => self.tree.assign(target, value),
            // The old record stays if the new one breaks its constraint.
            Kind::Field(record, field) if self.is_checked_on_assignment(*record, field) => {
                self.changing(*record, |checker, place| {
                    let mut steps = Steps::new();
                    let value = if value.changes_locals { checker.kept(value, &mut steps) } else { value };
                    let checked = checker.checked_copy(place, field, value);
                    checker.tree.after(steps, checker.tree.assign(place, checked))
                })
            }
            _ => self.changing(target, |checker, place| checker.tree.assign(place, value)),
        }
    }

    /// `items.Add(4)` as a statement, which is `items = items.Add(4)`.
    pub fn update_by_statement(&mut self, receiver: Node<'a>, chosen: Chosen<'a>, bound: Bound<'a>) -> Node<'a> {
        let access = self.access(receiver);
        self.statement = None;
        if access == Access::Temporary {
            return self.invoke(receiver, chosen, bound);
        }
        if access == Access::Fixed || (access == Access::Instance && matches!(receiver.kind, Kind::Local(_))) {
            return self.cannot_change(receiver, chosen);
        }
        self.note_mutation(receiver, access, Mutation::Yes);
        self.forget_members_of(receiver);
        let last = (chosen.signature.primitive == Some(Primitive::ListAppend)).then(|| self.tree.number(-1.0));
        self.changing_at(receiver, last, |checker, place| {
            let changed = checker.invoke(place, chosen, bound);
            if place.ty == TypeId::CHARACTER {
                checker.store(place, changed)
            } else {
                checker.tree.assign(place, changed)
            }
        })
    }

    /// Calls a method that changes its instance, which is the first argument.
    pub fn update(
        &mut self,
        chosen: Chosen<'a>,
        mutation: Mutation,
        arguments: &mut Steps<'a>,
        result: TypeId,
        callee: impl FnOnce(&mut Self, OnError) -> Callee,
    ) -> Node<'a> {
        let mut steps = Steps::new();
        let access = self.access(arguments[0]);
        if access == Access::Fixed && mutation == Mutation::Yes {
            return self.cannot_change(arguments[0], chosen);
        }
        if mutation == Mutation::Yes
            && let Some(original) = self.changed_copy(arguments[0], result)
        {
            return self.refuse_changed_copy(chosen, arguments[0], original);
        }
        if matches!(access, Access::Fixed | Access::Temporary) {
            arguments[0] = self.tree.variable(arguments[0], &mut steps);
        }
        self.note_mutation(arguments[0], access, mutation);
        self.forget_members_of(arguments[0]);

        let on_error = if self.is_seen_after_error(access) || self.is_trait(chosen.owner) {
            OnError::HandBack
        } else {
            OnError::Release
        };
        let callee = callee(self, on_error);
        let call = self.changing(arguments[0], |checker, place| {
            arguments[0] = place;
            checker.tree.node(Kind::Update(callee, on_error, checker.tree.slice(arguments)), result)
        });
        self.tree.after(steps, call)
    }

    pub fn cannot_assign(&mut self, place: Node<'a>) -> Node<'a> {
        let hint = self.mutability_hint(place).or(matches!(place.kind, Kind::Call(..)).then_some(Hint::CompareWithIs));
        self.error_with_hint(place.span, Error::CannotAssign { place: place.span }, hint)
    }

    fn cannot_change(&mut self, place: Node<'a>, chosen: Chosen<'a>) -> Node<'a> {
        let error = Error::CannotChange { place: place.span, method: chosen.file.method_title(chosen.index) };
        self.error_with_hint(place.span, error, self.mutability_hint(place))
    }
}
