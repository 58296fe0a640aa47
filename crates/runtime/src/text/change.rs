//! Replaces one character of a text, in place where the text has one owner.

use crate::runtime::{Outcome, Runtime};
use crate::text::{Text, text_kind};

impl Runtime {
    /// Consumes the text.
    pub(crate) fn replace_character(&mut self, text: Text, index: f64, code: f64) -> Outcome<Text> {
        let checked =
            self.checked_position(index, text.length()).and_then(|at| Ok((at, self.checked_character(code)?)));
        let (at, character) = checked.inspect_err(|_| self.heap.release(text.word()))?;
        let mut text = self.reserve_text(text, 0, text_kind(!character.is_ascii()))?;
        if !text.is_wide() {
            text.0.elements_mut::<u8>()[at] = character as u8;
            return Ok(text);
        }
        let characters = text.0.elements_mut::<char>();
        if std::mem::replace(&mut characters[at], character).is_ascii() || !character.is_ascii() {
            return Ok(text);
        }
        // A text is wide only if it must be. Looking outward keeps replacing them one by one linear in all.
        let is_wide =
            |position: Option<usize>| position.and_then(|at| characters.get(at)).is_some_and(|other| !other.is_ascii());
        let nearest =
            (1..characters.len()).find(|&distance| is_wide(at.checked_sub(distance)) || is_wide(Some(at + distance)));
        self.charge_characters(nearest.unwrap_or(characters.len()))?;
        if nearest.is_some() {
            return Ok(text);
        }
        let narrow = self.collect_text(characters.iter().copied())?;
        self.heap.release(text.word());
        Ok(narrow)
    }
}
