//! Which numerals of JSON a Number stands for.

use strict_abi::{NumberText, loses_digits, parse_number};

/// A Number keeps so many digits of any numeral.
const SURE_DIGITS: usize = 15;
/// So many digits tell any Number from the others.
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
    loses_digits(written, nearest) || (written.len() > MOST_DIGITS + 1 && significant_digits(written) > MOST_DIGITS)
}

fn significant_digits(written: &str) -> usize {
    let mantissa = written.split(['e', 'E']).next().unwrap_or_default();
    mantissa.trim_matches(|character| !matches!(character, '1'..='9')).bytes().filter(u8::is_ascii_digit).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_at_the_ends_and_the_exponent_are_not_significant() {
        assert_eq!(["-0.0102030e12", "0", "10.5", "1200"].map(significant_digits), [5, 0, 3, 2]);
    }
}
