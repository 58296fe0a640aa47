//! Chooses among the types of one name, in a time that does not grow with their number.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use strict_analysis::sources::FileId;

/// A tie among more is an error that lists only this many.
const MOST_TIED: usize = 10;

/// The types of one name, by each package that can be written before it: the ends of their folders' paths.
pub(super) struct Namesakes(FxHashMap<PathBuf, Package>);

#[derive(Default)]
struct Package {
    files: Vec<FileId>,
    /// Made when the package is first asked for.
    nearest: Option<Nearest>,
}

/// For each folder that has such a type in or below it: the fewest steps down to one, and the types that are there.
#[derive(Default)]
struct Nearest(FxHashMap<PathBuf, (usize, Vec<FileId>)>);

impl Namesakes {
    /// Each type comes with its folder.
    pub fn new<'a>(types: impl Iterator<Item = (&'a Path, FileId)>) -> Namesakes {
        let mut packages = FxHashMap::<PathBuf, Package>::default();
        for (folder, file) in types {
            for end in folder.ancestors().filter_map(|around| folder.strip_prefix(around).ok()) {
                packages.entry(end.into()).or_default().files.push(file);
            }
        }
        Namesakes(packages)
    }

    /// Several if there is a tie. The package may be empty.
    pub fn nearest<'a>(&mut self, own: &Path, package: &Path, folder_of: impl Fn(FileId) -> &'a Path) -> &[FileId] {
        let Some(Package { files, nearest }) = self.0.get_mut(package) else { return &[] };
        let nearest = nearest.get_or_insert_with(|| {
            let mut nearest = Nearest::default();
            files.iter().for_each(|&file| nearest.add(folder_of(file), file));
            nearest
        });
        nearest.to(own)
    }
}

impl Nearest {
    fn add(&mut self, folder: &Path, file: FileId) {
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
    fn to(&self, folder: &Path) -> &[FileId] {
        folder.ancestors().find_map(|around| self.0.get(around)).map_or(&[], |(_, files)| files)
    }
}
