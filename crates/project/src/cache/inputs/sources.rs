//! The sources that the analysis of a file read, and what each name in them meant.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strict_analysis::Input;
use strict_analysis::sources::{FileId, Lookup, Reach, Sources};
use strict_workspace::{Digest, EMBEDDED, Files};

use crate::Miss;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum SourceInputs {
    Listed(Listed),
    /// All sources of the project. It keeps the caches of a long chain of files from growing with its square.
    Project(Digest),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    /// The tested file comes first.
    files: Vec<ListedFile>,
    names: Vec<Resolution>,
    /// The bodies that were read in other files, each by its method's position. Sorted.
    bodies: Vec<(FileIndex, u32)>,
}

/// Listed sources by their ids, which hold until the project is opened again. Where there are none, any file counts.
#[derive(Clone, Default)]
pub struct Dependencies {
    /// The files on disk.
    pub files: Vec<FileId>,
    /// Whether it has searched all types, so that `files` has more than those that it uses.
    pub has_searched_all: bool,
    bodies: Vec<(FileId, u32)>,
}

impl Dependencies {
    /// `changed_bodies` is given if the edit of that other file is confined to them.
    pub fn are_changed_by(&self, edited: FileId, changed_bodies: Option<&[u32]>) -> bool {
        let was_read = |&method: &u32| self.bodies.contains(&(edited, method));
        self.files.contains(&edited) && changed_bodies.is_none_or(|changed| changed.iter().any(was_read))
    }

