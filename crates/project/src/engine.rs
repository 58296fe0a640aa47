//! Keeps a folder's sources and results in memory, and after a change tests only what the change can reach.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;
use strict_analysis::sources::FileId;

use crate::cache::{Record, Reuse, Tested, Tester};
use crate::files::{Files, Part, SourcePath, Target};
use crate::interests::Interests;
use crate::options::{Keep, Options, Selection};
use crate::report::{FileReport, Scope, TestReport};
use crate::session::Findings;
use crate::wear::in_stints;
use crate::{UsageError, workers};

/// It never runs slow tests. It learns of changes to sources only from its caller, but looks again at the files
/// that tests read. Analysis starts afresh in each update, so its memory does not grow with the number of edits.
pub struct Engine {
    path: PathBuf,
    options: Options<'static>,
    unsaved: FxHashMap<SourcePath, String>,
    /// Absent when the disk has to be looked at again.
    target: Option<Target>,
    /// By the paths that reports show.
    results: FxHashMap<String, Kept>,
}

struct Kept {
    /// With all of its tests and its own diagnostics.
    report: FileReport,
    record: Record,
    /// Analysis gives each error once, to whichever file meets it first, so a file that met one is never reused whole.
    compiles: bool,
    /// The files that it rests on, as long as none of them has changed and their ids hold.
    sources: Option<Vec<FileId>>,
}

/// How one update is steered and followed.
#[derive(Clone, Copy, Default)]
pub struct Update<'a> {
    /// This file starts first.
    pub first: Option<&'a Path>,
    /// Once another thread sets this, the update ends after the tests that are running.
    pub cancelled: Option<&'a AtomicBool>,
    /// Gets each new result at once, on any thread, with all of the file's tests and its own diagnostics.
    pub on_file: Option<&'a (dyn Fn(&FileReport) + Sync)>,
}

/// What an update did with one file.
enum Step {
    Confirmed(Option<Vec<FileId>>),
    Tested(Box<(Kept, Findings)>),
}

impl Engine {
    /// For a folder or a file. Nothing is read before the first update.
    pub fn new(path: &Path, options: Options<'static>) -> Engine {
        let options = Options { selection: Selection::Unit, shard: None, ..options };
        Engine {
            path: path.into(),
            options,
            unsaved: FxHashMap::default(),
            target: None,
            results: FxHashMap::default(),
        }
    }

    /// The text stands in for the file, which need not exist, until `drop_unsaved`. No cache is written meanwhile.
    pub fn set_unsaved(&mut self, path: &Path, text: String) -> Result<(), UsageError> {
        let path = SourcePath::new(path)?;
        if let Some(target) = &mut self.target {
            let known: Vec<_> = target.parts.iter().map(|part| part.files.find(&path)).collect();
            target.put_unsaved(&path, &text);
            let is_new = known.iter().all(Option::is_none);
            for kept in self.results.values_mut() {
                kept.sources.take_if(|sources| is_new || sources.iter().any(|&file| known.contains(&Some(file))));
            }
        }
        self.unsaved.insert(path, text);
        Ok(())
    }

    pub fn drop_unsaved(&mut self, path: &Path) {
        match SourcePath::new(path) {
            Ok(path) => _ = self.unsaved.remove(&path),
            // Its folder is gone.
            Err(_) => self.unsaved.retain(|unsaved, _| unsaved.has_folder()),
        }
        self.rescan();
    }

    /// Files were changed, added or removed on disk. The next update reads the sources again, and compares contents.
    pub fn rescan(&mut self) {
        self.target = None;
        self.results.values_mut().for_each(|kept| kept.sources = None);
    }

    /// The file's result from the last update that reached it, with all of its tests and its own diagnostics.
    pub fn file(&self, path: &Path) -> Option<&FileReport> {
        let path = SourcePath::new(path).ok()?;
        self.target.as_ref()?.parts.iter().find_map(|Part { files, covered }| {
            let file = files.find(&path).filter(|file| covered.contains(file))?;
            Some(&self.results.get(files.shown(file))?.report)
        })
    }

    /// What to watch on disk, for an engine of a folder. It can grow with each update.
    pub fn interests(&self) -> Result<Interests, UsageError> {
        let parts = self.target.iter().flat_map(|target| &target.parts);
        let reads = parts.flat_map(|Part { files, covered }| {
            let kept = covered.iter().filter_map(|&file| self.results.get(files.shown(file)));
            kept.flat_map(|kept| kept.record.paths_read()).map(|path| files.root().join(path))
        });
        Interests::new(&self.path, reads)
    }

