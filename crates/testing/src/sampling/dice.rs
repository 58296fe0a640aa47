//! How likely each number, character and length is. Only exact arithmetic is used, so every machine draws the same.

use strict_analysis::Literals;

use super::alphabet::{self, PLAIN_COUNT, UNUSUAL};
use super::bounds::Bounds;
use super::choice::{Choice, Label, MOST_DECIMALS, decimals, scale};

/// Where numbers, or their text, tend to change their nature. The squares of the last two are infinite and 0.
const EDGES: [f64; 13] = [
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
/// A literal up to this is also tried as a length.
const LONGEST_LITERAL_LENGTH: f64 = 1000.0;

/// Each case leans one way, because some faults need many values of a kind at once.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mood {
    /// Few different values, which are positions in their list.
    Positions,
    Small,
    /// Most values are earlier ones, or near them.
    Related,
    Mixed,
}

pub(super) struct Dice {
    seed: u64,
    state: u64,
    mood: Mood,
    /// Grows from 2 to 100 over each hundred cases.
    size: u64,
    numbers: Vec<f64>,
    /// The magnitudes of the numbers, without those that are tried as distances anyway.
    distances: Vec<f64>,
    /// As ranks.
    texts: Vec<Vec<f64>>,
}

impl Dice {
    pub fn new(seed: u64, Literals { numbers, texts }: Literals) -> Dice {
        let mut distances: Vec<f64> =
            numbers.iter().map(|number| number.abs()).filter(|size| ![0.0, 1.0, 2.0].contains(size)).collect();
        distances.sort_unstable_by(f64::total_cmp);
        distances.dedup();
        let texts = texts.iter().filter_map(|text| text.chars().map(alphabet::rank).collect()).collect();
        Dice { seed, state: 0, mood: Mood::Mixed, size: 0, numbers, distances, texts }
    }

    pub fn distances(&self) -> &[f64] {
        &self.distances
    }

    pub fn start(&mut self, case: u32) {
        self.state = self.seed;
        self.state = self.bits() ^ u64::from(case);
        self.state = self.bits();
        self.size = 2 + u64::from(case % 100).pow(2) / 100;
        self.change_mood();
    }

    pub fn change_mood(&mut self) {
        self.mood = match self.below(20) {
            0..3 => Mood::Positions,
            3..8 => Mood::Small,
            8..14 => Mood::Related,
            _ => Mood::Mixed,
        };
    }

