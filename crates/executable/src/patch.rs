//! What the changes to all formats share.

use std::io::{self, Seek, SeekFrom, Write};

use strict_launcher::payload::LOCATOR_BYTES;
use xxhash_rust::xxh3::Xxh3;

/// What makes an executable of a carrier. Writing that out spares a copy of its megabytes in memory.
#[derive(Default)]
pub(crate) struct Patch {
    /// How much of the carrier stays.
    kept: usize,
    appended: Vec<u8>,
    replaced: Vec<(u64, Vec<u8>)>,
}

impl Patch {
    pub fn keeping(start_of_carrier: &[u8]) -> Patch {
        Patch { kept: start_of_carrier.len(), ..Patch::default() }
    }

    pub fn whole(file: Vec<u8>) -> Patch {
        Patch { appended: file, ..Patch::default() }
    }

    pub fn size(&self) -> usize {
        self.kept + self.appended.len()
    }

    pub fn pad_to(&mut self, size: usize) {
        self.appended.resize(size - self.kept, 0);
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.appended.extend_from_slice(bytes);
    }

    pub fn overwrite(&mut self, offset: u64, bytes: &[u8]) {
        self.replaced.push((offset, bytes.to_vec()));
    }

    pub fn write(&self, carrier: &[u8], mut file: impl Write + Seek) -> io::Result<()> {
        file.write_all(&carrier[..self.kept])?;
        file.write_all(&self.appended)?;
        for (offset, bytes) in &self.replaced {
            file.seek(SeekFrom::Start(*offset))?;
            file.write_all(bytes)?;
        }
        Ok(())
    }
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
