//! Finds the file that a type's name means: own folder, base types, the rest of the project, bundled packages.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use strict_analysis::sources::{FileId, Lookup, Origin, Reach, Source, Sources};
use strict_analysis::type_ranks_last;
use strict_library::{BASE, BUNDLED};

use super::nearest::Namesakes;
use super::{EMBEDDED, Files, FolderId, Storage, target};
use crate::boundary;
use crate::walk::{Skip, Walk};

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
            return match self.find_far(from, name, Path::new("")) {
                Lookup::Missing if type_ranks_last(name) => self.base_type(name).map_or(Lookup::Missing, Lookup::Found),
                found => found,
            };
        }
        let beside = match self.storage(from) {
            Storage::Disk(file) => self.in_folder(file.folder, name),
            Storage::Embedded(Origin::Bundled, file) => bundled(name, Path::new(file.package)).next(),
            Storage::Embedded(..) => None,
        };
        beside.or_else(|| self.leading_base_type(name)).map_or(Lookup::Missing, Lookup::Found)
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

    fn why_left_out(&self, name: &str) -> Option<&str> {
        // A snapshot has no surroundings.
        if !self.root.has_root() {
            return None;
        }
        let explanations = self.missing_types.get_or_init(|| self.explain_missing_types());
        explanations.get(name).or_else(|| explanations.get(name.strip_suffix('s')?)).map(String::as_str)
    }
}

impl Files {
    /// A base type that hides the project's types of its name in other folders.
    pub fn leading_base_type(&self, name: &str) -> Option<FileId> {
        self.base_type(name).filter(|_| !type_ranks_last(name))
    }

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
            found = self.nearest_in_project(own, name, package);
        }
        if found.is_empty() {
            found.extend(bundled(name, package));
        }
        Lookup::among(found)
    }

    pub(super) fn folder_path(&self, file: FileId) -> Option<&Path> {
        match self.storage(file) {
            Storage::Disk(file) => Some(&self.folders[file.folder.0].path),
            Storage::Embedded(..) => None,
        }
    }

    fn nearest_in_project(&self, own: &Path, name: &str, package: &Path) -> Vec<FileId> {
        let named = self.everywhere().get(name).map_or(&[][..], Vec::as_slice);
        let folder_of = |file| self.folder_path(file).expect("a project's types lie in folders");
        // Without their primitives, the sources of the library would only hide the types that work.
        let is_usable = |folder: &Path| {
            if self.base_type(name).is_some() && self.in_folder(self.folder(folder), "Any").is_some() {
                return false;
            }
            let is_bundled = BUNDLED.iter().any(|file| file.name == name && folder.ends_with(file.package));
            !is_bundled || target::allows_base_libraries() || !target::is_bundled_package(self.file_system(), folder)
        };
        let usable = named.iter().map(|&file| (folder_of(file), file)).filter(|&(folder, _)| is_usable(folder));
        if named.len() < 2 {
            return usable.filter(|(folder, _)| folder.ends_with(package)).map(|(_, file)| file).collect();
        }
        let mut known = self.namesakes.lock().expect("no thread panics while it holds the index");
        known.entry(name.into()).or_insert_with(|| Namesakes::new(usable)).nearest(own, package, folder_of).to_vec()
    }

    pub(super) fn walk(&self) -> &Walk {
        self.walk.get_or_init(|| match boundary::is_shared(self.file_system(), &self.root) {
            true => Walk { folders: vec![self.root.clone()], ..Walk::default() },
            false => Walk::of(self.file_system(), &self.root),
        })
    }

    /// The files of git that decide which sources belong to the project.
    pub fn git_files(&self) -> &[PathBuf] {
        &self.walk().git_files
    }

    /// The hidden and ignored folders that are not entered.
    pub fn skipped_folders(&self) -> impl Iterator<Item = &PathBuf> {
        let skipped = self.walk().skipped.iter();
        skipped.filter(|(_, skip)| matches!(skip, Skip::IgnoredFolder | Skip::HiddenFolder)).map(|(path, _)| path)
    }

    /// Those of the project, and those that the command covers.
    pub fn project_folders(&self) -> Vec<PathBuf> {
        let (mut folders, start) = (self.walk().folders.clone(), &self.start.path);
        // A command may name a hidden or ignored folder, whose types then find each other all the same.
        if start.starts_with(&self.root)
            && (folders.binary_search(start).is_err() || boundary::is_shared(self.file_system(), start))
        {
            folders.extend(Walk::of(self.file_system(), start).folders);
        }
        folders
    }

    pub(super) fn everywhere(&self) -> &FxHashMap<Box<str>, Vec<FileId>> {
        self.everywhere.get_or_init(|| {
            let mut folders = vec![self.root.clone()];
            if !boundary::is_shared(self.file_system(), &self.root) {
                folders = self.project_folders();
                folders.retain(|folder| boundary::belongs_to(self.file_system(), &self.root, folder));
            }
            let mut types = FxHashMap::<_, Vec<_>>::default();
            for &file in folders.iter().flat_map(|folder| self.files_in(self.folder(folder))) {
                types.entry(self.name(file).into()).or_default().push(file);
            }
            types
        })
    }
}

fn bundled(name: &str, package: &Path) -> impl Iterator<Item = FileId> {
    let fits = move |file: &strict_library::File| file.name == name && Path::new(file.package).ends_with(package);
    (BASE.len()..EMBEDDED).zip(BUNDLED).filter(move |(_, file)| fits(file)).map(|(index, _)| FileId(index as u32))
}
