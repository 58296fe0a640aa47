//! Advice to the system about pages: large ones for a program's data, and none for a compiler that has done its work.
//!
//! Memory behaves the same whether or not the advice is followed.

pub(crate) const LARGE_PAGE: usize = 2 * 1024 * 1024;

#[cfg(target_os = "linux")]
unsafe extern "C" {
    fn madvise(start: *mut u8, size: usize, advice: i32) -> i32;
}

/// Large pages spare a program with much data most of its page faults.
pub(crate) fn prefer_large_pages(start: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    if size >= LARGE_PAGE {
        const PAGE: usize = 4096;
        const ADVISE_LARGE_PAGES: i32 = 14;
        // With the whole of its first page, a block that has a mapping of its own can still be moved as one.
        let before = start as usize % PAGE;
        // SAFETY: this advice changes no content and no permission.
        unsafe { madvise(start.wrapping_sub(before), before + size, ADVISE_LARGE_PAGES) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, size);
}

/// For the end of a phase: hands back freed memory, and the pages of the executable that were read so far.
/// Those that are needed again come back from the system's cache of the file.
pub fn shed_idle_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(kept: usize) -> i32;
        }
        malloc_trim(0);
    }
    #[cfg(target_os = "linux")]
    {
        const ADVISE_NOT_NEEDED: i32 = 4;
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        for range in unwritten_ranges(&maps, shed_idle_pages as *const () as usize) {
            // SAFETY: these pages were never written, so the file gives the same content again.
            unsafe { madvise(range.start as *mut u8, range.len(), ADVISE_NOT_NEEDED) };
        }
    }
}

/// The read-only mappings of the file that holds some code, up to that of the code. Those after it may have been
/// relocated before they were protected.
#[cfg(target_os = "linux")]
fn unwritten_ranges(maps: &str, code: usize) -> Vec<std::ops::Range<usize>> {
    let mappings = maps.lines().filter_map(|line| {
        let mut columns = line.split_ascii_whitespace();
        let (start, end) = columns.next()?.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        Some((range, columns.next()?, columns.nth(2)?))
    });
    let Some((_, _, file)) = mappings.clone().find(|(range, _, inode)| range.contains(&code) && *inode != "0") else {
        return Vec::new();
    };
    let own = mappings.filter(|(_, _, inode)| *inode == file);
    let unwritten = own.take_while(|(range, permissions, _)| range.start <= code && !permissions.contains('w'));
    unwritten.map(|(range, ..)| range).collect()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    const MAPS: &str = "\
1000-2000 r--p 00000000 08:01 77 /usr/lib/other.so
3000-4000 r--p 00000000 08:01 42 /usr/bin/strict
4000-8000 r-xp 00001000 08:01 42 /usr/bin/strict
8000-9000 r--p 00005000 08:01 42 /usr/bin/strict
9000-a000 rw-p 00006000 08:01 42 /usr/bin/strict
b000-c000 r-xp 00000000 00:00 0
";

    #[test]
    fn relocated_data_and_other_files_keep_their_pages() {
        assert_eq!(unwritten_ranges(MAPS, 0x4321), [0x3000..0x4000, 0x4000..0x8000]);
    }

    #[test]
    fn code_that_was_unpacked_into_memory_keeps_its_pages() {
        assert_eq!(unwritten_ranges(MAPS, 0xb123), []);
    }
}
