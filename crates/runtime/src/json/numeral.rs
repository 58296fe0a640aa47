//! Which numerals of JSON a Number stands for.

use strict_abi::{NumberText, loses_digits, parse_number};

/// A Number keeps so many digits of any numeral.
const SURE_DIGITS: usize = 15;
/// So many digits tell any Number from the others, and C writes them all.
const MOST_DIGITS: usize = 17;

/// Whether the numeral says more than the nearest Number does, or is none.
pub(crate) fn is_long_numeral(written: &str) -> bool {
    written.chars().nth(SURE_DIGITS).is_some() && parse_number(written).is_none_or(|nearest| is_long(written, nearest))
}

#[inline]
pub(super) fn is_long(written: &str, nearest: f64) -> bool {
    if written.len() <= SURE_DIGITS {
        return false;
    }
    if !written.contains(['.', 'e', 'E']) {
        return *NumberText::new(nearest) != *written;
    }
    if loses_digits(written, nearest) {
        return true;
    }
    let digits = significant_digits(written);
    // Fewer digits fit unless the Number is too near 0 to hold them, which only an exponent may round away.
    let is_sure = nearest.abs() >= f64::MIN_POSITIVE || written.contains(['e', 'E']);
    if digits.clone().count() <= SURE_DIGITS && is_sure {
        return false;
    }
    !digits.eq(significant_digits(&NumberText::new(nearest))) && !is_as_c_writes(written, nearest)
}

/// Such as `0.10000000000000001`, whose last digit says nothing. With more digits, even zeros, it is meant.
fn is_as_c_writes(written: &str, nearest: f64) -> bool {
    let mantissa = written.split(['e', 'E']).next().unwrap_or_default().trim_start_matches(['-', '0', '.']);
    mantissa.bytes().filter(u8::is_ascii_digit).count() <= MOST_DIGITS
        && significant_digits(written).eq(significant_digits(&format!("{nearest:.*e}", MOST_DIGITS - 1)))
}

fn significant_digits(written: &str) -> impl Iterator<Item = u8> + Clone {
    let mantissa = written.split(['e', 'E']).next().unwrap_or_default();
    mantissa.trim_matches(|character| !matches!(character, '1'..='9')).bytes().filter(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_at_the_ends_and_the_exponent_are_not_significant() {
        let counts = ["-0.0102030e12", "0", "10.5", "1200"].map(|written| significant_digits(written).count());
        assert_eq!(counts, [5, 0, 3, 2]);
    }
}
