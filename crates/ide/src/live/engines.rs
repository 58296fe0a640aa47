//! Keeps the results of a workspace: an engine for each folder, and one for each document that those do not test.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use rustc_hash::{FxHashMap, FxHashSet};
use strict_project::{LeftOut, UsageError};
use strict_workspace::PathError;

use super::workspace::Home;
use super::{FileResult, Remark, Workspace};
use crate::{Engine, Interests, Update};

/// Each round is `follow`, `plan` and `run`.
#[derive(Default)]
pub struct LiveTests {
    workspace: Workspace,
    /// Counting the cores reads several files, which a keystroke can spare.
    cores: Option<NonZeroUsize>,
    folders: BTreeMap<PathBuf, Engine>,
    loose: BTreeMap<PathBuf, (Home, Engine)>,
    homes: BTreeMap<PathBuf, Home>,
    /// The files that have results, or are about to.
    listed: FxHashSet<PathBuf>,
    is_listing_due: bool,
    /// The reads and the folders of loose documents that the last interests were made for, while those hold.
    watched: Option<[BTreeSet<PathBuf>; 2]>,
}

/// What a round is about to do.
#[derive(Default)]
pub struct Plan {
    /// The files whose results are missing or may no longer hold. All others stay as they are.
    pub outdated: FxHashSet<PathBuf>,
    /// The files that have results no more.
    pub removed: Vec<PathBuf>,
    /// Why folders or documents cannot be tested.
    pub errors: Vec<UsageError>,
    /// The sources in the folders that are not tested, if the disk was looked at anew.
    pub left_out: Option<Vec<LeftOut>>,
}

impl LiveTests {
    pub fn follow(&mut self, workspace: Workspace) {
        if workspace.untested != self.workspace.untested {
            (self.folders, self.loose) = Default::default();
        }
        self.is_listing_due |= !workspace.documents.keys().eq(self.workspace.documents.keys());
        let earlier = std::mem::replace(&mut self.workspace, workspace);
        if (&earlier.folders, earlier.untested) == (&self.workspace.folders, self.workspace.untested) {
            return;
        }
        let (options, mut earlier) = (self.options(), take(&mut self.folders));
        for folder in self.workspace.outermost_folders() {
            let engine = || {
                earlier
                    .remove(folder)
                    .unwrap_or_else(|| Engine::for_editor(&self.workspace.fs, folder, folder, options))
            };
            self.folders.entry(folder.clone()).or_insert_with(engine);
        }
        self.rescan();
    }

