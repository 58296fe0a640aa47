//! Reads the process's standard input: all of it, a line, or a key as soon as it is pressed.

use std::io::{self, BufRead, ErrorKind, Read, StdinLock};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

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
        Input::Key(time) => bytes = terminal::key_unechoed(|| input.get_mut().key(time))?,
    }
    if bytes.len() > most { Err(ErrorKind::OutOfMemory.into()) } else { Ok(bytes) }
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
    use std::ffi::{c_int, c_short};
    use std::io::{self, ErrorKind};
    use std::time::{Duration, Instant};

    const STANDARD_INPUT: c_int = 0;
    /// `TCSANOW`, which keeps what was typed.
    const AT_ONCE: c_int = 0;
    /// `POLLIN`.
    const READABLE: c_short = 1;
    /// Ctrl-C, Ctrl-\ and Ctrl-Z, with `SIGINT`, `SIGQUIT` and `SIGTSTP`.
    const SIGNAL_KEYS: [(u8, c_int); 3] = [(3, 2), (28, 3), (26, if cfg!(target_os = "linux") { 20 } else { 18 })];

    /// Room for a `termios`, which takes 60 bytes on Linux and 72 on macOS.
    type Settings = [u64; 32];
    #[cfg(target_os = "linux")]
    type Count = std::ffi::c_ulong;
    #[cfg(target_os = "macos")]
    type Count = std::ffi::c_uint;

    #[repr(C)]
    struct Watched {
        descriptor: c_int,
        wanted: c_short,
        happened: c_short,
    }

    // SAFETY: these are the C library's signatures, and each reference is valid for all that the function touches.
    unsafe extern "C" {
        safe fn tcgetattr(descriptor: c_int, settings: &mut Settings) -> c_int;
        safe fn tcsetattr(descriptor: c_int, when: c_int, settings: &Settings) -> c_int;
        safe fn cfmakeraw(settings: &mut Settings);
        safe fn raise(signal: c_int) -> c_int;
        fn poll(watched: &mut Watched, count: Count, milliseconds: c_int) -> c_int;
    }

    /// The terminal is raw only during `read`, so however the program ends later, it leaves nothing to restore.
    pub fn key_unechoed(read: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
        let mut usual = Settings::default();
        if tcgetattr(STANDARD_INPUT, &mut usual) != 0 {
            return read();
        }
        let mut raw = usual;
        cfmakeraw(&mut raw);
        tcsetattr(STANDARD_INPUT, AT_ONCE, &raw);
        let key = read();
        tcsetattr(STANDARD_INPUT, AT_ONCE, &usual);
        let key = key?;
        let Some(&(_, signal)) = SIGNAL_KEYS.iter().find(|(byte, _)| key == [*byte]) else { return Ok(key) };
        raise(signal);
        Ok(Vec::new())
    }

    /// Also true at the end of the input.
    pub fn wait_for_input(time: Duration) -> io::Result<bool> {
        let started = Instant::now();
        loop {
            let milliseconds = time.saturating_sub(started.elapsed()).as_micros().div_ceil(1000);
            let mut watched = Watched { descriptor: STANDARD_INPUT, wanted: READABLE, happened: 0 };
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
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod terminal {
    use std::io;

    pub fn key_unechoed(read: impl FnOnce() -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
        read()
    }

    pub fn wait_for_input(_: std::time::Duration) -> io::Result<bool> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "single keys can be read only on Linux and macOS"))
    }
}
