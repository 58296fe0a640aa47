//! Writes a kernel's instructions for the operations of a graph.
//!
//! Vectors have no division of integers and no long multiplication, and narrow lanes hold less than a word. So each
//! integer carries its bounds, and a method gives nothing where those do not show that the result is the graph's.

use strict_runtime::Primitive;

use crate::kernel::{Instruction, Kernel, LaneOperator, Vector};
use crate::operation::{Integer, SATURATED, exact_reciprocal};

/// Added to a whole Number up to `LARGEST_CONVERTED`, it leaves that as an integer in the lower bits.
const CONVERSION_BIAS: f64 = 1.5 * (1u64 << 52) as f64;
const LARGEST_CONVERTED: i128 = 1 << 51;

#[derive(Clone, Copy)]
pub(super) enum Typed {
    Number(Vector),
    Whole(Whole),
    Mask(Vector),
}

/// The bounds hold in the rounds that use the integer. What other rounds compute is dropped.
#[derive(Clone, Copy)]
pub(super) struct Whole {
    pub vector: Vector,
    pub low: i128,
    pub high: i128,
}

impl Whole {
    fn fits_i32(self) -> bool {
        self.low >= i32::MIN.into() && self.high <= i32::MAX.into()
    }

    fn literal(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }
}

pub(super) struct Lanes {
    pub kernel: Kernel,
}

impl Lanes {
    pub fn add(&mut self, instruction: Instruction) -> Vector {
        let instructions = &mut self.kernel.instructions;
        instructions.iter().position(|&known| known == instruction).unwrap_or_else(|| {
            instructions.push(instruction);
            instructions.len() - 1
        })
    }

    pub fn is_narrow(&self) -> bool {
        self.kernel.lane_bytes == 4
    }

    pub fn apply(&mut self, operator: LaneOperator, left: Vector, right: Vector) -> Vector {
        self.add(Instruction::Integer(operator, left, right))
    }

    pub fn apply_literal(&mut self, operator: LaneOperator, left: Vector, right: i64) -> Vector {
        let right = self.add(Instruction::Literal(right));
        self.apply(operator, left, right)
    }

    fn is_literal(&self, vector: Vector, word: i64) -> bool {
        self.kernel.instructions[vector] == Instruction::Literal(word)
    }

    fn number_literal(&self, vector: Vector) -> Option<f64> {
        let Instruction::Literal(word) = self.kernel.instructions[vector] else { return None };
        Some(f64::from_bits(word as u64))
    }

    pub fn number(&self, vector: Vector) -> Option<Typed> {
        (!self.is_narrow()).then_some(Typed::Number(vector))
    }

    pub fn bounded(&self, vector: Vector, low: i128, high: i128) -> Option<Whole> {
        let whole = Whole { vector, low, high };
        let fits = if self.is_narrow() { whole.fits_i32() } else { low.abs().max(high.abs()) < SATURATED.into() };
        fits.then_some(whole)
    }

    pub fn literal(&mut self, integer: i128) -> Option<Whole> {
        let vector = self.add(Instruction::Literal(integer as i64));
        self.bounded(vector, integer, integer)
    }

    pub fn as_whole(&mut self, value: Typed) -> Option<Whole> {
        match value {
            Typed::Whole(whole) => Some(whole),
            Typed::Mask(mask) => {
                Some(Whole { vector: self.apply_literal(LaneOperator::And, mask, 1), low: 0, high: 1 })
            }
            Typed::Number(_) => None,
        }
    }

    pub fn as_mask(&mut self, value: Typed) -> Option<Vector> {
        match value {
            Typed::Mask(mask) => Some(mask),
            Typed::Whole(whole) if whole.low >= 0 => Some(self.apply_literal(LaneOperator::Greater, whole.vector, 0)),
            Typed::Whole(whole) => {
                let is_zero = self.apply_literal(LaneOperator::Equal, whole.vector, 0);
                Some(self.not(is_zero))
            }
            Typed::Number(_) => None,
        }
    }

    pub fn all_rounds(&mut self) -> Vector {
        self.add(Instruction::Literal(-1))
    }

    pub fn not(&mut self, mask: Vector) -> Vector {
        match self.kernel.instructions[mask] {
            Instruction::Integer(LaneOperator::Xor, opposite, right) if self.is_literal(right, -1) => opposite,
            _ => self.apply_literal(LaneOperator::Xor, mask, -1),
        }
    }

    pub fn and(&mut self, mask: Vector, vector: Vector) -> Vector {
        if self.is_literal(mask, -1) { vector } else { self.apply(LaneOperator::And, mask, vector) }
    }

