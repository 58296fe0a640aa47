//! Arithmetic. Each form gives the bits that the runtime's primitive would.

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use strict_optimise::{Integer, Operation, Value};
use strict_optimise::{SATURATED, exact_reciprocal};
use strict_runtime::Primitive;
use strict_runtime::Representation::Number;
use strict_runtime::native::Service;
use strict_runtime::number::Rounding;

use super::Translator;

/// From here to its double, a Number's lower bits count in ones.
const TWO_TO_THE_52: f64 = (1u64 << 52) as f64;

impl Translator<'_> {
    pub fn integer_operation(&mut self, operation: Integer, left: ir::Value, right: ir::Value) -> ir::Value {
        let ins = self.ins();
        match operation {
            Integer::Add => ins.iadd(left, right),
            Integer::Subtract => ins.isub(left, right),
            Integer::Multiply => ins.imul(left, right),
            Integer::SaturatingMultiply => {
                // Most factors are small and not negative, which takes one test.
                let (product, both) = (ins.imul(left, right), self.ins().bor(left, right));
                let is_large = self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, both, SATURATED.isqrt());
                self.rarely(is_large, [product], |this| {
                    let (product, has_wrapped) = this.ins().smul_overflow(left, right);
                    let raised = this.ins().iadd_imm_s(product, SATURATED);
                    let is_far = this.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, raised, 2 * SATURATED);
                    let (is_beyond, saturated) = (this.ins().bor(has_wrapped, is_far), this.integer(SATURATED));
                    [this.ins().select(is_beyond, saturated, product)]
                })[0]
            }
            Integer::Divide => ins.udiv(left, right),
            Integer::Remainder => ins.urem(left, right),
            Integer::SignedRemainder => ins.srem(left, right),
            Integer::ShiftRight => ins.sshr(left, right),
            Integer::And => ins.band(left, right),
            Integer::Or => ins.bor(left, right),
            Integer::Xor => ins.bxor(left, right),
            Integer::Minimum => ins.smin(left, right),
            Integer::Maximum => ins.smax(left, right),
            Integer::Less => ins.icmp(IntCC::SignedLessThan, left, right),
            Integer::LessOrEqual => ins.icmp(IntCC::SignedLessThanOrEqual, left, right),
            Integer::Below => ins.icmp(IntCC::UnsignedLessThan, left, right),
        }
    }

    /// A small result is always exact, so only the runtime's slow way needs to check that.
    pub fn bitwise(&mut self, primitive: Primitive, inputs: &[Value]) -> ir::Value {
        let unusual = self.new_block();
        let sides = [inputs[0], inputs[1]].map(|input| (self.value(input), self.graph[input].representation == Number));
        let [left, right] = sides.map(|(side, is_number)| if is_number { self.natural(side, unusual) } else { side });
        let usual = self.integer_operation(Integer::of_bitwise(primitive), left, right);
        if sides.iter().any(|&(_, is_number)| !is_number) {
            let raised = self.ins().iadd_imm_s(usual, 1 << 53);
            let is_small = self.ins().icmp_imm_s(IntCC::UnsignedLessThanOrEqual, raised, 1 << 54);
            self.require(is_small, unusual);
        }
        let [result] = self.or_else([usual], unusual, |this| {
            let [left, right] =
                sides.map(|(side, is_number)| if is_number { side } else { this.ins().fcvt_from_sint(F64, side) });
            let operator = this.integer(primitive as i64);
            [this.call(Service::CombineBits.into(), &[left, right, operator])]
        });
        result
    }

    pub fn conversion(&mut self, operation: &Operation, input: Value) -> ir::Value {
        let value = self.value(input);
        match operation {
            Operation::ToNumber | Operation::Widen(_) => self.ins().fcvt_from_sint(F64, value),
            Operation::ToLargeInteger => self.ins().fcvt_to_sint_sat(I64, value),
            Operation::ToInteger => self.lower_bits(value, 1.5 * TWO_TO_THE_52),
            Operation::Truncate => {
                let whole = self.ins().trunc(value);
                self.lower_bits(whole, 1.5 * TWO_TO_THE_52)
            }
            _ => {
                let (whole, least) = (self.ins().ceil(value), self.integer(i64::MIN));
                let (ceiling, is_nan) =
                    (self.ins().fcvt_to_sint_sat(I64, whole), self.ins().fcmp(FloatCC::Unordered, value, value));
                self.ins().select(is_nan, least, ceiling)
            }
        }
    }

    /// A step forgives the noise of arithmetic, so a Number very near a border is left to the runtime.
    pub fn round(&mut self, number: Value, rounding: Rounding) -> ir::Value {
        let (number, mode, unusual) = (self.value(number), self.integer(rounding as i64), self.new_block());
        let (whole, furthest) = match rounding {
            Rounding::Nearest => (self.ins().nearest(number), 0.499_999),
            Rounding::Floor => (self.ins().floor(number), 0.999_999),
            Rounding::Ceiling => (self.ins().ceil(number), 0.999_999),
        };
        let [furthest, relative_noise, zero] = [furthest, 1e-15, 0.0].map(|number| self.number(number));
        let (moved, size) = (self.ins().fsub(number, whole), self.ins().fabs(number));
        let (moved, noise) = (self.ins().fabs(moved), self.ins().fmul(size, relative_noise));
        let reach = self.ins().fadd(moved, noise);
        let is_clear = self.ins().fcmp(FloatCC::LessThan, reach, furthest);
        self.require(is_clear, unusual);
        // Adding 0 takes the sign from -0.
        let usual = self.ins().fadd(whole, zero);
        self.or_call(usual, unusual, Service::Round.into(), &[number, mode])
    }

    /// A whole number as an integer, if adding it to `base` keeps the exponent. Else a far greater or lesser one.
    /// Cranelift's own conversions branch, to trap or to clamp.
    fn lower_bits(&mut self, whole: ir::Value, base: f64) -> ir::Value {
        let shift = self.number(base);
        let shifted = self.ins().fadd(whole, shift);
        let bits = self.cast(shifted, I64);
        self.ins().iadd_imm_s(bits, -(base.to_bits() as i64))
    }

    /// A Number as an integer. Goes to `unusual` unless it is whole, below 2^52 and without a minus sign.
    pub fn natural(&mut self, number: ir::Value, unusual: Block) -> ir::Value {
        let shift = self.number(TWO_TO_THE_52);
        let shifted = self.ins().fadd(number, shift);
        let bits = self.cast(shifted, I64);
        let natural = self.ins().band_imm_s(bits, (1 << 52) - 1);
        let again = self.ins().fcvt_from_sint(F64, natural);
        let (again, given) = (self.cast(again, I64), self.cast(number, I64));
        let is_natural = self.ins().icmp(IntCC::Equal, again, given);
        self.require(is_natural, unusual);
        natural
    }

    pub fn is_among(&mut self, code: Value, set: u128) -> ir::Value {
        let code = self.value(code);
        let [lower, upper, none] = [set as i64, (set >> 64) as i64, 0].map(|bits| self.integer(bits));
        let [is_lower, is_ascii] = [64, 128].map(|end| self.ins().icmp_imm_s(IntCC::UnsignedLessThan, code, end));
        let half = self.ins().select(is_lower, lower, upper);
        let half = self.ins().select(is_ascii, half, none);
        // A shift takes its amount modulo 64.
        let shifted = self.ins().ushr(half, code);
        self.ins().band_imm_s(shifted, 1)
    }

    /// On x86 only integers are chosen without a branch, and the lesser or greater of two Numbers.
    pub fn select(&mut self, inputs: &[Value]) -> ir::Value {
        let test = &self.graph[inputs[0]];
        let is_extreme = test.operation.primitive() == Some(Primitive::NumberLess)
            && (test.inputs[..] == inputs[1..] || test.inputs[..] == [inputs[2], inputs[1]]);
        if is_extreme {
            let [left, right, then, otherwise] =
                [test.inputs[0], test.inputs[1], inputs[1], inputs[2]].map(|input| self.value(input));
            let is_less = self.ins().fcmp(FloatCC::LessThan, left, right);
            return self.ins().select(is_less, then, otherwise);
        }
        let words = self.words(inputs);
        self.ins().select(words[0], words[1], words[2])
    }

    /// Gives nothing for a primitive that is left to the runtime.
    pub fn arithmetic(&mut self, primitive: Primitive, inputs: &[Value]) -> Option<ir::Value> {
        use Primitive::*;
        if !primitive.is_arithmetic() {
            return None;
        }
        let (left, right) = (self.value(inputs[0]), self.value(inputs[inputs.len() - 1]));
        Some(match primitive {
            NumberDivide => match self.graph.number_of(inputs[1]).and_then(exact_reciprocal) {
                Some(reciprocal) => {
                    let factor = self.number(reciprocal);
                    self.ins().fmul(left, factor)
                }
                None => self.ins().fdiv(left, right),
            },
            NumberModulo => self.modulo(left, right, self.graph.number_of(inputs[1])),
            NumberLess => self.ins().fcmp(FloatCC::LessThan, left, right),
            NumberLessOrEqual => self.ins().fcmp(FloatCC::LessThanOrEqual, left, right),
            NumberEqual => self.ins().fcmp(FloatCC::Equal, left, right),
            NumberMinimum => self.extreme([right, left], left, right, self.graph.number_of(inputs[1])),
            NumberMaximum => self.extreme([left, right], left, right, self.graph.number_of(inputs[1])),
            NumberToSingle => {
                let single = self.ins().fdemote(F32, left);
                self.ins().fpromote(F64, single)
            }
            BooleanNot => self.ins().icmp_imm_s(IntCC::Equal, left, 0),
            BooleanEqual => self.ins().icmp(IntCC::Equal, left, right),
            BooleanAnd => self.ins().band(left, right),
            BooleanOr => self.ins().bor(left, right),
            BooleanXor => self.ins().bxor(left, right),
            _ => return on_lanes(&mut self.cursor, primitive, left, right),
        })
    }

    /// Gives `right` if the two `ordered` are, or if it is NaN.
    fn extreme(
        &mut self,
        ordered: [ir::Value; 2],
        left: ir::Value,
        right: ir::Value,
        literal: Option<f64>,
    ) -> ir::Value {
        let is_beyond = self.ins().fcmp(FloatCC::LessThan, ordered[0], ordered[1]);
        let usual = self.ins().select(is_beyond, right, left);
        if literal.is_some_and(|right| !right.is_nan()) {
            return usual;
        }
        let is_nan = self.ins().fcmp(FloatCC::Unordered, right, right);
        self.rarely(is_nan, [usual], |_| [right])[0]
    }

    pub fn remainder(&mut self, inputs: &[Value]) -> ir::Value {
        let (number, divisor, unusual) = (self.value(inputs[0]), self.value(inputs[1]), self.new_block());
        let dividend = self.natural(number, unusual);
        // As in `modulo`.
        if self.graph.word_of(inputs[1]).is_none_or(|divisor| divisor == 0) {
            self.require(divisor, unusual);
        }
        let usual = self.ins().urem(dividend, divisor);
        let [remainder] = self.or_else([usual], unusual, |this| {
            let divisor = this.ins().fcvt_from_sint(F64, divisor);
            let remainder = this.call(Service::Modulo.into(), &[number, divisor]);
            let remainder = this.cast(remainder, F64);
            [this.ins().fcvt_to_sint_sat(I64, remainder)]
        });
        remainder
    }

    fn modulo(&mut self, left: ir::Value, right: ir::Value, literal: Option<f64>) -> ir::Value {
        let unusual = self.new_block();
        let dividend = self.natural(left, unusual);
        let divisor = match literal.filter(|&divisor| (1.0..TWO_TO_THE_52).contains(&divisor) && divisor.fract() == 0.0)
        {
            Some(divisor) => self.integer(divisor as i64),
            None => {
                // The check for 0 lies before this, unless the optimiser has moved this out of a loop.
                let divisor = self.natural(right, unusual);
                self.require(divisor, unusual);
                divisor
            }
        };
        let remainder = self.ins().urem(dividend, divisor);
        let remainder = self.ins().fcvt_from_sint(F64, remainder);
        self.or_call(remainder, unusual, Service::Modulo.into(), &[left, right])
    }
}

/// The primitives that work on a vector of Numbers as they do on one.
pub(crate) fn on_lanes(
    cursor: &mut FuncCursor,
    primitive: Primitive,
    left: ir::Value,
    right: ir::Value,
) -> Option<ir::Value> {
    use Primitive::*;
    Some(match primitive {
        NumberAdd => cursor.ins().fadd(left, right),
        NumberSubtract => cursor.ins().fsub(left, right),
        NumberMultiply => cursor.ins().fmul(left, right),
        NumberNegate => cursor.ins().fneg(left),
        NumberFloor => cursor.ins().floor(left),
        NumberCeiling => cursor.ins().ceil(left),
        NumberTruncated => cursor.ins().trunc(left),
        NumberAbsolute => cursor.ins().fabs(left),
        NumberSquareRoot => cursor.ins().sqrt(left),
        NumberDivide => cursor.ins().fdiv(left, right),
        _ => return None,
    })
}
