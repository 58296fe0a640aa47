//! Runs a round of tests after each change, on a thread that also watches the disk. New input cancels the round.

use std::convert::Infallible;
use std::io;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use strict_ide::live::{FileResult, LiveTests, Plan, Remark, Workspace};
use strict_ide::{DiskWatcher, Order, WatchLoop, Watched};
use strict_project::LeftOut;

use crate::server::Server;
use crate::threads::{self, Events, guarded};

/// A round that ends sooner replaces the last results without a word in between.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Rounds {
    /// Set once the round is overtaken. It also tells the rounds apart.
    cancelled: Arc<AtomicBool>,
    pub stage: Stage,
    /// The files that the round has yet to bring, as far as it is planned.
    pub outdated: FxHashSet<PathBuf>,
    /// The compile errors of the documents whose tests are running, until the client has them.
    checked: FxHashMap<PathBuf, Vec<Remark>>,
    /// What has changed on disk since the last order, if anything has.
    on_disk: Option<Vec<PathBuf>>,
    /// When to tell the client that tests are running.
    announcement: Option<Instant>,
    /// The client has got lenses that say only that tests are running.
    pub owes_lenses: bool,
    pub left_out: Vec<LeftOut>,
    /// The user is told each once.
    errors: FxHashSet<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The client has not yet said that it is ready.
    #[default]
    Unwanted,
    Due,
    Ordered,
    Planned,
    Finished,
    /// And the client has been told.
    Concluded,
}

pub struct RoundInput {
    workspace: Workspace,
    /// The file to test first.
    first: Option<PathBuf>,
}

pub type Orders = Sender<Order<RoundInput>>;

/// Starts the testing thread.
pub fn start(events: Events) -> io::Result<Orders> {
    let (orders, inbox) = mpsc::channel();
    threads::spawn("tests", move || serve(events, inbox))?;
    Ok(orders)
}

impl Rounds {
    /// Makes a new round due.
    pub fn cancel(&mut self) {
        self.cancelled.store(true, Relaxed);
        self.stage = Stage::Due;
        self.checked.clear();
    }

    /// The flag that the next input sets.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancelled)
    }

    /// Whether the file's result, if it has one, is that of the sources as they are now.
    pub fn is_current(&self, path: &Path) -> bool {
        self.stage >= Stage::Planned && !self.outdated.contains(path)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.announcement.filter(|_| self.stage == Stage::Planned)
    }

    /// True once for a round that takes long.
    pub fn take_announcement(&mut self) -> bool {
        self.announcement.take_if(|at| self.stage == Stage::Planned && *at <= Instant::now()).is_some()
    }

    /// Nothing before the round has been announced.
    pub fn take_checked(&mut self) -> FxHashMap<PathBuf, Vec<Remark>> {
        if self.announcement.is_none() { take(&mut self.checked) } else { FxHashMap::default() }
    }
}

impl Server {
    pub fn note_disk_change(&mut self, paths: Vec<PathBuf>) {
        self.rounds.on_disk.get_or_insert_default().extend(paths);
        self.note_input();
    }

    pub fn order_round(&mut self) {
        let rounds = &mut self.rounds;
        if rounds.stage != Stage::Due {
            return;
        }
        (rounds.stage, rounds.cancelled) = (Stage::Ordered, Arc::default());
        rounds.announcement.get_or_insert(Instant::now() + PATIENCE);
        let first = self.documents.all().next().map(|last| last.path.clone());
        let input = RoundInput { workspace: self.workspace.clone(), first };
        _ = self.orders.send(Order { input, on_disk: rounds.on_disk.take(), cancelled: rounds.flag() });
    }

    fn begin_round(&mut self, Plan { outdated, removed, errors, left_out }: Plan, cancelled: &AtomicBool) {
        if let Some(left_out) = left_out {
            for LeftOut { path, reason } in left_out.iter().filter(|new| !self.rounds.left_out.contains(new)) {
                self.client.log(format!("{path} is not tested: {reason}"));
            }
            self.rounds.left_out = left_out;
        }
        for path in removed {
            self.results.remove(path);
        }
        for error in errors {
            self.warn_once(format!("Strict cannot test: {error}"));
        }
        if !cancelled.load(Relaxed) {
            (self.rounds.stage, self.rounds.outdated) = (Stage::Planned, outdated);
        }
    }