    pub fn select(&mut self, mask: Vector, then: Typed, otherwise: Typed) -> Option<Typed> {
        Some(match (then, otherwise) {
            (Typed::Number(then), Typed::Number(otherwise)) => Typed::Number(self.blend(mask, then, otherwise)),
            (Typed::Mask(then), Typed::Mask(otherwise)) => Typed::Mask(self.blend(mask, then, otherwise)),
            _ => {
                let (then, otherwise) = (self.as_whole(then)?, self.as_whole(otherwise)?);
                let vector = self.blend(mask, then.vector, otherwise.vector);
                Typed::Whole(Whole { vector, low: then.low.min(otherwise.low), high: then.high.max(otherwise.high) })
            }
        })
    }

    fn blend(&mut self, mask: Vector, then: Vector, otherwise: Vector) -> Vector {
        if then == otherwise || self.is_literal(mask, -1) {
            then
        } else if self.is_literal(otherwise, 0) {
            self.and(mask, then)
        } else {
            self.add(Instruction::Select(mask, then, otherwise))
        }
    }

    pub fn same(&mut self, left: Typed, right: Typed) -> Option<Typed> {
        let [left, right] = match (left, right) {
            (Typed::Number(left), Typed::Number(right)) => [left, right],
            _ => [self.as_whole(left)?.vector, self.as_whole(right)?.vector],
        };
        Some(Typed::Mask(self.apply(LaneOperator::Equal, left, right)))
    }

    pub fn whole_to_number(&mut self, whole: Whole) -> Option<Typed> {
        if whole.low.abs().max(whole.high.abs()) > LARGEST_CONVERTED {
            return None;
        }
        let bias = self.add(Instruction::Literal(CONVERSION_BIAS.to_bits() as i64));
        let biased = self.apply(LaneOperator::Add, whole.vector, bias);
        let number = self.add(Instruction::Number(Primitive::NumberSubtract, biased, bias));
        self.number(number)
    }

    pub fn number_to_whole(&mut self, number: Typed) -> Option<Whole> {
        let Typed::Number(number) = number else { return None };
        let bias = self.add(Instruction::Literal(CONVERSION_BIAS.to_bits() as i64));
        let biased = self.add(Instruction::Number(Primitive::NumberAdd, number, bias));
        let vector = self.apply(LaneOperator::Subtract, biased, bias);
        self.bounded(vector, -LARGEST_CONVERTED, LARGEST_CONVERTED)
    }

    /// A primitive with one operand gets it twice.
    pub fn primitive(&mut self, primitive: Primitive, left: Typed, right: Typed) -> Option<Typed> {
        use Primitive::*;
        let (Typed::Number(left), Typed::Number(right)) = (left, right) else {
            let (left, right) = (self.as_mask(left)?, self.as_mask(right)?);
            return Some(Typed::Mask(match primitive {
                BooleanNot => self.not(left),
                BooleanAnd => self.apply(LaneOperator::And, left, right),
                BooleanOr => self.apply(LaneOperator::Or, left, right),
                BooleanXor => self.apply(LaneOperator::Xor, left, right),
                BooleanEqual => self.apply(LaneOperator::Equal, left, right),
                _ => return None,
            }));
        };
        Some(Typed::Number(match primitive {
            NumberLess | NumberLessOrEqual | NumberEqual => {
                return Some(Typed::Mask(self.add(Instruction::Number(primitive, left, right))));
            }
            NumberDivide if let Some(factor) = self.number_literal(right).and_then(exact_reciprocal) => {
                let factor = self.add(Instruction::Literal(factor.to_bits() as i64));
                self.add(Instruction::Number(NumberMultiply, left, factor))
            }
            NumberAdd | NumberSubtract | NumberMultiply | NumberDivide | NumberSquareRoot | NumberFloor
            | NumberCeiling | NumberTruncated => self.add(Instruction::Number(primitive, left, right)),
            NumberNegate => self.apply_literal(LaneOperator::Xor, left, i64::MIN),
            NumberAbsolute => self.apply_literal(LaneOperator::And, left, i64::MAX),
            NumberMinimum => self.extreme([right, left], left, right),
            NumberMaximum => self.extreme([left, right], left, right),
            NumberToSingle => {
                let single = self.add(Instruction::ToSingle(left));
                self.add(Instruction::FromSingle(single))
            }
            _ => return None,
        }))
    }

    /// Gives `right` if the two `ordered` are, or if it is NaN.
    fn extreme(&mut self, ordered: [Vector; 2], left: Vector, right: Vector) -> Vector {
        let is_beyond = self.add(Instruction::Number(Primitive::NumberLess, ordered[0], ordered[1]));
        let usual = self.blend(is_beyond, right, left);
        if self.number_literal(right).is_some_and(|right| !right.is_nan()) {
            return usual;
        }
        let is_no_nan = self.add(Instruction::Number(Primitive::NumberEqual, right, right));
        self.blend(is_no_nan, usual, right)
    }

