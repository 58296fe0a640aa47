//! Numbers as text, and back.

use std::fmt::{self, Write};
use std::ops::Deref;

/// The whole part of a number, or `i64::MIN` for NaN and for what does not fit. Much quicker than `as`, which clamps.
#[inline]
pub fn truncate(number: f64) -> i64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every processor of this kind has SSE2.
    return unsafe { std::arch::x86_64::_mm_cvttsd_si64(std::arch::x86_64::_mm_set_sd(number)) };
    #[cfg(not(target_arch = "x86_64"))]
    if number.abs() < -(i64::MIN as f64) { number as i64 } else { i64::MIN }
}

/// A Number's `to Text`: the shortest digits that read back, without allocating.
#[derive(Clone, Copy, Default)]
pub struct NumberText {
    bytes: [u8; 32],
    length: usize,
}

impl NumberText {
    #[inline]
    pub fn new(number: f64) -> NumberText {
        let whole = truncate(number);
        if !(0..100_000_000).contains(&whole) || whole as f64 != number {
            return NumberText::of_any(number);
        }
        let digits = eight_digits(whole as u64);
        let leading_zeros = (digits | 1 << 56).trailing_zeros() / 8;
        let mut text = NumberText { bytes: [0; _], length: 8 - leading_zeros as usize };
        text.bytes[..8]
            .copy_from_slice(&((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * leading_zeros)).to_le_bytes());
        text
    }

    #[inline(never)]
    fn of_any(number: f64) -> NumberText {
        let mut text = NumberText::default();
        let size = number.abs();
        if size < 1e15 && number as i64 as f64 == number {
            text.write_scaled(number as i64, 0);
            return text;
        }
        if let Some(millionths) = scaled(number, 6) {
            text.write_scaled(millionths, 6);
            text.length = text.trim_end_matches('0').len();
            return text;
        }
        // No form is longer than 25 bytes, so writing cannot fail.
        _ = if number.is_infinite() {
            text.write_str(if number < 0.0 { "-Infinity" } else { "Infinity" })
        } else if (1e-6..1e21).contains(&size) {
            write!(text, "{number}")
        } else {
            write!(text, "{number:e}")
        };
        text
    }

    /// Writes a whole number with a point before so many of its digits.
    fn write_scaled(&mut self, whole: i64, decimals: usize) {
        let mut rest = whole.unsigned_abs();
        let sign = usize::from(whole < 0);
        let digits = (rest.checked_ilog10().unwrap_or(0) as usize).max(decimals) + 1;
        self.length = sign + digits + usize::from(decimals > 0);
        self.bytes[0] = b'-';
        for (written, byte) in self.bytes[sign..self.length].iter_mut().rev().enumerate() {
            if decimals > 0 && written == decimals {
                *byte = b'.';
                continue;
            }
            *byte = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
    }

    /// With exactly so many decimals, if the number has no more than those, and at most 15 digits.
    pub fn fixed(number: f64, decimals: usize) -> Option<NumberText> {
        let mut text = NumberText::default();
        text.write_scaled(scaled(number, decimals)?, decimals);
        Some(text)
    }

    /// A Number's `Code`.
    pub fn code(number: f64) -> NumberText {
        if number.is_finite() {
            return NumberText::new(number);
        }
        let mut text = NumberText::default();
        _ = write!(text, "{} / 0", if number.is_nan() { 0.0 } else { number.signum() });
        text
    }
}

/// A number in units of its last decimal, if it is what up to 15 digits with so many decimals read as. No other 15
/// digits then read as it.
#[inline]
fn scaled(number: f64, decimals: usize) -> Option<i64> {
    let unit = *[1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9].get(decimals)?;
    let whole = truncate(number * unit + 0.5f64.copysign(number));
    (whole.unsigned_abs() < 10u64.pow(15) && whole as f64 / unit == number).then_some(whole)
}

/// A digit in each byte, the first one lowest. Each step halves all parts at once.
#[inline]
fn eight_digits(whole: u64) -> u64 {
    let fours = (whole / 10_000) | (whole % 10_000) << 32;
    let hundreds = (fours * 5243) >> 19 & 0x0000_007F_0000_007F;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = (twos * 103) >> 10 & 0x000F_000F_000F_000F;
    tens | (twos - tens * 10) << 8
}

impl Write for NumberText {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let end = self.length + piece.len();
        self.bytes.get_mut(self.length..end).ok_or(fmt::Error)?.copy_from_slice(piece.as_bytes());
        self.length = end;
        Ok(())
    }
}

impl Deref for NumberText {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        // SAFETY: only whole strings and ASCII digits were written.
        unsafe { str::from_utf8_unchecked(&self.bytes[..self.length]) }
    }
}

impl fmt::Display for NumberText {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self)
    }
}

/// Reads a finite number with an optional sign, fraction and exponent, between blanks.
pub fn parse_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether the text spells out a whole number, such as an id, whose digits the number that it was read as has lost.
/// Both a Number's exact digits and those of its `to Text` count as its own.
pub fn loses_digits(text: &str, number: f64) -> bool {
    if number.abs() < (1u64 << 53) as f64 {
        return false;
    }
    let unsigned = text.trim().trim_start_matches(['+', '-', '0']);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let is_whole = whole.bytes().all(|byte| byte.is_ascii_digit()) && fraction.bytes().all(|byte| byte == b'0');
    is_whole && whole != format!("{}", number.abs()) && whole != format!("{:.0}", number.abs())
}
