//! Finds the file that a type's name means: own folder, base types, the rest of the project, bundled packages.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use strict_analysis::sources::{FileId, Lookup, Origin, Reach, Source, Sources};
use strict_library::{BASE, BUNDLED};

use super::target::shared_depth;
use super::{EMBEDDED, Files, FolderId, Home, walk};

impl Sources for Files {
    fn source(&self, file: FileId) -> Source<'_> {
        self.read(file)
    }

    fn base_type(&self, name: &str) -> Option<FileId> {
        match self.own_base {
            Some(folder) => self.in_folder(folder, name),
            None => BASE.binary_search_by_key(&name, |file| file.name).ok().map(|index| FileId(index as u32)),
        }
    }

    fn find_type(&self, from: FileId, name: &str, reach: Reach) -> Lookup {
        if reach == Reach::Far {
            return self.find_far(from, name, Path::new(""));
        }
        let beside = match self.home(from) {
            Home::Disk(file) => self.in_folder(file.folder, name),
            Home::Embedded(Origin::Bundled, file) => bundled(name, Path::new(file.package)).next(),
            Home::Embedded(..) => None,
        };
        beside.or_else(|| self.base_type(name)).map_or(Lookup::Missing, Lookup::Found)
    }

    fn find_in_package(&self, from: FileId, package: &str, name: &str) -> Lookup {
        self.find_far(from, name, Path::new(package))
    }

    fn type_names(&self, from: FileId) -> &[String] {
        let is_in_project = self.origin(from) == Origin::Project;
        // Each error asks, and renaming one type can cause an error in every file.
        self.type_names[usize::from(is_in_project)].get_or_init(|| {
            let mut names: Vec<_> = BUNDLED.iter().map(|file| file.name).collect();
            match self.own_base {
                Some(folder) => names.extend(self.files_in(folder).iter().map(|&file| self.name(file))),
                None => names.extend(BASE.iter().map(|file| file.name)),
            }
            if is_in_project {
                names.extend(self.everywhere().keys().map(|name| &**name));
            }
            names.sort_unstable();
            names.dedup();
            names.into_iter().map(String::from).collect()
        })
    }
}

impl Files {
    /// Every source file of the project.
    pub fn project_files(&self) -> Vec<FileId> {
        self.everywhere().values().flatten().copied().collect()
    }

    pub(super) fn in_folder(&self, folder: FolderId, name: &str) -> Option<FileId> {
        let files = self.files_in(folder);
        files.binary_search_by_key(&name, |&file| self.name(file)).ok().map(|position| files[position])
    }

    /// The nearest type of that name whose folder ends in `package`, which may be empty.
    fn find_far(&self, from: FileId, name: &str, package: &Path) -> Lookup {
        let mut found = Vec::new();
        if let Some(own) = self.folder_path(from).filter(|_| self.origin(from) == Origin::Project) {
            let candidates = self.everywhere().get(name).into_iter().flatten().filter_map(|&file| {
                let folder = self.folder_path(file).filter(|folder| folder.ends_with(package))?;
                Some((distance(own, folder), file))
            });
            let nearest = candidates.clone().map(|(distance, _)| distance).min();
            found.extend(candidates.filter(|&(distance, _)| Some(distance) == nearest).map(|(_, file)| file));
        }
        if found.is_empty() {
            found.extend(bundled(name, package));
        }
        match found[..] {
            [] => Lookup::Missing,
            [only] => Lookup::Found(only),
            _ => Lookup::Ambiguous(found),
        }
    }

    pub(super) fn folder_path(&self, file: FileId) -> Option<&Path> {
        match self.home(file) {
            Home::Disk(file) => Some(&self.folders[file.folder.0].path),
            Home::Embedded(..) => None,
        }
    }

    pub fn project_folders(&self) -> Vec<PathBuf> {
        let mut folders = self.walked.clone().unwrap_or_else(|| walk::folders(&self.root));
        // A command may name a hidden or ignored folder, whose types then find each other all the same.
        if self.start.path.starts_with(&self.root) && folders.binary_search(&self.start.path).is_err() {
            folders.extend(walk::folders(&self.start.path));
        }
        folders
    }

    pub(super) fn everywhere(&self) -> &FxHashMap<Box<str>, Vec<FileId>> {
        self.everywhere.get_or_init(|| {
            let mut types = FxHashMap::<_, Vec<_>>::default();
            for &file in self.project_folders().iter().flat_map(|folder| self.files_in(self.folder(folder))) {
                types.entry(self.name(file).into()).or_default().push(file);
            }
            types
        })
    }
}

/// The steps up from one folder, and then down to the other. Any way down is nearer than one that starts upward.
fn distance(from: &Path, to: &Path) -> (usize, usize) {
    let shared = shared_depth(from, to);
    (from.components().count() - shared, to.components().count() - shared)
}

fn bundled(name: &str, package: &Path) -> impl Iterator<Item = FileId> {
    let fits = move |file: &strict_library::File| file.name == name && Path::new(file.package).ends_with(package);
    (BASE.len()..EMBEDDED).zip(BUNDLED).filter(move |(_, file)| fits(file)).map(|(index, _)| FileId(index as u32))
}
