//! Advice to the system about pages. Memory behaves the same whether or not it is followed.

pub(crate) const LARGE_PAGE: usize = 2 * 1024 * 1024;

/// Large pages spare a program with much data most of its page faults.
#[cfg(target_os = "linux")]
pub(crate) fn prefer_large_pages(start: *mut u8, size: usize) {
    if size >= LARGE_PAGE {
        // SAFETY: the call only gives a number. On Arm it may be 4, 16 or 64 KB.
        let small_page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        // With the whole of its first page, a block that has a mapping of its own can still be moved as one.
        let before = start.addr() % small_page;
        // SAFETY: this advice changes no content and no permission.
        unsafe { libc::madvise(start.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_large_pages(_start: *mut u8, _size: usize) {}
