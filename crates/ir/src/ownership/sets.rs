//! Sets of registers as bits, in slices that their users own.

use crate::instruction::Register;

pub fn words_for(registers: usize) -> usize {
    registers.div_ceil(64)
}

#[inline]
pub fn contains(set: &[u64], register: Register) -> bool {
    set[register.index() / 64] >> (register.0 % 64) & 1 != 0
}

#[inline]
pub fn insert(set: &mut [u64], register: Register) {
    set[register.index() / 64] |= 1 << (register.0 % 64);
}

#[inline]
pub fn remove(set: &mut [u64], register: Register) {
    set[register.index() / 64] &= !(1 << (register.0 % 64));
}

/// Makes `set` empty, with the given number of words.
#[inline]
pub fn reset(set: &mut Vec<u64>, words: usize) {
    set.clear();
    set.resize(words, 0);
}

/// Visits the members of `set` that are not in `other`.
#[inline]
pub fn for_each_outside(set: &[u64], other: &[u64], mut visit: impl FnMut(Register)) {
    for (position, (word, other)) in set.iter().zip(other).enumerate() {
        let mut rest = word & !other;
        while rest != 0 {
            visit(Register(position as u32 * 64 + rest.trailing_zeros()));
            rest &= rest - 1;
        }
    }
}
