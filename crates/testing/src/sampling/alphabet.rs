//! Orders characters from simple to unusual. Control characters that a text literal cannot show are left out.

const PLAIN: &[u8] =
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 .,-_!?:;'\"()[]{}<>+*/=\\|&%$#@^~`\t\n\r";
/// The characters from here on follow in the order of their code points.
const FIRST_OTHER: u32 = 0xA1;

/// Letters without a simple other case, blanks, a combining mark, and characters of each length in UTF-8.
pub(super) const UNUSUAL: [char; 16] =
    ['é', 'ß', 'Ö', 'ñ', 'İ', 'ǅ', 'Σ', 'ς', 'я', 'א', '٣', '中', '€', '\u{301}', '\u{2003}', '😀'];
pub(super) const PLAIN_COUNT: u64 = PLAIN.len() as u64;
pub(super) const LAST_RANK: f64 = (char::MAX as u32 - FIRST_OTHER + PLAIN.len() as u32) as f64;

pub(super) fn character(rank: f64) -> char {
    let rank = rank.min(LAST_RANK) as usize;
    match PLAIN.get(rank) {
        Some(&plain) => char::from(plain),
        None => char::from_u32((rank - PLAIN.len()) as u32 + FIRST_OTHER).unwrap_or(char::REPLACEMENT_CHARACTER),
    }
}

pub(super) fn rank(character: char) -> Option<f64> {
    match u32::from(character).checked_sub(FIRST_OTHER) {
        Some(beyond) => Some(f64::from(beyond + PLAIN.len() as u32)),
        None => PLAIN.iter().position(|&plain| char::from(plain) == character).map(|rank| rank as f64),
    }
}
