//! How much memory the machine can give. Linux grants any allocation and kills the process later, so we must ask.

use std::fs::read_to_string;

/// The bytes that a program may still take, leaving a quarter for everything else. Unknown outside Linux.
pub(crate) fn usable_memory() -> Option<usize> {
    let free = read_to_string("/proc/meminfo").ok().and_then(|table| {
        let line = table.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        line.trim().strip_suffix(" kB")?.parse::<usize>().ok()?.checked_mul(1024)
    });
    let container_limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .map(|path| read_to_string(path).ok().and_then(|limit| limit.trim().parse().ok()));
    container_limits.into_iter().chain([free]).flatten().min().map(|bytes| bytes / 4 * 3)
}
