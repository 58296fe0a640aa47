//! Memory that holds code. It is never writable and executable at once.

use std::io;

pub(super) struct Executable {
    start: *mut u8,
    size: usize,
}

// SAFETY: the memory is never written after `new`.
unsafe impl Send for Executable {}
// SAFETY: as above.
unsafe impl Sync for Executable {}

impl Executable {
    pub fn new(code: &[u8]) -> io::Result<Executable> {
        let size = code.len().max(1);
        let memory = Executable { start: system::map(size).ok_or_else(io::Error::last_os_error)?, size };
        // SAFETY: the memory is fresh, writable and large enough.
        let is_sealed = unsafe {
            memory.start.copy_from_nonoverlapping(code.as_ptr(), code.len());
            system::seal(memory.start, size)
        };
        if is_sealed { Ok(memory) } else { Err(io::Error::last_os_error()) }
    }

    pub fn address(&self, offset: u32) -> usize {
        self.start as usize + offset as usize
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: a machine borrows its program, so none is running this code.
        unsafe { system::unmap(self.start, self.size) }
    }
}

#[cfg(unix)]
mod system {
    const READ: i32 = 1;
    const WRITE: i32 = 2;
    const EXECUTE: i32 = 4;
    const PRIVATE: i32 = 2;
    const ANONYMOUS: i32 = if cfg!(any(target_os = "linux", target_os = "android")) { 0x20 } else { 0x1000 };

    unsafe extern "C" {
        fn mmap(hint: *mut u8, size: usize, protection: i32, flags: i32, file: i32, offset: isize) -> *mut u8;
        fn mprotect(start: *mut u8, size: usize, protection: i32) -> i32;
        fn munmap(start: *mut u8, size: usize) -> i32;
        #[cfg(all(target_arch = "aarch64", target_vendor = "apple"))]
        fn sys_icache_invalidate(start: *mut u8, size: usize);
        #[cfg(all(target_arch = "aarch64", not(target_vendor = "apple")))]
        fn __clear_cache(start: *mut u8, end: *mut u8);
    }

    pub fn map(size: usize) -> Option<*mut u8> {
        // SAFETY: a fresh anonymous mapping touches nothing that exists.
        let start = unsafe { mmap(std::ptr::null_mut(), size, READ | WRITE, PRIVATE | ANONYMOUS, -1, 0) };
        (start as isize != -1).then_some(start)
    }

    pub unsafe fn seal(start: *mut u8, size: usize) -> bool {
        // SAFETY: the range is one that `map` gave.
        unsafe {
            #[cfg(all(target_arch = "aarch64", target_vendor = "apple"))]
            sys_icache_invalidate(start, size);
            #[cfg(all(target_arch = "aarch64", not(target_vendor = "apple")))]
            __clear_cache(start, start.add(size));
            mprotect(start, size, READ | EXECUTE) == 0
        }
    }

    pub unsafe fn unmap(start: *mut u8, size: usize) {
        // SAFETY: the range is one that `map` gave.
        unsafe { munmap(start, size) };
    }
}

#[cfg(windows)]
mod system {
    const COMMIT_AND_RESERVE: u32 = 0x3000;
    const RELEASE: u32 = 0x8000;
    const READ_AND_WRITE: u32 = 0x04;
    const READ_AND_EXECUTE: u32 = 0x20;
    const THIS_PROCESS: isize = -1;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn VirtualAlloc(hint: *mut u8, size: usize, kind: u32, protection: u32) -> *mut u8;
        fn VirtualProtect(start: *mut u8, size: usize, protection: u32, old: *mut u32) -> i32;
        fn VirtualFree(start: *mut u8, size: usize, kind: u32) -> i32;
        fn FlushInstructionCache(process: isize, start: *const u8, size: usize) -> i32;
    }

    pub fn map(size: usize) -> Option<*mut u8> {
        // SAFETY: a fresh allocation touches nothing that exists.
        let start = unsafe { VirtualAlloc(std::ptr::null_mut(), size, COMMIT_AND_RESERVE, READ_AND_WRITE) };
        (!start.is_null()).then_some(start)
    }

    pub unsafe fn seal(start: *mut u8, size: usize) -> bool {
        // SAFETY: the range is one that `map` gave.
        unsafe {
            VirtualProtect(start, size, READ_AND_EXECUTE, &mut 0) != 0
                && FlushInstructionCache(THIS_PROCESS, start, size) != 0
        }
    }

    pub unsafe fn unmap(start: *mut u8, _size: usize) {
        // SAFETY: the range is one that `map` gave.
        unsafe { VirtualFree(start, 0, RELEASE) };
    }
}

#[cfg(not(any(unix, windows)))]
mod system {
    pub fn map(_size: usize) -> Option<*mut u8> {
        None
    }

    pub unsafe fn seal(_start: *mut u8, _size: usize) -> bool {
        false
    }

    pub unsafe fn unmap(_start: *mut u8, _size: usize) {}
}
