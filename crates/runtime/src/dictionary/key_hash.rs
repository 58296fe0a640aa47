//! The hashes that dictionaries keep. A small key is packed into its hash without loss, so that a search need not
//! fetch the keys that it meets, each of which lies elsewhere in memory.

use crate::memory::object::Word;
use crate::number;
use crate::text::Text;

/// Characters take seven bits each.
const LONGEST_TEXT: usize = 9;
const MOST_NUMBERS: usize = 6;
/// What the Numbers of one key share.
const NUMBER_BITS: usize = 60;
/// Every packed word has the first of these bits, or lacks the second.
const FULL: u64 = 1 << 63;
const LOSSY: u64 = 1 << 55;

/// Never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyHash {
    /// No other key of its type has it.
    Unique(u64),
    Ambiguous(u64),
}

impl KeyHash {
    /// From any hash, for a key that is not packed.
    #[inline]
    pub fn ambiguous(hash: u64) -> KeyHash {
        KeyHash::Ambiguous(scramble(hash & !FULL | LOSSY))
    }

    #[inline]
    pub fn of_text(text: Text) -> KeyHash {
        let length = text.length();
        if length > LONGEST_TEXT || !text.is_ascii() {
            return KeyHash::ambiguous(text.hash());
        }
        // Up to eight characters keep their bytes, whose highest bits take the ninth or else the length.
        let last_eight = text.word_before(length) & !(u128::MAX << (8 * length)) as u64;
        let first = text.word_before(length.min(1)) & 0x7F;
        let (rest, full) = if length == LONGEST_TEXT { (first, FULL) } else { (length as u64 + 1, 0) };
        let spread = ((rest * 0x0000_0408_1020_4081) & 0x0001_0101_0101_0101) << 7;
        KeyHash::Unique(scramble(last_eight | spread | full))
    }

    /// Gives nothing unless the Numbers are few, whole and small.
    #[inline]
    pub fn of_numbers(numbers: &[Word]) -> Option<KeyHash> {
        const WIDTHS: [usize; MOST_NUMBERS] = {
            const ALL: usize = NUMBER_BITS;
            [ALL, ALL / 2, ALL / 3, ALL / 4, ALL / 5, ALL / 6]
        };
        let width = *WIDTHS.get(numbers.len().checked_sub(1)?)?;
        let mut packed = 0;
        for number in numbers.iter().map(|&word| f64::from_bits(word)) {
            let whole = number::truncate(number);
            let natural = whole.wrapping_add(1 << (width - 1)) as u64;
            if whole as f64 != number || natural >> width != 0 {
                return None;
            }
            packed = packed << width | natural;
        }
        Some(KeyHash::Unique(scramble(FULL | (numbers.len() as u64) << NUMBER_BITS | packed)))
    }
}

/// Each step can be undone, so different words stay different, and only 0 gives 0.
#[inline]
fn scramble(word: u64) -> u64 {
    let step = |word: u64| (word ^ word >> 32).wrapping_mul(crate::shape::hash::MULTIPLIER);
    step(step(word))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::text::literal_words;

    /// Gives how many hashes are unique, having checked that no other key has them.
    fn count_unique<Key: std::fmt::Debug>(hashes: impl Iterator<Item = (Key, KeyHash)>) -> usize {
        let mut owners = HashMap::new();
        for (key, hash) in hashes {
            let (word, other) = match hash {
                KeyHash::Unique(word) => (word, owners.insert(word, key)),
                KeyHash::Ambiguous(word) => (word, owners.remove(&word)),
            };
            assert!(word != 0 && other.is_none(), "{other:?} shares its hash");
        }
        owners.len()
    }

    #[test]
    fn every_bit_of_a_short_text_counts_and_so_does_its_length() {
        let mut texts = std::collections::BTreeSet::new();
        for (length, filler) in (0..=10).flat_map(|length| [0, 0x7F].map(|filler| (length, filler))) {
            texts.insert(vec![filler; length]);
            for (position, code) in (0..length).flat_map(|position| (0..0x80).map(move |code| (position, code))) {
                texts.insert((0..length).map(|each| if each == position { code } else { filler }).collect());
            }
        }
        let hash = |text| {
            let words = literal_words(text);
            // SAFETY: the words are those of a text, and outlive the handle.
            KeyHash::of_text(unsafe { Text::from_word(words.as_ptr() as Word) })
        };
        let hashes = texts.iter().map(|text| (text, hash(str::from_utf8(text).unwrap())));
        assert_eq!(count_unique(hashes), texts.iter().filter(|text| text.len() <= LONGEST_TEXT).count());
    }

    #[test]
    fn numbers_are_packed_up_to_the_edge_of_their_share() {
        let hash = |numbers: &[f64]| KeyHash::of_numbers(&numbers.iter().map(|it| it.to_bits()).collect::<Vec<_>>());
        let mut keys = Vec::new();
        for count in 1..=MOST_NUMBERS {
            let edge = (1u64 << (NUMBER_BITS / count - 1)) as f64;
            for position in 0..count {
                let with = |number| (0..count).map(|each| if each == position { number } else { 0.0 }).collect();
                keys.extend::<[Vec<f64>; 4]>([-edge, -1.0, 1.0, edge.next_down().floor()].map(with));
                for unfit in [edge, (-edge).next_down().floor(), 0.5, f64::NAN, f64::INFINITY, i64::MIN as f64] {
                    assert_eq!(hash(&with(unfit)), None);
                }
                assert_eq!(hash(&with(-0.0)), hash(&with(0.0)));
            }
            keys.push(vec![0.0; count]);
        }
        assert_eq!(count_unique(keys.iter().map(|key| (key, hash(key).unwrap()))), keys.len());
        assert_eq!((hash(&[]), hash(&[0.0; MOST_NUMBERS + 1])), (None, None));
    }
}
