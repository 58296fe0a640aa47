//! The sources that a file's result rests on, and what each name in them meant.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strict_analysis::Input;
use strict_analysis::sources::{FileId, Lookup, Reach, Sources};
use strict_workspace::{Digest, EMBEDDED, Files};

use super::Miss;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    Listed(Listed),
    /// All sources of the project. It keeps the caches of a long chain of files from growing with its square.
    Project(Digest),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    /// The tested file comes first.
    pub(super) files: Vec<ListedFile>,
    pub(super) names: Vec<Name>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ListedFile {
    /// From the tested file's folder.
    pub folder: String,
    pub name: String,
    /// Absent if a name led to the file, but nothing looked into it.
    pub content: Option<Digest>,
}

/// The block of a method, by its position in the file.
pub type Body = (FileId, u32);

/// An embedded file by its id, or `EMBEDDED` plus a position in the list.
pub(super) type Reference = u32;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Name {
    pub from: Reference,
    pub search: Search,
    pub name: String,
    pub found: Vec<Reference>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Search {
    Near,
    Far,
    InPackage(String),
    /// Finds every type of the project, whatever the name.
    AllTypes,
}

impl From<Reach> for Search {
    fn from(reach: Reach) -> Search {
        if reach == Reach::Near { Search::Near } else { Search::Far }
    }
}

impl Search {
    fn run(&self, files: &Files, from: FileId, name: &str) -> Lookup {
        match self {
            Search::Near => files.find_type(from, name, Reach::Near),
            Search::Far => files.find_type(from, name, Reach::Far),
            Search::InPackage(package) => files.find_in_package(from, package, name),
            Search::AllTypes => {
                let mut all = files.project_files();
                all.sort_unstable_by_key(|&file| files.shown(file));
                Lookup::Ambiguous(all)
            }
        }
    }
}

fn candidates(lookup: &Lookup) -> &[FileId] {
    match lookup {
        Lookup::Found(file) => std::slice::from_ref(file),
        Lookup::Ambiguous(files) => files,
        Lookup::Missing => &[],
    }
}

fn is_embedded(file: FileId) -> bool {
    (file.0 as usize) < EMBEDDED
}

impl Basis {
    /// Also gives the listed files, as `confirm` does. If it lists any, `bodies` gets those read in other files.
    pub fn new<'a>(
        files: &Files,
        tested: FileId,
        inputs: impl Iterator<Item = Input<'a>>,
        most_files: usize,
        bodies: &mut Vec<Body>,
    ) -> (Basis, Option<Vec<FileId>>) {
        match Listed::new(files, tested, inputs, most_files, bodies) {
            Some((listed, ids)) => (Basis::Listed(listed), Some(ids)),
            None => (Basis::of_project(files, tested), None),
        }
    }

    pub fn of_project(files: &Files, tested: FileId) -> Basis {
        Basis::Project(project_digest(files, tested))
    }

    /// Checks that nothing has changed, and gives the listed files.
    pub fn confirm(&self, files: &Files, tested: FileId) -> Result<Option<Vec<FileId>>, Miss> {
        match self {
            Basis::Listed(_) if files.has_own_base() => Err(Miss::ProjectChanged),
            Basis::Listed(listed) => listed.confirm(files, tested).map(Some),
            Basis::Project(digest) if *digest == project_digest(files, tested) => Ok(None),
            Basis::Project(_) => Err(Miss::ProjectChanged),
        }
    }
}

fn project_digest(files: &Files, tested: FileId) -> Digest {
    Digest::of((files.identity(tested), files.digest(tested), files.project_digest()))
}

impl Listed {
    fn new<'a>(
        files: &Files,
        tested: FileId,
        inputs: impl Iterator<Item = Input<'a>>,
        most_files: usize,
        bodies: &mut Vec<Body>,
    ) -> Option<(Listed, Vec<FileId>)> {
        // Analysis does not track what it asks about base types.
        if files.has_own_base() {
            return None;
        }
        let mut is_read = FxHashMap::from_iter([(tested, true)]);
        let mut lookups = Vec::new();
        for input in inputs {
            let (from, search, name) = match input {
                Input::Source(file) if is_embedded(file) => continue,
                Input::Body(file, method) => {
                    bodies.extend((file != tested && !is_embedded(file)).then_some((file, method)));
                    continue;
                }
                Input::Source(file) => {
                    is_read.insert(file, true);
                    if is_read.len() > most_files {
                        return None;
                    }
                    continue;
                }
                Input::Type { from, name, reach } => (from, reach.into(), name),
                Input::TypeInPackage { from, package, name } => (from, Search::InPackage(package.into()), name),
                Input::AllTypes { from } => (from, Search::AllTypes, ""),
            };
            // The library sees only itself.
            if !is_embedded(from) {
                lookups.push((from, search.run(files, from, name), search, name));
            }
        }
        for (from, lookup, ..) in &lookups {
            for &file in candidates(lookup).iter().chain([from]).filter(|&&file| !is_embedded(file)) {
                is_read.entry(file).or_insert(false);
            }
        }
        let mut listed = Vec::new();
        for (file, is_read) in is_read {
            let (folder, name) = (files.folder_from(tested, file)?, files.name(file).into());
            listed.push((file, ListedFile { folder, name, content: is_read.then(|| files.digest(file)) }));
        }
        // In an order that does not depend on threads, so that an unchanged result is not written again.
        listed.sort_by_cached_key(|(file, listed)| (*file != tested, listed.folder.clone(), listed.name.clone()));
        let references: FxHashMap<_, _> = listed.iter().map(|&(file, _)| file).zip(EMBEDDED as Reference..).collect();
        let refer = |file: &FileId| references.get(file).copied().unwrap_or(file.0);
        let names = lookups.into_iter().map(|(from, lookup, search, name)| {
            let found = candidates(&lookup).iter().map(refer).collect();
            Name { from: refer(&from), search, name: name.into(), found }
        });
        let mut names: Vec<_> = names.collect();
        names.sort_unstable();
        let (ids, files) = listed.into_iter().unzip();
        Some((Listed { files, names }, ids))
    }

    fn confirm(&self, files: &Files, tested: FileId) -> Result<Vec<FileId>, Miss> {
        let mut ids = Vec::with_capacity(self.files.len());
        for listed in &self.files {
            let file =
                if ids.is_empty() { Some(tested) } else { files.file_from(tested, &listed.folder, &listed.name) };
            let is_unread = listed.content.is_none() && !ids.is_empty();
            let same = file.filter(|&file| is_unread || listed.content == Some(files.digest(file)));
            ids.push(
                same.ok_or_else(|| Miss::Changed(file.map_or(listed.path(), |file| files.source(file).path.into())))?,
            );
        }
        if ids.is_empty() {
            return Err(Miss::Damaged);
        }
        let resolve = |reference: Reference| match (reference as usize).checked_sub(EMBEDDED) {
            Some(position) => ids.get(position).copied(),
            None => Some(FileId(reference)),
        };
        for Name { from, search, name, found } in &self.names {
            let lookup = search.run(files, resolve(*from).ok_or(Miss::Damaged)?, name);
            if !candidates(&lookup).iter().copied().map(Some).eq(found.iter().copied().map(resolve)) {
                return Err(if *search == Search::AllTypes {
                    Miss::ProjectChanged
                } else {
                    Miss::OtherMeaning(name.clone())
                });
            }
        }
        Ok(ids)
    }
}

impl ListedFile {
    pub fn path(&self) -> String {
        let separator = if self.folder.is_empty() { "" } else { "/" };
        format!("{}{separator}{}.strict", self.folder, self.name)
    }
}
