//! Ends the server with the editor's process. A crashed editor's other children may keep the server's input open.

use std::thread;
use std::time::Duration;

use crate::server::Server;
use crate::threads;

const INTERVAL: Duration = Duration::from_millis(500);

impl Server {
    pub fn exit_with(&mut self, process: i32) {
        let events = self.events.clone();
        let started = threads::spawn("parent", move || {
            thread::sleep(INTERVAL);
            while !has_ended(process) {
                thread::sleep(INTERVAL);
            }
            events.post(Server::exit);
        });
        if let Err(error) = started {
            self.client.log(format!("cannot follow the editor's process: {error}"));
        }
    }
}

#[cfg(unix)]
fn has_ended(process: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    Pid::from_raw(process.max(0)).is_some_and(|process| test_kill_process(process) == Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn has_ended(_: i32) -> bool {
    false
}
