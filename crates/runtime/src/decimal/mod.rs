//! Exact decimal numbers of any size: a whole number of *units*, and a *scale* that says how many of its digits follow
//! the point.
//!
//! A Decimal is an object of two fields. A *small* one holds its units and its scale, and may end in zeros, so that a sum
//! of prices never has to look for them. A *large* one holds a list of the words of its magnitude, and its scale with two
//! flags. That has no zeros at the end of its fraction, and is never a value that could be small.

mod arithmetic;
mod division;
mod text;

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

pub use text::is_decimal;

use crate::list::List;
use crate::memory::object::{Kind, Object, Word};
use crate::runtime::{Failed, Outcome, Runtime, Stop};
use crate::shape::hash::mix;
use crate::shape::view::Meter;

const UNITS: usize = 0;
const SCALE: usize = 1;
const LARGE: Word = 1 << 63;
const NEGATIVE: Word = 1 << 62;
/// The greatest scale of a small value, whose power of ten is the last that fits its units.
const SMALL_SCALE: usize = 18;
const MOST_SCALE: i64 = 1_000_000_000;
const POWERS_OF_TEN: [i64; SMALL_SCALE + 1] = {
    let (mut powers, mut exponent) = ([1; _], 1);
    while exponent <= SMALL_SCALE {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};
const DIGITS_PER_WORD: usize = 19;
/// So many products of two words take as long as one element of a list.
const PRODUCTS_PER_ELEMENT: usize = 4;
/// An operation holds its operands, its result and some scratch at once.
const WORKING_COPIES: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Decimal(pub Object);

#[derive(Clone, Copy)]
struct Small {
    units: i64,
    scale: usize,
}

/// Any value, while it is computed with. A negative scale adds zeros.
#[derive(Clone)]
struct Wide {
    units: BigInt,
    scale: i64,
}

impl Small {
    /// The units of both at the finer scale.
    #[inline(always)]
    fn aligned(self, other: Small) -> Option<(i64, i64, usize)> {
        if self.scale >= other.scale {
            Some((self.units, other.units.checked_mul(POWERS_OF_TEN[self.scale - other.scale])?, self.scale))
        } else {
            Some((self.units.checked_mul(POWERS_OF_TEN[other.scale - self.scale])?, other.units, other.scale))
        }
    }

    fn trimmed(mut self) -> Small {
        while self.scale > 0 && self.units % 10 == 0 {
            self = Small { units: self.units / 10, scale: self.scale - 1 };
        }
        self
    }
}

impl Decimal {
    /// # Safety
    /// The word is a live Decimal.
    #[inline]
    pub unsafe fn from_word(word: Word) -> Decimal {
        // SAFETY: the caller's promise is passed on.
        Decimal(unsafe { Object::from_word(word) })
    }

    #[inline]
    pub fn word(self) -> Word {
        self.0.word()
    }

    #[inline(always)]
    fn small(self) -> Option<Small> {
        let scale = self.0.field(SCALE);
        (scale <= SMALL_SCALE as Word).then(|| Small { units: self.0.field(UNITS) as i64, scale: scale as usize })
    }

    /// That of a large value, from the least significant word.
    fn magnitude(self) -> List {
        List(self.0.child(UNITS))
    }

    fn scale(self) -> i64 {
        (self.0.field(SCALE) & !(LARGE | NEGATIVE)) as i64
    }

    fn sign(self) -> i64 {
        match self.small() {
            Some(small) => small.units.signum(),
            None if self.0.field(SCALE) & NEGATIVE != 0 => -1,
            None => 1,
        }
    }

    /// The size of its units.
    pub fn words(self) -> usize {
        if self.small().is_some() { 1 } else { self.magnitude().length() }
    }

    fn wide(self) -> Wide {
        if let Some(small) = self.small() {
            return Wide { units: small.units.into(), scale: self.scale() };
        }
        let halves = self.magnitude().words().iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect();
        let sign = if self.sign() < 0 { Sign::Minus } else { Sign::Plus };
        Wide { units: BigInt::from_biguint(sign, BigUint::new(halves)), scale: self.scale() }
    }

    pub fn hash(self) -> u64 {
        match self.small().map(Small::trimmed) {
            Some(small) => mix(mix(small.scale as u64, 0), small.units as u64),
            None => self.magnitude().words().iter().fold(self.0.field(SCALE), |state, &word| mix(state, word)),
        }
    }

    #[inline]
    pub fn order(self, other: Decimal, meter: &mut Meter) -> Result<Ordering, Stop> {
        match self.small().zip(other.small()).and_then(|(left, right)| left.aligned(right)) {
            Some((left, right, _)) => Ok(left.cmp(&right)),
            None => self.order_wide(other, meter),
        }
    }

    #[inline(never)]
    fn order_wide(self, other: Decimal, meter: &mut Meter) -> Result<Ordering, Stop> {
        if self.sign() != other.sign() || self.sign() == 0 {
            return Ok(self.sign().cmp(&other.sign()));
        }
        meter.parts(self.words() + other.words())?;
        let (left, right) = (self.wide(), other.wide());
        // Sizes that are far apart decide at once, where aligning them could take a billion zeros.
        let size = |wide: &Wide| wide.units.bits() as f64 * std::f64::consts::LOG10_2 - wide.scale as f64;
        if (size(&left) - size(&right)).abs() > 1.0 {
            let order = size(&left).total_cmp(&size(&right));
            return Ok(if self.sign() < 0 { order.reverse() } else { order });
        }
        let shift = left.scale.abs_diff(right.scale);
        meter.parts(product_cost(words_of_digits(shift), self.words().max(other.words())))?;
        Ok(match left.scale.cmp(&right.scale) {
            Ordering::Less => (left.units * power_of_ten(shift)).cmp(&right.units),
            Ordering::Equal => left.units.cmp(&right.units),
            Ordering::Greater => left.units.cmp(&(right.units * power_of_ten(shift))),
        })
    }
}

fn power_of_ten(exponent: u64) -> BigInt {
    match POWERS_OF_TEN.get(exponent as usize) {
        Some(&power) => power.into(),
        None => num_traits::Pow::pow(BigInt::from(10), exponent),
    }
}

fn words_of(units: &BigInt) -> usize {
    units.bits() as usize / Word::BITS as usize + 1
}

fn words_of_digits(digits: u64) -> usize {
    usize::try_from(digits).unwrap_or(usize::MAX) / DIGITS_PER_WORD + 1
}

/// In elements of a list, for a product or a quotient.
fn product_cost(left_words: usize, right_words: usize) -> usize {
    left_words.saturating_mul(right_words) / PRODUCTS_PER_ELEMENT
}

impl Wide {
    /// Without zeros at the end of its fraction. It halves the number that it tries, so many cost few divisions.
    fn trimmed(mut self) -> Wide {
        let Some(twos) = self.units.trailing_zeros() else { return Wide { scale: 0, ..self } };
        let mut most = twos.min(self.scale.max(0) as u64);
        if most == 0 || !(self.units.magnitude() % 5u32).is_zero() {
            return self;
        }
        while most > 0 {
            let zeros = most.div_ceil(2);
            let (quotient, remainder) = self.units.div_rem(&power_of_ten(zeros));
            if remainder.is_zero() {
                self = Wide { units: quotient, scale: self.scale - zeros as i64 };
                most -= zeros;
            } else {
                most = zeros - 1;
            }
        }
        self
    }
}

impl Runtime {
    #[inline]
    fn small_decimal(&mut self, Small { units, scale }: Small) -> Outcome<Decimal> {
        self.object_of(Kind::Record, &[units as Word, scale as Word], 0).map(Decimal)
    }

    fn decimal_of(&mut self, mut wide: Wide) -> Outcome<Decimal> {
        if wide.scale < 0 {
            wide = Wide { units: self.shifted(wide.units, wide.scale.unsigned_abs())?, scale: 0 };
        }
        let words = words_of(&wide.units);
        let zeros = wide.units.trailing_zeros().unwrap_or(0).min(wide.scale as u64);
        self.afford(words, words_of_digits(zeros).min(words))?;
        let Wide { units, scale } = wide.trimmed();
        if let Some(units) = units.to_i64().filter(|_| scale <= SMALL_SCALE as i64) {
            return self.small_decimal(Small { units, scale: scale as usize });
        }
        if scale > MOST_SCALE {
            return Err(self.raise_too_fine());
        }
        let words = units.iter_u64_digits();
        let magnitude = self.list_with_room(Kind::PlainList, words.len())?;
        magnitude.0.fill(words.len(), words);
        let sign = if units.sign() == Sign::Minus { NEGATIVE } else { 0 };
        self.object_of(Kind::Record, &[magnitude.word(), LARGE | sign | scale as Word], 1).map(Decimal)
    }

    #[cold]
    fn raise_too_fine(&mut self) -> Failed {
        self.raise_named("DecimalOverflow", &format!("a Decimal has at most {MOST_SCALE} decimals"))
    }

    /// Pays beforehand for a product or a quotient of numbers with so many words, since nothing can end one early.
    fn afford(&mut self, left_words: usize, right_words: usize) -> Outcome<()> {
        let words = left_words.saturating_add(right_words);
        let allowed = self.heap.check(words.saturating_mul(WORKING_COPIES * size_of::<Word>()));
        self.or_stop(allowed)?;
        self.charge_elements(product_cost(left_words, right_words).saturating_add(words))
    }

    /// The units with so many zeros behind them.
    fn shifted(&mut self, units: BigInt, zeros: u64) -> Outcome<BigInt> {
        if zeros == 0 || units.is_zero() {
            return Ok(units);
        }
        let added = words_of_digits(zeros);
        self.afford(added.saturating_add(words_of(&units)), added)?;
        Ok(units * power_of_ten(zeros))
    }

    #[inline]
    pub(crate) fn decimal_order(&mut self, left: Decimal, right: Decimal) -> Outcome<Ordering> {
        let order = left.order(right, &mut Meter::new(&mut self.steps));
        self.or_stop(order)
    }
}
