//! Keeps a folder's sources and results in memory, and after a change tests only what the change can reach.

pub(crate) mod interests;
mod review;
mod steps;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod watch_loop;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod watcher;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::{FxHashMap, FxHashSet};
use strict_analysis::sources::{FileId, Origin, Sources};
use strict_project::cache::FileRecord;
use strict_project::cache::inputs::{Dependencies, MethodInputs, changed_bodies};
use strict_project::report::problems::Problems;
use strict_project::{Counts, FileReport, LeftOut, Options, Scope, Selection, Status, TestReport, UsageError};
use strict_workspace::{Digest, FileSystemRef, Files, Part, Place, SourcePath, Target, default_file_system};

use crate::engine::interests::Interests;
use crate::live::{FileResult, MethodResult, Remark};

use review::Reviewed;

/// It never runs slow tests. It learns of changes to sources only from its caller, but `update` looks again at the
/// files that tests read. Analysis starts afresh each time, so its memory does not grow with the number of edits.
pub struct Engine {
    fs: FileSystemRef,
    path: PathBuf,
    /// An editor's engine has this for the current folder, and applies the style rules too.
    editor_folder: Option<PathBuf>,
    options: Options<'static>,
    unsaved: FxHashMap<SourcePath, Arc<str>>,
    /// Absent when the disk has to be looked at again.
    target: Option<Target>,
    /// The folders that were listed before that became due.
    last_listed: BTreeSet<PathBuf>,
    /// By the paths that reports show.
    results: FxHashMap<String, FileState>,
}

#[derive(Default)]
struct FileState {
    /// Without diagnostics. An editor's engine has the entries in `review` instead.
    tests: FileReport,
    /// All that it met, in other files too.
    problems: Problems,
    /// Absent if the toolchain failed on the file.
    record: Option<FileRecord>,
    /// Absent if they could not be listed, or their ids no longer hold.
    dependencies: Option<Dependencies>,
    /// What its tests asked about.
    reads: Vec<PathBuf>,
    freshness: Freshness,
    /// Only an editor's engine has them.
    methods: Option<MethodInputs>,
    /// The positions of the only methods that have to be tested again, if the result is not fresh and that is known.
    due_methods: Option<Vec<u32>>,
    review: Option<Reviewed>,
}

/// What a new text means to the part at a position.
struct TextChange {
    position: usize,
    /// Absent if the file is new.
    file: Option<FileId>,
    /// Absent unless only bodies have changed.
    bodies: Option<Vec<u32>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Freshness {
    #[default]
    Fresh,
    /// It holds if its inputs prove unchanged.
    Unchecked,
    Stale,
}

/// How one update is steered and followed.
#[derive(Clone, Copy, Default)]
pub struct Update<'a> {
    /// This file starts first.
    pub first: Option<&'a Path>,
    /// Once another thread sets this, the update ends at once.
    pub cancelled: Option<&'a AtomicBool>,
    pub on_checked: Option<OnChecked<'a>>,
}

/// Gets an editor's results, on any thread.
pub(crate) type OnResult<'a> = &'a (dyn Fn(&Arc<FileResult>) + Sync);
/// Gets a file's compile errors before its tests start, on any thread.
pub type OnChecked<'a> = &'a (dyn Fn(&Path, Vec<Remark>) + Sync);

impl Engine {
    /// For a folder or a file on disk. Nothing is read before the first update.
    pub fn new(path: &Path, options: Options<'static>) -> Engine {
        let options = Options { selection: Selection::Unit, shard: None, ..options };
        let (unsaved, last_listed, results) = Default::default();
        let fs = default_file_system().clone();
        Engine { fs, path: path.into(), editor_folder: None, options, unsaved, target: None, last_listed, results }
    }

    /// Both paths are absolute and without links. A file need not exist.
    pub(crate) fn for_editor(fs: &FileSystemRef, path: &Path, current: &Path, options: Options<'static>) -> Engine {
        Engine { fs: fs.clone(), editor_folder: Some(current.into()), ..Engine::new(path, options) }
    }

    /// The text stands in for the file, which need not exist, until `drop_unsaved`. No cache is written meanwhile.
    pub fn set_unsaved(&mut self, path: &Path, text: String) -> Result<(), UsageError> {
        self.put_unsaved(SourcePath::new(&self.fs, path)?, text.into());
        Ok(())
    }

    pub fn drop_unsaved(&mut self, path: &Path) {
        match SourcePath::new(&self.fs, path) {
            Ok(path) => _ = self.unsaved.remove(&path),
            // Its folder is gone.
            Err(_) => self.unsaved.retain(|unsaved, _| unsaved.has_folder(&self.fs)),
        }
        self.rescan();
    }

