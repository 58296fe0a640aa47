//! A line on the terminal that shows how far a long run of tests has come.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use strict_project::Progress;

use crate::output::{CLEAR_LINE, Stream, print_error};

/// A run that ends sooner shows nothing.
const FIRST_DELAY: Duration = Duration::from_millis(300);
const REFRESH: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct ProgressLine {
    progress: Option<Arc<Progress>>,
    /// The thread that draws, which ends when the sender is dropped.
    painter: Cell<Option<(Sender<()>, JoinHandle<()>)>>,
}

impl ProgressLine {
    /// Does nothing unless standard error is a terminal.
    pub fn start() -> ProgressLine {
        if !Stream::Error.is_capable_terminal() {
            return ProgressLine::default();
        }
        let progress = Arc::new(Progress::default());
        let (sender, receiver) = mpsc::channel();
        let shared = Arc::clone(&progress);
        let painter = thread::Builder::new().spawn(move || {
            let started = Instant::now();
            let mut delay = FIRST_DELAY;
            while receiver.recv_timeout(delay) == Err(RecvTimeoutError::Timeout) {
                print_error(&format!("{CLEAR_LINE}{shared}, {:.1} s", started.elapsed().as_secs_f64()));
                delay = REFRESH;
            }
            if delay != FIRST_DELAY {
                print_error(CLEAR_LINE);
            }
        });
        ProgressLine { progress: Some(progress), painter: Cell::new(painter.ok().map(|painter| (sender, painter))) }
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.progress.as_deref()
    }

    /// Takes the line off the screen.
    pub fn finish(&self) {
        if let Some((sender, painter)) = self.painter.take() {
            drop(sender);
            _ = painter.join();
        }
    }
}
