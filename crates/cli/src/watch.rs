//! `strict watch`: tests a folder again after each change, and keeps the latest verdict on the screen.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use strict_project::{DiskChange, Engine, Interests, Update};

use crate::arguments::{Format, Testing};
use crate::commands::{self, Outcome};
use crate::output::{Printable, Stream, screen};

/// One save can be several changes: a backup, a write and a rename.
const QUIET: Duration = Duration::from_millis(10);
/// A run that ends sooner replaces the last verdict without a word in between.
const PATIENCE: Duration = Duration::from_millis(200);

pub fn watch(folder: &Path, testing: &Testing) -> Outcome {
    if folder.is_file() {
        return Err(format!("`{}` is a file, and `watch` takes a folder", folder.display()).into());
    }
    let is_screen = testing.format == Format::Text && Stream::Output.is_capable_terminal();
    let mut engine = Engine::new(folder, commands::options(testing, None));
    let mut disk = Disk::new()?;
    // The verdict on the screen, while it still has to be confirmed.
    let mut unconfirmed = None;
    loop {
        disk.follow(engine.interests()?)?;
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
        let has_new_interests = disk.follow(engine.interests()?)?;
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
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    interests: Arc<Mutex<Interests>>,
    has_changed: Arc<AtomicBool>,
    /// The paths of each change that matters.
    changes: Receiver<Vec<PathBuf>>,
}

impl Disk {
    fn new() -> Result<Disk, String> {
        let (interests, has_changed) = (Arc::<Mutex<Interests>>::default(), Arc::<AtomicBool>::default());
        let (sender, changes) = mpsc::channel();
        let (wanted, flag) = (Arc::clone(&interests), Arc::clone(&has_changed));
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let wanted = wanted.lock().expect("nothing panics while it holds the interests");
            // After an error, anything may have changed.
            if event.as_ref().map_or(true, |event| matters(event, &wanted)) {
                flag.store(true, Relaxed);
                _ = sender.send(event.map(|event| event.paths).unwrap_or_default());
            }
        });
        let watcher = watcher.map_err(|error| format!("cannot watch for changes: {error}"))?;
        Ok(Disk { watcher, watched: BTreeSet::new(), interests, has_changed, changes })
    }

    /// Says whether the interests are other than before.
    fn follow(&mut self, interests: Interests) -> Result<bool, String> {
        let folders = interests.folders.clone();
        let mut known = self.interests.lock().expect("nothing panics while it holds the interests");
        let are_new = *known != interests;
        *known = interests;
        drop(known);
        for gone in self.watched.difference(&folders) {
            _ = self.watcher.unwatch(gone);
        }
        for new in folders.difference(&self.watched) {
            match self.watcher.watch(new, RecursiveMode::NonRecursive) {
                // A folder that has gone again, or that cannot be read, offers no files.
                Err(error) if new.read_dir().is_ok() => {
                    return Err(format!("cannot watch `{}`: {error}", new.display()));
                }
                _ => {}
            }
        }
        self.watched = folders;
        Ok(are_new)
    }

    fn wait_for_change(&mut self) {
        let mut change = self.changes.recv().ok();
        while let Some(paths) = change {
            // A folder that was replaced needs a new watch, and so do those in it.
            for path in paths {
                let replaced = self.watched.extract_if(path.clone().., |folder| folder.starts_with(&path));
                replaced.for_each(|folder| _ = self.watcher.unwatch(&folder));
            }
            self.has_changed.store(false, Relaxed);
            change = self.changes.recv_timeout(QUIET).ok();
        }
    }
}

fn matters(event: &Event, interests: &Interests) -> bool {
    let change = match event.kind {
        EventKind::Access(_) => return false,
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => DiskChange::Written,
        _ => DiskChange::Moved,
    };
    event.need_rescan() || event.paths.iter().any(|path| interests.concern(path, change))
}
