//! `strict watch`: tests a folder again after each change, and keeps the latest verdict on the screen.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use strict_ide::{DiskWatcher, Engine, Update};
use strict_project::{PathError, UsageError};

use crate::arguments::{Format, Testing};
use crate::commands::{self, Outcome};
use crate::output::{self, Printable, Stream, screen};

/// One save can be several changes: a backup, a write and a rename.
const QUIET: Duration = Duration::from_millis(10);
/// A run that ends sooner replaces the last verdict without a word in between.
const PATIENCE: Duration = Duration::from_millis(200);
/// How often a folder that has gone is looked for.
const RETRY: Duration = Duration::from_millis(200);

pub fn watch(folder: &Path, testing: &Testing) -> Outcome {
    if folder.is_file() {
        return Err(format!("`{}` is a file, and `watch` takes a folder", folder.display()).into());
    }
    let mut engine = Engine::new(folder, commands::options(testing, None));
    // A folder that is missing from the start is a mistake.
    engine.interests()?;
    let current = env::current_dir()?;
    loop {
        match follow(&mut engine, folder, &current, testing) {
            Err(error) if error.is::<UsageError>() => {
                output::print_error(&format!("Waiting for the folder: {}\n", Printable(&error.to_string())));
            }
            ended => return ended,
        }
        while enter(&current).and_then(|()| engine.interests()).is_err() {
            thread::sleep(RETRY);
        }
    }
}

/// A process stays in its current folder when that is moved or deleted, while we want whatever has its path.
fn enter(current: &Path) -> Result<(), UsageError> {
    env::set_current_dir(current).map_err(|error| PathError::Unreadable(current.into(), error).into())
}

/// Goes on until nobody reads the output, or the folder cannot be reached, which is a `UsageError`.
fn follow(engine: &mut Engine, folder: &Path, current: &Path, testing: &Testing) -> Outcome {
    let is_screen = testing.format == Format::Text && Stream::Output.is_capable_terminal();
    let mut disk = Disk::new();
    // The verdict on the screen, while it still has to be confirmed.
    let mut unconfirmed = None;
    loop {
        enter(current)?;
        disk.watcher.follow(engine.interests()?)?;
        let started = Instant::now();
        engine.rescan();
        let mut update = || engine.update(Update { cancelled: Some(&disk.has_changed), ..Update::default() });
        let updated = if is_screen { screen::showing_work_after(PATIENCE, update) } else { update() };
        let verdict = updated
            .as_ref()
            .ok()
            .and_then(|report| report.as_ref().map(|report| (report.counts.passed, report.counts.faults())));
        let confirming = unconfirmed.take();
        let page = match updated {
            Ok(_) if confirming.is_some() && confirming == verdict => None,
            Ok(report) => report.map(|report| commands::render(&report, testing, started)),
            Err(error) => Some(format!("error: {}\n", Printable(&error.to_string()))),
        };
        let has_new_interests = disk.watcher.follow(engine.interests()?)?;
        if let Some(page) = page {
            let page = if is_screen { screen::fitted(&page, folder) } else { page };
            let mut output = io::stdout().lock();
            if output.write_all(page.as_bytes()).and_then(|()| output.flush()).is_err() {
                return Ok(0);
            }
        }
        // A file that a test has just read for the first time may have changed before it was watched.
        if has_new_interests && confirming.is_none() && verdict.is_some() && !disk.has_changed.load(Relaxed) {
            unconfirmed = verdict;
        } else {
            disk.wait_for_change();
        }
    }
}

struct Disk {
    watcher: DiskWatcher,
    has_changed: Arc<AtomicBool>,
    /// The paths of each change that matters.
    changes: Receiver<Vec<PathBuf>>,
}

impl Disk {
    fn new() -> Disk {
        let (has_changed, (sender, changes)) = (Arc::<AtomicBool>::default(), mpsc::channel());
        let flag = Arc::clone(&has_changed);
        let watcher = DiskWatcher::new(move |paths, _| {
            flag.store(true, Relaxed);
            _ = sender.send(paths);
        });
        Disk { watcher, has_changed, changes }
    }

    fn wait_for_change(&mut self) {
        let mut change = self.changes.recv().ok();
        while let Some(paths) = change {
            paths.iter().for_each(|path| self.watcher.renew(path));
            self.has_changed.store(false, Relaxed);
            change = self.changes.recv_timeout(QUIET).ok();
        }
    }
}
