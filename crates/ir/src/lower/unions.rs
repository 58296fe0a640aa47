//! Values whose type is known only at run time. They are `NONE`, a box, or for `T or None` perhaps the `T` itself.

use strict_abi::{NONE, Representation};
use strict_analysis::tree::Node;
use strict_analysis::types::TypeId;

use super::{Destination, Lowerer};
use crate::instruction::{Operand, Operation, Step};

impl<'a> Lowerer<'_, 'a, '_> {
    pub(super) fn widen(&mut self, ty: TypeId, operand: &'a Node<'a>, destination: Destination) -> Operand {
        if operand.ty == TypeId::NOTHING || operand.ty == TypeId::NEVER {
            self.lower(operand, Destination::Drop);
            return self.deliver(Operand::Word(NONE), destination);
        }
        let unboxed = self.types.unboxed_optional(ty);
        if !self.types.is_dynamic(operand.ty) {
            if unboxed.is_some() {
                return self.lower(operand, destination);
            }
            let value = self.value(operand);
            return self.boxed(value, operand.ty, destination);
        }
        let unboxed_operand = self.types.unboxed_optional(operand.ty);
        if unboxed.is_some() == unboxed_operand.is_some() {
            return self.lower(operand, destination);
        }
        let value = self.value(operand);
        self.merging(ty, destination, |this, each| {
            let (is_none, end) = (this.builder.label(), this.builder.label());
            this.builder.hold(value);
            this.branch_on_word(value, false, is_none);
            match (unboxed_operand, unboxed) {
                (Some(inner), _) => this.boxed(value, inner, each),
                (None, inner) => {
                    let inner = inner.expect("one of the two is unboxed");
                    let first_step = this.builder.steps.len();
                    let step = Step::Unbox(this.shapes.need(inner));
                    this.builder.steps.push(step);
                    this.load_path(value, first_step, Representation::Counted, each)
                }
            };
            this.builder.jump(end);
            this.builder.place(is_none);
            this.deliver(Operand::Word(NONE), each);
            this.builder.place(end);
        })
    }

    fn boxed(&mut self, value: Operand, ty: TypeId, destination: Destination) -> Operand {
        let operation = Operation::Box(self.shapes.need(ty), self.representation(ty));
        self.builder.stack.push(value);
        self.compute(operation, self.builder.stack.len() - 1, None, TypeId::ANY, destination)
    }

    /// If asking whether `union` holds `ty` comes down to a test for `None`: the answer for a value that is not `None`.
    pub(super) fn presence_test(&self, union: TypeId, ty: TypeId) -> Option<bool> {
        if ty == TypeId::NOTHING {
            return Some(false);
        }
        (self.types.unboxed_optional(union) == Some(ty)).then_some(true)
    }

    pub(super) fn holds(
        &mut self,
        node: &'a Node<'a>,
        operand: &'a Node<'a>,
        ty: TypeId,
        destination: Destination,
    ) -> Operand {
        if self.presence_test(operand.ty, ty).is_some() {
            return self.truth(node, destination);
        }
        if self.types.unboxed_optional(operand.ty).is_some() {
            self.lower(operand, Destination::Drop);
            return self.deliver(Operand::Word(0), destination);
        }
        let last = Step::Holds(self.shapes.need(ty));
        self.load_ending_in(operand, last, Representation::Plain, destination)
    }

    /// A word that is 0 if the value is `None`.
    pub(super) fn bits(&mut self, operand: &'a Node<'a>) -> Operand {
        let first_step = self.builder.steps.len();
        let root = self.path(operand);
        if self.builder.steps.len() == first_step {
            return root;
        }
        match self.builder.steps.last_mut() {
            // A record in a flat list is never `None`, and the first of its bytes shows that it exists.
            Some(Step::Flat(_, place, _)) => place.storage = strict_abi::Storage::Boolean,
            _ => self.builder.steps.push(Step::Bits),
        }
        self.load_path(root, first_step, Representation::Plain, Destination::Any)
    }

    /// Extends the path to `operand` by taking a `ty` out of it, and gives the path's root.
    pub(super) fn narrowing_path(&mut self, operand: &'a Node<'a>, ty: TypeId) -> Operand {
        let root = match self.types.unboxed_optional(operand.ty) {
            Some(inner) if inner == ty => {
                let root = self.path(operand);
                let step = Step::Present(self.shapes.need(ty));
                self.builder.steps.push(step);
                return root;
            }
            // Only `None` can pass. As a box, the value can say what it is instead.
            Some(_) => self.widen(TypeId::ANY, operand, Destination::Any),
            None => self.path(operand),
        };
        let step = Step::Unbox(self.shapes.need(ty));
        self.builder.steps.push(step);
        root
    }
}
