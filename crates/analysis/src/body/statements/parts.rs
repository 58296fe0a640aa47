//! Taking a value apart by position: `let year, month = parts`, and the same in a loop's header.

use strict_abi::Primitive;
use strict_syntax::ast::{Expression, Name};

use crate::body::Checker;
use crate::body::scope::BindingKind;
use crate::messages::{Error, Hint};
use crate::tree::{Node, Steps};
use crate::types::TypeId;

impl<'a> Checker<'_, 'a> {
    /// Gives the code that computes the whole. What gives the names their parts goes to `later`.
    pub(super) fn declare_parts(
        &mut self,
        kind: BindingKind<'a>,
        names: &'a [Name<'a>],
        value: &'a Expression<'a>,
        later: &mut Steps<'a>,
    ) -> Node<'a> {
        let whole = self.expression(value);
        let whole = self.valued(whole);
        let known_length = self.literal_elements(whole).map(<[_]>::len);
        let has_parts = self.element_type(whole.ty).is_some()
            || self.program.wraps_list(whole.ty)
            || self.members(whole.ty).fields.len() == names.len();
        if !has_parts || known_length.is_some_and(|length| length != names.len()) {
            names.iter().for_each(|&name| self.declare_unknown(name));
            if whole.ty == TypeId::UNKNOWN {
                return whole;
            }
            let error = match known_length {
                Some(length) => Error::WrongNumberOfNames { names: names.len(), length },
                None => Error::CannotTakeApart { ty: whole.ty, count: names.len() },
            };
            return self.error(value.span, error);
        }
        let mut steps = Steps::new();
        let whole = self.with_length_of(whole, names.len(), "the line", &mut steps);
        let local = self.tree.new_local(whole.ty);
        let parts = self.taken_apart(self.tree.local(local), names.len(), later);
        for (&name, part) in names.iter().zip(parts) {
            if self.handled_in_local(name).is_some() {
                self.error(name.span, Error::ComparedPart { name: name.text, whole: value.span });
            }
            let definition = self.define_local(kind, name, Node { span: name.span, ..part }, None, later);
            later.push(definition);
        }
        self.tree.define(local, self.tree.after(steps, whole))
    }

    /// The value, which fails if it is a list of another length. `holder` is what has the names.
    pub(super) fn with_length_of(
        &mut self,
        value: Node<'a>,
        names: usize,
        holder: &str,
        steps: &mut Steps<'a>,
    ) -> Node<'a> {
        let value = if self.program.wraps_list(value.ty) { self.field(value, 0) } else { value };
        if self.element_type(value.ty).is_none() || self.literal_elements(value).is_some() {
            return value;
        }
        let list = Node { span: value.span, ..self.tree.variable(value, steps) };
        let length = self.tree.primitive(Primitive::ListLength, &[list]);
        let differs = self.tree.not(self.tree.same_number(length, self.tree.number(names as f64)));
        let start =
            self.tree.text(&format!("IndexOutOfRange: {holder} has {names} names, but this list has the length "));
        let name = self.joined(start, length);
        steps.push(self.tree.when(differs, self.tree.raise_named(name)));
        list
    }

    /// Exactly `count` nodes for the value's parts by position.
    pub fn taken_apart(&mut self, value: Node<'a>, count: usize, steps: &mut Steps<'a>) -> Steps<'a> {
        if let Some(elements) = self.literal_elements(value).filter(|elements| elements.len() == count) {
            return elements.iter().copied().collect();
        }
        let is_wrapped_list = self.program.wraps_list(value.ty);
        let value = if is_wrapped_list { self.field(value, 0) } else { value };
        let whole = self.kept(value, steps);
        let fields = self.members(value.ty).fields.len();
        let part = |checker: &mut Self, position: usize| match checker.element_type(value.ty) {
            Some(element) => checker.tree.element(whole, checker.tree.number(position as f64), element),
            None => checker.field(whole, position as u32),
        };
        let has_other_length = self.literal_elements(value).is_some();
        if (self.element_type(value.ty).is_some() && !has_other_length) || fields == count {
            return (0..count).map(|position| part(self, position)).collect();
        }
        if value.ty != TypeId::UNKNOWN {
            let hint = (count == 2).then_some(Hint::UseIndex);
            self.error_with_hint(value.span, Error::CannotTakeApart { ty: value.ty, count }, hint);
        }
        Steps::from_elem(self.tree.unknown(), count)
    }
}
