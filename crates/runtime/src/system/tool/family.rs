//! Ends all the processes that a tool has started.
//!
//! A process group of its own would name them at once, but the tool would then miss Ctrl-C and could not ask for a
//! password. So they are found by their parents, and orphans by a variable that they have inherited.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};

#[cfg(not(target_vendor = "apple"))]
use super::linux::{environment_of, parent_of, processes};
#[cfg(target_vendor = "apple")]
use super::macos::{environment_of, parent_of, processes};

/// A tool and all the processes that it has started.
pub(super) struct Family {
    /// The name of a variable that was given to this tool alone.
    marker: String,
}

impl Family {
    pub fn start(command: &mut Command) -> io::Result<(Child, Family)> {
        let marker = format!("STRICT_TOOL_{:016X}", RandomState::new().hash_one(()));
        Ok((command.env(&marker, "1").spawn()?, Family { marker }))
    }

    pub fn kill(&self, tool: &mut Child) {
        // The id of a process that was waited for may be another's by now.
        kill_all(matches!(tool.try_wait(), Ok(None)).then_some(tool.id()), &self.marker);
    }
}

fn kill_all(tool: Option<u32>, marker: &str) {
    let mut found = BTreeSet::new();
    let mut fresh = Vec::from_iter(tool);
    // Stopped processes start no others and keep their children, so the search comes to an end.
    loop {
        let mut has_stopped = false;
        for &process in &fresh {
            has_stopped |= send(process, Signal::STOP);
        }
        let is_first = found.is_empty();
        found.extend(fresh.drain(..));
        for process in processes().into_iter().filter(|process| !found.contains(process)) {
            if parent_of(process).is_some_and(|parent| found.contains(&parent)) || has_variable(process, marker) {
                fresh.push(process);
            }
        }
        // Processes that we may not signal could go on starting others for ever.
        if fresh.is_empty() || !(has_stopped || is_first) {
            break;
        }
    }
    for process in found.into_iter().chain(fresh) {
        send(process, Signal::KILL);
    }
}

/// Whether the signal was sent.
fn send(process: u32, signal: Signal) -> bool {
    Pid::from_raw(process.cast_signed()).is_some_and(|process| kill_process(process, signal).is_ok())
}

fn has_variable(process: u32, name: &str) -> bool {
    environment_of(process).split(|&byte| byte == 0).any(|entry| entry.starts_with(name.as_bytes()))
}
