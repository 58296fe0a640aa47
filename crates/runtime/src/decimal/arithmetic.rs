//! The operations whose result is always exact: sums, products, remainders and whole powers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Pow, Signed, ToPrimitive};

use super::{Decimal, MOST_SCALE, SCALE, SMALL_SCALE, Small, UNITS, Wide};
use crate::memory::object::Word;
use crate::runtime::{Outcome, Runtime};

impl Runtime {
    /// Consumes `left`, as does the next.
    #[inline(always)]
    pub(crate) fn add_decimals(&mut self, left: Decimal, right: Decimal) -> Outcome<Decimal> {
        self.accumulate(left, right, i64::checked_add, |left, right| left + right)
    }

    #[inline(always)]
    pub(crate) fn subtract_decimals(&mut self, left: Decimal, right: Decimal) -> Outcome<Decimal> {
        self.accumulate(left, right, i64::checked_sub, |left, right| left - right)
    }

    /// A running total that is small changes in place.
    #[inline(always)]
    fn accumulate(
        &mut self,
        left: Decimal,
        right: Decimal,
        on_small: impl Fn(i64, i64) -> Option<i64>,
        on_wide: fn(BigInt, BigInt) -> BigInt,
    ) -> Outcome<Decimal> {
        let aligned = left.small().zip(right.small()).and_then(|(left, right)| left.aligned(right));
        let small = aligned.and_then(|(left, right, scale)| Some(Small { units: on_small(left, right)?, scale }));
        match small {
            Some(Small { units, scale }) if left.0.is_unique() => {
                left.0.set_field(UNITS, units as Word);
                left.0.set_field(SCALE, scale as Word);
                Ok(left)
            }
            Some(small) => self.replace_by_small(left, small),
            None => self.replace_by_wide(left, right, on_wide),
        }
    }

    #[inline(never)]
    fn replace_by_small(&mut self, old: Decimal, new: Small) -> Outcome<Decimal> {
        self.heap.release(old.word());
        self.small_decimal(new)
    }

    #[cold]
    #[inline(never)]
    fn replace_by_wide(
        &mut self,
        left: Decimal,
        right: Decimal,
        combine: fn(BigInt, BigInt) -> BigInt,
    ) -> Outcome<Decimal> {
        let (first, second, scale) = self.aligned(left, right)?;
        self.heap.release(left.word());
        self.decimal_of(Wide { units: combine(first, second), scale })
    }

    /// The units of both at the finer scale.
    fn aligned(&mut self, left: Decimal, right: Decimal) -> Outcome<(BigInt, BigInt, i64)> {
        self.afford(left.words() + right.words(), 0)?;
        let scale = left.scale().max(right.scale());
        let mut units_of = |decimal: Decimal| self.shifted(decimal.wide().units, scale.abs_diff(decimal.scale()));
        Ok((units_of(left)?, units_of(right)?, scale))
    }

    #[inline]
    pub(crate) fn multiply_decimals(&mut self, left: Decimal, right: Decimal) -> Outcome<Decimal> {
        if let Some((left, right)) = left.small().zip(right.small())
            && let Some(units) = left.units.checked_mul(right.units)
            && left.scale + right.scale <= SMALL_SCALE
        {
            return self.small_decimal(Small { units, scale: left.scale + right.scale });
        }
        self.multiply_wide(left, right)
    }

    #[inline(never)]
    fn multiply_wide(&mut self, left: Decimal, right: Decimal) -> Outcome<Decimal> {
        self.afford(left.words(), right.words())?;
        self.decimal_of(Wide { units: left.wide().units * right.wide().units, scale: left.scale() + right.scale() })
    }

    /// It has the sign of `left`.
    pub(crate) fn decimal_remainder(&mut self, left: Decimal, right: Decimal) -> Outcome<Decimal> {
        if right.sign() == 0 {
            return Err(self.raise_modulo_by_zero());
        }
        if let Some((left, right, scale)) =
            left.small().zip(right.small()).and_then(|(left, right)| left.aligned(right))
        {
            return self.small_decimal(Small { units: left.wrapping_rem(right), scale });
        }
        let (left, right, scale) = self.aligned(left, right)?;
        self.afford_division(&left, &right)?;
        self.decimal_of(Wide { units: left % right, scale })
    }

    pub(crate) fn decimal_power(&mut self, base: Decimal, exponent: Decimal) -> Outcome<Decimal> {
        self.afford(base.words() + exponent.words(), 0)?;
        let (factor, times) = (base.wide().trimmed(), exponent.wide().trimmed());
        if times.scale > 0 {
            let detail = format!("{} is no whole exponent", exponent.excerpt());
            return Err(self.raise_named("InexactNumber", &detail));
        }
        let power = self.natural_power(factor, times.units.abs())?;
        if !times.units.is_negative() {
            return self.decimal_of(power);
        }
        let quotient = self.exact_quotient(Wide { units: BigInt::one(), scale: 0 }, power)?;
        self.exact_or_fail(quotient, || format!("{} ^ {}", base.excerpt(), exponent.excerpt()))
    }

    fn natural_power(&mut self, base: Wide, exponent: BigInt) -> Outcome<Wide> {
        let times = exponent.to_u64().unwrap_or(u64::MAX);
        let scale = (base.scale as u64).saturating_mul(times);
        if scale > MOST_SCALE as u64 {
            return Err(self.raise_too_fine());
        }
        // The powers of 0, 1 and -1 repeat.
        if base.units.bits() <= 1 {
            let times = times.min(if exponent.is_odd() { 1 } else { 2 });
            return Ok(Wide { units: Pow::pow(base.units, times), scale: scale as i64 });
        }
        let words = base.units.bits().saturating_mul(times) / u64::from(Word::BITS);
        let half = usize::try_from(words / 2 + 1).unwrap_or(usize::MAX);
        self.afford(half, half)?;
        Ok(Wide { units: Pow::pow(base.units, times), scale: scale as i64 })
    }
}
