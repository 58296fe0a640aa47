//! Chooses among the types of one name, in a time that does not grow with their number.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use strict_analysis::sources::FileId;

/// A tie among more is an error that lists only this many.
const MOST_TIED: usize = 10;

/// For each folder that has such a type in or below it: the fewest steps down to one, and the types that are there.
#[derive(Default)]
pub(super) struct Nearest(FxHashMap<PathBuf, (usize, Vec<FileId>)>);

impl Nearest {
    pub fn add(&mut self, folder: &Path, file: FileId) {
        for (steps, around) in folder.ancestors().enumerate() {
            let (fewest, files) = self.0.entry(around.into()).or_insert((steps, Vec::new()));
            if steps < *fewest {
                (*fewest, *files) = (steps, Vec::new());
            }
            if steps == *fewest && files.len() < MOST_TIED {
                files.push(file);
            }
        }
    }

    /// Any way down is nearer than one that starts upward.
    pub fn to(&self, folder: &Path) -> &[FileId] {
        folder.ancestors().find_map(|around| self.0.get(around)).map_or(&[], |(_, files)| files)
    }
}
