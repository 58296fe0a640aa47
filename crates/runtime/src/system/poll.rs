//! Waits until a stream can be read, which the standard library cannot.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// Some systems count the time in milliseconds of 32 bits.
const LONGEST_POLL: Duration = Duration::from_secs(24 * 60 * 60);

/// Whether input has arrived within the time. Also true at the end of the stream.
pub(crate) fn wait_for_input(stream: &impl AsFd, time: Duration) -> io::Result<bool> {
    let started = Instant::now();
    loop {
        let left = time.saturating_sub(started.elapsed()).min(LONGEST_POLL);
        let timeout = Timespec::try_from(left).map_err(io::Error::other)?;
        match poll_once(stream.as_fd(), &timeout) {
            Ok(1..) => return Ok(true),
            Ok(0) if started.elapsed() >= time => return Ok(false),
            Ok(0) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

fn poll_once(stream: BorrowedFd, timeout: &Timespec) -> Result<usize, Errno> {
    let mut streams = [PollFd::new(&stream, PollFlags::IN)];
    let ready = poll(&mut streams, Some(timeout))?;
    // macOS cannot poll devices such as `/dev/tty`.
    #[cfg(target_vendor = "apple")]
    if streams[0].revents().contains(PollFlags::NVAL) {
        use rustix::event::{FdSetElement, fd_set_insert, fd_set_num_elements, select};
        let number = std::os::fd::AsRawFd::as_raw_fd(&stream);
        let mut set = vec![FdSetElement::default(); fd_set_num_elements(1, number + 1)];
        fd_set_insert(&mut set, number);
        // SAFETY: the descriptor is open.
        return unsafe { select(number + 1, Some(&mut set), None, None, Some(timeout)) }.map(|ready| ready as usize);
    }
    Ok(ready)
}
