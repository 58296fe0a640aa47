//! When typing pauses, finds the line values of the open documents, and later their mutants, duplicates and suggestions.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gen_lsp_types::InlayHintRefreshRequest;
use rustc_hash::FxHashMap;
use strict_ide::live::{FileLines, FileResult, Fix, Remark, Workspace};
use strict_project::Mutant;

use crate::messages::{self, Line, LinesParams};
use crate::rounds::Stage;
use crate::server::Server;
use crate::threads::{Lane, guarded};

const PAUSE_FOR_LINES: Duration = Duration::from_millis(30);
const PAUSE_FOR_VERDICTS: Duration = Duration::from_millis(400);
/// Each search can take most of a second. The other methods get theirs on request.
const MOST_SEARCHES: usize = 3;

pub struct Studies {
    by_path: FxHashMap<PathBuf, Study>,
    for_lines: Lane,
    /// Verdicts can take long and may be slow to cancel, so they have a thread of their own.
    for_verdicts: Lane,
    /// The client has asked for hints in vain.
    pub owes_hints: bool,
    lines_due: Option<Instant>,
    verdicts_due: Option<Instant>,
}

/// It holds as long as the same results stand for the file and for those whose tests reach it.
#[derive(Default)]
struct Study {
    /// Sorted by path.
    basis: Vec<(PathBuf, Arc<FileResult>)>,
    /// The flag of the last round after which the basis was the same.
    confirmed: Option<Arc<AtomicBool>>,
    lines: Option<Arc<FileLines>>,
    timed: Option<FileLines>,
    verdicts: Option<Verdicts>,
    /// The version that the client has all of it for.
    sent: Option<i32>,
}

#[derive(Default)]
pub struct Verdicts {
    pub survivors: Vec<Mutant>,
    pub duplicates: Vec<Remark>,
    /// For methods without code, by their positions.
    pub suggestions: Vec<(usize, Vec<Fix>)>,
}

impl Studies {
    pub fn new() -> io::Result<Studies> {
        let (for_lines, for_verdicts, by_path) = (Lane::new("lines")?, Lane::new("verdicts")?, FxHashMap::default());
        Ok(Studies { by_path, for_lines, for_verdicts, owes_hints: false, lines_due: None, verdicts_due: None })
    }

    pub fn postpone(&mut self) {
        let now = Instant::now();
        (self.lines_due, self.verdicts_due) = (Some(now + PAUSE_FOR_LINES), Some(now + PAUSE_FOR_VERDICTS));
    }

    pub fn forget(&mut self, path: &Path) {
        self.by_path.remove(path);
    }
}

impl Study {
    fn is_current(&self) -> bool {
        self.confirmed.as_ref().is_some_and(|cancelled| !cancelled.load(Relaxed))
    }

    fn users(&self) -> Vec<PathBuf> {
        self.basis.iter().map(|(path, _)| path.clone()).collect()
    }

    fn has_basis(&self, basis: &[(PathBuf, Arc<FileResult>)]) -> bool {
        let is_same = |((_, one), (_, other)): (&(_, Arc<_>), &(_, Arc<_>))| Arc::ptr_eq(one, other);
        self.basis.len() == basis.len() && self.basis.iter().zip(basis).all(is_same)
    }
}

impl Server {
    fn study(&self, path: &Path) -> Option<&Study> {
        self.studies.by_path.get(path).filter(|study| study.is_current())
    }

    /// Nothing while they may be outdated.
    pub fn lines(&self, path: &Path) -> Option<&Arc<FileLines>> {
        self.study(path)?.lines.as_ref()
    }

    pub fn verdicts(&self, path: &Path) -> Option<&Verdicts> {
        self.study(path)?.verdicts.as_ref()
    }

    /// The files whose tests may reach an open document.
    pub fn users(&self, path: &Path) -> Vec<PathBuf> {
        self.study(path).map(Study::users).unwrap_or_default()
    }

    pub fn study_deadline(&self) -> Option<Instant> {
        self.studies.lines_due.or(self.studies.verdicts_due).filter(|_| self.rounds.stage == Stage::Concluded)
    }

    pub fn start_studies(&mut self) {
        let (is_concluded, now) = (self.rounds.stage == Stage::Concluded, Instant::now());
        if self.studies.lines_due.take_if(|due| is_concluded && *due <= now).is_some() {
            self.open_paths().iter().for_each(|path| self.study_lines(path));
            if std::mem::take(&mut self.studies.owes_hints) {
                self.refresh_hints();
            }
        } else if self.studies.verdicts_due.take_if(|due| is_concluded && *due <= now).is_some() {
            self.open_paths().iter().for_each(|path| self.study_verdicts(path));
        }
    }

    /// The one that changed last comes first.
    fn open_paths(&self) -> Vec<PathBuf> {
        let tested = self.documents.all().filter_map(|document| self.tested_document(&document.uri));
        tested.map(|document| document.path.clone()).collect()
    }

