//! Work on runs of bytes that are mostly short, where a call of the C library costs more than the work.
//!
//! Two pieces of a fixed size, one from each end, cover any run of up to twice that size.

/// # Safety
/// As for `ptr::copy_nonoverlapping`.
#[inline(always)]
pub(crate) unsafe fn copy(from: *const u8, to: *mut u8, length: usize) {
    /// # Safety
    /// The same, and `length` is at least one piece.
    #[inline(always)]
    unsafe fn ends<const PIECE: usize>(from: *const u8, to: *mut u8, length: usize) {
        // SAFETY: both runs have `length` bytes, which is at least one piece.
        unsafe {
            to.copy_from_nonoverlapping(from, PIECE);
            to.add(length - PIECE).copy_from_nonoverlapping(from.add(length - PIECE), PIECE);
        }
    }
    // SAFETY: the caller's promise is passed on.
    unsafe {
        match length {
            0 => {}
            1..4 => {
                for position in [0, length / 2, length - 1] {
                    *to.add(position) = *from.add(position);
                }
            }
            4..8 => ends::<4>(from, to, length),
            8..=16 => ends::<8>(from, to, length),
            _ => to.copy_from_nonoverlapping(from, length),
        }
    }
}

#[inline(always)]
pub(crate) fn are_equal(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn ends<const PIECE: usize>(left: &[u8], right: &[u8]) -> bool {
        (left.first_chunk::<PIECE>() == right.first_chunk()) & (left.last_chunk::<PIECE>() == right.last_chunk())
    }
    match left.len() {
        length if length != right.len() => false,
        0 => true,
        length @ 1..4 => [0, length / 2, length - 1].into_iter().fold(true, |all, at| all & (left[at] == right[at])),
        4..8 => ends::<4>(left, right),
        8..=16 => ends::<8>(left, right),
        _ => left == right,
    }
}

/// The first position that has the first of two bytes, and the second so far after it.
#[inline]
pub(crate) fn find_pair(bytes: &[u8], pair: [u8; 2], distance: usize) -> Option<usize> {
    let (firsts, seconds) = (&bytes[..bytes.len().checked_sub(distance)?], &bytes[distance..]);
    let mut passed = 0;
    for (first, second) in firsts.as_chunks().0.iter().zip(seconds.as_chunks().0) {
        let places = places_of(first, pair[0]) & places_of(second, pair[1]);
        if places != 0 {
            return Some(passed + places.trailing_zeros() as usize);
        }
        passed += first.len();
    }
    (passed..firsts.len()).find(|&position| [firsts[position], seconds[position]] == pair)
}

/// A bit for each byte that is the wanted one.
#[inline(always)]
fn places_of(bytes: &[u8; 16], wanted: u8) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every processor of this kind has SSE2, and the load takes just these bytes.
    return unsafe {
        use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi8};
        _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(bytes.as_ptr().cast()), _mm_set1_epi8(wanted as i8))) as u32
    };
    #[cfg(not(target_arch = "x86_64"))]
    bytes.iter().rev().fold(0, |places, &byte| places << 1 | u32::from(byte == wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_length_is_copied_and_compared_whole() {
        for length in 0..40 {
            let original: Vec<u8> = (1..=length as u8).collect();
            let mut copied = vec![0; length + 1];
            // SAFETY: both vectors are long enough.
            unsafe { copy(original.as_ptr(), copied.as_mut_ptr(), length) };
            assert_eq!((copied.pop(), &copied), (Some(0), &original));
            assert!(are_equal(&original, &copied));
            for position in 0..length {
                copied[position] = 0;
                assert!(!are_equal(&original, &copied), "byte {position} of {length}");
                copied[position] = original[position];
            }
        }
    }

    #[test]
    fn a_pair_is_found_at_every_position_and_distance() {
        for (length, distance) in (0..50).flat_map(|length| (0..20).map(move |distance| (length, distance))) {
            assert_eq!(find_pair(&vec![7; length], [7, 8], distance), None);
            for position in 0..length.saturating_sub(distance) {
                let mut bytes = vec![7; length];
                bytes[position + distance] = 8;
                assert_eq!(find_pair(&bytes, [bytes[position], 8], distance), Some(position));
            }
        }
    }
}
