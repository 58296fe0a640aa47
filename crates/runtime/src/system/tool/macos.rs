//! The table of processes on macOS.

use std::mem;
use std::ptr::null_mut;

/// Process ids stay below this.
const MOST_PROCESSES: usize = 100_000;

pub(super) fn processes() -> Vec<u32> {
    let mut ids = vec![0u32; MOST_PROCESSES];
    // SAFETY: the buffer has as many bytes as the call is told.
    let count = unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&*ids) as i32) };
    ids.truncate(count.try_into().unwrap_or(0));
    ids
}

pub(super) fn parent_of(process: u32) -> Option<u32> {
    let size = size_of::<libc::proc_bsdinfo>() as i32;
    // SAFETY: the structure holds only numbers, and has as many bytes as the call is told.
    unsafe {
        let mut found: libc::proc_bsdinfo = mem::zeroed();
        let filled =
            libc::proc_pidinfo(process.cast_signed(), libc::PROC_PIDTBSDINFO, 0, (&raw mut found).cast(), size);
        (filled == size).then_some(found.pbi_ppid)
    }
}

/// Each variable ends in a zero. The arguments come before them, in the same form.
pub(super) fn environment_of(process: u32) -> Vec<u8> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, process.cast_signed()];
    // SAFETY: the call only gives a size.
    let mut size = usize::try_from(unsafe { libc::sysconf(libc::_SC_ARG_MAX) }).unwrap_or(0);
    let mut bytes = vec![0; size];
    // SAFETY: the name has three parts, and the buffer as many bytes as the call is told.
    let status = unsafe { libc::sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &mut size, null_mut(), 0) };
    bytes.truncate(if status == 0 { size } else { 0 });
    bytes
}
