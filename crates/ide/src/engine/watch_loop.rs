//! The loop behind `strict watch` and the language server: wait for an order, watch the disk, test, and confirm.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use crate::engine::watcher::DiskWatcher;

/// One save can be several changes: a backup, a write and a rename.
const QUIET: Duration = Duration::from_millis(10);
/// Folders that never stop changing must not keep the tests from running.
const MOST_WALKS: usize = 4;

/// Asks for a round of tests.
pub struct Order<Input> {
    pub input: Input,
    /// What has changed on disk, if anything has. Without paths, anything may have.
    pub on_disk: Option<Vec<PathBuf>>,
    /// Whoever sends the next order sets this.
    pub cancelled: Arc<AtomicBool>,
}

/// What a front door keeps tested.
pub trait Watched {
    type Input;
    type Verdict;
    /// Ends a round at once.
    type Error;

    fn begin(&mut self, input: Self::Input) -> Result<(), Self::Error>;

    /// Has the next `test` read the sources again.
    fn rescan(&mut self);

    fn is_about_to_scan(&self) -> bool;

    /// Has the watcher follow all that the results rest on, and says whether any of that is new.
    fn watch(&mut self, watcher: &mut DiskWatcher) -> Result<bool, Self::Error>;

    /// Nothing if it was cancelled.
    fn test(&mut self, cancelled: &Arc<AtomicBool>) -> Option<Self::Verdict>;

    /// A verdict that is not final is followed by another `test`.
    fn show(&mut self, verdict: Self::Verdict, is_final: bool) -> Result<(), Self::Error>;
}

pub struct WatchLoop<Input> {
    pub watcher: DiskWatcher,
    pub orders: Receiver<Order<Input>>,
}

impl<Input> WatchLoop<Input> {
    /// Waits for an order, and for the disk to be quiet. Gives the last order, with the changes of all.
    pub fn next_order(&self) -> Option<Order<Input>> {
        let mut order = self.orders.recv().ok()?;
        let mut changed: Option<Vec<PathBuf>> = None;
        loop {
            let patience = if order.on_disk.is_some() { QUIET } else { Duration::ZERO };
            if let Some(paths) = order.on_disk.take() {
                changed.get_or_insert_default().extend(paths);
            }
            match self.orders.recv_timeout(patience) {
                Ok(later) => order = later,
                Err(_) => return Some(Order { on_disk: changed, ..order }),
            }
        }
    }

    pub fn round<W: Watched<Input = Input>>(&mut self, watched: &mut W, order: Order<Input>) -> Result<(), W::Error> {
        if let Some(paths) = &order.on_disk {
            for path in paths {
                self.watcher.renew(path);
            }
            watched.rescan();
        }
        watched.begin(order.input)?;
        let mut is_confirming = false;
        loop {
            self.watch_before_reading(watched)?;
            let Some(verdict) = watched.test(&order.cancelled) else { return Ok(()) };
            // A file that a test has just read for the first time may have changed before it was watched.
            let is_final = !watched.watch(&mut self.watcher)? || is_confirming;
            watched.show(verdict, is_final)?;
            if is_final {
                return Ok(());
            }
            watched.rescan();
            is_confirming = true;
        }
    }

    /// The watches come first, so that no change slips in between reading and watching.
    fn watch_before_reading<W: Watched>(&mut self, watched: &mut W) -> Result<(), W::Error> {
        for _ in 0..MOST_WALKS {
            if !watched.is_about_to_scan() || !watched.watch(&mut self.watcher)? {
                break;
            }
            // A new folder may have got sub-folders between the walk and its watch.
            watched.rescan();
        }
        Ok(())
    }
}
