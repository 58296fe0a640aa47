//! How likely each number, character and length is. Only exact arithmetic is used, so every machine draws the same.

use strict_analysis::Literals;

use super::alphabet::{self, PLAIN_COUNT, UNUSUAL};
use super::bounds::Bounds;
use super::choice::{Choice, Label, MOST_DECIMALS, decimals};
use super::roll::Roll;
use super::tour::{EDGES, Tour, Visit, in_turn};

/// A literal up to this is also tried as a length.
const LONGEST_LITERAL_LENGTH: f64 = 1000.0;
const LARGEST_SIZE: u64 = 100;
/// Chance alone is as good as sure to make each of so many choices within a thousand cases.
const FEW_CHOICES: usize = 16;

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
    case: u32,
    /// What this case is about, if it is part of the tour.
    pub visit: Option<Visit>,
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
        Dice { seed, state: 0, case: 0, visit: None, mood: Mood::Mixed, size: 0, numbers, distances, texts }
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
        (self.case, self.visit) = (case, self.tour().visit(case));
    }

    pub fn tour(&self) -> Tour<'_> {
        Tour { numbers: &self.numbers, texts: &self.texts }
    }

    /// Whether `planned_pick` has an answer.
    pub fn plans_picks(&self, count: usize) -> bool {
        count > FEW_CHOICES || (count > 0 && matches!(self.visit, Some(Visit::Values(_))))
    }

    /// One of `count` choices for this place in a case, such that none is left out.
    pub fn planned_pick(&self, count: usize, place: u64) -> u64 {
        let (case, many) = (u64::from(self.case), count as u64);
        match self.visit {
            Some(Visit::Values(visit)) if count <= FEW_CHOICES => {
                (self.tour().round(visit) as u64 + place % many) % many
            }
            _ => in_turn(case, many, scrambled(scrambled(self.seed ^ place) ^ (case / many))),
        }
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
        scrambled(self.state)
    }

    #[inline]
    fn roll(&mut self) -> Roll {
        Roll(self.bits())
    }

    #[inline]
    pub fn below(&mut self, limit: u64) -> u64 {
        self.roll().below(limit)
    }

    #[inline]
    pub fn percent(&mut self, chance: u64) -> bool {
        self.roll().percent(chance)
    }

    fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// How many choices one name's value may take before its lists and optional parts end.
    pub fn room(&self) -> usize {
        (20 + 6 * if self.visit.is_some() { LARGEST_SIZE } else { self.size }) as usize
    }

    /// Whether a group repeats an earlier one.
    pub fn repeats(&mut self) -> bool {
        self.visit.is_none() && self.percent(if self.mood == Mood::Related { 25 } else { 3 })
    }

    /// `lists_around` keeps nested lists from multiplying.
    pub fn length(&mut self, (least, most): (usize, usize), lists_around: usize) -> usize {
        let spare = (most - least) as u64;
        if lists_around == 0 && self.percent(4) {
            let mut roll = self.roll();
            let near_literal = self.literal(&mut roll).filter(|length| (0.0..=LONGEST_LITERAL_LENGTH).contains(length));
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

    /// The length that a visit asks for, if it has a say at this depth.
    pub fn visited_length(
        &mut self,
        visit: Visit,
        (least, most): (usize, usize),
        lists_around: usize,
    ) -> Option<usize> {
        let length = match visit {
            Visit::Values(_) if lists_around < 3 => 1 + self.below(3) as usize,
            Visit::Length(length) if lists_around == 0 && (0.0..=LONGEST_LITERAL_LENGTH).contains(&length) => {
                length as usize
            }
            _ => return None,
        };
        Some(length.clamp(least, most))
    }

    /// Chooses a list's numbers, where nothing bounds them.
    pub fn add_numbers(&mut self, choices: &mut Vec<Choice>, count: usize) {
        let start = choices.len();
        choices.resize(start + count, Choice { label: Label::NUMBER, size: 1, value: 0.0 });
        let choices = choices.as_mut_slice();
        for position in start..choices.len() {
            choices[position].value = self.number(&choices[..position], count) + 0.0;
        }
    }

    /// `count` is the length of the list that the number is for, or 0.
    #[inline(always)]
    fn number(&mut self, earlier: &[Choice], count: usize) -> f64 {
        let mut roll = self.roll();
        match self.mood {
            Mood::Positions => roll.whole_below(if count > 0 { count as u64 } else { 2 + self.size / 10 }),
            Mood::Small => roll.within(self.size),
            Mood::Related => self.related(roll, earlier),
            Mood::Mixed => self.mixed(roll, earlier),
        }
    }

    #[inline(always)]
    fn mixed(&mut self, mut roll: Roll, earlier: &[Choice]) -> f64 {
        if roll.percent(27) {
            return self.uncommon(roll, earlier);
        }
        let size = self.size;
        let (reach, parts) = roll.weighted([
            (50, (size, 1.0)),
            (12, (1000, 1.0)),
            (5, (4 * size, 4.0)),
            (2, (100 * size, 10.0)),
            (2, (100 * size, 100.0)),
            (2, (100 * size, 1000.0)),
        ]);
        roll.within(reach) / parts
    }

    fn uncommon(&mut self, mut roll: Roll, earlier: &[Choice]) -> f64 {
        match roll.below(27) {
            0..12 => self.literal(&mut roll).unwrap_or(0.0),
            12..18 => self.related(roll, earlier),
            18..20 => roll.within(self.size) + self.fraction(),
            20..25 => self.roll().within(10_u64.pow(4 + roll.below(9) as u32)),
            _ => {
                let edge = EDGES[roll.below(EDGES.len() as u64) as usize];
                let neighbour = edge + roll.within(1);
                roll.signed(if edge < 1.0 { edge } else { neighbour })
            }
        }
    }

    /// A literal or its neighbour.
    #[inline(always)]
    fn literal(&self, roll: &mut Roll) -> Option<f64> {
        let literal = *roll.among(&self.numbers)?;
        let one = roll.signed(1.0);
        Some(roll.weighted([(4, literal), (4, literal + one), (1, literal + one * 0.5), (1, 0.0 - literal)]))
    }

    #[inline(always)]
    fn related(&self, mut roll: Roll, earlier: &[Choice]) -> f64 {
        let is_fresh = roll.percent(20);
        let Some(other) = any_earlier(&mut roll, earlier, Label::NUMBER).filter(|_| !is_fresh) else {
            let literal = self.literal(&mut roll).unwrap_or(0.0);
            return roll.weighted([(3, literal), (2, 0.0)]) + roll.whole_below(2 * self.size) - (self.size / 2) as f64;
        };
        let few = 2.0 + roll.whole_below(2);
        let distance = roll.among(&self.distances).copied().unwrap_or(few);
        let (start, distance) = roll.weighted([
            (9, (other, 0.0)),
            (2, (0.0 - other, 0.0)),
            (6, (other, 1.0)),
            (4, (other, few)),
            (19, (other, distance)),
        ]);
        Some(start + roll.signed(distance)).filter(|sum| sum.is_finite()).unwrap_or(other)
    }

    #[inline]
    pub fn bounded_number(&mut self, bounds: Bounds, earlier: &[Choice], count: usize) -> f64 {
        let is_closed = bounds.low > f64::MIN && bounds.high < f64::MAX;
        let usual = self.number(earlier, count);
        match bounds.admitted(usual) {
            Some(number) if !is_closed || self.percent(50) => number,
            _ => self.instead_of(usual, bounds),
        }
    }

    /// A number within the bounds, and as far from an only bound as the given one is from 0.
    pub fn instead_of(&mut self, usual: f64, bounds: Bounds) -> f64 {
        match (bounds.low > f64::MIN, bounds.high < f64::MAX) {
            (true, true) => self.between(bounds),
            (true, false) => self.above(bounds, usual),
            (false, true) => 0.0 - self.above(bounds.mirrored(), usual),
            (false, false) => 0.0,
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
            (Mood::Related, 0..50) => any_earlier(&mut self.roll(), earlier, Label::CHARACTER),
            (_, 0..48) => Some(self.below(26) as f64),
            (_, 48..55) => alphabet::rank(char::from(b'0' + self.below(10) as u8)),
            (_, 55..63) => alphabet::rank(' '),
            (_, 63..72) => {
                let mut roll = self.roll();
                roll.among(&self.texts).and_then(|word| roll.among(word)).copied()
            }
            (Mood::Small, _) | (_, 72..90) => None,
            (_, 90..93) => alphabet::rank(['\t', '\n', '\r'][self.below(3) as usize]),
            _ => alphabet::rank(UNUSUAL[self.below(UNUSUAL.len() as u64) as usize]),
        };
        rank.unwrap_or_else(|| self.below(PLAIN_COUNT) as f64)
    }

    /// The ranks of a text literal.
    pub fn word(&mut self) -> Option<&[f64]> {
        self.roll().among(&self.texts).map(Vec::as_slice)
    }
}

#[inline]
pub(super) fn scrambled(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// The value of a choice with the label, from near a random place.
#[inline(always)]
fn any_earlier(roll: &mut Roll, earlier: &[Choice], label: Label) -> Option<f64> {
    let (before, after) = earlier.split_at(roll.below(earlier.len() as u64) as usize);
    let fits = |choice: &&Choice| choice.label == label;
    let nearby = || after.iter().take(8).chain(before.iter().rev().take(8)).find(fits);
    after.first().filter(fits).or_else(nearby).map(|choice| choice.value)
}

/// The least number that is allowed, unless that is only the number next to an excluded bound.
fn edge(bounds: Bounds) -> f64 {
    let least = bounds.least();
    if decimals(least) <= MOST_DECIMALS { least + 0.0 } else { bounds.fitted(least.next_down()) }
}
