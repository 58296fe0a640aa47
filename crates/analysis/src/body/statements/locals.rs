//! Declares, reads and assigns parameters and locals, including those that may hold an error.

use strict_syntax::ast::{Expression, Name};

use crate::body::Checker;
use crate::body::expressions::handling::Handled;
use crate::body::scope::{Binding, BindingKind};
use crate::index::Usage;
use crate::messages::Error;
use crate::tree::{Kind, LocalId, Node, Steps};
use crate::types::TypeId;
use crate::walk::has_loop;

impl<'a> Checker<'_, 'a> {
    pub fn declare(&mut self, binding: Binding<'a>) {
        let name = binding.name;
        if let Some(first) = self.scope.find(name.text) {
            let error = match self.scope.get(first).kind {
                BindingKind::Parameter => Error::RepeatedParameter { name: name.text },
                _ => Error::RepeatedLocal { name: name.text },
            };
            self.error(name.span, error);
            return;
        }
        if matches!(name.text, "value" | "index") && self.section.is_some_and(|section| has_loop(section.all)) {
            self.error(name.span, Error::NameOfLoops { name: name.text });
        }
        if self.is_indexing {
            self.note_binding(binding, name.span, Usage::Declaration);
        }
        self.scope.push(binding);
    }

    /// Declares a name whose value could not be checked.
    pub fn declare_unknown(&mut self, name: Name<'a>) {
        if self.scope.find(name.text).is_none() {
            let local = self.tree.new_local(TypeId::UNKNOWN);
            self.scope.push(Binding::new(name, BindingKind::Mutable, local));
        }
    }

    /// Checks code whose declarations end with it.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (bindings, guards, checkpoint) = (self.scope.bindings().len(), self.guards.mark(), self.checkpoint());
        let checked = check(self);
        // A line that is broken may have been the one that reads a name.
        let is_sound = self.is_sound_since(checkpoint);
        while let Some(binding) = self.scope.pop_beyond(bindings) {
            if matches!(binding.kind, BindingKind::Implicit) && !binding.is_read && is_sound {
                self.report_unread(binding.name);
            }
        }
        self.guards.restore(guards);
        checked
    }

    fn report_unread(&mut self, name: Name<'a>) {
        let mut known: Vec<&str> = self.scope.bindings().iter().map(|binding| binding.name.text).collect();
        known.extend(self.file.members.iter().map(|member| member.declaration.name.text));
        let hint = self.program.did_you_mean(name.text, known);
        self.error_with_hint(name.span, Error::NeverRead { name: name.text }, hint);
    }

    /// `let name = value` and its kin. What must come before it goes to `steps`.
    pub fn declaration(
        &mut self,
        kind: BindingKind<'a>,
        name: Name<'a>,
        value: &'a Expression<'a>,
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        let handled = self.handled_in_local(name);
        self.declaration_keeping(kind, name, value, handled, steps)
    }

    pub fn declaration_keeping(
        &mut self,
        kind: BindingKind<'a>,
        name: Name<'a>,
        value: &'a Expression<'a>,
        handled: Option<Handled<'a>>,
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        let keeps_errors = handled.is_some();
        self.catching += u32::from(keeps_errors);
        // The error is all there is to keep of a method without a result.
        let node = if keeps_errors {
            self.declared_outcome(name.text, value, None)
        } else {
            self.declared_value(name.text, value, None)
        };
        self.catching -= u32::from(keeps_errors);
        self.define_local(kind, name, Node { span: value.span, ..node }, handled, steps)
    }

    /// Declares a local with a value that has been checked.
    pub(super) fn define_local(
        &mut self,
        kind: BindingKind<'a>,
        name: Name<'a>,
        mut node: Node<'a>,
        handled: Option<Handled<'a>>,
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        let keeps_errors = handled.is_some();
        let is_mutable = matches!(kind, BindingKind::Mutable);
        if node.literal_error_name().is_some() && !is_mutable && !keeps_errors {
            self.declare(Binding::new(name, BindingKind::Error(self.tree.boxed(node)), LocalId(u32::MAX)));
            return self.tree.nothing();
        }
        if node.ty == TypeId::NOTHING && is_mutable && (node.is_simple() || !keeps_errors) {
            node = self.error(node.span, Error::MutableNone { name: name.text });
        }
        if is_mutable {
            node = self.unguarded(node);
        }
        let error = keeps_errors.then(|| self.tree.stored(self.tree.node(Kind::Nothing, TypeId::MAYBE_ERROR), steps));
        let local = self.tree.new_local(node.ty);
        self.note_search_result(local, node);
        let handled = handled.unwrap_or(Handled::All);
        let node = error.map_or(node, |error| self.value_or_error(node, error, handled));
        self.declare(Binding { error, handled, ..Binding::new(name, kind, local) });
        self.tree.define(local, node)
    }

    /// The value; or, if it fails with an error that is handled, a placeholder, with the error in its own local.
    fn value_or_error(&mut self, value: Node<'a>, slot: LocalId, handled: Handled<'a>) -> Node<'a> {
        let ty = if value.ty == TypeId::NEVER { TypeId::NOTHING } else { value.ty };
        self.tree.attempt(value, ty, |tree, error| {
            let remember = tree.assign(tree.local(slot), tree.widen(error, TypeId::MAYBE_ERROR));
            let placeholder = tree.node(if ty == TypeId::NOTHING { Kind::Nothing } else { Kind::Unset }, ty);
            handled.guard(tree, error, tree.after_step(remember, placeholder))
        })
    }

    pub fn read_binding(&mut self, position: usize) -> Node<'a> {
        let binding = self.scope.get(position);
        binding.is_read = true;
        let binding = *binding;
        if let BindingKind::Error(error) = binding.kind {
            return *error;
        }
        let value = self.tree.local(binding.local);
        let Some(slot) = binding.error.map(|slot| self.tree.local(slot)) else { return value };
        let raise = self.tree.raise(self.tree.narrow(slot, TypeId::ERROR));
        if value.ty == TypeId::NEVER {
            return raise;
        }
        let check =
            self.tree.choice(self.tree.holds(slot, TypeId::NOTHING), self.tree.nothing(), raise, TypeId::NOTHING);
        self.tree.after_step(check, value)
    }

    /// The local for the error, if the node reads a local that may hold one.
    pub fn error_slot(&self, value: Node<'a>) -> Option<Node<'a>> {
        match value.kind {
            Kind::Block(
                [
                    Node { kind: Kind::If([Node { kind: Kind::Holds(slot, _), .. }, ..]), .. },
                    Node { kind: Kind::Local(_), .. },
                ],
            ) => Some(**slot).filter(|slot| slot.ty == TypeId::MAYBE_ERROR),
            _ => None,
        }
    }

    pub fn assign_binding(&mut self, position: usize, name: Name<'a>, value: &'a Expression<'a>) -> Node<'a> {
        let binding = *self.scope.get(position);
        if self.is_indexing {
            self.note_binding(binding, name.span, Usage::Write);
        }
        if !matches!(binding.kind, BindingKind::Mutable) {
            self.expression(value);
            self.scope.get(position).is_read = true;
            let place = Node { span: name.span, ..self.tree.node(Kind::Local(binding.local), TypeId::UNKNOWN) };
            return self.cannot_assign(place);
        }
        let place = self.tree.local(binding.local);
        // Reading the local passes on an error that would be overwritten before anything has asked for it.
        let is_unasked = binding.error.is_some() && !self.may_be_compared_before(binding.name, value.span.end);
        let earlier = is_unasked.then(|| self.read_binding(position));
        self.catching += u32::from(binding.error.is_some());
        let mut value = self.expression_as(value, if place.ty == TypeId::NEVER { TypeId::NOTHING } else { place.ty });
        self.catching -= u32::from(binding.error.is_some());
        self.guards.withdraw(name.text);
        self.note_search_result(binding.local, value);
        if let Some(slot) = binding.error {
            let mut steps = Steps::new();
            let kept = self.kept(value, &mut steps);
            steps.push(self.tree.assign(self.tree.local(slot), self.tree.node(Kind::Nothing, TypeId::MAYBE_ERROR)));
            value = self.value_or_error(Node { ty: place.ty, ..self.tree.after(steps, kept) }, slot, binding.handled);
        }
        let assignment = self.tree.assign(place, value);
        match earlier {
            Some(earlier) if earlier.ty != TypeId::NEVER => self.tree.sequence(&[earlier, assignment]),
            _ => assignment,
        }
    }
}
