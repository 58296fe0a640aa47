//! Waits until a pipe can be read. Windows has no call that waits for that, so this asks again and again.

use std::os::windows::io::AsRawHandle;
use std::ptr::null_mut;
use std::time::{Duration, Instant};
use std::{io, thread};

use windows_sys::Win32::System::Pipes::PeekNamedPipe;

const FIRST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(5);

/// Whether input has arrived within the time. Also true at the end of a pipe, and for a file.
pub(crate) fn wait_for_input(stream: &impl AsRawHandle, time: Duration) -> io::Result<bool> {
    let started = Instant::now();
    let mut pause = FIRST_PAUSE;
    while would_wait(stream) {
        let left = time.saturating_sub(started.elapsed());
        if left.is_zero() {
            return Ok(false);
        }
        thread::sleep(pause.min(left));
        pause = LONGEST_PAUSE.min(pause * 2);
    }
    Ok(true)
}

/// Whatever makes the question fail is for the next read to report.
fn would_wait(stream: &impl AsRawHandle) -> bool {
    let mut waiting = 0;
    // SAFETY: the handle is open, and only the count is written.
    let is_pipe = unsafe { PeekNamedPipe(stream.as_raw_handle(), null_mut(), 0, null_mut(), &mut waiting, null_mut()) };
    is_pipe != 0 && waiting == 0
}