    pub fn integer(&mut self, operation: Integer, left: Whole, right: Whole) -> Option<Typed> {
        let mask = match operation {
            Integer::Less => self.apply(LaneOperator::Greater, right.vector, left.vector),
            Integer::Below if left.low >= 0 && right.low >= 0 => return self.integer(Integer::Less, left, right),
            Integer::LessOrEqual => {
                let is_greater = self.apply(LaneOperator::Greater, left.vector, right.vector);
                self.not(is_greater)
            }
            _ => return self.arithmetic(operation, left, right).map(Typed::Whole),
        };
        Some(Typed::Mask(mask))
    }

    pub fn arithmetic(&mut self, operation: Integer, left: Whole, right: Whole) -> Option<Whole> {
        let (operator, low, high) = match operation {
            Integer::Add if left.literal() == Some(0) => return Some(right),
            Integer::Add => (LaneOperator::Add, left.low + right.low, left.high + right.high),
            Integer::Subtract => (LaneOperator::Subtract, left.low - right.high, left.high - right.low),
            Integer::Multiply | Integer::SaturatingMultiply if left.fits_i32() && right.fits_i32() => {
                let corners = [left.low, left.high].map(|side| [side * right.low, side * right.high]).concat();
                (LaneOperator::Multiply, *corners.iter().min()?, *corners.iter().max()?)
            }
            Integer::Divide => return self.quotient(left, right.literal()?),
            Integer::Remainder => return self.remainder(left, right.literal()?),
            Integer::ShiftRight => return self.shifted(left, right.literal()?.try_into().ok()?),
            Integer::And if left.low >= 0 || right.low >= 0 => {
                let masks = [left, right].into_iter().filter(|side| side.low >= 0);
                (LaneOperator::And, 0, masks.map(|side| side.high).min()?)
            }
            Integer::And | Integer::Or | Integer::Xor => {
                let largest = [left.high, right.high, -left.low - 1, -right.low - 1].into_iter().max()?;
                let end = (largest as u128 + 1).next_power_of_two() as i128;
                let operator = match operation {
                    Integer::And => LaneOperator::And,
                    Integer::Or => LaneOperator::Or,
                    _ => LaneOperator::Xor,
                };
                (operator, if left.low >= 0 && right.low >= 0 { 0 } else { -end }, end - 1)
            }
            Integer::Minimum => (LaneOperator::Minimum, left.low.min(right.low), left.high.min(right.high)),
            Integer::Maximum => (LaneOperator::Maximum, left.low.max(right.low), left.high.max(right.high)),
            _ => return None,
        };
        let vector = match operator {
            LaneOperator::Minimum | LaneOperator::Maximum if !self.is_narrow() => {
                let is_greater = self.apply(LaneOperator::Greater, left.vector, right.vector);
                let [then, otherwise] = if operator == LaneOperator::Maximum { [left, right] } else { [right, left] };
                self.blend(is_greater, then.vector, otherwise.vector)
            }
            _ => self.apply(operator, left.vector, right.vector),
        };
        self.bounded(vector, low, high)
    }

    /// Rounds down. What may be negative is first raised by a multiple of the divisor.
    fn shifted(&mut self, whole: Whole, bits: u8) -> Option<Whole> {
        if bits >= 8 * self.kernel.lane_bytes {
            return None;
        }
        if whole.low >= 0 {
            let vector = self.add(Instruction::ShiftRight(whole.vector, bits));
            return self.bounded(vector, whole.low >> bits, whole.high >> bits);
        }
        let least = whole.low >> bits;
        let (raise, lower) = (self.literal(-least << bits)?, self.literal(least)?);
        let raised = self.arithmetic(Integer::Add, whole, raise)?;
        let shifted = self.shifted(raised, bits)?;
        self.arithmetic(Integer::Add, shifted, lower)
    }

    /// Multiplies by `2^bits / divisor`, rounded up, with the fewest bits for which no dividend shows that rounding.
    fn quotient(&mut self, dividend: Whole, divisor: i128) -> Option<Whole> {
        let dividend = Whole { low: 0, high: dividend.high.max(0), ..dividend };
        let factor = |bits: u8| ((1 << bits) + divisor - 1) / divisor;
        let is_exact = |&bits: &u8| dividend.high * (factor(bits) * divisor - (1 << bits)) < 1 << bits;
        let bits = (0..63).filter(|_| divisor > 0).find(is_exact)?;
        let factor = self.literal(factor(bits))?;
        let product = self.arithmetic(Integer::Multiply, dividend, factor)?;
        self.shifted(product, bits)
    }

    fn remainder(&mut self, dividend: Whole, divisor: i128) -> Option<Whole> {
        let vector = if divisor.count_ones() == 1 {
            self.apply_literal(LaneOperator::And, dividend.vector, divisor as i64 - 1)
        } else {
            let (quotient, divisor) = (self.quotient(dividend, divisor)?, self.literal(divisor)?);
            let multiple = self.arithmetic(Integer::Multiply, quotient, divisor)?;
            self.apply(LaneOperator::Subtract, dividend.vector, multiple.vector)
        };
        self.bounded(vector, 0, divisor - 1)
    }
}
