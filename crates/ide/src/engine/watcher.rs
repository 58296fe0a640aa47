//! Watches the folders of some `Interests`, and tells of the changes that concern them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecursiveMode};
use strict_workspace::default_file_system;

use crate::engine::interests::{DiskChange, Interests};
use crate::engine::watches::Watches;

pub struct DiskWatcher {
    watcher: Watches,
    watched: BTreeSet<PathBuf>,
    interests: Arc<Mutex<Interests>>,
}

impl DiskWatcher {
    /// `on_change` is called on a thread of the watcher's. Without paths, anything may have changed.
    pub fn new(on_change: impl Fn(Vec<PathBuf>, &Interests) + Send + Sync + 'static) -> DiskWatcher {
        let interests = Arc::<Mutex<Interests>>::default();
        let wanted = Arc::clone(&interests);
        let watcher = Watches::new(move |event: notify::Result<Event>| {
            let wanted = wanted.lock().expect("nothing panics while it holds the interests");
            let paths = event.map_or(Some(Vec::new()), |event| concerned(event, &wanted));
            if let Some(paths) = paths {
                on_change(paths, &wanted);
            }
        });
        DiskWatcher { watcher, watched: BTreeSet::new(), interests }
    }

    /// Says whether the interests are other than before.
    pub fn follow(&mut self, interests: Interests) -> Result<bool, String> {
        let folders = interests.folders.clone();
        let mut known = self.interests.lock().expect("nothing panics while it holds the interests");
        let are_new = *known != interests;
        *known = interests;
        drop(known);
        for gone in self.watched.extract_if(.., |folder| !folders.contains(folder)) {
            _ = self.watcher.unwatch(&gone);
        }
        for new in folders.into_iter().filter(|folder| self.watched.insert(folder.clone())) {
            match self.watcher.watch(&new, RecursiveMode::NonRecursive) {
                // A folder that has gone again, or that cannot be read, offers no files.
                Err(error) if default_file_system().list(&new).is_ok() => {
                    return Err(format!("cannot watch `{}`: {error}", new.display()));
                }
                _ => {}
            }
        }
        Ok(are_new)
    }

    /// A folder that was replaced needs a new watch, and so do those in it. The next `follow` sets them.
    pub(crate) fn renew(&mut self, changed: &Path) {
        for replaced in self.watched.extract_if(changed.to_owned().., |folder| folder.starts_with(changed)) {
            _ = self.watcher.unwatch(&replaced);
        }
    }
}

fn concerned(mut event: Event, interests: &Interests) -> Option<Vec<PathBuf>> {
    let change = match event.kind {
        EventKind::Access(_) => return None,
        _ if event.need_rescan() => return Some(Vec::new()),
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => DiskChange::Written,
        _ => DiskChange::Moved,
    };
    event.paths.retain(|path| interests.concern(path, change));
    (!event.paths.is_empty()).then_some(event.paths)
}