    /// Makes these the only unsaved texts.
    pub(crate) fn follow_unsaved(&mut self, texts: &FxHashMap<&SourcePath, &Arc<str>>) {
        if self.unsaved.extract_if(|path, _| !texts.contains_key(path)).count() > 0 {
            self.rescan();
        }
        for (&path, &text) in texts {
            if self.unsaved.get(path).is_none_or(|known| !Arc::ptr_eq(known, text)) {
                self.put_unsaved(path.clone(), text.clone());
            }
        }
    }

    fn put_unsaved(&mut self, path: SourcePath, text: Arc<str>) {
        for TextChange { position, file: changed, bodies } in self.change_text(&path, &text) {
            let Part { files, covered } = &self.target.as_ref().expect("a text has changed in it").parts[position];
            // Any file's name may mean a new file, and nothing tells what a file reads that is not tested.
            let is_tested = changed.is_some_and(|changed| self.results.contains_key(files.shown(changed)));
            let edited_bodies = changed.map(|changed| files.identity(changed)).zip(bodies.as_deref());
            for &file in covered {
                let Some(state) = self.results.get_mut(files.shown(file)) else { continue };
                if changed.is_none_or(|changed| changed == file) {
                    state.invalidate();
                } else if changed.is_some_and(|changed| state.depends_on(changed, bodies.as_deref())) {
                    let due_methods = edited_bodies.and_then(|(edited, bodies)| state.due_after(edited, bodies));
                    state.invalidate();
                    state.due_methods = due_methods;
                }
                if !is_tested && state.asks_project() {
                    state.freshness = Freshness::Stale;
                }
            }
        }
        self.unsaved.insert(path, text);
    }

    /// For each part to which the text is news.
    fn change_text(&mut self, path: &SourcePath, text: &str) -> Vec<TextChange> {
        let Some(target) = &mut self.target else { return Vec::new() };
        let state =
            |files: &Files| files.find(path).map(|file| (file, files.digest(file), files.has_byte_order_mark(file)));
        let old_text = |files: &Files| {
            let source = files.source(files.find(path)?);
            (source.origin == Origin::Project).then(|| source.text.to_owned())
        };
        let before: Vec<_> = target.parts.iter().map(|part| (state(&part.files), old_text(&part.files))).collect();
        target.put_unsaved(path, text);
        let mut changes = Vec::new();
        for (position, (Part { files, .. }, (before, old))) in target.parts.iter().zip(before).enumerate() {
            if state(files) != before {
                let file = before.map(|(file, ..)| file);
                let bodies = file.zip(old).and_then(|(file, old)| changed_bodies(&old, files.source(file).text));
                changes.push(TextChange { position, file, bodies });
            }
        }
        changes
    }

    /// Files were changed, added or removed on disk. The next update reads the sources again, and compares contents.
    pub fn rescan(&mut self) {
        (self.last_listed, self.target) = (self.listed_folders(), None);
        for state in self.results.values_mut() {
            state.dependencies = None;
            state.invalidate();
            if state.asks_project() {
                state.freshness = Freshness::Stale;
            }
        }
    }

    fn parts(&self) -> &[Part] {
        self.target.as_ref().map_or(&[], |target| &target.parts)
    }

