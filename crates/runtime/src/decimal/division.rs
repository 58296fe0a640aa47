//! Division and rounding. A quotient is exact, or is rounded in the way that the code names.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::{Decimal, MOST_SCALE, POWERS_OF_TEN, SMALL_SCALE, Small, Wide, words_of};
use crate::NumberText;
use crate::memory::object::share;
use crate::runtime::{Outcome, Runtime};
use crate::shape::print::short_quote;
use crate::text::Text;

/// As the library's `Rounding` names them.
#[derive(Clone, Copy)]
enum Rounding {
    Away,
    Even,
    Floor,
    Ceiling,
    Truncated,
}

fn rounded_quotient<T: Integer + Signed + Clone>(dividend: T, divisor: T, rounding: Rounding) -> T {
    let (quotient, remainder) = dividend.div_rem(&divisor);
    if remainder.is_zero() {
        return quotient;
    }
    let is_negative = remainder.is_negative() != divisor.is_negative();
    let beside_half = || remainder.abs().cmp(&(divisor.abs() - remainder.abs()));
    let leaves_zero = match rounding {
        Rounding::Away => beside_half().is_ge(),
        Rounding::Even => {
            beside_half().then(if quotient.is_odd() { Ordering::Greater } else { Ordering::Less }).is_gt()
        }
        Rounding::Floor => is_negative,
        Rounding::Ceiling => !is_negative,
        Rounding::Truncated => false,
    };
    match (leaves_zero, is_negative) {
        (false, _) => quotient,
        (true, false) => quotient + T::one(),
        (true, true) => quotient - T::one(),
    }
}

/// The quotient with so many decimals, if all stays small.
fn small_quotient(left: Small, right: Small, decimals: i64, rounding: Rounding) -> Option<Small> {
    let scale = usize::try_from(decimals).ok().filter(|&scale| scale <= SMALL_SCALE && right.units != 0)?;
    let shift = decimals + right.scale as i64 - left.scale as i64;
    let power = i128::from(*POWERS_OF_TEN.get(shift.unsigned_abs() as usize)?);
    let (dividend, divisor) = (i128::from(left.units), i128::from(right.units));
    let (dividend, divisor) = if shift < 0 { (dividend, divisor * power) } else { (dividend * power, divisor) };
    Some(Small { units: rounded_quotient(dividend, divisor, rounding).try_into().ok()?, scale })
}

impl Runtime {
    pub(crate) fn divide_exactly(&mut self, left: Decimal, right: Decimal) -> Outcome<Decimal> {
        self.afford(left.words() + right.words(), 0)?;
        let quotient = self.exact_quotient(left.wide(), right.wide())?;
        self.exact_or_fail(quotient, || format!("{} / {}", left.excerpt(), right.excerpt()))
    }

    /// Nothing if its digits never end.
    pub(super) fn exact_quotient(&mut self, left: Wide, right: Wide) -> Outcome<Option<Wide>> {
        // Each factor 2 or 5 of the divisor adds at most one decimal, and it has fewer of those than bits.
        let scale = left.scale - right.scale + right.units.bits() as i64;
        let (dividend, divisor) = self.prepare_division(left, right, scale)?;
        let (units, remainder) = dividend.div_rem(&divisor);
        Ok(remainder.is_zero().then_some(Wide { units, scale }))
    }

    pub(super) fn exact_or_fail(&mut self, result: Option<Wide>, operation: impl Fn() -> String) -> Outcome<Decimal> {
        match result {
            Some(wide) => self.decimal_of(wide),
            None => {
                let detail = format!("{} has endless decimals; DividedBy says how to round them", operation());
                Err(self.raise_named("InexactNumber", &detail))
            }
        }
    }

    /// Whole numbers whose quotient is the units of the result at that scale.
    fn prepare_division(&mut self, left: Wide, right: Wide, scale: i64) -> Outcome<(BigInt, BigInt)> {
        if right.units.is_zero() {
            return Err(self.raise_named("DivisionByZero", ""));
        }
        let shift = scale + right.scale - left.scale;
        let dividend = self.shifted(left.units, shift.max(0) as u64)?;
        let divisor = self.shifted(right.units, shift.min(0).unsigned_abs())?;
        self.afford_division(&dividend, &divisor)?;
        Ok((dividend, divisor))
    }

