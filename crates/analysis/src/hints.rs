//! Finds the name that a mistyped one was meant to be.

pub use crate::messages::foreign::foreign_method;

/// `did you mean ...?` with the nearest candidate, if one is near enough.
pub fn near_name(wanted: &str, candidates: impl IntoIterator<Item: AsRef<str>>) -> Option<String> {
    nearest_name(wanted, candidates).map(|name| format!("did you mean `{name}`?"))
}

pub(crate) fn nearest_name(wanted: &str, candidates: impl IntoIterator<Item: AsRef<str>>) -> Option<String> {
    // Comparing is quadratic in the names' length and is done for each error, so both are bounded.
    const LONGEST_NAME: usize = 64;
    const MOST_CANDIDATES: usize = 2000;
    if wanted.len() > LONGEST_NAME {
        return None;
    }
    let lower = wanted.to_ascii_lowercase();
    let allowed = (wanted.len() / 3).clamp(1, 3);
    let letters = letters_of(wanted);
    let distances = candidates.into_iter().take(MOST_CANDIDATES).filter_map(|candidate| {
        let name = candidate.as_ref();
        if name == wanted || name.len().abs_diff(wanted.len()) > allowed || !name.starts_with(char::is_alphabetic) {
            return None;
        }
        // One slip adds at most one letter and removes at most one, and that is far quicker to tell.
        let others = letters_of(name);
        if (letters & !others).count_ones().max((others & !letters).count_ones()) as usize > allowed {
            return None;
        }
        let distance = strsim::osa_distance(&lower, &name.to_ascii_lowercase());
        (distance <= allowed && distance < wanted.len()).then(|| (distance, name.to_owned()))
    });
    distances.min().map(|(_, name)| name)
}

/// A bit for each letter and digit that occurs, in either case.
fn letters_of(name: &str) -> u128 {
    name.bytes().filter(u8::is_ascii).fold(0, |letters, letter| letters | 1 << letter.to_ascii_lowercase())
}

/// A valid type name made of the words in a file's or folder's name.
pub fn type_name_for(name: &str) -> Option<String> {
    let words = name.split(|character: char| !character.is_ascii_alphanumeric());
    let joined: String = words.map(crate::declarations::capitalised).collect();
    Some(joined.trim_start_matches(|first: char| !first.is_ascii_uppercase()).to_owned())
        .filter(|name| !name.is_empty())
}
