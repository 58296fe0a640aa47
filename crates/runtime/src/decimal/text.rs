//! Decimals from texts and Numbers, and back.

use std::fmt;

use num_bigint::BigInt;

use super::{
    DIGITS_PER_WORD, Decimal, POWERS_OF_TEN, SMALL_SCALE, Small, Wide, power_of_ten, product_cost, words_of_digits,
};
use crate::NumberText;
use crate::runtime::{Outcome, Runtime};
use crate::shape::print::excerpt;
use crate::text::Text;

/// A few characters of input must not ask for minutes of work.
const MOST_EXPONENT: i64 = 100_000;
/// A whole Number from here on may be the rounding of another.
const EXACT_WHOLES: u64 = 1 << f64::MANTISSA_DIGITS;
/// The library reads digits in quadratic time, so more than these are read in halves.
const DIGITS_AT_ONCE: usize = 2000;
/// An error's name shows no longer value.
const LONGEST_EXCERPT: usize = 200;

/// A text in the form that `to Number` reads too.
struct Numeral<'t> {
    is_negative: bool,
    whole: &'t str,
    fraction: &'t str,
    exponent: i64,
}

impl<'t> Numeral<'t> {
    fn of(text: &'t str) -> Option<Numeral<'t>> {
        let text = text.trim();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let exponent = exponent.parse().ok().filter(|exponent| (-MOST_EXPONENT..=MOST_EXPONENT).contains(exponent))?;
        let numeral = Numeral { is_negative: text.starts_with('-'), whole, fraction, exponent };
        (numeral.length() > 0 && numeral.digits().all(|digit| digit < 10)).then_some(numeral)
    }

    fn length(&self) -> usize {
        self.whole.len() + self.fraction.len()
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).map(|byte| byte.wrapping_sub(b'0'))
    }
}

/// Whether `to Decimal` reads the text.
pub fn is_decimal(text: &str) -> bool {
    Numeral::of(text).is_some()
}

fn whole_number(digits: &[u8]) -> BigInt {
    if digits.len() <= DIGITS_AT_ONCE {
        return BigInt::from_radix_be(num_bigint::Sign::Plus, digits, 10).expect("each digit is below ten");
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    whole_number(high) * power_of_ten(low.len() as u64) + whole_number(low)
}

impl Decimal {
    /// In elements of a list. The zeros after the point are paid for as they are written.
    pub fn printing_cost(self) -> usize {
        product_cost(self.words(), self.words())
    }

    pub fn most_characters(self) -> usize {
        (self.words() * (DIGITS_PER_WORD + 1)).max(self.scale() as usize) + "-0.".len()
    }

    pub(super) fn excerpt(self) -> String {
        if self.most_characters() <= LONGEST_EXCERPT { self.to_string() } else { "a long Decimal".into() }
    }
}

/// All digits, without an exponent, and without zeros at the end of a fraction.
impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const ZEROS: &str = "0000000000000000000000000000000000000000000000000000000000000000";
        let (digits, scale) = match self.small().map(Small::trimmed) {
            Some(small) => (small.units.unsigned_abs().to_string(), small.scale),
            None => (self.wide().units.magnitude().to_string(), self.scale() as usize),
        };
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
        out.write_str(if self.sign() < 0 { "-" } else { "" })?;
        out.write_str(if whole.is_empty() { "0" } else { whole })?;
        out.write_str(if scale > 0 { "." } else { "" })?;
        for written in (fraction.len()..scale).step_by(ZEROS.len()) {
            out.write_str(&ZEROS[..ZEROS.len().min(scale - written)])?;
        }
        out.write_str(fraction)
    }
}

impl Runtime {
    pub(crate) fn parse_decimal(&mut self, text: Text) -> Outcome<Decimal> {
        match Numeral::of(&self.utf8(&text)?) {
            Some(numeral) => self.decimal_of_numeral(&numeral),
            None => Err(self.raise_named("InvalidNumber", &excerpt(text))),
        }
    }

    pub(crate) fn decimal_of_digits(&mut self, digits: &str) -> Outcome<Decimal> {
        match Numeral::of(digits) {
            Some(numeral) => self.decimal_of_numeral(&numeral),
            None => Err(self.raise_named("InvalidNumber", digits)),
        }
    }

    fn decimal_of_numeral(&mut self, numeral: &Numeral) -> Outcome<Decimal> {
        let (scale, sign) =
            (numeral.fraction.len() as i64 - numeral.exponent, if numeral.is_negative { -1 } else { 1 });
        if numeral.length() <= SMALL_SCALE && (0..=SMALL_SCALE as i64).contains(&scale) {
            let units = numeral.digits().fold(0, |units, digit| 10 * units + i64::from(digit));
            return self.small_decimal(Small { units: sign * units, scale: scale as usize });
        }
        let words = words_of_digits(numeral.length() as u64);
        self.afford(words, words)?;
        let units = whole_number(&numeral.digits().collect::<Vec<_>>());
        self.decimal_of(Wide { units: units * sign, scale })
    }

    pub(crate) fn decimal_of_number(&mut self, number: f64) -> Outcome<Decimal> {
        self.decimal_of_digits(&NumberText::new(number))
    }

    #[inline]
    pub(crate) fn decimal_of_whole(&mut self, number: f64) -> Outcome<Decimal> {
        let units = crate::number::truncate(number);
        if units as f64 == number && units.unsigned_abs() < EXACT_WHOLES {
            return self.small_decimal(Small { units, scale: 0 });
        }
        let detail =
            format!("the Number {} may be rounded; `to Decimal` takes its digits as they are", NumberText::new(number));
        Err(self.raise_named("InexactNumber", &detail))
    }

    pub(crate) fn nearest_number(&mut self, decimal: Decimal) -> Outcome<f64> {
        // Both sides are exact Numbers, so the division rounds once.
        if let Some(small) = decimal.small().filter(|small| small.units.unsigned_abs() < EXACT_WHOLES) {
            return Ok(small.units as f64 / POWERS_OF_TEN[small.scale] as f64);
        }
        self.afford(decimal.words(), decimal.words())?;
        let nearest = format!("{}e-{}", decimal.wide().units, decimal.scale()).parse().ok();
        nearest.filter(|number: &f64| number.is_finite()).ok_or_else(|| {
            self.raise_named("DecimalOverflow", &format!("{} is too large for a Number", decimal.excerpt()))
        })
    }
}