    /// The files that it tests, once it is open.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.parts().iter().flat_map(|part| part.covered.iter().map(|&file| part.files.shown(file)))
    }

    /// The files whose results are missing or may no longer hold.
    pub(crate) fn outdated(&self) -> impl Iterator<Item = &str> {
        self.paths().filter(|&path| self.results.get(path).is_none_or(|state| state.freshness != Freshness::Fresh))
    }

    /// The files and folders that tests asked about.
    pub(crate) fn reads(&self) -> impl Iterator<Item = &PathBuf> {
        self.results.values().flat_map(|state| &state.reads)
    }

    /// The folders in which it has looked for types. A new file in any of them can change what a name means.
    pub(crate) fn listed_folders(&self) -> BTreeSet<PathBuf> {
        match &self.target {
            Some(target) => target.parts.iter().flat_map(|part| part.files.listed_folders()).cloned().collect(),
            None => self.last_listed.clone(),
        }
    }

    /// What to watch on disk, for an engine of a folder. It can grow with each update.
    pub fn interests(&self) -> Result<Interests, UsageError> {
        let place = match &self.editor_folder {
            Some(current) => Place::seen_from(&self.fs, &self.path, current.clone()),
            None => Place::new(&self.fs, &self.path),
        };
        Ok(Interests::of_project(place?, self.reads().cloned()))
    }

    /// Brings every result up to date. Gives nothing if it was cancelled; what was finished by then is kept.
    pub fn update(&mut self, update: Update) -> Result<Option<TestReport>, UsageError> {
        self.open()?;
        self.results.values_mut().filter(|state| !state.depends_only_on_sources()).for_each(FileState::invalidate);
        let Some(tested) = self.refresh(update, &|_| {}) else { return Ok(None) };
        let mut reports = Vec::new();
        for (Part { files, covered }, tested) in self.parts().iter().zip(tested) {
            let mut problems = Problems::default();
            for file in covered {
                let state = &self.results[files.shown(*file)];
                let report = state.tests.keeping(self.options.keep);
                reports.push(if tested.contains(file) { report } else { report.reused() });
                problems.absorb(state.problems.clone());
            }
            reports.extend(problems.into_reports(files));
        }
        let scope = self.target.as_ref().map_or(Scope::Folder, |target| target.scope);
        let report = TestReport::new(&self.path, scope, reports);
        Ok(Some(TestReport { left_out: self.left_out().to_vec(), ..report }))
    }

    /// The sources in its folder that it does not test, once it is open.
    pub fn left_out(&self) -> &[LeftOut] {
        self.target.as_ref().map_or(&[], |target| &target.left_out)
    }

    /// Looks at the disk, if that is due.
    pub(crate) fn open(&mut self) -> Result<(), UsageError> {
        if self.target.is_some() {
            return Ok(());
        }
        let mut earlier = std::mem::take(&mut self.results);
        let mut target = match &self.editor_folder {
            Some(current) => Target::open_from(&self.fs, &self.path, current)?,
            None => Target::open(&self.fs, &self.path, None)?,
        };
        self.unsaved.iter().for_each(|(path, text)| target.put_unsaved(path, text));
        self.target = Some(target);
        self.results = self.paths().filter_map(|path| earlier.remove_entry(path)).collect();
        Ok(())
    }

    /// Tests what is outdated, and gives those files for each part, or nothing if it was cancelled.
    pub(crate) fn refresh(&mut self, update: Update, on_result: OnResult) -> Option<Vec<FxHashSet<FileId>>> {
        let Engine { target, results, .. } = self;
        let caching =
            if self.unsaved.is_empty() { self.options.caching } else { self.options.caching.without_writing() };
        let options = Options { caching, cancelled: update.cancelled, ..self.options };
        let first = update.first.and_then(|path| SourcePath::new(&self.fs, path).ok());
        let parts = target.iter().flat_map(|target| &target.parts);
        let refresh = |part: &Part| {
            let on_result = self.editor_folder.is_some().then_some(on_result);
            let first = first.as_ref().and_then(|path| part.files.find(path));
            steps::Round { part, options, first, on_checked: update.on_checked, on_result }.run(results)
        };
        parts.map(refresh).collect()
    }
}

impl FileState {
    /// For another file, which has changed only in those bodies if they are given.
    fn depends_on(&self, file: FileId, changed_bodies: Option<&[u32]>) -> bool {
        // An error, a failure or a trace that a test has read may tell of a line that has moved.
        let Counts { failed, skipped, .. } = self.tests.counts;
        let is_plain = failed + skipped == 0 && self.problems.is_empty() && self.depends_only_on_sources();
        self.dependencies.as_ref().is_none_or(|used| used.are_changed_by(file, changed_bodies.filter(|_| is_plain)))
    }

    /// The methods to test again once these bodies have changed in the file with that identity, unless all have to be.
    fn due_after(&self, edited: Digest, changed_bodies: &[u32]) -> Option<Vec<u32>> {
        let mut due =
            self.methods.as_ref().filter(|_| self.depends_only_on_sources())?.readers(edited, changed_bodies)?;
        if self.freshness == Freshness::Fresh {
            // Their errors and traces may tell of lines that have moved.
            let methods = (0..).zip(&self.review.as_ref()?.result.methods);
            let has_passed = |method: &MethodResult| method.tests.iter().all(|test| test.status == Status::Passed);
            due.extend(methods.filter(|(_, method)| !has_passed(method)).map(|(position, _)| position));
        } else {
            due.extend(self.due_methods.as_ref()?);
        }
        due.sort_unstable();
        due.dedup();
        Some(due)
    }

    fn depends_only_on_sources(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.inputs().are_only_sources())
    }

    /// Whether a style rule had to ask what other files do with this one.
    fn asks_project(&self) -> bool {
        self.review.as_ref().is_some_and(|review| review.asks_project)
    }

    /// The hints of errors name types that are in no record, so a file with problems is always tested again.
    fn invalidate(&mut self) {
        let freshness = if self.problems.is_empty() { Freshness::Unchecked } else { Freshness::Stale };
        (self.freshness, self.due_methods) = (self.freshness.max(freshness), None);
    }
}