    fn take_errors(&mut self, path: PathBuf, errors: Vec<Remark>, cancelled: &AtomicBool) {
        if !cancelled.load(Relaxed) && !self.rounds.is_current(&path) {
            self.rounds.checked.insert(path, errors);
        }
    }

    fn take_result(&mut self, path: PathBuf, result: Arc<FileResult>, cancelled: &AtomicBool) {
        if !cancelled.load(Relaxed) {
            self.rounds.outdated.remove(&path);
            self.rounds.checked.remove(&path);
        }
        self.results.put(path, result);
    }

    fn finish_round(&mut self, cancelled: &AtomicBool) {
        if !cancelled.load(Relaxed) {
            (self.rounds.stage, self.rounds.announcement) = (Stage::Finished, None);
            (self.rounds.outdated, self.rounds.checked) = Default::default();
            if take(&mut self.rounds.owes_lenses) {
                self.refresh_lenses();
            }
        }
    }

    pub fn warn_once(&mut self, message: String) {
        if self.rounds.errors.insert(message.clone()) {
            self.client.warn(message);
        }
    }
}

/// The work of the testing thread.
fn serve(events: Events, orders: Receiver<Order<RoundInput>>) {
    let for_watcher = events.clone();
    let watcher = DiskWatcher::new(move |paths, interests| {
        let is_read = paths.is_empty() || paths.iter().any(|path| interests.is_read(path));
        for_watcher.post(move |server| {
            // An open document's text stands in for its file, so saving it changes nothing.
            let is_covered = |path: &PathBuf| server.documents.at(path).is_some();
            if server.rounds.stage != Stage::Unwanted && (is_read || !paths.iter().all(is_covered)) {
                server.note_disk_change(paths);
            }
        });
    });
    let mut watch_loop = WatchLoop { watcher, orders };
    let mut watched = WatchedWorkspace { tests: LiveTests::default(), first: None, events };
    while let Some(order) = watch_loop.next_order() {
        let cancelled = Arc::clone(&order.cancelled);
        if let Err(fault) = guarded(|| watch_loop.round(&mut watched, order)) {
            // No result is vouched for until the next change, which starts from nothing.
            watched.tests = LiveTests::default();
            watched.events.post(move |server| {
                server.warn_once(fault);
                server.results.remove_all();
                server.finish_round(&cancelled);
            });
        }
    }
}

struct WatchedWorkspace {
    tests: LiveTests,
    first: Option<PathBuf>,
    events: Events,
}

impl Watched for WatchedWorkspace {
    type Input = RoundInput;
    /// The results reach the server one by one, so only the round's flag is left for the end.
    type Verdict = Arc<AtomicBool>;
    type Error = Infallible;

    fn begin(&mut self, RoundInput { workspace, first }: RoundInput) -> Result<(), Infallible> {
        self.tests.follow(workspace);
        self.first = first;
        Ok(())
    }

    fn rescan(&mut self) {
        self.tests.rescan();
    }

    fn is_about_to_scan(&self) -> bool {
        self.tests.is_about_to_scan()
    }

    fn watch(&mut self, watcher: &mut DiskWatcher) -> Result<bool, Infallible> {
        let Some(interests) = self.tests.new_interests() else { return Ok(false) };
        Ok(watcher.follow(interests).unwrap_or_else(|error| {
            self.events.post(move |server| server.warn_once(format!("Strict may miss changes on disk: {error}")));
            false
        }))
    }

    fn test(&mut self, cancelled: &Arc<AtomicBool>) -> Option<Arc<AtomicBool>> {
        let (plan, flag, events) = (self.tests.plan(), Arc::clone(cancelled), &self.events);
        events.post(move |server| server.begin_round(plan, &flag));
        let on_checked = |path: &Path, errors: Vec<Remark>| {
            let (path, flag) = (path.to_owned(), Arc::clone(cancelled));
            events.post(move |server| server.take_errors(path, errors, &flag));
        };
        let on_result = |path: &Path, result: &Arc<FileResult>| {
            let (path, result, flag) = (path.to_owned(), Arc::clone(result), Arc::clone(cancelled));
            events.post(move |server| server.take_result(path, result, &flag));
        };
        let has_finished = self.tests.run(self.first.as_deref(), cancelled, &on_checked, &on_result);
        has_finished.then(|| Arc::clone(cancelled))
    }

    fn show(&mut self, cancelled: Arc<AtomicBool>, is_final: bool) -> Result<(), Infallible> {
        if is_final {
            self.events.post(move |server| server.finish_round(&cancelled));
        }
        Ok(())
    }
}
