//! Names the sources that a walk has passed over, so that none is skipped in silence.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::walk::{Skip, Walk};
use super::{Files, Place, boundary, is_source_name};
use crate::{LeftOut, UsageError};

/// Searching all of a folder such as `node_modules` would take far longer than the tests.
const MOST_SEARCHED_ENTRIES: usize = 500;

/// What is left out of the project that the folder belongs to. The empty path is the current folder.
pub fn left_out_of_project(folder: &Path) -> Result<Vec<LeftOut>, UsageError> {
    let files = Place::new(folder)?.files();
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
        }
    }

    fn is_folder(self) -> bool {
        matches!(self, Skip::IgnoredFolder | Skip::HiddenFolder | Skip::LinkedFolder)
    }
}

impl Walk {
    pub(super) fn left_out(&self, start: &Place) -> Vec<LeftOut> {
        let is_walked = |link: &Path| link.canonicalize().is_ok_and(|real| self.folders.binary_search(&real).is_ok());
        let mut left_out = Vec::new();
        for (path, skip) in &self.skipped {
            if *skip == Skip::LinkedFolder && is_walked(path) {
                continue;
            }
            if !skip.is_folder() || Search::below(path).may_have_sources() {
                left_out.push(LeftOut { path: start.show(path).to_string_lossy().into(), reason: skip.reason() });
            }
        }
        left_out
    }
}

impl Files {
    /// For each type name, why the source of that name is not one of the project's.
    pub(super) fn explain_missing_types(&self) -> FxHashMap<Box<str>, String> {
        let mut explanations = FxHashMap::default();
        let mut explain = |source: &Path, explanation: String| {
            let name = source.file_stem().unwrap_or_default().to_string_lossy();
            explanations.entry(name.trim_start_matches('.').into()).or_insert(explanation);
        };
        let show = |path: &Path| self.start.show(path).display().to_string();
        for (path, skip) in &self.walk().skipped {
            let explanation = || format!("`{}` is left out: {}", show(path), skip.reason());
            if skip.is_folder() {
                Search::below(path).sources.iter().for_each(|source| explain(source, explanation()));
            } else {
                explain(path, explanation());
            }
        }
        // Whoever runs a command from further out probably takes that folder for the project.
        let current = &self.start.current;
        if self.root.starts_with(current) && !boundary::is_repository(&self.root) {
            let remedy = match boundary::is_shared(current) {
                true => "move both into one folder, and run `git init` there",
                false => "`git init` makes the current folder one project",
            };
            let sources = Search::below(current).sources;
            for source in sources.iter().filter(|source| !boundary::belongs_to(&self.root, source)) {
                explain(source, format!("`{}` lies outside this file's project; {remedy}", show(source)));
            }
        }
        explanations
    }
}

/// The sources near the top of a folder.
struct Search {
    sources: Vec<PathBuf>,
    is_complete: bool,
}

impl Search {
    fn below(top: &Path) -> Search {
        let (mut search, mut seen) = (Search { sources: Vec::new(), is_complete: true }, 0);
        let mut pending = VecDeque::from([top.to_owned()]);
        while let Some(folder) = pending.pop_front() {
            let entries = folder.read_dir();
            search.is_complete &= entries.is_ok();
            for entry in entries.into_iter().flatten().flatten() {
                seen += 1;
                if seen > MOST_SEARCHED_ENTRIES {
                    return Search { is_complete: false, ..search };
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push_back(entry.path());
                } else if is_source_name(&entry.file_name()) {
                    search.sources.push(entry.path());
                }
            }
        }
        search
    }

    fn may_have_sources(&self) -> bool {
        !self.sources.is_empty() || !self.is_complete
    }
}
