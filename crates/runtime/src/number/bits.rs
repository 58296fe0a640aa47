//! `and`, `or` and `xor` on Numbers. They combine the whole parts in two's complement, and are exact or an error.

use std::ops::{BitAnd, BitOr, BitXor};

use super::truncate;
use crate::runtime::{Failed, Outcome, Runtime};
use crate::{NumberText, Primitive};

/// Native code takes this for "no exact result". It is never a result, since no Number is exactly this integer.
pub const INEXACT_BITS: i64 = i64::MAX;

/// The result of `NumberAnd`, `NumberOr` or `NumberXor`, if a Number can hold it.
#[inline]
pub fn combine_bits(operator: Primitive, left: f64, right: f64) -> Option<i64> {
    // Every integer from -2^53 to 2^53 is a Number, and combining two within that range never leaves it.
    let raised = |whole: i64| whole.wrapping_add(1 << 53) as u64;
    let (whole_left, whole_right) = (truncate(left), truncate(right));
    if (raised(whole_left) | raised(whole_right)) < 1 << 54 {
        return Some(apply(operator, whole_left, whole_right));
    }
    combine_large(operator, left, right)
}

#[cold]
fn combine_large(operator: Primitive, left: f64, right: f64) -> Option<i64> {
    let fits = |number: f64| number.abs() < (1u128 << 127) as f64;
    let result = apply(operator, left as i128, right as i128);
    let is_exact = fits(left) && fits(right) && result as f64 as i128 == result;
    i64::try_from(result).ok().filter(|_| is_exact)
}

#[inline]
fn apply<T: BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T>>(operator: Primitive, left: T, right: T) -> T {
    match operator {
        Primitive::NumberAnd => left & right,
        Primitive::NumberOr => left | right,
        _ => left ^ right,
    }
}

impl Runtime {
    /// `NumberAnd`, `NumberOr` or `NumberXor`, to be inlined.
    #[inline]
    pub fn combine_bits(&mut self, operator: Primitive, left: f64, right: f64) -> Outcome<f64> {
        match combine_bits(operator, left, right) {
            Some(result) => Ok(result as f64),
            None => Err(self.raise_inexact_bits(operator, left, right)),
        }
    }

    #[cold]
    pub(crate) fn raise_inexact_bits(&mut self, operator: Primitive, left: f64, right: f64) -> Failed {
        let word = match operator {
            Primitive::NumberAnd => "and",
            Primitive::NumberOr => "or",
            _ => "xor",
        };
        let detail = format!("{} {word} {} has no exact result", NumberText::new(left), NumberText::new(right));
        self.raise_named("InexactNumber", &detail)
    }
}
