//! What the changes to all formats share.

use strict_launcher::payload::LOCATOR_BYTES;
use xxhash_rust::xxh3::Xxh3;

pub(crate) fn overwrite(file: &mut [u8], offset: u64, bytes: &[u8]) {
    file[offset as usize..][..bytes.len()].copy_from_slice(bytes);
}

/// The content of the section that tells the launcher of a payload so far behind it in memory.
pub(crate) fn locator(distance: u64, payload: &[u8]) -> [u8; LOCATOR_BYTES] {
    let words = [distance, payload.len() as u64].map(u64::to_le_bytes);
    words.as_flattened().try_into().expect("a locator has two words")
}

/// Takes the place of the carrier's, since debuggers and systems tell programs apart by it.
pub(crate) fn identifier(of_carrier: &[u8], payload: &[u8]) -> [u8; 16] {
    let mut hasher = Xxh3::new();
    hasher.update(of_carrier);
    hasher.update(payload);
    hasher.digest128().to_le_bytes()
}
