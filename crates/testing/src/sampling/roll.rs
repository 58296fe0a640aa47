//! One draw of 64 random bits, which is enough for several small choices.

/// Each choice takes the top of the bits and leaves the rest, so the limits together must stay far below 2^64.
pub(super) struct Roll(pub u64);

impl Roll {
    /// 0 if the limit is.
    #[inline(always)]
    pub fn below(&mut self, limit: u64) -> u64 {
        let product = u128::from(self.0) * u128::from(limit.max(1));
        self.0 = product as u64;
        (product >> 64) as u64
    }

    #[inline(always)]
    pub fn percent(&mut self, chance: u64) -> bool {
        self.below(100) < chance
    }

    #[inline(always)]
    pub fn whole_below(&mut self, limit: u64) -> f64 {
        self.below(limit) as i64 as f64
    }

    /// A whole number from minus `reach` to `reach`.
    #[inline(always)]
    pub fn within(&mut self, reach: u64) -> f64 {
        (self.below(2 * reach + 1) as i64 - reach as i64) as f64
    }

    #[inline(always)]
    pub fn signed(&mut self, number: f64) -> f64 {
        f64::from_bits(number.to_bits() ^ (self.below(2) << 63))
    }

    #[inline(always)]
    pub fn among<'c, T>(&mut self, choices: &'c [T]) -> Option<&'c T> {
        choices.get(self.below(choices.len() as u64) as usize)
    }

    /// One of the values, by their weights. Working out all of them costs less than a branch that follows chance.
    #[inline(always)]
    pub fn weighted<T: Copy, const COUNT: usize>(&mut self, choices: [(u64, T); COUNT]) -> T {
        let mark = self.below(choices.iter().map(|&(weight, _)| weight).sum());
        let (mut end, mut position) = (0, 0);
        for &(weight, _) in &choices[..COUNT - 1] {
            end += weight;
            position += usize::from(mark >= end);
        }
        choices.map(|(_, value)| value)[position]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_from_one_roll_are_independent_and_follow_their_weights() {
        const ROLLS: u64 = 3 * 10 * 2 * 100;
        let mut counts = [[[0; 2]; 3]; 3];
        for share in 0..ROLLS {
            let mut roll = Roll(u64::MAX / ROLLS * share + u64::MAX / ROLLS / 2);
            assert_eq!(roll.among::<u8>(&[]), None);
            let (first, second) = (roll.below(3) as usize, roll.weighted([(1, 0), (7, 1), (2, 2)]));
            counts[first][second][usize::from(roll.signed(1.0) > 0.0)] += 1;
        }
        assert_eq!(counts, [[[100; 2], [700; 2], [200; 2]]; 3]);
    }
}
