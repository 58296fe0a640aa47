//! Sorts texts by a few bytes at a time, so that comparing two never has to fetch them.

use crate::runtime::{Outcome, Runtime};
use crate::text::Text;

/// A key has so many bytes of its text, then how many more than those are left, and then its position in 32 bits.
const BYTES: usize = 11;

fn key(content: &str, offset: usize, position: u32) -> u128 {
    let rest = &content.as_bytes()[offset..];
    let start = match rest.first_chunk() {
        Some(&chunk) => u128::from_be_bytes(chunk) >> (8 * (16 - BYTES)) << (8 * (16 - BYTES)),
        None => {
            rest.iter().take(BYTES).zip((0..16).rev()).fold(0, |all, (&byte, at)| all | u128::from(byte) << (8 * at))
        }
    };
    start | (rest.len().min(BYTES + 1) as u128) << u32::BITS | u128::from(position)
}

fn goes_on(key: u128) -> bool {
    usize::from((key >> u32::BITS) as u8) > BYTES
}

impl Runtime {
    /// The positions of the texts in their stable order, or nothing if one is wide.
    pub(crate) fn order_texts(&mut self, texts: impl Fn(usize) -> Text, count: usize) -> Outcome<Option<Vec<u32>>> {
        let mut keys: Vec<u128> = self.scratch(count)?;
        keys.extend(0..count as u128);
        // Each is a run of keys whose texts are alike before an offset.
        let mut runs = vec![(0..count, 0)];
        while let Some((run, offset)) = runs.pop() {
            self.charge_elements(run.len())?;
            let (mut start, keys) = (run.start, &mut keys[run]);
            for each in keys.iter_mut() {
                let text = texts(*each as u32 as usize);
                let Some(content) = text.as_str() else { return Ok(None) };
                *each = key(content, offset, *each as u32);
            }
            keys.sort_unstable();
            for alike in keys.chunk_by(|one, other| one >> u32::BITS == other >> u32::BITS) {
                if alike.len() > 1 && goes_on(alike[0]) {
                    self.charge(1)?;
                    runs.push((start..start + alike.len(), offset + BYTES));
                }
                start += alike.len();
            }
        }
        let mut positions = self.scratch(count)?;
        positions.extend(keys.iter().map(|&key| key as u32));
        Ok(Some(positions))
    }
}
