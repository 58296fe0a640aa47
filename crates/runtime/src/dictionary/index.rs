//! The way from a hash to a dictionary's entries: an open-addressed table whose slots are tested eight at a time.

use crate::memory::object::Word;

const SLOTS: usize = 8;
/// A byte for each slot, and then the position of each slot's entry in 32 bits.
type Group = [Word; 1 + SLOTS / 2];
/// How many entries, removed ones included, a table may have for each group. So every search meets a free slot.
const ENTRIES_A_GROUP: usize = 6;

/// The byte of a slot that never had an entry. That of a slot in use has its highest bit set, beside some of the hash.
pub(crate) const FREE: Word = 0;
/// The entry was removed, and searches must go on past its group.
const VACATED: Word = 1;
const LOWEST_BITS: Word = 0x0101_0101_0101_0101;
const HIGHEST_BITS: Word = LOWEST_BITS << 7;

/// The size of a table with room for so many entries.
pub(crate) fn words_for(entries: usize) -> usize {
    entries.div_ceil(ENTRIES_A_GROUP).next_power_of_two() * (size_of::<Group>() / size_of::<Word>())
}

#[inline]
pub(crate) fn room(table: &[Word]) -> usize {
    groups(table).len() * ENTRIES_A_GROUP
}

#[inline]
fn groups(table: &[Word]) -> &[Group] {
    table.as_chunks().0
}

#[inline]
fn home(hash: u64) -> usize {
    (hash >> 32) as usize
}

#[inline]
fn tag(hash: u64) -> Word {
    hash >> 24 & 0x7F | 0x80
}

/// The highest bit of each byte that is 0, and perhaps of a 1 after such a byte.
#[inline]
fn zeros(bytes: Word) -> Word {
    bytes.wrapping_sub(LOWEST_BITS) & !bytes & HIGHEST_BITS
}

#[inline]
fn first_slot(bits: Word) -> usize {
    bits.trailing_zeros() as usize / 8 % SLOTS
}

#[inline]
fn entry_at(group: &Group, slot: usize) -> usize {
    (group[1 + slot / 2] >> (slot % 2 * 32)) as u32 as usize
}

#[inline]
fn set_byte(group: &mut Group, slot: usize, byte: Word) {
    group[0] = group[0] & !(0xFF << (8 * slot)) | byte << (8 * slot);
}

/// A slot whose entry may have some hash.
pub(crate) struct Candidate {
    group: usize,
    slot: usize,
    pub entry: usize,
}

/// The table must have a group, as for the next two.
#[inline]
pub(crate) fn candidates(table: &[Word], hash: u64) -> impl Iterator<Item = Candidate> {
    let (groups, wanted) = (groups(table), tag(hash) * LOWEST_BITS);
    let mut group = home(hash) & (groups.len() - 1);
    let mut matches = zeros(groups[group][0] ^ wanted);
    std::iter::from_fn(move || {
        while matches == 0 {
            if zeros(groups[group][0]) != 0 {
                return None;
            }
            group = (group + 1) & (groups.len() - 1);
            matches = zeros(groups[group][0] ^ wanted);
        }
        let slot = first_slot(matches);
        matches &= matches - 1;
        Some(Candidate { group, slot, entry: entry_at(&groups[group], slot) })
    })
}

#[inline]
pub(crate) fn link(table: &mut [Word], hash: u64, entry: usize) {
    let groups: &mut [Group] = table.as_chunks_mut().0;
    let mut position = home(hash) & (groups.len() - 1);
    while !groups[position][0] & HIGHEST_BITS == 0 {
        position = (position + 1) & (groups.len() - 1);
    }
    let group = &mut groups[position];
    let slot = first_slot(!group[0] & HIGHEST_BITS);
    set_byte(group, slot, tag(hash));
    let (pair, shift) = (&mut group[1 + slot / 2], slot % 2 * 32);
    *pair = *pair & !(Word::from(u32::MAX) << shift) | (entry as Word) << shift;
}

#[inline]
pub(crate) fn unlink(table: &mut [Word], hash: u64, entry: usize) {
    let found = candidates(table, hash).find(|candidate| candidate.entry == entry).expect("every entry is linked");
    let group: &mut Group = &mut table.as_chunks_mut().0[found.group];
    // No search has ever gone past a group with a free slot.
    set_byte(group, found.slot, if zeros(group[0]) != 0 { FREE } else { VACATED });
}
