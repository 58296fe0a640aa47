//! Waits until a stream can be read, which the standard library cannot.

use std::ffi::{c_int, c_short};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd};
use std::time::{Duration, Instant};

const POLLIN: c_short = 1;

#[cfg(target_os = "linux")]
type Count = std::ffi::c_ulong;
#[cfg(not(target_os = "linux"))]
type Count = std::ffi::c_uint;

#[repr(C)]
struct Watched {
    descriptor: c_int,
    wanted: c_short,
    happened: c_short,
}

unsafe extern "C" {
    fn poll(watched: &mut Watched, count: Count, milliseconds: c_int) -> c_int;
}

/// Whether input has arrived within the time. Also true at the end of the stream.
pub(crate) fn wait_for_input(stream: &impl AsFd, time: Duration) -> io::Result<bool> {
    let started = Instant::now();
    loop {
        let milliseconds = time.saturating_sub(started.elapsed()).as_micros().div_ceil(1000);
        let mut watched = Watched { descriptor: stream.as_fd().as_raw_fd(), wanted: POLLIN, happened: 0 };
        // SAFETY: the count is that of the entries.
        match unsafe { poll(&mut watched, 1, milliseconds.try_into().unwrap_or(c_int::MAX)) } {
            1.. => return Ok(true),
            0 if started.elapsed() >= time => return Ok(false),
            0 => {}
            _ if io::Error::last_os_error().kind() == ErrorKind::Interrupted => {}
            _ => return Err(io::Error::last_os_error()),
        }
    }
}
