//! Has the system tell of changes in folders, and polls those for which it cannot.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, Event, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};
use strict_workspace::default_file_system;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

type Handler = Arc<dyn Fn(notify::Result<Event>) + Send + Sync>;

pub(super) struct Watches {
    /// Absent if the system has no such service, or the user has used up their share of it.
    system: Option<RecommendedWatcher>,
    /// Started when the first folder needs it.
    poller: Option<PollWatcher>,
    handler: Handler,
}

impl Watches {
    pub fn new(handler: impl Fn(notify::Result<Event>) + Send + Sync + 'static) -> Watches {
        let handler: Handler = Arc::new(handler);
        let for_system = Arc::clone(&handler);
        Watches { system: notify::recommended_watcher(move |event| for_system(event)).ok(), poller: None, handler }
    }

    pub fn watch(&mut self, folder: &Path, mode: RecursiveMode) -> notify::Result<()> {
        if self.system.as_mut().is_some_and(|system| system.watch(folder, mode).is_ok()) {
            return Ok(());
        }
        // A folder that is gone or closed needs no poller.
        _ = default_file_system().list(folder)?;
        let poller = match &mut self.poller {
            Some(poller) => poller,
            None => self.poller.insert(start_poller(Arc::clone(&self.handler))?),
        };
        poller.watch(folder, mode)
    }

    pub fn unwatch(&mut self, folder: &Path) -> notify::Result<()> {
        if self.poller.as_mut().is_some_and(|poller| poller.unwatch(folder).is_ok()) {
            return Ok(());
        }
        self.system.as_mut().map_or(Ok(()), |system| system.unwatch(folder))
    }
}

fn start_poller(handler: Handler) -> notify::Result<PollWatcher> {
    // An entry that cannot be read gives its error again on every round. One that has gone is an event too.
    let without_errors = move |event: notify::Result<Event>| {
        if event.is_ok() {
            handler(event);
        }
    };
    PollWatcher::new(without_errors, Config::default().with_poll_interval(POLL_INTERVAL).with_follow_symlinks(false))
}
