//! The passes that make numbers, characters and picks simpler, alone or together.

use super::{PARTNERS, Reach, Shrinker};
use crate::sampling::alphabet::PLAIN_COUNT;
use crate::sampling::choice::{Choices, Label, MOST_DECIMALS, decimals, number_order, scale};

/// Tried one by one, because near 0 a failure often comes and goes.
const SIMPLE: [f64; 15] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0, 5.0, -5.0, 0.1, -0.1, 0.5, -0.5];
/// What a later number is raised to, so that an earlier one can fall.
const LARGE: f64 = 1e6;

fn set(all: &mut Choices, position: usize, value: f64) {
    if let Some(choice) = all.0.get_mut(position).filter(|choice| choice.label.is_chosen() && value.is_finite()) {
        choice.value = value + 0.0;
    }
}

impl Shrinker<'_> {
    pub(super) fn lower(&mut self, position: usize, reach: Reach) {
        let choice = self.best.0[position];
        if choice.label.is_chosen() && choice.value != 0.0 {
            let mut all = if reach == Reach::Copies { self.copies(position) } else { Vec::new() };
            if reach == Reach::One || !all.is_empty() {
                all.push(position);
                self.minimise(choice.value, &|choices, value| all.iter().for_each(|&each| set(choices, each, value)));
            }
        } else if choice.size > 2 && reach == Reach::Copies {
            // Equal lists or records stay equal, whatever else has the same numbers.
            let mut all = self.copies(position);
            all.push(position);
            for offset in (1..choice.size as usize).take_while(|_| all.len() > 1) {
                let Some(part) = self.at(position + offset).filter(|part| part.label.is_chosen()) else { continue };
                self.minimise(part.value, &|choices, value| {
                    all.iter().for_each(|&each| set(choices, each + offset, value))
                });
            }
        }
    }

    /// Among characters and alternatives, those that fail need not lie together.
    pub(super) fn try_each_earlier(&mut self, position: usize) {
        let choice = self.best.0[position];
        if matches!(choice.label, Label::CHARACTER | Label::PICK) {
            let mut earlier = 0..PLAIN_COUNT.min(choice.value as u64);
            earlier.any(|rank| self.attempt(|all| set(all, position, rank as f64)));
        }
    }

    /// Lowers a number while a later one keeps their distance, their sum or their product.
    pub(super) fn lower_in_pairs(&mut self, first: usize) {
        if !matches!(self.best.0[first].label, Label::NUMBER | Label::CHARACTER | Label::PICK) {
            return;
        }
        let followers: [fn(f64, f64, f64) -> f64; 5] = [
            |one, other, lowered| other + (lowered - one),
            |one, other, lowered| other - (lowered - one),
            |one, other, lowered| ((other * one / lowered).abs().ceil()).copysign(other * one / lowered),
            |_, _, _| LARGE,
            |_, _, _| -LARGE,
        ];
        let partners: Vec<usize> = self.later_alike(first).take(PARTNERS).collect();
        let improvements = self.improvements;
        for second in partners {
            let (one, other) = (self.best.0[first].value, self.best.0[second].value);
            // The same distance on the other side.
            self.attempt(|all| set(all, second, one - (other - one)));
            for follow in followers {
                if self.improvements == improvements {
                    self.minimise(one, &|all, lowered| {
                        set(all, first, lowered);
                        set(all, second, follow(one, other, lowered));
                    });
                }
            }
            if self.improvements > improvements {
                return;
            }
        }
    }

    /// Lowers a number, and moves all later ones by as much.
    pub(super) fn lower_with_all_later(&mut self, first: usize) {
        let choice = self.best.0[first];
        if choice.label != Label::NUMBER || choice.value == 0.0 {
            return;
        }
        let positions: Vec<usize> = self.later_alike(first).chain([first]).collect();
        let values: Vec<f64> = positions.iter().map(|&position| self.best.0[position].value).collect();
        self.minimise(choice.value, &|all, lowered| {
            positions.iter().zip(&values).for_each(|(&each, value)| set(all, each, value - choice.value + lowered));
        });
    }

    /// Tries ever simpler numbers in the place of `start`. `put` writes one into the choices.
    fn minimise(&mut self, start: f64, put: &dyn Fn(&mut Choices, f64)) {
        let strides: Vec<f64> = (1..=10).map(f64::from).chain(self.strides.iter().copied().take(PARTNERS)).collect();
        let mut descent = Descent { best: start, fails: &mut |number| self.attempt(|all| put(all, number)) };
        if start == 0.0 || SIMPLE.into_iter().any(|number| descent.reaches(number) && number.fract() == 0.0) {
            return;
        }
        descent.drop_decimals();
        descent.reaches(descent.best.abs());
        if decimals(descent.best) <= MOST_DECIMALS {
            descent.approach_zero(&strides);
        }
    }
}

/// One number on its way to the simplest that still fails.
struct Descent<'f> {
    best: f64,
    fails: &'f mut dyn FnMut(f64) -> bool,
}

impl Descent<'_> {
    fn reaches(&mut self, number: f64) -> bool {
        let is_better = number_order(number, self.best).is_lt() && (self.fails)(number);
        if is_better {
            self.best = number;
        }
        is_better
    }

    fn drop_decimals(&mut self) {
        let number = self.best;
        for scale in (0..decimals(number)).map(scale) {
            let units = (number * scale).trunc();
            if self.reaches(units / scale) || self.reaches((units + number.signum()) / scale) {
                return;
            }
        }
    }

    /// Works in units of the last decimal.
    fn approach_zero(&mut self, strides: &[f64]) {
        let scale = scale(decimals(self.best)).copysign(self.best);
        let mut units = (self.best * scale).round();
        let mut reaches = |units: f64| self.reaches(units / scale);
        // Going up from 0 first keeps away from large numbers, whose runs may take long.
        let mut passing = 0.0;
        while units - passing > 1.0 {
            let middle = (2.0 * passing + 1.0).min((passing / 2.0 + units / 2.0).floor());
            if middle <= passing || middle >= units {
                break;
            }
            if reaches(middle) { units = middle } else { passing = middle }
        }
        // Only every so many numbers may fail.
        for &stride in strides {
            let mut leap = stride;
            while leap >= stride {
                let is_reached = leap <= units && reaches(units - leap);
                (units, leap) = if is_reached { (units - leap, leap * 2.0) } else { (units, leap / 2.0) };
            }
        }
        reaches(1.0 - units);
    }
}
