//! Conditions, which become branches without ever being a Boolean in a register.

use strict_abi::Primitive;
use strict_analysis::tree::{Kind, Node};
use strict_analysis::types::TypeId;

use super::{Destination, Lowerer};
use crate::instruction::{Label, Operand, Operation, Test};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsWritten,
    Swapped,
}

/// The test that a primitive is, and the outcome of that test for which it gives true.
pub fn comparison(primitive: Primitive) -> Option<(Test, Order, bool)> {
    Some(match primitive {
        Primitive::NumberEqual => (Test::Equal, Order::AsWritten, true),
        Primitive::NumberLess => (Test::Less, Order::AsWritten, true),
        Primitive::NumberLessOrEqual => (Test::LessOrEqual, Order::AsWritten, true),
        Primitive::NumberGreater => (Test::Less, Order::Swapped, true),
        Primitive::NumberGreaterOrEqual => (Test::LessOrEqual, Order::Swapped, true),
        Primitive::BooleanEqual => (Test::Same, Order::AsWritten, true),
        Primitive::BooleanXor => (Test::Same, Order::AsWritten, false),
        _ => return None,
    })
}

impl<'a> Lowerer<'_, 'a, '_> {
    /// Jumps to `target` if the condition comes out as `when`, and goes on otherwise.
    pub(super) fn branch(&mut self, condition: &'a Node<'a>, when: bool, target: Label) {
        if self.builder.is_reachable() {
            self.nested(|this| match this.probes {
                None => this.branch_on_kind(condition, when, target),
                Some(probes) => this.branch_probed(condition, when, target, probes),
            });
        }
    }

    #[inline(never)]
    pub(super) fn branch_on_kind(&mut self, condition: &'a Node<'a>, when: bool, target: Label) {
        match condition.kind {
            Kind::Primitive(Primitive::BooleanNot, [operand]) => self.branch(operand, !when, target),
            Kind::Primitive(primitive, operands) if let Some((test, order, truth)) = comparison(primitive) => {
                let first = self.push_values(operands);
                if order == Order::Swapped {
                    self.builder.stack[first..].reverse();
                }
                self.builder.emit_stacked(Operation::Branch { test, when: when == truth }, None, first, Some(target));
            }
            Kind::Holds(operand, ty) if let Some(when_present) = self.presence_test(operand.ty, ty) => {
                let bits = self.bits(operand);
                self.branch_on_word(bits, when == when_present, target);
            }
            Kind::If(parts) if condition.ty == TypeId::BOOLEAN => self.branch_on_conditional(parts, when, target),
            Kind::Line(line, inner) => {
                let outer = std::mem::replace(&mut self.builder.line, line);
                self.branch(inner, when, target);
                self.builder.line = outer;
            }
            Kind::Block([earlier @ .., last]) => {
                for node in earlier {
                    self.lower(node, Destination::Drop);
                }
                self.branch(last, when, target);
            }
            _ => {
                let truth = self.value(condition);
                self.branch_on_word(truth, when, target);
            }
        }
    }

    pub(super) fn branch_on_word(&mut self, word: Operand, when: bool, target: Label) {
        match word {
            Operand::Word(word) if (word != 0) == when => self.builder.jump(target),
            Operand::Word(_) => {}
            _ => self.builder.effect(Operation::Branch { test: Test::NotZero, when }, &[word], Some(target)),
        }
    }

    fn branch_on_conditional(&mut self, [condition, then, otherwise]: &'a [Node<'a>; 3], when: bool, target: Label) {
        let end = self.builder.label();
        let exit = |settled: bool| if settled == when { target } else { end };
        match (then.kind, otherwise.kind) {
            (_, Kind::Boolean(settled)) => {
                self.branch(condition, false, exit(settled));
                self.branch(then, when, target);
            }
            (Kind::Boolean(settled), _) => {
                self.branch(condition, true, exit(settled));
                self.branch(otherwise, when, target);
            }
            _ => {
                let next = self.builder.label();
                self.branch(condition, false, next);
                self.branch(then, when, target);
                self.builder.jump(end);
                self.builder.place(next);
                self.branch(otherwise, when, target);
            }
        }
        self.builder.place(end);
    }

    /// The value of a condition that has no instruction of its own.
    pub(super) fn truth(&mut self, condition: &'a Node<'a>, destination: Destination) -> Operand {
        self.merging(TypeId::BOOLEAN, destination, |this, each| {
            let (is_false, end) = (this.builder.label(), this.builder.label());
            this.branch(condition, false, is_false);
            this.deliver(Operand::Word(1), each);
            this.builder.jump(end);
            this.builder.place(is_false);
            this.deliver(Operand::Word(0), each);
            this.builder.place(end);
        })
    }
}
