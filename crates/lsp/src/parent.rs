//! Ends the server with the editor's process. A crashed editor's other children may keep the server's input open.

use std::thread;
use std::time::Duration;

use strict_runtime::process::has_ended;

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
