//! The numbers that a constraint's bounds and step allow.

use strict_runtime::Relation;
use strict_runtime::number::{Rounding, round_to_step};

use super::choice::{MOST_DECIMALS, scale};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub low: f64,
    pub high: f64,
    pub step: Option<f64>,
}

impl Bounds {
    pub const NONE: Bounds = Bounds { low: f64::MIN, high: f64::MAX, step: None };

    pub fn narrow(&mut self, relation: Relation, bound: f64) {
        match relation {
            Relation::AtLeast => self.low = self.low.max(bound).min(f64::MAX),
            Relation::Above => self.narrow(Relation::AtLeast, bound.next_up()),
            Relation::AtMost => self.high = self.high.min(bound).max(f64::MIN),
            Relation::Below => self.narrow(Relation::AtMost, bound.next_down()),
            Relation::Step => self.step = Some(self.step.map_or(bound, |step| step.max(bound))),
        }
    }

    /// The least and the greatest length. If no length fits, the constraint's filter will say so.
    pub fn lengths(self) -> (usize, usize) {
        let least = self.low.ceil() as usize;
        (least, (self.high as usize).max(least))
    }

    /// The nearest multiple of the step, if that lies within the bounds.
    #[inline]
    pub fn admitted(self, number: f64) -> Option<f64> {
        let number = match self.step {
            Some(step) => round_to_step(number, step, Rounding::Nearest)?,
            None => number,
        };
        (self.low <= number && number <= self.high).then_some(number + 0.0)
    }

    /// The number if it is allowed, and else a simple one near it. For 0 that is the simplest of all.
    pub fn fitted(self, number: f64) -> f64 {
        match self.admitted(number) {
            Some(number) => number,
            None if number <= self.low || (number < self.high && number - self.low < self.high - number) => {
                self.simple_above_low()
            }
            None => 0.0 - self.mirrored().simple_above_low(),
        }
    }

    pub fn mirrored(self) -> Bounds {
        Bounds { low: -self.high, high: -self.low, ..self }
    }

    fn simple_above_low(self) -> f64 {
        let with_decimals = |decimals| {
            let units = (self.low * scale(decimals)).ceil();
            let mut near = [units, units + 1.0].into_iter().map(|units| units / scale(decimals) + 0.0);
            near.find(|&number| number >= self.low).filter(|&number| self.admitted(number) == Some(number))
        };
        (0..=MOST_DECIMALS).find_map(with_decimals).unwrap_or_else(|| self.least())
    }

    /// The first multiple of the step, or without one the bound itself.
    pub fn least(self) -> f64 {
        let Some(step) = self.step else { return self.low };
        let first = round_to_step(self.low, step, Rounding::Ceiling).unwrap_or(0.0);
        self.admitted(first).or_else(|| self.admitted(first + step)).unwrap_or(first)
    }
}
