//! `strict watch`: tests a folder again after each change, and keeps the latest verdict on the screen.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{env, mem, thread};

use strict_ide::{DiskWatcher, Engine, Order, Update, WatchLoop, Watched};
use strict_project::{PathError, UsageError};

use crate::arguments::{Format, Testing};
use crate::commands::{self, Outcome};
use crate::output::{self, Printable, Stream, screen};

/// A run that ends sooner replaces the last verdict without a word in between.
const PATIENCE: Duration = Duration::from_millis(200);
/// How often a folder that has gone is looked for.
const RETRY: Duration = Duration::from_millis(200);

pub fn watch(folder: &Path, testing: &Testing) -> Outcome {
    if folder.is_file() {
        return Err(format!("`{}` is a file, and `watch` takes a folder", folder.display()).into());
    }
    let engine = Engine::new(folder, commands::options(testing, None));
    // A folder that is missing from the start is a mistake.
    engine.interests()?;
    let is_screen = testing.format == Format::Text && Stream::Output.is_capable_terminal();
    let mut watched = WatchedFolder { engine, folder, current: &env::current_dir()?, testing, is_screen, shown: None };
    loop {
        match follow(&mut watched) {
            Err(error) if error.is::<UsageError>() => {
                output::print_error(&format!("Waiting for the folder: {}\n", Printable(&error.to_string())));
            }
            // Nobody reads the output any more.
            Err(error) if error.is::<io::Error>() => return Ok(0),
            ended => return ended,
        }
        while watched.begin(()).is_err() || watched.engine.interests().is_err() {
            thread::sleep(RETRY);
        }
        watched.rescan();
    }
}

fn follow(watched: &mut WatchedFolder) -> Outcome {
    let (sender, orders) = mpsc::channel();
    let last_flag = Mutex::new(Arc::<AtomicBool>::default());
    let order_round = move |on_disk| {
        let cancelled = Arc::<AtomicBool>::default();
        let mut last_flag = last_flag.lock().expect("nothing panics while it holds the flag");
        mem::replace(&mut *last_flag, Arc::clone(&cancelled)).store(true, Relaxed);
        _ = sender.send(Order { input: (), on_disk, cancelled });
    };
    order_round(None);
    let mut watch_loop = WatchLoop { watcher: DiskWatcher::new(move |paths, _| order_round(Some(paths))), orders };
    while let Some(order) = watch_loop.next_order() {
        watch_loop.round(watched, order)?;
    }
    Ok(0)
}

struct WatchedFolder<'w> {
    engine: Engine,
    folder: &'w Path,
    current: &'w Path,
    testing: &'w Testing,
    is_screen: bool,
    /// What this round has shown. A run that only confirms it prints nothing.
    shown: Option<Gist>,
}

/// The numbers of passed tests and of faults, or why there are none.
type Gist = Result<(usize, usize), String>;

impl Watched for WatchedFolder<'_> {
    type Input = ();
    type Verdict = (Gist, String);
    type Error = Box<dyn Error>;

    fn begin(&mut self, (): ()) -> Result<(), Self::Error> {
        self.shown = None;
        // A process stays in its current folder when that is moved or deleted, while we want whatever has its path.
        let unreadable = |error| UsageError::from(PathError::Unreadable(self.current.into(), error));
        Ok(env::set_current_dir(self.current).map_err(unreadable)?)
    }

    fn rescan(&mut self) {
        self.engine.rescan();
    }

    fn is_about_to_scan(&self) -> bool {
        true
    }

    fn watch(&mut self, watcher: &mut DiskWatcher) -> Result<bool, Self::Error> {
        Ok(watcher.follow(self.engine.interests()?)?)
    }

    fn test(&mut self, cancelled: &Arc<AtomicBool>) -> Option<Self::Verdict> {
        let started = Instant::now();
        let mut update = || self.engine.update(Update { cancelled: Some(cancelled), ..Update::default() });
        let updated = if self.is_screen { screen::showing_work_after(PATIENCE, update) } else { update() };
        Some(match updated.transpose()? {
            Ok(report) => {
                let gist = Ok((report.counts.passed, report.counts.faults()));
                (gist, commands::render(&report, self.testing, started))
            }
            Err(error) => (Err(error.to_string()), format!("error: {}\n", Printable(&error.to_string()))),
        })
    }

    fn show(&mut self, (gist, page): Self::Verdict, _: bool) -> Result<(), Self::Error> {
        if self.shown.as_ref() == Some(&gist) {
            return Ok(());
        }
        self.shown = Some(gist);
        let page = if self.is_screen { screen::fitted(&page, self.folder) } else { page };
        let mut output = io::stdout().lock();
        output.write_all(page.as_bytes())?;
        Ok(output.flush()?)
    }
}
