//! Arithmetic whose meaning the language fixes, so that every back end and the constant folder agree.
//!
//! Powers, logarithms and angles come from `pxfm`, which rounds correctly. So their digits are the same on every
//! system, as those of the C library's functions are not.

mod bits;
pub(crate) mod text;

use std::num::{NonZeroU32, NonZeroU64};

pub use bits::{INEXACT_BITS, combine_bits};
pub use strict_abi::number::truncate;

use crate::number::text::NumberText;
use crate::runtime::{Outcome, Runtime};

const TWO_TO_THE_51: f64 = (1u64 << 51) as f64;

/// A number as an integer, if it is one and has no minus sign.
#[inline]
fn natural(number: f64) -> Option<u64> {
    let whole = truncate(number);
    (whole >= 0 && (whole as f64).to_bits() == number.to_bits()).then_some(whole as u64)
}

/// `left % right` with the sign of `left`. The caller raises `ModuloByZero`.
#[inline]
pub fn modulo(left: f64, right: f64) -> f64 {
    match (natural(left), natural(right)) {
        (Some(dividend), Some(divisor @ 1..)) => (dividend % divisor) as i64 as f64,
        _ => unusual_modulo(left, right),
    }
}

/// `modulo` for a divisor that is known beforehand.
#[inline]
pub fn modulo_by_whole(left: f64, right: NonZeroU32) -> f64 {
    match natural(left) {
        Some(dividend) => (dividend % NonZeroU64::from(right)) as i64 as f64,
        None => unusual_modulo(left, right.get().into()),
    }
}

#[inline(never)]
fn unusual_modulo(left: f64, right: f64) -> f64 {
    match (natural(left.abs()), natural(right.abs())) {
        (Some(dividend), Some(divisor @ 1..)) => ((dividend % divisor) as i64 as f64).copysign(left),
        _ => left % right,
    }
}

#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { pxfm::f_pow(base, exponent) }
}

/// As `f64::floor`, which is a library call on processors that may lack an instruction for it.
#[inline]
pub fn floor(number: f64) -> f64 {
    if number.abs() < TWO_TO_THE_51 {
        // SAFETY: the number is finite and within the range of `i64`.
        let whole = unsafe { number.to_int_unchecked::<i64>() } as f64;
        return if whole > number { whole - 1.0 } else { whole.copysign(number) };
    }
    number.floor()
}

/// NaN if either is.
#[inline]
pub fn minimum(left: f64, right: f64) -> f64 {
    if right < left || right.is_nan() { right } else { left }
}

/// NaN if either is.
#[inline]
pub fn maximum(left: f64, right: f64) -> f64 {
    if right > left || right.is_nan() { right } else { left }
}

/// Whether a test line takes two numbers for the same.
pub fn matches(left: f64, right: f64) -> bool {
    if left == right {
        return true;
    }
    let gap = (left - right).abs();
    let (smaller, larger) = (left.abs().min(right.abs()), left.abs().max(right.abs()));
    if gap < 0.00001 && (gap <= larger / 1000.0 || (gap < 0.000001 && smaller == 0.0)) {
        return true;
    }
    let are_whole = left.fract() == 0.0 && right.fract() == 0.0;
    smaller > 1e7 && larger.is_finite() && !are_whole && gap <= larger * 1e-14
}

#[inline]
pub fn to_single(number: f64) -> f64 {
    f64::from(number as f32)
}

/// To decimals, halves go away from zero, so that a refund rounds as its charge does. To whole numbers they go up.
pub fn round(number: f64, decimals: f64) -> f64 {
    if decimals >= 1.0 { round_away_from_zero(number, decimals) } else { round_half_up(number, decimals) }
}

pub(crate) fn round_away_from_zero(number: f64, decimals: f64) -> f64 {
    round_half_up(number.abs(), decimals).copysign(number) + 0.0
}

/// What is written as a half counts as one, so 1.005 gives 1.01 although its double lies below.
fn round_half_up(number: f64, decimals: f64) -> f64 {
    let decimals = (decimals as i32).clamp(-308, 308);
    let unit = power_of_ten(decimals.unsigned_abs());
    let unscale = |scaled: f64| match decimals {
        0..=22 => scaled / unit,
        -22..0 => scaled * unit,
        // Greater powers of ten are not exact, but reading digits is.
        _ => format!("{scaled}e{}", -decimals).parse().unwrap_or(number),
    };
    let scaled = if decimals < 0 { number / unit } else { number * unit };
    if !scaled.is_finite() || scaled.abs() >= 2.0 * TWO_TO_THE_51 {
        return number;
    }
    let below = floor(scaled);
    let is_nearer_above = number != unscale(below) && number >= unscale(below + 0.5);
    unscale(if is_nearer_above { below + 1.0 } else { below }) + 0.0
}

