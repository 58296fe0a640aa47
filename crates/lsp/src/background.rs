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
use crate::threads::{Worker, guarded};

const PAUSE_FOR_LINES: Duration = Duration::from_millis(30);
const PAUSE_FOR_ADVICE: Duration = Duration::from_millis(400);
/// Each search can take most of a second. The other methods get theirs on request.
const MOST_SEARCHES: usize = 3;

pub struct Background {
    by_path: FxHashMap<PathBuf, Analysis>,
    for_lines: Worker,
    /// Advice can take long and may be slow to cancel, so it has a thread of its own.
    for_advice: Worker,
    /// The client has asked for hints in vain.
    pub owes_hints: bool,
    lines_due: Option<Instant>,
    advice_due: Option<Instant>,
}

/// It holds as long as the same results stand for the file and for those whose tests reach it.
#[derive(Default)]
struct Analysis {
    /// Sorted by path.
    inputs: Vec<(PathBuf, Arc<FileResult>)>,
    /// The flag of the last round after which the inputs were the same.
    confirmed: Option<Arc<AtomicBool>>,
    lines: Option<Arc<FileLines>>,
    timed: Option<FileLines>,
    advice: Option<Advice>,
    /// The version that the client has all of it for.
    sent: Option<i32>,
}

#[derive(Default)]
pub struct Advice {
    pub survivors: Vec<Mutant>,
    pub duplicates: Vec<Remark>,
    /// For methods without code, by their positions.
    pub suggestions: Vec<(usize, Vec<Fix>)>,
}

impl Background {
    pub fn new() -> io::Result<Background> {
        let (for_lines, for_advice, by_path) = (Worker::new("lines")?, Worker::new("advice")?, FxHashMap::default());
        Ok(Background { by_path, for_lines, for_advice, owes_hints: false, lines_due: None, advice_due: None })
    }

    pub fn postpone(&mut self) {
        let now = Instant::now();
        (self.lines_due, self.advice_due) = (Some(now + PAUSE_FOR_LINES), Some(now + PAUSE_FOR_ADVICE));
    }

    pub fn forget(&mut self, path: &Path) {
        self.by_path.remove(path);
    }
}

impl Analysis {
    fn is_current(&self) -> bool {
        self.confirmed.as_ref().is_some_and(|cancelled| !cancelled.load(Relaxed))
    }

    fn users(&self) -> Vec<PathBuf> {
        self.inputs.iter().map(|(path, _)| path.clone()).collect()
    }

    fn has_inputs(&self, inputs: &[(PathBuf, Arc<FileResult>)]) -> bool {
        let is_same = |((_, one), (_, other)): (&(_, Arc<_>), &(_, Arc<_>))| Arc::ptr_eq(one, other);
        self.inputs.len() == inputs.len() && self.inputs.iter().zip(inputs).all(is_same)
    }
}

impl Server {
    fn analysis(&self, path: &Path) -> Option<&Analysis> {
        self.background.by_path.get(path).filter(|analysis| analysis.is_current())
    }

    /// Nothing while they may be outdated.
    pub fn lines(&self, path: &Path) -> Option<&Arc<FileLines>> {
        self.analysis(path)?.lines.as_ref()
    }

    pub fn advice(&self, path: &Path) -> Option<&Advice> {
        self.analysis(path)?.advice.as_ref()
    }

    /// The files whose tests may reach an open document.
    pub fn users(&self, path: &Path) -> Vec<PathBuf> {
        self.analysis(path).map(Analysis::users).unwrap_or_default()
    }

    pub fn background_deadline(&self) -> Option<Instant> {
        self.background.lines_due.or(self.background.advice_due).filter(|_| self.rounds.stage == Stage::Concluded)
    }

    pub fn start_background_work(&mut self) {
        let (is_concluded, now) = (self.rounds.stage == Stage::Concluded, Instant::now());
        if self.background.lines_due.take_if(|due| is_concluded && *due <= now).is_some() {
            self.open_paths().iter().for_each(|path| self.find_lines(path));
            if std::mem::take(&mut self.background.owes_hints) {
                self.refresh_hints();
            }
        } else if self.background.advice_due.take_if(|due| is_concluded && *due <= now).is_some() {
            self.open_paths().iter().for_each(|path| self.find_advice(path));
        }
    }

    /// The one that changed last comes first.
    fn open_paths(&self) -> Vec<PathBuf> {
        let tested = self.documents.all().filter_map(|document| self.tested_document(&document.uri));
        tested.map(|document| document.path.clone()).collect()
    }

