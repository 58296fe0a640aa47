//! `and`, `or` and `xor` on Numbers, whose result is exact or an error.

use strict_abi::Primitive;
use strict_syntax::ast::Operator;

use crate::body::Checker;
use crate::tree::{Node, Steps};
use crate::types::TypeId;

const EXACT_LIMIT: f64 = (1u64 << 53) as f64;

impl<'a> Checker<'_, 'a> {
    /// Only large operands and NaN pay for the runtime's check, and the operation itself stays plain arithmetic.
    pub fn combined_bits(&mut self, operator: Operator, left: Node<'a>, right: Node<'a>) -> Node<'a> {
        let mut steps = Steps::new();
        // The right side may change a variable that the left side has read.
        let left = self.tree.stored(left, &mut steps);
        let (left, right) = (self.tree.local(left), self.kept(right, &mut steps));
        let sizes = [left, right].map(|side| self.tree.primitive(Primitive::NumberAbsolute, &[side]));
        let size = self.tree.primitive(Primitive::NumberAdd, &sizes);
        let is_small = self.tree.primitive(Primitive::NumberLess, &[size, self.tree.number(EXACT_LIMIT)]);
        let name = self.tree.text(operator.symbol());
        let check = self.tree.primitive(Primitive::NumberCheckBits, &[left, name, right]);
        let mut checking = Steps::new();
        self.tree.stored(check, &mut checking);
        steps.push(self.tree.when(self.tree.not(is_small), self.tree.after(checking, self.tree.nothing())));
        let primitive = match operator {
            Operator::And => Primitive::NumberAnd,
            Operator::Or => Primitive::NumberOr,
            _ => Primitive::NumberXor,
        };
        self.tree.after(steps, self.tree.primitive_as(primitive, &[left, right], TypeId::NUMBER))
    }
}
