//! How a program meets its process: arguments, last words and exit code, alike in `strict` and in an executable.

use std::ffi::OsString;
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use crate::error::ErrorReport;
use crate::runtime::Stop;

pub const FAILURE: u8 = 1;
pub const WRONG_USAGE: u8 = 2;

/// The arguments as texts, or a complaint about the first that is none.
pub fn text_arguments(arguments: &[OsString]) -> Result<Vec<String>, String> {
    let as_text = |argument: &OsString| {
        argument.to_str().map(String::from).ok_or_else(|| format!("the argument `{}` is not UTF-8", argument.display()))
    };
    arguments.iter().map(as_text).collect()
}

/// For the number that `Run` ended in.
pub fn exit_code(result: f64) -> u8 {
    let code = result as u8;
    if f64::from(code) == result { code } else { FAILURE }
}

/// Prints the error that ended a program, and gives the exit code.
pub fn report_error(error: &ErrorReport) -> u8 {
    print_error(&format!("{error}\n"));
    FAILURE
}

/// Prints why a program was stopped, and gives the exit code. A reader that has gone away is no error.
pub fn report_stop(reason: Stop) -> u8 {
    if reason == Stop::OutputClosed {
        return 0;
    }
    print_error(&format!("Error: {}\n", reason.name()));
    FAILURE
}

/// Prints why no work could start, and gives the exit code.
pub fn report_wrong_usage(complaint: &str) -> u8 {
    print_error(&format!("error: {}\n", Printable(complaint)));
    WRONG_USAGE
}

pub fn print_error(text: &str) {
    // There is nowhere left to report a failure of this stream.
    _ = io::stderr().write_all(text.as_bytes());
}

/// Whether a terminal on the stream obeys escape sequences. The console of Windows first has to be asked to.
#[cfg(windows)]
pub fn enable_escapes(stream: &impl std::os::windows::io::AsRawHandle) -> bool {
    super::windows::console::enable_escapes(stream)
}

#[cfg(unix)]
pub fn enable_escapes(_stream: &impl std::os::fd::AsFd) -> bool {
    true
}

/// Whether a write has failed because nobody reads any more.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || (cfg!(windows) && error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED))
}

/// Whether no process has this id any more.
pub fn has_ended(id: i32) -> bool {
    #[cfg(unix)]
    return rustix::process::Pid::from_raw(id.max(0))
        .is_some_and(|process| rustix::process::test_kill_process(process) == Err(rustix::io::Errno::SRCH));
    #[cfg(windows)]
    return id > 0 && super::windows::processes::has_ended(id.cast_unsigned());
}

/// A user's text on one line, with the characters that would steer a terminal written as escapes.
pub struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let steers = |character: char| character.is_control() && character != '\t';
        if !self.0.contains(steers) {
            return out.write_str(self.0);
        }
        self.0.chars().try_for_each(|character| match steers(character) {
            true => write!(out, "{}", character.escape_default()),
            false => out.write_char(character),
        })
    }
}