fn power_of_ten(exponent: u32) -> f64 {
    const USUAL: [f64; 10] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
    USUAL.get(exponent as usize).copied().unwrap_or_else(|| power(10.0, exponent.into()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// Ties go to the even multiple.
    Nearest,
    Floor,
    Ceiling,
}

impl Rounding {
    /// Reads the last argument of `NumberRoundToStep`.
    pub fn from_mode(mode: f64) -> Rounding {
        match mode as u8 {
            1 => Rounding::Floor,
            2 => Rounding::Ceiling,
            _ => Rounding::Nearest,
        }
    }
}

/// A multiple of the step, or nothing beyond 2^51 steps.
pub fn round_to_step(number: f64, step: f64, rounding: Rounding) -> Option<f64> {
    let step = step.abs();
    let mut steps = number / step;
    if !step.is_finite() || steps.is_nan() || steps.abs() > TWO_TO_THE_51 {
        return None;
    }
    let nearest_half = (steps * 2.0).round() / 2.0;
    let noise = (steps.abs() * 4.0 * f64::EPSILON).clamp(1e-9, 0.125);
    if (steps - nearest_half).abs() <= noise {
        steps = nearest_half;
    }
    // Near the limit the noise reaches half a step, and a multiple must stay what it is.
    if multiple(steps.round(), step) == number {
        return Some(number + 0.0);
    }
    let whole = match rounding {
        Rounding::Nearest => steps.round_ties_even(),
        Rounding::Floor => steps.floor(),
        Rounding::Ceiling => steps.ceil(),
    };
    Some(multiple(whole, step) + 0.0)
}

/// Reads the step as the decimal it was written as, so that three steps of 0.1 are 0.3.
fn multiple(count: f64, step: f64) -> f64 {
    let mut scale = 1.0;
    while scale <= 1e15 {
        let digits = (step * scale).round();
        if digits / scale == step && (count * digits).abs() <= 4.0 * TWO_TO_THE_51 {
            return count * digits / scale;
        }
        scale *= 10.0;
    }
    count * step
}

/// An integer with the order of the number, in which the zeros are equal and NaN comes last.
#[inline]
pub(crate) fn sort_key(number: f64) -> i64 {
    if number.is_nan() {
        return i64::MAX;
    }
    let bits = (number + 0.0).to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// Sine and cosine of an angle in degrees, exact at every right angle.
pub(crate) fn sine_and_cosine(degrees: f64) -> (f64, f64) {
    let within_turn = degrees % 360.0;
    let quarters = (within_turn / 90.0).round();
    let (sine, cosine) = pxfm::f_sincos((within_turn - quarters * 90.0).to_radians());
    match quarters as i32 & 3 {
        0 => (sine, cosine),
        1 => (cosine, 0.0 - sine),
        2 => (0.0 - sine, -cosine),
        _ => (-cosine, sine),
    }
}

/// The number at a position of the sequence that a seed stands for, from 0 to below 1. This is SplitMix64.
pub(crate) fn random_fraction(seed: u64, position: u64) -> f64 {
    fn scramble(mut state: u64) -> u64 {
        state = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        state = (state ^ (state >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        state ^ (state >> 31)
    }
    let state = scramble(seed).wrapping_add(position.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    (scramble(state) >> 11) as f64 / (1u64 << 53) as f64
}

impl Runtime {
    /// `NumberModulo`, to be inlined.
    #[inline]
    pub fn modulo(&mut self, left: f64, right: f64) -> Outcome<f64> {
        if right == 0.0 { Err(self.raise_modulo_by_zero()) } else { Ok(modulo(left, right)) }
    }

    pub(crate) fn round_to_step(&mut self, number: f64, step: f64, rounding: Rounding) -> Outcome<f64> {
        round_to_step(number, step, rounding).ok_or_else(|| {
            let detail = format!("{} in steps of {}", NumberText::new(number), NumberText::new(step));
            self.raise_named("DecimalOverflow", &detail)
        })
    }
}
