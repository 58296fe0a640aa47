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
        let left = self.stored(left, &mut steps);
        let (left, right) = (self.local(left), self.kept(right, &mut steps));
        let sizes = [left, right].map(|side| self.primitive(Primitive::NumberAbsolute, &[side], TypeId::NUMBER));
        let size = self.primitive(Primitive::NumberAdd, &sizes, TypeId::NUMBER);
        let is_small = self.primitive(Primitive::NumberLess, &[size, self.number(EXACT_LIMIT)], TypeId::BOOLEAN);
        let name = self.text(operator.symbol());
        let check = self.primitive(Primitive::NumberCheckBits, &[left, name, right], TypeId::BOOLEAN);
        let mut checking = Steps::new();
        self.stored(check, &mut checking);
        steps.push(self.when(self.not(is_small), self.after(checking, self.nothing())));
        let primitive = match operator {
            Operator::And => Primitive::NumberAnd,
            Operator::Or => Primitive::NumberOr,
            _ => Primitive::NumberXor,
        };
        self.after(steps, self.primitive(primitive, &[left, right], TypeId::NUMBER))
    }
}