    fn options(&mut self) -> strict_project::Options<'static> {
        self.cores = self.cores.or_else(|| thread::available_parallelism().ok());
        self.workspace.options(self.cores)
    }

    /// Something has changed on disk.
    pub fn rescan(&mut self) {
        self.folders.values_mut().chain(self.loose.values_mut().map(|(_, engine)| engine)).for_each(Engine::rescan);
        self.homes.clear();
        (self.is_listing_due, self.watched) = (true, None);
    }

    /// Whether the next `plan` looks at the disk anew.
    pub fn is_about_to_scan(&self) -> bool {
        self.watched.is_none()
    }

    /// What to watch on disk, if that may be other than at the last call.
    pub fn new_interests(&mut self) -> Option<Interests> {
        let loose = || self.loose.values().map(|(_, engine)| engine);
        let reads = self.folders.values().chain(loose()).flat_map(Engine::reads).cloned().collect();
        let watched = [reads, loose().flat_map(Engine::listed_folders).collect()];
        if self.watched.as_ref() == Some(&watched) {
            return None;
        }
        let mut interests = Interests::default();
        for (folder, engine) in &self.folders {
            interests.absorb(engine.interests().unwrap_or_else(|_| Interests::of_missing(&self.workspace.fs, folder)));
        }
        for (home, engine) in self.loose.values() {
            interests.add_reads(&self.workspace.fs, &home.current, engine.reads().cloned());
        }
        interests.folders.extend(watched[1].iter().cloned());
        self.watched = Some(watched);
        Some(interests)
    }

    pub fn plan(&mut self) -> Plan {
        let mut plan = Plan::default();
        let is_listing_due = take(&mut self.is_listing_due);
        if is_listing_due {
            self.find_homes(&mut plan);
        }
        let (options, documents) = (self.options(), &self.workspace.documents);
        let shared = self.homes.iter().filter(|(_, home)| !home.is_borrowed);
        let shared: FxHashMap<_, _> = shared.map(|(path, home)| (&home.source, &documents[path])).collect();
        let mut left_out = Vec::new();
        for (folder, engine) in &mut self.folders {
            engine.follow_unsaved(&shared);
            let error = is_listing_due.then(|| engine.open().err()).flatten();
            // An engine takes a folder that is gone for a file.
            let error = error.map(|error| match self.workspace.fs.list(folder) {
                Ok(_) => error,
                Err(cause) => PathError::Unreadable(folder.clone(), cause).into(),
            });
            match error {
                Some(UsageError::Path(PathError::NoSourceFiles(_, in_folder))) => left_out.extend(in_folder),
                Some(error) => plan.errors.push(error),
                None if is_listing_due => left_out.extend_from_slice(engine.left_out()),
                None => {}
            }
            plan.outdated.extend(engine.outdated().map(PathBuf::from));
        }
        if is_listing_due {
            let mut listed: FxHashSet<_> = self.folders.values().flat_map(Engine::paths).map(PathBuf::from).collect();
            let mut earlier = take(&mut self.loose);
            for (path, home) in self.homes.iter().filter(|(path, _)| listed.insert(path.into())) {
                let kept = earlier.remove(path).filter(|(earlier, _)| earlier == home);
                let new = || (home.clone(), Engine::for_editor(&self.workspace.fs, &home.path, &home.current, options));
                self.loose.insert(path.clone(), kept.unwrap_or_else(new));
            }
            plan.removed = self.listed.difference(&listed).cloned().collect();
            plan.left_out = Some(left_out);
            self.listed = listed;
        }
        for (path, (home, engine)) in &mut self.loose {
            let mut texts = shared.clone();
            texts.insert(&home.source, &documents[path]);
            engine.follow_unsaved(&texts);
            plan.errors.extend(engine.open().err());
            plan.outdated.extend(engine.outdated().map(|_| path.clone()));
        }
        plan
    }

    fn find_homes(&mut self, plan: &mut Plan) {
        let mut earlier = take(&mut self.homes);
        for path in self.workspace.documents.keys() {
            match earlier.remove(path).map_or_else(|| self.workspace.home(path), Ok) {
                Ok(home) => _ = self.homes.insert(path.clone(), home),
                Err(error) => plan.errors.push(error),
            }
        }
    }

    /// Tests what is outdated, `first` first, and says whether it finished. The listeners are called on any thread,
    /// `on_checked` with the compile errors of a document before its tests start.
    pub fn run(
        &mut self,
        first: Option<&Path>,
        cancelled: &AtomicBool,
        on_checked: &(dyn Fn(&Path, Vec<Remark>) + Sync),
        on_result: &(dyn Fn(&Path, &Arc<FileResult>) + Sync),
    ) -> bool {
        let documents = &self.workspace.documents;
        let loose = self.loose.iter_mut().map(|(path, (_, engine))| (path, Some(path), engine));
        let mut engines: Vec<_> =
            loose.chain(self.folders.iter_mut().map(|(path, engine)| (path, None, engine))).collect();
        engines.sort_by_key(|(path, ..)| first.is_none_or(|first| !first.starts_with(path)));
        engines.into_iter().all(|(_, document, engine)| {
            let on_checked = |path: &Path, errors: Vec<Remark>| {
                let path = document.map_or(path, PathBuf::as_path);
                if documents.contains_key(path) {
                    on_checked(path, errors);
                }
            };
            let update = Update { first, cancelled: Some(cancelled), on_checked: Some(&on_checked) };
            engine.refresh(update, &|result| on_result(document.unwrap_or(&result.path), result)).is_some()
        })
    }
}
