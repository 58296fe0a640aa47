//! How much memory the machine can give. Linux grants any allocation and kills the process later, so we must ask.

#[cfg(target_os = "linux")]
use std::{fs::read_to_string, path::Path};

/// The bytes that a program may still take, leaving a quarter for everything else.
pub(crate) fn usable_memory() -> Option<usize> {
    free_memory().map(|bytes| bytes / 4 * 3)
}

#[cfg(windows)]
fn free_memory() -> Option<usize> {
    use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the structure states its own size.
    let is_known = unsafe { GlobalMemoryStatusEx(&mut status) } != 0;
    status.ullAvailPhys.min(status.ullAvailPageFile).try_into().ok().filter(|_| is_known)
}

/// macOS keeps hardly any memory free, and makes room by compressing. So all that is installed counts.
#[cfg(target_vendor = "apple")]
fn free_memory() -> Option<usize> {
    // SAFETY: these calls only give numbers.
    let [pages, size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    usize::try_from(pages).ok()?.checked_mul(size.try_into().ok()?)
}

#[cfg(target_os = "linux")]
fn free_memory() -> Option<usize> {
    let free = read_to_string("/proc/meminfo").ok().and_then(|table| {
        let line = table.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
        line.trim().strip_suffix(" kB")?.parse::<usize>().ok()?.checked_mul(1024)
    });
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limit = group_limit(Path::new("/sys/fs/cgroup"), &groups);
    limit.into_iter().chain(free).min()
}

#[cfg(not(any(windows, target_vendor = "apple", target_os = "linux")))]
fn free_memory() -> Option<usize> {
    None
}

/// The lowest limit of the process's control group and its ancestors. `groups` has lines of `id:controllers:path`.
#[cfg(target_os = "linux")]
fn group_limit(mounted: &Path, groups: &str) -> Option<usize> {
    let mut limits = Vec::new();
    for line in groups.lines() {
        let Some((controllers, group)) = line.split_once(':').and_then(|(_, rest)| rest.split_once(':')) else {
            continue;
        };
        let (top, file) = match controllers {
            "" => (mounted.to_path_buf(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (mounted.join(controllers), "memory.limit_in_bytes")
            }
            _ => continue,
        };
        // A container may have its own group mounted as the top, so that the start of the path is missing.
        let mut parts = Path::new(group.trim_start_matches('/')).components();
        while !top.join(parts.as_path()).is_dir() && parts.next().is_some() {}
        for folder in parts.as_path().ancestors() {
            let limit = read_to_string(top.join(folder).join(file)).unwrap_or_default();
            limits.extend(limit.trim().parse::<usize>());
        }
    }
    limits.into_iter().min()
}

/// The lower of `ulimit -v` and `ulimit -d`, in bytes. Both count a stack in full, however little of it is used.
#[cfg(target_os = "linux")]
pub(crate) fn address_space_limit() -> Option<usize> {
    use rustix::process::{Resource, getrlimit};
    let limits = [Resource::Data, Resource::As].map(|resource| getrlimit(resource).current);
    limits.into_iter().flatten().min()?.try_into().ok()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn address_space_limit() -> Option<usize> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;

    use super::*;

    fn limit_among(files: &[(&str, &str)], groups: &str) -> Option<usize> {
        let top = tempfile::tempdir().unwrap();
        for (path, content) in files {
            let path = top.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        group_limit(top.path(), groups)
    }

    #[test]
    fn the_lowest_limit_on_the_way_to_the_own_group_counts() {
        let files = [
            ("a/memory.max", "500\n"),
            ("a/b/memory.max", "max\n"),
            ("a/b/c/memory.max", "900\n"),
            ("z/memory.max", "7\n"),
        ];
        assert_eq!(limit_among(&files, "0::/a/b/c\n"), Some(500));
        assert_eq!(limit_among(&files, "0::/z\n"), Some(7));
        assert_eq!(limit_among(&files, "0::/\n"), None);
    }

    #[test]
    fn the_first_version_has_a_tree_for_memory() {
        let files = [("memory/memory.limit_in_bytes", "800\n"), ("memory/job/memory.limit_in_bytes", "300\n")];
        assert_eq!(limit_among(&files, "5:cpu,cpuacct:/other\n4:memory:/job\n0::/\n"), Some(300));
    }

    #[test]
    fn a_container_sees_only_the_end_of_its_path() {
        let files = [("memory.max", "800\n"), ("job/memory.max", "300\n")];
        assert_eq!(limit_among(&files, "0::/docker/1f3a\n"), Some(800));
        assert_eq!(limit_among(&files, "0::/docker/1f3a/job\n"), Some(300));
    }
}