    fn study_lines(&mut self, path: &Path) {
        let users = self.results.all().filter(|(other, result)| *other == path || result.depends_on(path));
        let mut basis: Vec<_> = users.map(|(path, result)| (path.clone(), Arc::clone(result))).collect();
        basis.sort_unstable_by(|(one, _), (other, _)| one.as_os_str().cmp(other.as_os_str()));
        let study = self.studies.by_path.entry(path.into()).or_default();
        let had_verdicts = study.verdicts.as_ref().is_some_and(Verdicts::has_diagnostics);
        if !study.has_basis(&basis) {
            *study = Study { basis, ..Study::default() };
        }
        study.confirmed = Some(self.rounds.flag());
        let (users, has_lines) = (study.users(), study.lines.is_some());
        if had_verdicts {
            self.publish_diagnostics_again(path);
        }
        if has_lines {
            return self.send_lines(path);
        }
        let find = move |workspace: &Workspace, path: &Path, cancelled: &AtomicBool| {
            workspace.lines(path, &users, cancelled).unwrap_or_default()
        };
        self.in_lane(&self.studies.for_lines, path, find, |study, lines| study.lines = Some(lines.into()));
    }

    fn study_verdicts(&mut self, path: &Path) {
        let Some((study, result)) = self.study(path).filter(|study| study.verdicts.is_none()).zip(self.result(path))
        else {
            return;
        };
        let all_pass = study.basis.iter().all(|(_, user)| user.counts().failed == 0) && result.counts().faults() == 0;
        let (users, result) = ((all_pass && self.settings.mutants).then(|| study.users()), Arc::clone(result));
        let find = move |workspace: &Workspace, path: &Path, cancelled: &AtomicBool| {
            let without_code = result.methods.iter().enumerate().filter(|(_, method)| method.lacks_code());
            let searched = without_code.take(MOST_SEARCHES).take_while(|_| !cancelled.load(Relaxed));
            let search = |(method, _)| Some((method, workspace.suggestions(path, &result, method, cancelled).ok()?));
            Verdicts {
                suggestions: searched.filter_map(search).collect(),
                duplicates: workspace.duplicates(path, &result, cancelled).unwrap_or_default(),
                survivors: users
                    .and_then(|users| workspace.survivors(path, &users, cancelled).ok())
                    .unwrap_or_default(),
            }
        };
        self.in_lane(&self.studies.for_verdicts, path, find, |study, verdicts| study.verdicts = Some(verdicts));
    }

    /// Has `find` run in the background, and `keep` what it gives unless there has been input since.
    fn in_lane<T: Default + Send + 'static>(
        &self,
        lane: &Lane,
        path: &Path,
        find: impl FnOnce(&Workspace, &Path, &AtomicBool) -> T + Send + 'static,
        keep: fn(&mut Study, T),
    ) {
        let (workspace, path) = (self.workspace.clone(), path.to_owned());
        let (cancelled, events) = (self.rounds.flag(), self.events.clone());
        lane.add(move || {
            if cancelled.load(Relaxed) {
                return;
            }
            let found = guarded(|| find(&workspace, &path, &cancelled));
            events.post(move |server| {
                let found = found.map_err(|fault| server.client.log(fault)).unwrap_or_default();
                if !cancelled.load(Relaxed) {
                    server.add_to_study(&path, |study| keep(study, found));
                }
            });
        });
    }

    fn add_to_study(&mut self, path: &Path, add: impl FnOnce(&mut Study)) {
        let Some(study) = self.studies.by_path.get_mut(path).filter(|study| study.is_current()) else { return };
        let (had_lines, had_verdicts) = (study.lines.is_some(), study.verdicts.is_some());
        add(study);
        study.sent = None;
        let has_diagnostics = study.verdicts.as_ref().is_some_and(Verdicts::has_diagnostics);
        if study.lines.is_some() && !had_lines {
            self.refresh_hints();
        }
        if has_diagnostics && !had_verdicts {
            self.publish_diagnostics_again(path);
        }
        self.send_lines(path);
    }

    pub fn add_times(&mut self, path: &Path, timed: FileLines) {
        self.add_to_study(path, |study| study.timed = Some(timed));
    }

    pub fn refresh_hints(&mut self) {
        if self.client.supports("/workspace/inlayHint/refreshSupport") {
            self.client.request::<InlayHintRefreshRequest>(None);
        }
    }

    fn send_lines(&mut self, path: &Path) {
        let Some((study, document)) = self.studies.by_path.get_mut(path).zip(self.documents.at(path)) else { return };
        let version = Some(document.version);
        let Some(lines) = study.lines.as_ref().filter(|_| self.settings.results && study.sent != version) else {
            return;
        };
        let (survivors, positions) = (study.verdicts.iter().flat_map(|found| &found.survivors), document.positions());
        let mutants = Some(survivors.map(|mutant| messages::Mutant::new(mutant, &positions)).collect());
        let lines = Line::all(lines, study.timed.as_ref());
        self.client
            .send_notification(messages::LINES, LinesParams { uri: document.uri.clone(), version, lines, mutants });
        study.sent = version;
    }
}

impl Verdicts {
    fn has_diagnostics(&self) -> bool {
        !self.survivors.is_empty() || !self.duplicates.is_empty()
    }
}