    /// Brings every result up to date. Gives nothing if it was cancelled; what was finished by then is kept.
    pub fn update(&mut self, update: Update) -> Result<Option<TestReport>, UsageError> {
        let target = match self.target.take() {
            Some(target) => target,
            None => self.open()?,
        };
        let first = update.first.and_then(|path| SourcePath::new(path).ok());
        let reports = target.parts.iter().map(|part| {
            let first = first.as_ref().and_then(|path| part.files.find(path));
            Some(self.update_part(part, first, update)?.into_reports(&part.files))
        });
        let reports = reports.collect::<Option<Vec<_>>>().map(|parts| parts.into_iter().flatten().collect());
        let report = reports.map(|reports| TestReport::new(self.path.to_string_lossy().into(), target.scope, reports));
        self.target = Some(target);
        Ok(report)
    }

    fn open(&mut self) -> Result<Target, UsageError> {
        let mut target = Target::open(&self.path)?;
        self.unsaved.iter().for_each(|(path, text)| target.put_unsaved(path, text));
        let covered = target.parts.iter().flat_map(|part| part.covered.iter().map(|&file| part.files.shown(file)));
        self.results = covered.filter_map(|path| self.results.remove_entry(path)).collect();
        Ok(target)
    }

    fn update_part(&mut self, part: &Part, first: Option<FileId>, update: Update) -> Option<Findings> {
        let Part { files, covered } = part;
        let kept = |file| self.results.get(files.shown(file));
        let mut due: Vec<_> = covered.iter().copied().filter(|&file| kept(file).is_none_or(Kept::is_due)).collect();
        let has_passed = |file| kept(file).is_none_or(|kept| kept.report.counts.faults() == 0);
        due.sort_by_cached_key(|&file| (Some(file) != first, has_passed(file)));
        let steps = self.steps(part, &due, update);
        let is_complete = steps.len() == due.len();
        let mut fresh = FxHashMap::default();
        for (file, step) in steps {
            match step {
                Step::Tested(tested) => {
                    let (kept, findings) = *tested;
                    fresh.insert(file, findings);
                    self.results.insert(files.shown(file).into(), kept);
                }
                Step::Confirmed(sources) => self.results.get_mut(files.shown(file))?.sources = sources,
            }
        }
        is_complete.then(|| {
            let mut all = Findings::default();
            for &file in covered {
                match fresh.remove(&file) {
                    Some(findings) => all.absorb(findings),
                    None => {
                        all.reports.push(self.results[files.shown(file)].report.keeping(self.options.keep).reused())
                    }
                }
            }
            all
        })
    }

    fn steps(&self, Part { files, covered }: &Part, due: &[FileId], update: Update) -> Vec<(FileId, Step)> {
        let caching =
            if self.unsaved.is_empty() { self.options.caching } else { self.options.caching.without_writing() };
        let options = Options { keep: Keep::All, caching, ..self.options };
        let shares = workers::in_parallel(due, options.jobs, |queue| {
            let mut steps = Vec::new();
            in_stints(queue.share().take_while(|_| !update.is_cancelled()), |arena, stint| {
                let mut tester = Tester::new(files, arena, &options, covered.len());
                update.cancelled.into_iter().for_each(|cancelled| tester.stop_when(cancelled));
                steps.extend(stint.filter_map(|&file| Some((file, self.step(&mut tester, files, file, update)?))));
            });
            steps
        });
        shares.into_iter().flatten().collect()
    }

    fn step(&self, tester: &mut Tester, files: &Files, file: FileId, update: Update) -> Option<Step> {
        let Tested { mut findings, record, sources } = match self.results.get(files.shown(file)) {
            Some(Kept { record, compiles, .. }) => match tester.confirm(file, record) {
                Ok(sources) if *compiles => return Some(Step::Confirmed(sources)),
                checked => tester.test(file, Some(record), checked.err().map_or(Reuse::NotTried, Reuse::Missed)),
            },
            None => tester.test_file(file),
        };
        let (record, compiles) = (record?, findings.compiles());
        let tests = findings.reports.pop()?;
        findings.reports.push(tests.keeping(self.options.keep));
        let parts = [tests].into_iter().chain(findings.problems.of_file(file).into_reports(files)).collect();
        let report = TestReport::new(String::new(), Scope::File, parts).files.pop()?;
        update.on_file.into_iter().for_each(|on_file| on_file(&report));
        Some(Step::Tested(Box::new((Kept { report, record, compiles, sources }, findings))))
    }
}

impl Kept {
    fn is_due(&self) -> bool {
        self.sources.is_none() || !self.compiles || !self.record.rests_on_sources_alone()
    }
}

impl Update<'_> {
    fn is_cancelled(&self) -> bool {
        self.cancelled.is_some_and(|cancelled| cancelled.load(Relaxed))
    }
}
