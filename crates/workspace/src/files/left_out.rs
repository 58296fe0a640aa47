//! Names the sources that a walk has passed over, so that none is skipped in silence.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Files, is_source_name};
use crate::file_system::FileKind;
use crate::walk::{Skip, Walk};
use crate::{FileSystemRef, PathError, Place, boundary, default_file_system};

/// Searching all of a folder such as `node_modules` would take far longer than the tests.
const MOST_SEARCHED_ENTRIES: usize = 500;

/// A file or folder with sources that a command did not cover.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct LeftOut {
    pub path: String,
    pub reason: &'static str,
}

/// What is left out of the project that a folder on disk belongs to. The empty path is the current folder.
pub fn left_out_of_project(folder: &Path) -> Result<Vec<LeftOut>, PathError> {
    let files = Place::new(default_file_system(), folder)?.files();
    Ok(files.walk().left_out(&files.start))
}

impl Skip {
    fn reason(self) -> &'static str {
        match self {
            Skip::IgnoredFolder => "git ignores this folder, and tracks no source in it",
            Skip::HiddenFolder => "this folder is hidden, and git tracks no source in it",
            Skip::LinkedFolder => "links to folders are not followed",
            Skip::HiddenFile => "this file is hidden",
            Skip::DanglingLink => "this link leads nowhere",
            Skip::NoFile => "this is no ordinary file",
            Skip::OtherCase => "a source's name ends in `.strict`, in lower case",
            Skip::History => "this folder belongs to version control",
            Skip::EmptySubmodule => "this submodule is not checked out; `git submodule update --init` does that",
            Skip::NotCheckedOut => "the sparse checkout does not include this",
        }
    }

    fn is_folder(self) -> bool {
        matches!(self, Skip::IgnoredFolder | Skip::HiddenFolder | Skip::LinkedFolder)
    }
}

impl Walk {
    pub(super) fn left_out(&self, start: &Place) -> Vec<LeftOut> {
        let fs = &start.fs;
        let is_walked = |link: &Path| fs.real_path(link).is_ok_and(|real| self.folders.binary_search(&real).is_ok());
        let mut left_out = Vec::new();
        for (path, skip) in &self.skipped {
            if *skip == Skip::LinkedFolder && is_walked(path) {
                continue;
            }
            if !skip.is_folder() || SourcesNearTop::below(fs, path).may_have_sources() {
                left_out.push(LeftOut { path: start.show(path).to_string_lossy().into(), reason: skip.reason() });
            }
        }
        left_out
    }
}

impl Files {
    /// For each type name, why the source of that name is not one of the project's.
    pub(super) fn explain_missing_types(&self) -> FxHashMap<Box<str>, String> {
        let fs = self.file_system();
        let mut explanations = FxHashMap::default();
        let mut explain = |source: &Path, explanation: String| {
            let name = source.file_stem().unwrap_or_default().to_string_lossy();
            explanations.entry(name.trim_start_matches('.').into()).or_insert(explanation);
        };
        let show = |path: &Path| self.start.show(path).display().to_string();
        for (path, skip) in &self.walk().skipped {
            let explanation = || format!("`{}` is left out: {}", show(path), skip.reason());
            if skip.is_folder() {
                SourcesNearTop::below(fs, path).sources.iter().for_each(|source| explain(source, explanation()));
            } else {
                explain(path, explanation());
            }
        }
        // Whoever runs a command from further out probably takes that folder for the project.
        let current = &self.start.current;
        if self.root.starts_with(current) && !boundary::is_repository(fs, &self.root) {
            let remedy = match boundary::is_shared(fs, current) {
                true => "move both into one folder, and run `git init` there",
                false => "`git init` makes the current folder one project",
            };
            let sources = SourcesNearTop::below(fs, current).sources;
            for source in sources.iter().filter(|source| !boundary::belongs_to(fs, &self.root, source)) {
                explain(source, format!("`{}` lies outside this file's project; {remedy}", show(source)));
            }
        }
        explanations
    }
}

/// The sources near the top of a folder.
struct SourcesNearTop {
    sources: Vec<PathBuf>,
    is_complete: bool,
}

impl SourcesNearTop {
    fn below(fs: &FileSystemRef, top: &Path) -> SourcesNearTop {
        let (mut search, mut seen) = (SourcesNearTop { sources: Vec::new(), is_complete: true }, 0);
        let mut pending = VecDeque::from([top.to_owned()]);
        while let Some(folder) = pending.pop_front() {
            let entries = fs.list(&folder);
            search.is_complete &= entries.is_ok();
            for entry in entries.into_iter().flatten().flatten() {
                seen += 1;
                if seen > MOST_SEARCHED_ENTRIES {
                    return SourcesNearTop { is_complete: false, ..search };
                }
                let path = folder.join(&entry.name);
                // Links may form a circle, which the limit on entries ends.
                if entry.kind == FileKind::Folder || (entry.kind == FileKind::Link && fs.is_folder(&path)) {
                    pending.push_back(path);
                } else if is_source_name(&entry.name) {
                    search.sources.push(path);
                }
            }
        }
        search
    }

    fn may_have_sources(&self) -> bool {
        !self.sources.is_empty() || !self.is_complete
    }
}
