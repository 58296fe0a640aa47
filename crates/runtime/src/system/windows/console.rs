//! Makes the console behave as a terminal does: it obeys escape sequences, and sends them for keys.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{WAIT_OBJECT_0, WAIT_TIMEOUT};
use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, INPUT_RECORD, KEY_EVENT, KEY_EVENT_RECORD, ReadConsoleInputW,
    SetConsoleMode,
};
use windows_sys::Win32::System::Threading::WaitForSingleObject;

use super::check;

/// Windows counts the time in milliseconds of 32 bits.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);
/// The code of the key that stands for Alt. A character that is typed by its number comes when that is let go.
const ALT: u16 = 0x12;

fn mode(stream: &impl AsRawHandle) -> Option<u32> {
    let mut mode = 0;
    // SAFETY: any handle may be asked.
    check(unsafe { GetConsoleMode(stream.as_raw_handle(), &mut mode) }).ok().map(|()| mode)
}

pub(crate) fn is_console(stream: &impl AsRawHandle) -> bool {
    mode(stream).is_some()
}

/// False only for a console that is too old for them. A terminal such as Git Bash's is a pipe, and needs nothing.
pub(crate) fn enable_escapes(stream: &impl AsRawHandle) -> bool {
    // SAFETY: the handle is a console's.
    let enable = |mode| unsafe { SetConsoleMode(stream.as_raw_handle(), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) };
    mode(stream).is_none_or(|mode| enable(mode) != 0)
}

/// The bytes that a terminal sends for the next key, or none after the time. Events are not echoed, and the console
/// still handles Ctrl-C, so there is no mode to restore.
pub(crate) fn read_key(time: Duration) -> io::Result<Vec<u8>> {
    let started = Instant::now();
    let mut units = Vec::new();
    while let Some(key) = next_key(started, if units.is_empty() { time } else { LONGEST_WAIT })? {
        // SAFETY: a wide call fills in the wide character.
        let unit = unsafe { key.uChar.UnicodeChar };
        let is_pressed = key.bKeyDown != 0;
        if unit != 0 && (is_pressed || key.wVirtualKeyCode == ALT) {
            units.push(unit);
            let is_first_half = units.len() == 1 && (0xd800..0xdc00).contains(&unit);
            if !is_first_half {
                break;
            }
        } else if is_pressed && let Some(sequence) = sequence_of(key.wVirtualKeyCode) {
            return Ok(format!("\x1b{sequence}").into());
        }
    }
    Ok(String::from_utf16_lossy(&units).into())
}

/// Passes over the events of the mouse and the window.
fn next_key(started: Instant, time: Duration) -> io::Result<Option<KEY_EVENT_RECORD>> {
    let console = io::stdin().as_raw_handle();
    loop {
        let left = time.saturating_sub(started.elapsed()).min(LONGEST_WAIT);
        // SAFETY: the handle is open.
        match unsafe { WaitForSingleObject(console, left.as_micros().div_ceil(1000) as u32) } {
            WAIT_OBJECT_0 => {}
            WAIT_TIMEOUT if started.elapsed() >= time => return Ok(None),
            WAIT_TIMEOUT => continue,
            _ => return Err(io::Error::last_os_error()),
        }
        let (mut event, mut count) = (INPUT_RECORD::default(), 0);
        // SAFETY: there is room for one event.
        check(unsafe { ReadConsoleInputW(console, &mut event, 1, &mut count) })?;
        if count == 1 && u32::from(event.EventType) == KEY_EVENT {
            // SAFETY: the type says which kind of event it is.
            return Ok(Some(unsafe { event.Event.KeyEvent }));
        }
    }
}

/// What xterm sends after Escape, by the virtual key code.
fn sequence_of(code: u16) -> Option<&'static str> {
    // From Page Up: Page Down, End, Home, Left, Up, Right and Down.
    const MOVES: [&str; 8] = ["[5~", "[6~", "[F", "[H", "[D", "[A", "[C", "[B"];
    const FUNCTIONS: [&str; 12] =
        ["OP", "OQ", "OR", "OS", "[15~", "[17~", "[18~", "[19~", "[20~", "[21~", "[23~", "[24~"];
    match usize::from(code) {
        code @ 0x21..=0x28 => Some(MOVES[code - 0x21]),
        // Insert and Delete.
        0x2d => Some("[2~"),
        0x2e => Some("[3~"),
        code @ 0x70..=0x7b => Some(FUNCTIONS[code - 0x70]),
        _ => None,
    }
}
