//! Watches the folders of some `Interests`, and tells of the changes that concern them. It polls the folders
//! of which the system cannot tell.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};
use strict_workspace::default_file_system;

use crate::engine::interests::{DiskChange, Interests};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Whether one watch takes a folder with all below it. Windows cannot rename a folder while another in it has a watch of
/// its own, and macOS starts all its watches anew for each one that is added.
const WATCHES_TREES: bool = cfg!(any(windows, target_os = "macos"));

type Handler = Arc<dyn Fn(notify::Result<Event>) + Send + Sync>;

pub struct DiskWatcher {
    /// Absent if the system has no such service, or the user has used up their share of it.
    system: Option<RecommendedWatcher>,
    /// Started when the first folder needs it.
    poller: Option<PollWatcher>,
    handler: Handler,
    watched: BTreeSet<PathBuf>,
    interests: Arc<Mutex<Interests>>,
}

impl DiskWatcher {
    /// `on_change` is called on a thread of the watcher's. Without paths, anything may have changed.
    pub fn new(on_change: impl Fn(Vec<PathBuf>, &Interests) + Send + Sync + 'static) -> DiskWatcher {
        let interests = Arc::<Mutex<Interests>>::default();
        let wanted = Arc::clone(&interests);
        let handler = Arc::new(move |event: notify::Result<Event>| {
            let wanted = wanted.lock().expect("nothing panics while it holds the interests");
            let paths = event.map_or(Some(Vec::new()), |event| concerned(event, &wanted));
            if let Some(paths) = paths {
                on_change(paths, &wanted);
            }
        });
        let for_system = Arc::clone(&handler);
        let system = notify::recommended_watcher(move |event| for_system(event)).ok();
        DiskWatcher { system, poller: None, handler, watched: BTreeSet::new(), interests }
    }

    /// Says whether the interests are other than before.
    pub fn follow(&mut self, interests: Interests) -> Result<bool, String> {
        let folders = if WATCHES_TREES { outermost(&interests.folders) } else { interests.folders.clone() };
        let mut known = self.interests.lock().expect("nothing panics while it holds the interests");
        let are_new = *known != interests;
        *known = interests;
        drop(known);
        for gone in &self.watched - &folders {
            self.unwatch(&gone);
        }
        for new in &folders - &self.watched {
            self.watch(&new).map_err(|error| format!("cannot watch `{}`: {error}", new.display()))?;
        }
        Ok(are_new)
    }

    fn watch(&mut self, folder: &Path) -> notify::Result<()> {
        self.watched.insert(folder.into());
        let mode = if WATCHES_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        let is_watched = self.system.as_mut().is_some_and(|system| system.watch(folder, mode).is_ok());
        // A folder that has gone again, or that cannot be read, offers no files.
        let is_gone = || default_file_system().list(folder).is_err();
        if is_watched || is_gone() {
            return Ok(());
        }
        let poller = match &mut self.poller {
            Some(poller) => poller,
            None => self.poller.insert(start_poller(Arc::clone(&self.handler))?),
        };
        poller.watch(folder, mode).or_else(|error| if is_gone() { Ok(()) } else { Err(error) })
    }

    fn unwatch(&mut self, folder: &Path) {
        self.watched.remove(folder);
        let was_polled = self.poller.as_mut().is_some_and(|poller| poller.unwatch(folder).is_ok());
        if !was_polled && let Some(system) = &mut self.system {
            _ = system.unwatch(folder);
        }
    }

    /// A folder that was replaced needs a new watch, and so do those in it. The next `follow` sets them.
    pub(crate) fn renew(&mut self, changed: &Path) {
        let inside = self.watched.range(changed.to_owned()..).take_while(|folder| folder.starts_with(changed));
        for replaced in Vec::from_iter(inside.cloned()) {
            self.unwatch(&replaced);
        }
    }
}

fn outermost(folders: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let is_inner = |folder: &&PathBuf| folder.ancestors().skip(1).any(|around| folders.contains(around));
    folders.iter().filter(|folder| !is_inner(folder)).cloned().collect()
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

fn concerned(mut event: Event, interests: &Interests) -> Option<Vec<PathBuf>> {
    let change = match event.kind {
        EventKind::Access(_) => return None,
        _ if event.need_rescan() => return Some(Vec::new()),
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => DiskChange::Written,
        // Windows tells no more of a write.
        EventKind::Modify(ModifyKind::Any) if cfg!(windows) => DiskChange::Written,
        _ => DiskChange::Moved,
    };
    let is_followed = |path: &Path| path.ancestors().take(2).any(|folder| interests.folders.contains(folder));
    event.paths.retain(|path| (!WATCHES_TREES || is_followed(path)) && interests.concern(path, change));
    (!event.paths.is_empty()).then_some(event.paths)
}