    /// SplitMix64.
    #[inline]
    fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    }

    #[inline]
    pub fn below(&mut self, limit: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(limit)) >> 64) as u64
    }

    #[inline]
    pub fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }

    #[inline]
    fn within(&mut self, reach: u64) -> f64 {
        (self.below(2 * reach + 1) as i64 - reach as i64) as f64
    }

    #[inline]
    fn signed(&mut self, number: f64) -> f64 {
        f64::from_bits(number.to_bits() ^ (self.bits() << 63))
    }

    fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// How many choices one name's value may take before its lists and optional parts end.
    pub fn room(&self) -> usize {
        (20 + 6 * self.size) as usize
    }

    /// Whether a group repeats an earlier one.
    pub fn repeats(&mut self) -> bool {
        self.percent(if self.mood == Mood::Related { 25 } else { 3 })
    }

    /// `lists_around` keeps nested lists from multiplying.
    pub fn length(&mut self, (least, most): (usize, usize), lists_around: usize) -> usize {
        let spare = (most - least) as u64;
        if lists_around == 0 && self.percent(4) {
            let near_literal = self.literal().filter(|length| (0.0..=LONGEST_LITERAL_LENGTH).contains(length));
            return near_literal.map_or(least, |length| (length as usize).clamp(least, most));
        }
        let reach = match lists_around {
            0 if self.percent(70) => self.size,
            0 => 4,
            1 => 3 + self.size / 10,
            _ => 3,
        };
        least + self.below(reach.min(spare) + 1) as usize
    }

    /// `count` is the length of the list that the number is for, or 0.
    #[inline]
    pub fn number(&mut self, earlier: &[Choice], count: usize) -> f64 {
        match self.mood {
            Mood::Positions => self.below(if count > 0 { count as u64 } else { 2 + self.size / 10 }) as i64 as f64,
            Mood::Small => self.within(self.size),
            Mood::Related => self.related(earlier),
            Mood::Mixed => self.mixed(earlier),
        }
    }

    fn mixed(&mut self, earlier: &[Choice]) -> f64 {
        match self.below(100) {
            0..50 => self.within(self.size),
            50..62 => self.within(1000),
            62..74 => self.literal().unwrap_or(0.0),
            74..80 => self.related(earlier),
            80..85 => self.within(4 * self.size) / 4.0,
            85..91 => self.within(100 * self.size) / scale(1 + self.below(3) as u32),
            91..93 => self.within(self.size) + self.fraction(),
            93..98 => {
                let digits = 4 + self.below(9) as u32;
                self.within(10_u64.pow(digits))
            }
            _ => {
                let edge = EDGES[self.below(EDGES.len() as u64) as usize];
                let neighbour = edge + self.within(1);
                self.signed(if edge < 1.0 { edge } else { neighbour })
            }
        }
    }

    /// A literal or its neighbour.
    fn literal(&mut self) -> Option<f64> {
        let position = self.below(self.numbers.len() as u64) as usize;
        let literal = *self.numbers.get(position)?;
        Some(match self.below(10) {
            0..4 => literal,
            4..8 => literal + self.signed(1.0),
            8 => literal + self.signed(0.5),
            _ => 0.0 - literal,
        })
    }

    #[inline]
    fn earlier(&mut self, earlier: &[Choice], label: Label) -> Option<f64> {
        let start = self.below(earlier.len() as u64) as usize;
        let (before, after) = earlier.split_at(start);
        after.iter().take(8).chain(before.iter().rev().take(8)).find(|it| it.label == label).map(|it| it.value)
    }

    fn related(&mut self, earlier: &[Choice]) -> f64 {
        let roll = self.below(100);
        let Some(other) = self.earlier(earlier, Label::NUMBER).filter(|_| roll < 80) else {
            let near = if self.percent(60) { self.literal().unwrap_or(0.0) } else { 0.0 };
            return near + self.below(2 * self.size) as f64 - (self.size / 2) as f64;
        };
        let position = self.below(self.distances.len() as u64) as usize;
        let distance = match (roll, self.distances.get(position)) {
            (0..18, _) => 0.0,
            (18..22, _) => return 0.0 - other,
            (42.., Some(&distance)) => distance,
            (22..34, _) => 1.0,
            _ => (2 + self.below(2)) as f64,
        };
        Some(other + self.signed(distance)).filter(|sum| sum.is_finite()).unwrap_or(other)
    }

    #[inline]
    pub fn bounded_number(&mut self, bounds: Bounds, earlier: &[Choice], count: usize) -> f64 {
        let is_closed = bounds.low > f64::MIN && bounds.high < f64::MAX;
        let usual = self.number(earlier, count);
        match bounds.admitted(usual) {
            Some(number) if !is_closed || self.percent(50) => number,
            _ if is_closed => self.between(bounds),
            _ if bounds.low > f64::MIN => self.above(bounds, usual),
            _ if bounds.high < f64::MAX => 0.0 - self.above(bounds.mirrored(), usual),
            _ => 0.0,
        }
    }

    fn between(&mut self, bounds: Bounds) -> f64 {
        let share = self.fraction();
        let number = bounds.low * (1.0 - share) + bounds.high * share;
        let rounded = match self.below(10) {
            0 => return edge(bounds),
            1 => return 0.0 - edge(bounds.mirrored()),
            _ if bounds.step.is_some() => number,
            2..7 if bounds.high - bounds.low > 2.0 => number.round(),
            2..9 => (number * 100.0).round() / 100.0,
            _ => number,
        };
        bounds.admitted(rounded).unwrap_or_else(|| bounds.fitted(number))
    }

    fn above(&mut self, bounds: Bounds, distance: f64) -> f64 {
        let edge = edge(bounds);
        if self.percent(15) { edge } else { bounds.admitted(edge + distance.abs()).unwrap_or(edge) }
    }

    /// A character's rank.
    pub fn character(&mut self, earlier: &[Choice]) -> f64 {
        let rank = match (self.mood, self.below(100)) {
            (Mood::Positions, roll) => return (roll % 3) as f64,
            (Mood::Related, 0..50) => self.earlier(earlier, Label::CHARACTER),
            (_, 0..48) => Some(self.below(26) as f64),
            (_, 48..55) => alphabet::rank(char::from(b'0' + self.below(10) as u8)),
            (_, 55..63) => alphabet::rank(' '),
            (_, 63..72) => {
                self.word().map(|word| word.to_vec()).map(|word| word[self.below(word.len() as u64) as usize])
            }
            (Mood::Small, _) | (_, 72..90) => None,
            (_, 90..93) => alphabet::rank(['\t', '\n', '\r'][self.below(3) as usize]),
            _ => alphabet::rank(UNUSUAL[self.below(UNUSUAL.len() as u64) as usize]),
        };
        rank.unwrap_or_else(|| self.below(PLAIN_COUNT) as f64)
    }

    /// The ranks of a text literal.
    pub fn word(&mut self) -> Option<&[f64]> {
        let position = self.below(self.texts.len() as u64) as usize;
        self.texts.get(position).map(Vec::as_slice)
    }
}

/// The least number that is allowed, unless that is only the number next to an excluded bound.
fn edge(bounds: Bounds) -> f64 {
    let least = bounds.least();
    if decimals(least) <= MOST_DECIMALS { least + 0.0 } else { bounds.fitted(least.next_down()) }
}
