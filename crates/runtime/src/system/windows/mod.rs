//! The calls to Windows that the standard library has no way to.

pub(crate) mod console;
pub(crate) mod files;
pub(crate) mod pipe;
pub(crate) mod processes;

use std::io;

use windows_sys::core::BOOL;

fn check(result: BOOL) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
