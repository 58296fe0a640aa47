//! Waits until a stream can be read, which the standard library cannot.

use std::io;
use std::os::fd::AsFd;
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
        match poll(&mut [PollFd::new(stream, PollFlags::IN)], Some(&timeout)) {
            Ok(1..) => return Ok(true),
            Ok(0) if started.elapsed() >= time => return Ok(false),
            Ok(0) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