    pub(super) fn afford_division(&mut self, dividend: &BigInt, divisor: &BigInt) -> Outcome<()> {
        self.afford(words_of(dividend).saturating_sub(words_of(divisor)) + 1, words_of(divisor))
    }

    fn wide_quotient(&mut self, left: Decimal, right: Wide, scale: i64, rounding: Rounding) -> Outcome<Wide> {
        self.afford(left.words(), 0)?;
        let left = left.wide();
        // From this scale down the quotient is less than half a unit, so it rounds alike without more zeros.
        let coarsest = left.scale - right.scale - left.units.bits() as i64 - 1;
        let (dividend, divisor) = self.prepare_division(left, right, scale.max(coarsest))?;
        let units = rounded_quotient(dividend, divisor, rounding);
        Ok(Wide { scale: if units.is_zero() { 0 } else { scale }, units })
    }

    pub(crate) fn divide_rounding(
        &mut self,
        left: Decimal,
        right: Decimal,
        decimals: f64,
        rounding: Text,
    ) -> Outcome<Decimal> {
        let (scale, rounding) = (self.checked_scale(decimals)?, self.named_rounding(rounding)?);
        let operands = left.small().zip(right.small());
        if let Some(small) = operands.and_then(|(left, right)| small_quotient(left, right, scale, rounding)) {
            return self.small_decimal(small);
        }
        let quotient = self.wide_quotient(left, right.wide(), scale, rounding)?;
        self.decimal_of(quotient)
    }

    pub(crate) fn round_decimal(&mut self, decimal: Decimal, decimals: f64, rounding: Text) -> Outcome<Decimal> {
        let (scale, rounding) = (self.checked_scale(decimals)?, self.named_rounding(rounding)?);
        if scale >= decimal.scale() {
            share(decimal.word());
            return Ok(decimal);
        }
        let one = Small { units: 1, scale: 0 };
        if let Some(small) = decimal.small().and_then(|small| small_quotient(small, one, scale, rounding)) {
            return self.small_decimal(small);
        }
        let rounded = self.wide_quotient(decimal, Wide { units: BigInt::one(), scale: 0 }, scale, rounding)?;
        self.decimal_of(rounded)
    }

    /// A multiple of the step, whose sign plays no part.
    pub(crate) fn step_decimal(&mut self, decimal: Decimal, step: Decimal, rounding: Text) -> Outcome<Decimal> {
        let rounding = self.named_rounding(rounding)?;
        if let Some((small, step)) = decimal.small().zip(step.small().filter(|step| step.units > 0))
            && let Some(count) = small_quotient(small, step, 0, rounding)
            && let Some(units) = count.units.checked_mul(step.units)
        {
            return self.small_decimal(Small { units, ..step });
        }
        let step = Wide { units: step.wide().units.abs(), scale: step.scale() };
        let count = self.wide_quotient(decimal, step.clone(), 0, rounding)?;
        self.decimal_of(Wide { units: count.units * step.units, scale: step.scale })
    }

    fn checked_scale(&mut self, decimals: f64) -> Outcome<i64> {
        if decimals.fract() == 0.0 && decimals.abs() <= MOST_SCALE as f64 {
            return Ok(decimals as i64);
        }
        let detail = format!("{} is no whole number of decimals up to {MOST_SCALE}", NumberText::new(decimals));
        Err(self.raise_named("ConstraintNotMet", &detail))
    }

    fn named_rounding(&mut self, name: Text) -> Outcome<Rounding> {
        Ok(match &*self.utf8(&name)? {
            "Away" => Rounding::Away,
            "Even" => Rounding::Even,
            "Floor" => Rounding::Floor,
            "Ceiling" => Rounding::Ceiling,
            "Truncated" => Rounding::Truncated,
            _ => {
                let detail = format!("{} is none of Away, Even, Floor, Ceiling and Truncated", short_quote(name));
                return Err(self.raise_named("ConstraintNotMet", &detail));
            }
        })
    }
}