    pub fn union(first: Option<Dependencies>, second: Option<Dependencies>) -> Option<Dependencies> {
        let (mut all, second) = (first?, second?);
        all.files.extend(second.files);
        all.files.sort_unstable();
        all.files.dedup();
        all.has_searched_all |= second.has_searched_all;
        all.bodies.extend(second.bodies);
        Some(all)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct ListedFile {
    /// From the tested file's folder.
    folder: String,
    name: String,
    /// Absent if a name led to the file, but nothing looked into it.
    content: Option<Digest>,
}

/// An embedded file by its id, or `EMBEDDED` plus a position in the list.
type FileIndex = u32;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Resolution {
    from: FileIndex,
    query: Query,
    name: String,
    found: Vec<FileIndex>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Query {
    Near,
    Far,
    InPackage(String),
    /// Finds every type of the project, whatever the name.
    AllTypes,
}

impl From<Reach> for Query {
    fn from(reach: Reach) -> Query {
        if reach == Reach::Near { Query::Near } else { Query::Far }
    }
}

impl Query {
    fn run(&self, files: &Files, from: FileId, name: &str) -> Lookup {
        match self {
            Query::Near => files.find_type(from, name, Reach::Near),
            Query::Far => files.find_type(from, name, Reach::Far),
            Query::InPackage(package) => files.find_in_package(from, package, name),
            Query::AllTypes => {
                let mut all = files.project_files();
                all.sort_unstable_by_key(|&file| files.shown(file));
                Lookup::Ambiguous(all)
            }
        }
    }
}

pub(super) fn is_embedded(file: FileId) -> bool {
    (file.0 as usize) < EMBEDDED
}

impl SourceInputs {
    pub fn new<'a>(
        files: &Files,
        tested: FileId,
        inputs: impl Iterator<Item = Input<'a>>,
        most_files: usize,
    ) -> (SourceInputs, Option<Dependencies>) {
        match Listed::new(files, tested, inputs, most_files) {
            Some((listed, dependencies)) => (SourceInputs::Listed(listed), Some(dependencies)),
            None => (SourceInputs::of_project(files, tested), None),
        }
    }

    pub(crate) fn of_project(files: &Files, tested: FileId) -> SourceInputs {
        SourceInputs::Project(project_digest(files, tested))
    }

    /// The questions that were asked, whatever their answers are now. Nothing if they are not known.
    pub(crate) fn inputs(&self, files: &Files, tested: FileId) -> Option<Vec<Input<'_>>> {
        let SourceInputs::Listed(listed) = self else { return None };
        let others = listed.files.iter().skip(1).map(|it| files.file_from(tested, &it.folder, &it.name));
        let ids: Vec<_> = [Some(tested)].into_iter().chain(others).collect::<Option<_>>()?;
        let id = |reference: FileIndex| ids.get((reference as usize).checked_sub(EMBEDDED)?).copied();
        let read = listed.files.iter().zip(&ids).filter(|(listed, _)| listed.content.is_some());
        let mut inputs: Vec<_> = read.map(|(_, &file)| Input::Source(file)).collect();
        for &(file, method) in &listed.bodies {
            inputs.push(Input::Body(id(file)?, method));
        }
        for Resolution { from, query, name, .. } in &listed.names {
            let from = id(*from)?;
            inputs.push(match query {
                Query::Near => Input::Type { from, name, reach: Reach::Near },
                Query::Far => Input::Type { from, name, reach: Reach::Far },
                Query::InPackage(package) => Input::TypeInPackage { from, package, name },
                Query::AllTypes => Input::AllTypes { from },
            });
        }
        Some(inputs)
    }

    /// Checks that nothing has changed.
    pub fn check(&self, files: &Files, tested: FileId) -> Result<Option<Dependencies>, Miss> {
        match self {
            SourceInputs::Listed(_) if files.has_own_base() => Err(Miss::ProjectChanged),
            SourceInputs::Listed(listed) => listed.check(files, tested).map(Some),
            SourceInputs::Project(digest) if *digest == project_digest(files, tested) => Ok(None),
            SourceInputs::Project(_) => Err(Miss::ProjectChanged),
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
    ) -> Option<(Listed, Dependencies)> {
        // Analysis does not track what it asks about base types.
        if files.has_own_base() {
            return None;
        }
        let mut is_read = FxHashMap::from_iter([(tested, true)]);
        let (mut lookups, mut bodies) = (Vec::new(), Vec::new());
        for input in inputs {
            let (from, query, name) = match input {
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
                Input::TypeInPackage { from, package, name } => (from, Query::InPackage(package.into()), name),
                Input::AllTypes { from } => (from, Query::AllTypes, ""),
            };
            // The library sees only itself.
            if !is_embedded(from) {
                lookups.push((from, query.run(files, from, name), query, name));
            }
        }
        for (from, lookup, ..) in &lookups {
            for &file in lookup.candidates().iter().chain([from]).filter(|&&file| !is_embedded(file)) {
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
        let references: FxHashMap<_, _> = listed.iter().map(|&(file, _)| file).zip(EMBEDDED as FileIndex..).collect();
        let refer = |file: &FileId| references.get(file).copied().unwrap_or(file.0);
        let names = lookups.into_iter().map(|(from, lookup, query, name)| {
            let found = lookup.candidates().iter().map(refer).collect();
            Resolution { from: refer(&from), query, name: name.into(), found }
        });
        let mut names: Vec<_> = names.collect();
        names.sort_unstable();
        let mut listed_bodies: Vec<_> = bodies.iter().map(|(file, method)| (refer(file), *method)).collect();
        listed_bodies.sort_unstable();
        let (ids, files) = listed.into_iter().unzip();
        let listed = Listed { files, names, bodies: listed_bodies };
        let dependencies = Dependencies { files: ids, has_searched_all: listed.has_searched_all(), bodies };
        Some((listed, dependencies))
    }

    fn has_searched_all(&self) -> bool {
        self.names.iter().any(|name| name.query == Query::AllTypes)
    }

    fn check(&self, files: &Files, tested: FileId) -> Result<Dependencies, Miss> {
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
        let resolve = |reference: FileIndex| match (reference as usize).checked_sub(EMBEDDED) {
            Some(position) => ids.get(position).copied(),
            None => Some(FileId(reference)),
        };
        for Resolution { from, query, name, found } in &self.names {
            let lookup = query.run(files, resolve(*from).ok_or(Miss::Damaged)?, name);
            if !lookup.candidates().iter().copied().map(Some).eq(found.iter().copied().map(resolve)) {
                return Err(if *query == Query::AllTypes {
                    Miss::ProjectChanged
                } else {
                    Miss::OtherMeaning(name.clone())
                });
            }
        }
        let bodies = self.bodies.iter().map(|&(file, method)| Some((resolve(file)?, method)));
        Ok(Dependencies {
            bodies: bodies.collect::<Option<_>>().ok_or(Miss::Damaged)?,
            files: ids,
            has_searched_all: self.has_searched_all(),
        })
    }
}

impl ListedFile {
    fn path(&self) -> String {
        source_path(&self.folder, &self.name)
    }
}

pub(crate) fn source_path(folder: &str, name: &str) -> String {
    let separator = if folder.is_empty() { "" } else { "/" };
    format!("{folder}{separator}{name}.strict")
}
