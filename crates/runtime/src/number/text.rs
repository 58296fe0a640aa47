//! The primitives that read a Number from a text, and write one with fixed decimals.

pub use strict_abi::NumberText;
use strict_abi::{loses_digits, parse_number};

use crate::number;
use crate::runtime::{Outcome, Runtime};
use crate::shape::print::excerpt;
use crate::text::Text;

/// How many decimals `Fixed` writes at most.
const MOST_DECIMALS: f64 = 1000.0;

/// The shortest digits that read back as the number, padded with zeros or rounded to so many decimals.
fn with_decimals(number: f64, decimals: usize) -> String {
    let shortest = format!("{}", number.abs());
    let (whole, fraction) = shortest.split_once('.').unwrap_or((&shortest, ""));
    let mut digits = format!("{whole}{fraction:0<decimals$.decimals$}");
    if fraction.as_bytes().get(decimals).is_some_and(|&dropped| dropped >= b'5') {
        // Something was dropped, so fewer than 17 of the digits are significant.
        let next = digits.parse::<u64>().map_or(0, |kept| kept + 1);
        digits = format!("{next:0width$}", width = digits.len());
    }
    if decimals > 0 {
        digits.insert(digits.len() - decimals, '.');
    }
    let is_negative = number < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9'));
    if is_negative { format!("-{digits}") } else { digits }
}

impl Runtime {
    pub(crate) fn parse_number(&mut self, text: Text) -> Outcome<f64> {
        let content = &self.utf8(&text)?;
        match parse_number(content) {
            Some(number) if !loses_digits(content, number) => Ok(number),
            Some(_) => {
                let detail = format!("{} has more digits than a Number holds", excerpt(text));
                Err(self.raise_named("InvalidNumber", &detail))
            }
            None => Err(self.raise_named("InvalidNumber", &excerpt(text))),
        }
    }

    pub(crate) fn fixed(&mut self, number: f64, decimals: f64) -> Outcome<Text> {
        if decimals > MOST_DECIMALS {
            let detail = format!("{} decimals are more than {MOST_DECIMALS}", NumberText::new(decimals));
            return Err(self.raise_named("DecimalOverflow", &detail));
        }
        if !number.is_finite() {
            return self.text_of(&NumberText::new(number));
        }
        let rounded = number::round_away_from_zero(number, decimals);
        // Arithmetic is exact only for few digits, so more are rounded as text.
        let (source, decimals) = (if decimals < 0.0 { rounded } else { number }, decimals as usize);
        match NumberText::fixed(rounded, decimals) {
            Some(text) => self.text_of(&text),
            None => self.text_of(&with_decimals(source, decimals)),
        }
    }
}
