//! Which numerals of JSON a Number stands for.

use strict_abi::{NumberText, loses_digits, parse_number};

/// A Number keeps so many digits of any numeral.
const SURE_DIGITS: usize = 15;

/// Whether the numeral says more than the nearest Number does, or is too large for one.
pub(crate) fn is_long_numeral(written: &str) -> bool {
    parse_number(written).map_or(written.chars().nth(SURE_DIGITS).is_some(), |nearest| is_long(written, nearest))
}

#[inline]
pub(super) fn is_long(written: &str, nearest: f64) -> bool {
    // Nearer to 0, a Number has fewer digits.
    let has_sure_digits = nearest.abs() >= f64::MIN_POSITIVE;
    if written.len() <= SURE_DIGITS && (has_sure_digits || !written.contains(['e', 'E'])) {
        return false;
    }
    if !written.contains(['.', 'e', 'E']) {
        return *NumberText::new(nearest) != *written;
    }
    if loses_digits(written, nearest) {
        return true;
    }
    let digits = significant_digits(written);
    if digits.clone().count() <= SURE_DIGITS && has_sure_digits {
        return false;
    }
    !digits.eq(significant_digits(&NumberText::new(nearest)))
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
