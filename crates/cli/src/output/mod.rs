//! Everything that the command prints, and the streams that it prints to.

mod diagnostic;
pub mod html;
pub mod json;
pub mod junit;
pub mod lcov;
mod lines;
mod mutants;
pub mod progress;
pub mod reference;
pub mod screen;
pub mod text;

use std::env;
use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};

use anstyle::Style;
use strict_project::records::milliseconds;
pub use strict_runtime::process::{Printable, print_error};
use strict_runtime::process::{enable_escapes, is_closed_pipe};

const CLEAR_LINE: &str = "\r\x1b[K";
const FAINT: Style = Style::new().dimmed();

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
}

impl Stream {
    /// Whether this is a terminal that understands escape sequences.
    pub fn is_capable_terminal(self) -> bool {
        let is_terminal = match self {
            Stream::Output => io::stdout().is_terminal() && enable_escapes(&io::stdout()),
            Stream::Error => io::stderr().is_terminal() && enable_escapes(&io::stderr()),
        };
        is_terminal && env::var_os("TERM").is_none_or(|name| name != "dumb")
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Palette {
    Plain,
    Coloured,
}

impl Palette {
    pub fn of(stream: Stream) -> Palette {
        let is_wanted = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        if is_wanted && stream.is_capable_terminal() { Palette::Coloured } else { Palette::Plain }
    }

    fn paint(self, style: Style, text: impl Display) -> impl Display {
        let style = if self == Palette::Coloured { style } else { Style::new() };
        fmt::from_fn(move |out| write!(out, "{style}{text}{style:#}"))
    }
}

fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut out = String::new();
    write(&mut out).expect("a string takes any text");
    out
}

/// A reader that has gone away, as `head` does, is no error.
pub fn print(text: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        result => result,
    }
}
