//! The other threads, and how they reach the server.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::{io, thread};

use strict_ide::live::STACK_BYTES;

use crate::server::Server;

/// Something for the server's own thread to do.
pub type Event = Box<dyn FnOnce(&mut Server) + Send>;

#[derive(Clone)]
pub struct Events(pub Sender<Event>);

impl Events {
    pub fn post(&self, event: impl FnOnce(&mut Server) + Send + 'static) {
        // Without a server the process is about to end.
        _ = self.0.send(Box::new(event));
    }
}

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work).map(drop)
}

/// Gives a panic's message as the error. The default hook has written it to standard error too.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|cause| {
        let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
        format!("Strict itself failed, please report this: {}", message.unwrap_or("a panic"))
    })
}

/// A thread that does one job after the other.
pub struct Worker(Sender<Box<dyn FnOnce() + Send>>);

impl Worker {
    pub fn new(name: &str) -> io::Result<Worker> {
        let (sender, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        spawn(name, move || jobs.into_iter().for_each(|job| _ = guarded(job)))?;
        Ok(Worker(sender))
    }

    pub fn add(&self, job: impl FnOnce() + Send + 'static) {
        _ = self.0.send(Box::new(job));
    }
}
