//! Reads the process's standard input: all of it, a line, or a key as soon as it is pressed.

use std::io::{self, BufRead, ErrorKind, Read, StdinLock};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::outside::host::Input;

const ESCAPE: u8 = 27;
/// No terminal sends a longer sequence for a key.
const LONGEST_KEY: usize = 32;
/// The bytes of one key arrive together. An Escape that nothing follows within this time is the key of that name.
const GAP_WITHIN_KEY: Duration = Duration::from_millis(25);

/// How many bytes wait in the buffer of `io::stdin`, where the system cannot see them.
static BUFFERED: AtomicUsize = AtomicUsize::new(0);

/// A key past the end of the input is `UnexpectedEof`, and more than `most` bytes are `OutOfMemory`.
pub(crate) fn read(amount: Input, most: usize) -> io::Result<Vec<u8>> {
    let mut input = Counted(io::stdin().lock()).take((most as u64).saturating_add(1));
    let mut bytes = Vec::new();
    match amount {
        Input::All => _ = input.read_to_end(&mut bytes)?,
        Input::Line => _ = input.read_until(b'\n', &mut bytes)?,
        Input::Key(time) => bytes = read_key(input.get_mut(), time)?,
    }
    if bytes.len() > most { Err(ErrorKind::OutOfMemory.into()) } else { Ok(bytes) }
}

fn read_key(input: &mut Counted, time: Duration) -> io::Result<Vec<u8>> {
    #[cfg(windows)]
    if BUFFERED.load(Ordering::Relaxed) == 0 && super::windows::console::is_console(&io::stdin()) {
        return super::windows::console::read_key(time);
    }
    let started = Instant::now();
    loop {
        if let Some(key) = terminal::key_unechoed(|| input.key(time.saturating_sub(started.elapsed())))? {
            return Ok(key);
        }
    }
}

/// Keeps `BUFFERED` right.
struct Counted(StdinLock<'static>);

impl Counted {
    fn key(&mut self, time: Duration) -> io::Result<Vec<u8>> {
        if !has_arrived(time)? {
            return Ok(Vec::new());
        }
        let mut key = vec![self.peek()?.ok_or(ErrorKind::UnexpectedEof)?];
        self.consume(1);
        while key.len() < LONGEST_KEY && is_unfinished(&key) && has_arrived(GAP_WITHIN_KEY)? {
            let Some(byte) = self.peek()?.filter(|&byte| key != [ESCAPE] || matches!(byte, b'[' | b'O')) else { break };
            key.push(byte);
            self.consume(1);
        }
        Ok(key)
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.fill_buf()?.first().copied())
    }
}

fn has_arrived(time: Duration) -> io::Result<bool> {
    Ok(BUFFERED.load(Ordering::Relaxed) > 0 || super::wait_for_input(&io::stdin(), time)?)
}

/// Whether these are the first bytes of an escape sequence or of a character.
fn is_unfinished(key: &[u8]) -> bool {
    match key {
        [ESCAPE] | [ESCAPE, _] => true,
        [ESCAPE, .., last] => !(b'@'..=b'~').contains(last),
        _ => str::from_utf8(key).is_err_and(|error| error.error_len().is_none()),
    }
}

impl Read for Counted {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(target)?;
        self.consume(length);
        Ok(length)
    }
}

impl BufRead for Counted {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf().inspect(|bytes| BUFFERED.store(bytes.len(), Ordering::Relaxed))
    }

    fn consume(&mut self, amount: usize) {
        BUFFERED.fetch_sub(amount, Ordering::Relaxed);
        self.0.consume(amount);
    }
}

#[cfg(unix)]
mod terminal {
    use std::{io, mem, ptr};

    use rustix::process::{Signal, kill_process_group};
    use rustix::termios::{OptionalActions, tcgetattr, tcgetpgrp, tcsetattr};

    /// Ctrl-C, Ctrl-\ and Ctrl-Z.
    const SIGNAL_KEYS: [(u8, Signal); 3] = [(3, Signal::INT), (28, Signal::QUIT), (26, Signal::TSTP)];

    /// The terminal is raw only during `read`, so however the program ends later, it leaves nothing to restore.
    /// Gives nothing if the program was suspended and now goes on.
    pub fn key_unechoed(read: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<Option<Vec<u8>>> {
        let Ok(usual) = tcgetattr(io::stdin()) else { return read().map(Some) };
        let mut raw = usual.clone();
        raw.make_raw();
        // The rest of a pipeline may print meanwhile, and its lines must still start at the left.
        raw.output_modes = usual.output_modes;
        // `Now` keeps what was typed ahead.
        _ = tcsetattr(io::stdin(), OptionalActions::Now, &raw);
        let key = read();
        _ = tcsetattr(io::stdin(), OptionalActions::Now, &usual);
        let key = key?;
        let Some(&(_, signal)) = SIGNAL_KEYS.iter().find(|(byte, _)| key == [*byte]) else { return Ok(Some(key)) };
        signal_foreground(signal);
        Ok((signal != Signal::TSTP).then(Vec::new))
    }

    /// Does what the terminal would have done: signals all of the pipeline or script that is in the foreground.
    fn signal_foreground(signal: Signal) {
        if let Ok(group) = tcgetpgrp(io::stdin()) {
            // Another thread could take our share of the signal, while this one went on and made the terminal raw
            // again. So that share is ignored, and this thread raises its own.
            // SAFETY: zeros are a valid action. The new one has no handler, and the old one comes from the system.
            unsafe {
                let mut usual: libc::sigaction = mem::zeroed();
                let mut ignore: libc::sigaction = mem::zeroed();
                ignore.sa_sigaction = libc::SIG_IGN;
                libc::sigaction(signal.as_raw(), &ignore, &mut usual);
                _ = kill_process_group(group, signal);
                libc::sigaction(signal.as_raw(), &usual, ptr::null_mut());
            }
        }
        // SAFETY: the process must expect these signals at any time.
        unsafe { libc::raise(signal.as_raw()) };
    }
}

#[cfg(windows)]
mod terminal {
    use std::io;

    /// A pipe or a file echoes nothing.
    pub fn key_unechoed(read: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<Option<Vec<u8>>> {
        read().map(Some)
    }
}
