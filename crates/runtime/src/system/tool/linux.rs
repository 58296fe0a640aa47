//! The table of processes on Linux.

use std::fs;

pub(super) fn processes() -> Vec<u32> {
    // Seen from another namespace of process ids, the numbers there would mean other processes.
    let is_ours = fs::read_link("/proc/self").is_ok_and(|own| own.as_os_str() == &*std::process::id().to_string());
    let entries = fs::read_dir("/proc").ok().filter(|_| is_ours).into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect()
}

pub(super) fn parent_of(process: u32) -> Option<u32> {
    // The fields are the id, the name in brackets, the state and the parent. A name may hold any bytes.
    let status = fs::read(format!("/proc/{process}/stat")).ok()?;
    let after_name = status.rsplit(|&byte| byte == b')').next()?;
    str::from_utf8(after_name).ok()?.split_ascii_whitespace().nth(1)?.parse().ok()
}

/// Each variable ends in a zero.
pub(super) fn environment_of(process: u32) -> Vec<u8> {
    fs::read(format!("/proc/{process}/environ")).unwrap_or_default()
}
