//! The cases that are not left to chance: each thousand visits every kind of value, whatever the seed.
//!
//! The first hundred cases stay random and small, so that an ordinary fault shows before an extreme one.

use super::alphabet::{self, PLAIN_COUNT, UNUSUAL};

/// Where numbers, or their text, tend to change their nature. The squares of the last two are infinite and 0.
pub(super) const EDGES: [f64; 13] = [
    255.0,
    256.0,
    65_536.0,
    1e6,
    2_147_483_648.0,
    4_294_967_296.0,
    1e15,
    9_007_199_254_740_992.0,
    1e21,
    1e100,
    1e-9,
    1e200,
    1e-200,
];
const ORDINARY: [f64; 5] = [1.0, 0.5, 0.1, 1.0 / 3.0, 1000.0];
/// 0, and the edges and the ordinary numbers with both signs.
const FIXED_NUMBERS: usize = 1 + 2 * (EDGES.len() + ORDINARY.len());
/// The fixed numbers are visited this often, so that each alternative of a union meets them.
const ROUNDS: usize = 3;
const CHARACTERS: usize = PLAIN_COUNT as usize + UNUSUAL.len();
const LONG: f64 = 100.0;

const CASES: usize = 1000;
const RANDOM_START: usize = 100;
/// Leaves half of the cases to chance. A longer tour goes on in the next thousand.
const MOST_VISITS: usize = 450;

/// What one case of the tour is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Visit {
    /// Every number, character and text is of a set kind. Lists and optional parts are there to hold them.
    Values(usize),
    /// The outermost lists and texts are this long.
    Length(f64),
}

/// The literals of the code, which the tour visits too.
pub(super) struct Tour<'l> {
    pub numbers: &'l [f64],
    /// As ranks.
    pub texts: &'l [Vec<f64>],
}

impl<'l> Tour<'l> {
    pub fn visit(&self, case: u32) -> Option<Visit> {
        let (thousand, case) = (case as usize / CASES, (case as usize % CASES).checked_sub(RANDOM_START)?);
        let values = (self.near_literals() + ROUNDS * FIXED_NUMBERS).max(CHARACTERS + self.texts.len());
        let all = values + 1 + self.near_literals();
        let visits = all.min(MOST_VISITS);
        let period = (CASES - RANDOM_START) / visits;
        if case % period != 0 || case / period >= visits {
            return None;
        }
        let position = (thousand * visits + case / period) % all;
        Some(match position.checked_sub(values) {
            None => Visit::Values(position),
            Some(0) => Visit::Length(LONG),
            Some(later) => Visit::Length(self.near_literal(later - 1)),
        })
    }

    /// Which time the visit goes through the fixed numbers.
    pub fn round(&self, visit: usize) -> usize {
        visit / FIXED_NUMBERS
    }

    /// `place` tells the numbers of a case apart. They are all equal in the first round, and differ in the others.
    pub fn number(&self, visit: usize, place: u64) -> f64 {
        match visit.checked_sub(ROUNDS * FIXED_NUMBERS) {
            Some(position) if position < self.near_literals() => self.near_literal(position),
            _ => {
                let offset = (place % FIXED_NUMBERS as u64) as usize * self.round(visit);
                fixed_number((visit + offset) % FIXED_NUMBERS)
            }
        }
    }

    pub fn character(&self, visit: usize) -> f64 {
        match (visit % CHARACTERS).checked_sub(PLAIN_COUNT as usize) {
            None => (visit % CHARACTERS) as f64,
            Some(unusual) => alphabet::rank(UNUSUAL[unusual]).expect("the unusual characters have ranks"),
        }
    }

    /// The literal that the visit's texts are. Without one, they repeat its character.
    pub fn text(&self, visit: usize) -> Option<&'l [f64]> {
        self.texts.get(visit.checked_sub(CHARACTERS)?).map(Vec::as_slice)
    }

    fn near_literals(&self) -> usize {
        3 * self.numbers.len()
    }

    /// All literals come first, and then their neighbours.
    fn near_literal(&self, position: usize) -> f64 {
        self.numbers[position % self.numbers.len()] + [0.0, 1.0, -1.0][position / self.numbers.len()]
    }
}

fn fixed_number(position: usize) -> f64 {
    // A table, since a branch on the position would follow chance.
    const ALL: [f64; FIXED_NUMBERS] = {
        let (mut all, mut size) = ([0.0; FIXED_NUMBERS], 0);
        while size < FIXED_NUMBERS / 2 {
            all[2 * size] = if size < ORDINARY.len() { ORDINARY[size] } else { EDGES[size - ORDINARY.len()] };
            all[2 * size + 1] = -all[2 * size];
            size += 1;
        }
        all
    };
    ALL[position]
}

/// One of `count` choices, such that each run of `count` cases makes them all, in an order that `bits` decides.
pub(super) fn in_turn(case: u64, count: u64, bits: u64) -> u64 {
    let has_common_factor = |stride: u64| {
        let (mut one, mut other) = (count, stride);
        while other > 0 {
            (one, other) = (other, one % other);
        }
        one > 1
    };
    let stride = ((bits >> 32) % count..).find(|&stride| !has_common_factor(stride)).expect("the range has no end");
    (case % count * stride + bits % count) % count
}
