//! Runs another program and collects what it prints.

#[cfg(unix)]
mod family;
#[cfg(all(unix, not(target_vendor = "apple")))]
mod linux;
#[cfg(target_vendor = "apple")]
mod macos;

use std::io::{self, ErrorKind, Read};
#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsRawHandle as Stream;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::wait_for_input;
#[cfg(windows)]
use super::windows::processes::Family;
use crate::outside::host::ProcessOutput;
#[cfg(unix)]
use family::Family;

/// How often we look whether a tool has exited while its pipes are still open.
const LONGEST_PAUSE: Duration = Duration::from_millis(10);
const USUAL_PIPE_BYTES: usize = 64 * 1024;
/// What a process can enlarge a pipe to without privileges.
const MOST_PIPE_BYTES: usize = 1024 * 1024;

/// The tool is done when it exits, whatever it leaves running. After a failure, all that it started is ended with it.
/// Running out of time is `TimedOut`, and more than `most` bytes in a stream are `OutOfMemory`.
pub(crate) fn run(mut command: Command, time: Duration, most: usize) -> io::Result<ProcessOutput> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, family) = Family::start(&mut command)?;
    let result = finish(&mut child, time, most);
    if result.is_err() {
        family.kill(&mut child);
        _ = child.kill();
        _ = child.wait();
    }
    result
}

/// Reads both pipes at once, because a tool blocks when either is full.
fn finish(child: &mut Child, time: Duration, most: usize) -> io::Result<ProcessOutput> {
    let started = Instant::now();
    let has_exited = Arc::new(AtomicBool::new(false));
    let (sender, receiver) = mpsc::channel();
    let reader = |position| Reader { position, most, has_exited: has_exited.clone(), sender: sender.clone() };
    reader(0).start(child.stdout.take().ok_or(ErrorKind::BrokenPipe)?)?;
    reader(1).start(child.stderr.take().ok_or(ErrorKind::BrokenPipe)?)?;

    let mut streams = [None, None];
    let mut pause = Duration::from_micros(50);
    loop {
        let status = child.try_wait()?;
        has_exited.store(status.is_some(), Ordering::Release);
        if let (Some(status), [Some(output), Some(error)]) = (status, &mut streams) {
            let (output, error) = (std::mem::take(output), std::mem::take(error));
            return Ok(ProcessOutput { exit_code: exit_code(status), output, error });
        }
        if started.elapsed() >= time && status.is_none() {
            return Err(ErrorKind::TimedOut.into());
        }
        // Pipes usually close just before the exit, so the pauses start short then.
        let are_closed = streams.iter().all(Option::is_some);
        match receiver.recv_timeout(if are_closed { pause } else { LONGEST_PAUSE }) {
            Ok((position, bytes)) => streams[position] = Some(bytes?),
            Err(_) if are_closed => pause = LONGEST_PAUSE.min(pause * 2),
            Err(_) => {}
        }
    }
}

/// Collects one of a tool's streams on a thread.
struct Reader {
    position: usize,
    most: usize,
    has_exited: Arc<AtomicBool>,
    sender: mpsc::Sender<(usize, io::Result<Vec<u8>>)>,
}

impl Reader {
    fn start(self, mut pipe: impl Read + Stream + Send + 'static) -> io::Result<()> {
        let work = move || {
            let bytes = self.collect(&mut pipe);
            let is_collected = bytes.is_ok();
            _ = self.sender.send((self.position, bytes));
            // A process that the tool has left running would die of writing to a closed pipe.
            if is_collected {
                _ = io::copy(&mut pipe, &mut io::sink());
            }
        };
        thread::Builder::new().spawn(work).map(drop)
    }

    fn collect(&self, pipe: &mut (impl Read + Stream)) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut buffer = vec![0; USUAL_PIPE_BYTES];
        loop {
            // All that the tool wrote before its exit is in the pipe, and one read takes it.
            let is_last = self.has_exited.load(Ordering::Acquire);
            if is_last {
                buffer = vec![0; MOST_PIPE_BYTES];
            }
            if wait_for_input(pipe, if is_last { Duration::ZERO } else { LONGEST_PAUSE })? {
                let count = pipe.read(&mut buffer)?;
                if count == 0 {
                    return Ok(bytes);
                }
                if bytes.len() + count > self.most {
                    return Err(ErrorKind::OutOfMemory.into());
                }
                bytes.try_reserve(count)?;
                bytes.extend_from_slice(&buffer[..count]);
            }
            if is_last {
                return Ok(bytes);
            }
        }
    }
}

/// A tool that a signal ended gets the code that shells give it.
fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