    fn find_lines(&mut self, path: &Path) {
        let users = self.results.all().filter(|(other, result)| *other == path || result.depends_on(path));
        let mut inputs: Vec<_> = users.map(|(path, result)| (path.clone(), Arc::clone(result))).collect();
        inputs.sort_unstable_by(|(one, _), (other, _)| one.as_os_str().cmp(other.as_os_str()));
        let analysis = self.background.by_path.entry(path.into()).or_default();
        let had_advice = analysis.advice.as_ref().is_some_and(Advice::has_diagnostics);
        if !analysis.has_inputs(&inputs) {
            *analysis = Analysis { inputs, ..Analysis::default() };
        }
        analysis.confirmed = Some(self.rounds.flag());
        let (users, has_lines) = (analysis.users(), analysis.lines.is_some());
        if had_advice {
            self.publish_diagnostics_again(path);
        }
        if has_lines {
            return self.send_lines(path);
        }
        let find = move |workspace: &Workspace, path: &Path, cancelled: &AtomicBool| {
            workspace.lines(path, &users, cancelled).unwrap_or_default()
        };
        self.in_background(&self.background.for_lines, path, find, |analysis, lines| {
            analysis.lines = Some(lines.into())
        });
    }

    fn find_advice(&mut self, path: &Path) {
        let Some((analysis, result)) =
            self.analysis(path).filter(|analysis| analysis.advice.is_none()).zip(self.result(path))
        else {
            return;
        };
        let all_pass =
            analysis.inputs.iter().all(|(_, user)| user.counts().failed == 0) && result.counts().faults() == 0;
        let (users, result) = ((all_pass && self.settings.mutants).then(|| analysis.users()), Arc::clone(result));
        let find = move |workspace: &Workspace, path: &Path, cancelled: &AtomicBool| {
            let without_code = result.methods.iter().enumerate().filter(|(_, method)| method.lacks_code());
            let searched = without_code.take(MOST_SEARCHES).take_while(|_| !cancelled.load(Relaxed));
            let search = |(method, _)| Some((method, workspace.suggestions(path, &result, method, cancelled).ok()?));
            Advice {
                suggestions: searched.filter_map(search).collect(),
                duplicates: workspace.duplicates(path, &result, cancelled).unwrap_or_default(),
                survivors: users
                    .and_then(|users| workspace.survivors(path, &users, cancelled).ok())
                    .unwrap_or_default(),
            }
        };
        self.in_background(&self.background.for_advice, path, find, |analysis, advice| analysis.advice = Some(advice));
    }

    /// Has `find` run in the background, and `keep` what it gives unless there has been input since.
    fn in_background<T: Default + Send + 'static>(
        &self,
        worker: &Worker,
        path: &Path,
        find: impl FnOnce(&Workspace, &Path, &AtomicBool) -> T + Send + 'static,
        keep: fn(&mut Analysis, T),
    ) {
        let (workspace, path) = (self.workspace.clone(), path.to_owned());
        let (cancelled, events) = (self.rounds.flag(), self.events.clone());
        worker.add(move || {
            if cancelled.load(Relaxed) {
                return;
            }
            let found = guarded(|| find(&workspace, &path, &cancelled));
            events.post(move |server| {
                let found = found.map_err(|fault| server.client.log(fault)).unwrap_or_default();
                if !cancelled.load(Relaxed) {
                    server.add_to_analysis(&path, |analysis| keep(analysis, found));
                }
            });
        });
    }

    fn add_to_analysis(&mut self, path: &Path, add: impl FnOnce(&mut Analysis)) {
        let Some(analysis) = self.background.by_path.get_mut(path).filter(|analysis| analysis.is_current()) else {
            return;
        };
        let (had_lines, had_advice) = (analysis.lines.is_some(), analysis.advice.is_some());
        add(analysis);
        analysis.sent = None;
        let has_diagnostics = analysis.advice.as_ref().is_some_and(Advice::has_diagnostics);
        if analysis.lines.is_some() && !had_lines {
            self.refresh_hints();
        }
        if has_diagnostics && !had_advice {
            self.publish_diagnostics_again(path);
        }
        self.send_lines(path);
    }

    pub fn add_times(&mut self, path: &Path, timed: FileLines) {
        self.add_to_analysis(path, |analysis| analysis.timed = Some(timed));
    }

    pub fn refresh_hints(&mut self) {
        if self.capabilities.supports("/workspace/inlayHint/refreshSupport") {
            self.client.request::<InlayHintRefreshRequest>(None);
        }
    }

    fn send_lines(&mut self, path: &Path) {
        let Some((analysis, document)) = self.background.by_path.get_mut(path).zip(self.documents.at(path)) else {
            return;
        };
        let version = Some(document.version);
        let Some(lines) = analysis.lines.as_ref().filter(|_| self.settings.results && analysis.sent != version) else {
            return;
        };
        let (survivors, positions) = (analysis.advice.iter().flat_map(|found| &found.survivors), document.positions());
        let mutants = Some(survivors.map(|mutant| messages::Mutant::new(mutant, &positions)).collect());
        let lines = Line::all(lines, analysis.timed.as_ref());
        self.client
            .send_notification(messages::LINES, LinesParams { uri: document.uri.clone(), version, lines, mutants });
        analysis.sent = version;
    }
}

impl Advice {
    fn has_diagnostics(&self) -> bool {
        !self.survivors.is_empty() || !self.duplicates.is_empty()
    }
}
