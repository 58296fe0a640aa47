//! Primitives, comparisons and counting: the instructions that have forms with a constant operand.

use std::num::NonZeroU32;

use strict_ir::{Instruction, Operand, Test};
use strict_runtime::{Primitive, ShapeId};

use super::{Translation, near};
use crate::code::{Code, Slot};
use crate::program::Refusal;

/// A Number as an integer, if it is one and not negative.
pub(super) fn whole(operand: Operand) -> Option<u32> {
    let Operand::Word(word) = operand else { return None };
    let whole = f64::from_bits(word) as u32;
    (f64::from(whole).to_bits() == word).then_some(whole)
}

/// Which operand of two is the constant.
#[derive(Clone, Copy)]
enum Constant {
    Left,
    Right,
}

fn register_and_number(operands: &[Operand]) -> Option<(Slot, f64, Constant)> {
    match *operands {
        [Operand::Register(register), Operand::Word(word)] => Some((register.0, f64::from_bits(word), Constant::Right)),
        [Operand::Word(word), Operand::Register(register)] => Some((register.0, f64::from_bits(word), Constant::Left)),
        _ => None,
    }
}

fn with_number(primitive: Primitive, to: Slot, operands: &[Operand]) -> Option<Code> {
    let (slot, number, constant) = register_and_number(operands)?;
    Some(match (primitive, constant) {
        (Primitive::NumberAdd, _) => Code::AddNumber { to: near(to)?, left: slot, right: number },
        (Primitive::NumberSubtract, Constant::Right) => Code::AddNumber { to: near(to)?, left: slot, right: -number },
        (Primitive::NumberSubtract, Constant::Left) => {
            Code::SubtractFromNumber { to: near(to)?, right: slot, left: number }
        }
        (Primitive::NumberMultiply, _) => Code::MultiplyByNumber { to: near(to)?, left: slot, right: number },
        (Primitive::NumberDivide, Constant::Right) => Code::DivideByNumber { to: near(to)?, left: slot, right: number },
        (Primitive::NumberModulo, Constant::Right) => {
            Code::ModuloByWhole { to, left: slot, right: NonZeroU32::new(whole(operands[1])?)? }
        }
        (Primitive::NumberPower, Constant::Right) if number == 2.0 => Code::Multiply { to, left: slot, right: slot },
        _ => return None,
    })
}

fn comparison_with_number(test: Test, when: bool, operands: &[Operand]) -> Option<Code> {
    let (slot, right, constant) = register_and_number(operands)?;
    let (left, by) = (near(slot)?, 0);
    Some(match (test, constant, when) {
        (Test::Equal, _, true) => Code::IfEqualNumber { left, by, right },
        (Test::Equal, _, false) => Code::UnlessEqualNumber { left, by, right },
        (Test::Less, Constant::Right, true) => Code::IfLessNumber { left, by, right },
        (Test::Less, Constant::Right, false) => Code::UnlessLessNumber { left, by, right },
        (Test::Less, Constant::Left, true) => Code::IfGreaterNumber { left, by, right },
        (Test::Less, Constant::Left, false) => Code::UnlessGreaterNumber { left, by, right },
        (Test::LessOrEqual, Constant::Right, true) => Code::IfAtMostNumber { left, by, right },
        (Test::LessOrEqual, Constant::Right, false) => Code::UnlessAtMostNumber { left, by, right },
        (Test::LessOrEqual, Constant::Left, true) => Code::IfAtLeastNumber { left, by, right },
        (Test::LessOrEqual, Constant::Left, false) => Code::UnlessAtLeastNumber { left, by, right },
        (Test::NotZero | Test::Same, ..) => return None,
    })
}

impl Translation<'_> {
    pub(super) fn primitive(
        &mut self,
        instruction: &Instruction,
        primitive: Primitive,
        shape: Option<ShapeId>,
        to: Slot,
        operands: &[Operand],
    ) {
        if let Some(code) = with_number(primitive, to, operands) {
            return self.push(code);
        }
        if shape.is_some() || operands.len() > 2 {
            let [first, second, third, fourth] = self.slots(operands);
            self.push(Code::WidePrimitive { primitive, shape_at: operands.len() as u8, to, first, second });
            self.push(Code::Operands([third, fourth, shape.map_or(0, |shape| shape.0)]));
            return self.handle(instruction, Refusal::None, None);
        }
        let [left, right] = self.slots(operands);
        let code = match primitive {
            Primitive::NumberAdd => Code::Add { to, left, right },
            Primitive::NumberSubtract => Code::Subtract { to, left, right },
            Primitive::NumberMultiply => Code::Multiply { to, left, right },
            Primitive::NumberDivide => Code::Divide { to, left, right },
            Primitive::NumberModulo => Code::Modulo { to, left, right },
            Primitive::NumberAnd => Code::And { to, left, right },
            Primitive::NumberOr => Code::Or { to, left, right },
            Primitive::NumberXor => Code::Xor { to, left, right },
            Primitive::NumberMinimum => Code::Minimum { to, left, right },
            Primitive::NumberMaximum => Code::Maximum { to, left, right },
            Primitive::NumberNegate => Code::Negate { to, number: left },
            Primitive::NumberAbsolute => Code::Absolute { to, number: left },
            Primitive::NumberFloor => Code::Floor { to, number: left },
            Primitive::NumberSquareRoot => Code::SquareRoot { to, number: left },
            Primitive::ListAppend => Code::Append { to, list: left, element: right },
            _ => Code::Primitive { primitive, to, first: left, second: right },
        };
        self.push_fallible(code, instruction);
    }

    pub(super) fn branch(&mut self, test: Test, when: bool, operands: &[Operand]) -> Code {
        if let Some(code) = comparison_with_number(test, when, operands) {
            return code;
        }
        let ([left, right], by) = (self.slots(operands), 0);
        match (test, when) {
            (Test::NotZero, true) => Code::UnlessZero { by, word: left },
            (Test::NotZero, false) => Code::IfZero { by, word: left },
            (Test::Same, true) => Code::IfSame { by, left, right },
            (Test::Same, false) => Code::UnlessSame { by, left, right },
            (Test::Equal, true) => Code::IfEqual { by, left, right },
            (Test::Equal, false) => Code::UnlessEqual { by, left, right },
            (Test::Less, true) => Code::IfLess { by, left, right },
            (Test::Less, false) => Code::UnlessLess { by, left, right },
            (Test::LessOrEqual, true) => Code::IfAtMost { by, left, right },
            (Test::LessOrEqual, false) => Code::UnlessAtMost { by, left, right },
        }
    }

    pub(super) fn next_round(&mut self, instruction: &Instruction, operands: &[Operand]) {
        let ([counter, end], by) = (self.slots(operands), 0);
        match operands[2] {
            Operand::Register(step) => {
                self.jump(instruction, &[Code::CountBy { by, counter, end }, Code::Operands([step.0, 0, 0])]);
            }
            step if whole(step).is_some() => self.jump(instruction, &[Code::CountUp { by, counter, end }]),
            _ => self.jump(instruction, &[Code::CountDown { by, counter, end }]),
        }
    }
}
