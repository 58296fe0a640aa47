//! Work on runs of bytes that are mostly short, where a call of the C library costs more than the work.
//!
//! Two pieces of a fixed size, one from each end, cover any run of up to twice that size.

/// As `ptr::copy_nonoverlapping`.
#[inline(always)]
pub(crate) unsafe fn copy(from: *const u8, to: *mut u8, length: usize) {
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
                [0, length / 2, length - 1].into_iter().for_each(|position| *to.add(position) = *from.add(position))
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

/// Up to eight bytes as a number, the first one highest.
#[inline(always)]
pub(crate) fn as_number(bytes: &[u8]) -> u64 {
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_be_bytes(first)) << (8 * (bytes.len() - 4)) | u64::from(u32::from_be_bytes(last))
        }
        _ => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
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
    fn bytes_make_the_number_that_they_spell() {
        assert_eq!(
            [3, 4, 7].map(|length| as_number(&[1, 2, 3, 4, 5, 6, 7][..length])),
            [0x010203, 0x01020304, 0x01020304050607]
        );
    }
}
