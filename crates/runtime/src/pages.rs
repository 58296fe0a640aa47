//! Asks the system for large pages, which spare a program with much data most of its page faults.

pub(crate) const LARGE_PAGE: usize = 2 * 1024 * 1024;

/// Only advice: memory behaves the same whether or not it is followed.
pub(crate) fn prefer_large_pages(start: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    if size >= LARGE_PAGE {
        const PAGE: usize = 4096;
        const ADVISE_LARGE_PAGES: i32 = 14;
        unsafe extern "C" {
            fn madvise(start: *mut u8, size: usize, advice: i32) -> i32;
        }
        // With the whole of its first page, a block that has a mapping of its own can still be moved as one.
        let before = start as usize % PAGE;
        // SAFETY: this advice changes no content and no permission.
        unsafe { madvise(start.wrapping_sub(before), before + size, ADVISE_LARGE_PAGES) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (start, size);
}
