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

/// Some of the registers that share one word of a set.
#[derive(Clone, Copy)]
pub struct Group {
    pub word: usize,
    pub members: u64,
}

impl Group {
    pub fn of(register: Register) -> Group {
        Group { word: register.index() / 64, members: 1 << (register.0 % 64) }
    }

    pub fn contains(self, register: Register) -> bool {
        let other = Group::of(register);
        self.word == other.word && self.members & other.members != 0
    }

    /// The register of the word's lowest bit.
    pub fn first(self) -> Register {
        Register(self.word as u32 * 64)
    }

    #[inline]
    pub fn for_each(mut self, mut visit: impl FnMut(Register)) {
        while self.members != 0 {
            visit(Register(self.first().0 + self.members.trailing_zeros()));
            self.members &= self.members - 1;
        }
    }
}

/// The members of `set` that are not in `other`.
#[inline]
pub fn outside(set: &[u64], other: &[u64]) -> impl Iterator<Item = Group> {
    let words = set.iter().zip(other).enumerate();
    words.map(|(word, (set, other))| Group { word, members: set & !other }).filter(|group| group.members != 0)
}

#[inline]
pub fn for_each_outside(set: &[u64], other: &[u64], mut visit: impl FnMut(Register)) {
    outside(set, other).for_each(|group| group.for_each(&mut visit));
}
