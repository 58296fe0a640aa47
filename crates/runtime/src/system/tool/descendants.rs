//! Ends all the processes that a tool has started.
//!
//! A process group of its own would name them at once, but the tool would then miss Ctrl-C and could not ask for a
//! password. So they are found by their parents, and orphans by a variable that they have inherited.

use std::collections::BTreeSet;
use std::fs;

use rustix::process::{Pid, Signal, kill_process};

/// `marker` names a variable that was given to this tool alone.
pub(super) fn kill_all(tool: Option<u32>, marker: &str) {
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
        for process in processes().filter(|process| !found.contains(process)) {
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

fn processes() -> impl Iterator<Item = u32> {
    // Seen from another namespace of process ids, the numbers there would mean other processes.
    let is_ours = fs::read_link("/proc/self").is_ok_and(|own| own.as_os_str() == &*std::process::id().to_string());
    let entries = fs::read_dir("/proc").ok().filter(|_| is_ours).into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

fn parent_of(process: u32) -> Option<u32> {
    // The fields are the id, the name in brackets, the state and the parent. A name may hold any bytes.
    let status = fs::read(format!("/proc/{process}/stat")).ok()?;
    let after_name = status.rsplit(|&byte| byte == b')').next()?;
    str::from_utf8(after_name).ok()?.split_ascii_whitespace().nth(1)?.parse().ok()
}

fn has_variable(process: u32, name: &str) -> bool {
    let environment = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
    environment.split(|&byte| byte == 0).any(|entry| entry.starts_with(name.as_bytes()))
}
