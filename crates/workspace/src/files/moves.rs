//! What the names of types will mean once some files and folders have moved. It mirrors `lookup`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use strict_analysis::sources::FileId;

use super::Files;
use super::nearest::Namesakes;

/// The old and the new path of a file or a folder.
pub type Move = (PathBuf, PathBuf);

pub struct AfterMoves<'f> {
    files: &'f Files,
    root: PathBuf,
    /// The folder and the type's name of each file of the project, also of those that leave it.
    places: FxHashMap<FileId, (PathBuf, String)>,
    /// The files that stay in the project.
    by_name: FxHashMap<String, Vec<FileId>>,
}

impl<'f> AfterMoves<'f> {
    pub fn new(files: &'f Files, moves: &[Move]) -> Self {
        let moved = |path: &Path| {
            let new_path = moves.iter().find_map(|(old, new)| Some(new.join(path.strip_prefix(old).ok()?)));
            new_path.unwrap_or_else(|| path.into())
        };
        let root = moved(files.root());
        let (mut places, mut by_name) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for file in files.project_files() {
            let Some(folder) = files.folder_path(file) else { continue };
            let path = moved(&folder.join(format!("{}.strict", files.name(file))));
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if path.starts_with(&root) {
                by_name.entry(name.clone()).or_default().push(file);
            }
            places.insert(file, (path.parent().unwrap_or(&path).into(), name));
        }
        AfterMoves { files, root, places, by_name }
    }

    /// Whether the target's name will still mean it in the file `from`. The package may be empty.
    pub fn finds(&self, from: FileId, package: &str, target: FileId, is_plural: bool) -> bool {
        let name = self.places.get(&target).map_or(self.files.name(target), |(_, name)| name);
        let named = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let folder_of = |file| self.places[&file].0.as_path();
        // What a file uses once it has left is no matter of this project.
        let Some((own, _)) = self.places.get(&from).filter(|(own, _)| own.starts_with(&self.root)) else { return true };
        if package.is_empty() {
            let beside = named.iter().copied().find(|&file| folder_of(file) == own);
            if let Some(near) = beside.or_else(|| self.files.leading_base_type(name)) {
                return near == target;
            }
        }
        let mut namesakes = Namesakes::new(named.iter().map(|&file| (folder_of(file), file)));
        let is_hidden = is_plural && package.is_empty() && self.by_name.contains_key(&format!("{name}s"));
        match namesakes.nearest(own, Path::new(package), folder_of) {
            // Only a bundled type is left to find.
            [] => !self.places.contains_key(&target),
            nearest => nearest == [target] && !is_hidden,
        }
    }

    /// The names of the folders from the project's root down to the file. The root's own differs from clone to clone.
    pub fn folders_of(&self, file: FileId) -> Vec<&str> {
        let below_root = self.places.get(&file).and_then(|(folder, _)| folder.strip_prefix(&self.root).ok());
        below_root.into_iter().flatten().map(|name| name.to_str().unwrap_or_default()).collect()
    }
}
