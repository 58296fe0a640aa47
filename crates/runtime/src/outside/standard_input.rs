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
    Ok(BUFFERED.load(Ordering::Relaxed) > 0 || terminal::wait_for_input(time)?)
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

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod terminal {
    use std::ffi::c_int;
    use std::io;
    use std::time::Duration;

    const STANDARD_INPUT: c_int = 0;
    /// `TCSANOW`, which keeps what was typed.
    const AT_ONCE: c_int = 0;
    const SIGTSTP: c_int = if cfg!(target_os = "linux") { 20 } else { 18 };
    /// Ctrl-C, Ctrl-\ and Ctrl-Z, with `SIGINT`, `SIGQUIT` and `SIGTSTP`.
    const SIGNAL_KEYS: [(u8, c_int); 3] = [(3, 2), (28, 3), (26, SIGTSTP)];
    const SIG_IGN: usize = 1;

    #[cfg(target_os = "linux")]
    type Flags = u32;
    #[cfg(target_os = "macos")]
    type Flags = u64;
    /// Room for a `termios`, which takes 60 bytes on Linux and 72 on macOS.
    type Settings = [Flags; 32];
    /// The position of `c_oflag`.
    const OUTPUT_FLAGS: usize = 1;
    /// Room for a `struct sigaction`, which starts with the handler.
    type Action = [usize; 40];

    // SAFETY: these are the C library's signatures, and each reference is valid for all that the function touches.
    unsafe extern "C" {
        safe fn tcgetattr(descriptor: c_int, settings: &mut Settings) -> c_int;
        safe fn tcsetattr(descriptor: c_int, when: c_int, settings: &Settings) -> c_int;
        safe fn cfmakeraw(settings: &mut Settings);
        safe fn tcgetpgrp(descriptor: c_int) -> c_int;
        safe fn killpg(group: c_int, signal: c_int) -> c_int;
        safe fn raise(signal: c_int) -> c_int;
        #[allow(clashing_extern_declarations)]
        fn sigaction(signal: c_int, action: &Action, old: &mut Action) -> c_int;
    }

    /// The terminal is raw only during `read`, so however the program ends later, it leaves nothing to restore.
    /// Gives nothing if the program was suspended and now goes on.
    pub fn key_unechoed(read: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<Option<Vec<u8>>> {
        let mut usual = Settings::default();
        if tcgetattr(STANDARD_INPUT, &mut usual) != 0 {
            return read().map(Some);
        }
        let mut raw = usual;
        cfmakeraw(&mut raw);
        // The rest of a pipeline may print meanwhile, and its lines must still start at the left.
        raw[OUTPUT_FLAGS] = usual[OUTPUT_FLAGS];
        tcsetattr(STANDARD_INPUT, AT_ONCE, &raw);
        let key = read();
        tcsetattr(STANDARD_INPUT, AT_ONCE, &usual);
        let key = key?;
        let Some(&(_, signal)) = SIGNAL_KEYS.iter().find(|(byte, _)| key == [*byte]) else { return Ok(Some(key)) };
        signal_foreground(signal);
        Ok((signal != SIGTSTP).then(Vec::new))
    }

    /// Does what the terminal would have done: signals all of the pipeline or script that is in the foreground.
    fn signal_foreground(signal: c_int) {
        let group = tcgetpgrp(STANDARD_INPUT);
        if group > 0 {
            // Another thread could take our share of the signal, while this one went on and made the terminal raw
            // again. So that share is ignored, and this thread raises its own.
            let (mut ignore, mut usual): (Action, Action) = ([0; _], [0; _]);
            ignore[0] = SIG_IGN;
            // SAFETY: one action has no handler, and the other is the system's own.
            unsafe {
                sigaction(signal, &ignore, &mut usual);
                killpg(group, signal);
                sigaction(signal, &usual, &mut ignore);
            }
        }
        raise(signal);
    }

    pub fn wait_for_input(time: Duration) -> io::Result<bool> {
        crate::outside::poll::wait_for_input(&io::stdin(), time)
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod terminal {
    use std::io;

    pub fn key_unechoed(read: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<Option<Vec<u8>>> {
        read().map(Some)
    }

    pub fn wait_for_input(_: std::time::Duration) -> io::Result<bool> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "single keys can be read only on Linux and macOS"))
    }
}
