//! The runtime's link to its host: buffered output, and the record of what a program has touched.

pub(crate) mod host;
mod place;
pub(crate) mod world;

use std::collections::BTreeSet;
use std::io::Write;

use crate::Primitive;
use crate::outside::host::{Failure, Host, HostResult};
use crate::runtime::{Failed, Outcome, Runtime, Stop};
use crate::text::Text;

const BUFFER_SIZE: usize = 32 * 1024;
/// Captured output beyond this many bytes is only counted.
const MOST_CAPTURED: usize = 1024 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    /// The host is asked when the first line is logged.
    Unknown,
    Terminal,
    Stream,
    Captured {
        lines_left_out: u64,
    },
}

pub(crate) struct Outside {
    pub host: Box<dyn Host>,
    pub touched: bool,
    unrepeatable: bool,
    /// Whether the code that was loaded can change files or run tools.
    pub has_lasting_effects: bool,
    pub has_read_input: bool,
    /// How many lines of standard input have been read.
    pub lines_read: usize,
    pub files_read: BTreeSet<String>,
    place: place::Place,
    /// The seed of `Random`, and how many numbers were drawn.
    pub random: Option<(u64, u64)>,
    /// What the sandbox said when it last refused.
    refusal: String,
    output: Vec<u8>,
    destination: Destination,
}

impl Outside {
    pub fn new(host: Box<dyn Host>) -> Outside {
        let (files_read, output) = (BTreeSet::new(), Vec::new());
        Outside {
            host,
            touched: false,
            unrepeatable: false,
            has_lasting_effects: false,
            has_read_input: false,
            lines_read: 0,
            files_read,
            place: Default::default(),
            random: None,
            refusal: String::new(),
            output,
            destination: Destination::Unknown,
        }
    }

    fn flush(&mut self) -> HostResult<()> {
        if self.output.is_empty() || matches!(self.destination, Destination::Captured { .. }) {
            return Ok(());
        }
        let result = self.host.write_output(&self.output);
        self.output.clear();
        result
    }
}

impl Drop for Outside {
    fn drop(&mut self) {
        // Whoever cares about a failure has called `flush_output`.
        _ = self.flush();
    }
}

impl Runtime {
    /// Gives back the old host, after writing the output that was meant for it.
    pub fn replace_host(&mut self, host: Box<dyn Host>) -> Box<dyn Host> {
        _ = self.outside.flush();
        if !matches!(self.outside.destination, Destination::Captured { .. }) {
            self.outside.destination = Destination::Unknown;
        }
        self.leave_place();
        std::mem::replace(&mut self.outside.host, host)
    }

    /// A back end calls this for each primitive in the code that it loads.
    #[inline]
    pub fn expect_primitive(&mut self, primitive: Primitive) {
        self.outside.has_lasting_effects |= primitive.has_lasting_effect();
    }

    /// Whether code has used the clock, the environment, `Random`, files or the log since the flag was cleared.
    pub fn touched_outside(&self) -> bool {
        self.outside.touched
    }

    pub fn set_touched_outside(&mut self, touched: bool) {
        self.outside.touched = touched;
    }

    /// Whether code has, since the last call, seen something that the contents of files do not decide: the clock,
    /// the environment, `Random`, or the paths and lines of a trace.
    pub fn take_unrepeatable(&mut self) -> bool {
        std::mem::take(&mut self.outside.unrepeatable)
    }

    /// The host's `elapsed`, for timing tests. The code does not see it, and so stays repeatable.
    pub fn host_clock(&mut self) -> f64 {
        self.outside.host.elapsed().unwrap_or_default()
    }

    pub(crate) fn mark_unrepeatable(&mut self) {
        (self.outside.touched, self.outside.unrepeatable) = (true, true);
    }

    /// The files and folders that were read since the last call, sorted. They are what `Process.FilesRead` gives.
    pub fn take_files_read(&mut self) -> Vec<String> {
        std::mem::take(&mut self.outside.files_read).into_iter().collect()
    }

    /// From now on, keeps what is logged for `take_captured_output` instead of giving it to the host.
    pub fn capture_output(&mut self) {
        _ = self.outside.flush();
        self.outside.destination = Destination::Captured { lines_left_out: 0 };
    }

    /// From now on, gives what is logged to the host again. What was captured and not taken is dropped.
    pub fn stop_capturing_output(&mut self) {
        self.take_captured_output();
        self.outside.destination = Destination::Unknown;
    }

    pub fn take_captured_output(&mut self) -> String {
        let Destination::Captured { lines_left_out } = &mut self.outside.destination else { return String::new() };
        let mut output = std::mem::take(&mut self.outside.output);
        if *lines_left_out > 0 {
            _ = writeln!(output, "... {} more lines", std::mem::take(lines_left_out));
        }
        String::from_utf8(output).unwrap_or_default()
    }

    /// Hands buffered output to the host, whatever the status, which it leaves as it is.
    pub fn flush_output(&mut self) -> HostResult<()> {
        self.outside.flush()
    }

    pub(crate) fn log(&mut self, line: Text) -> Outcome<()> {
        self.output(line, b"\n")
    }

    /// Writes a line to standard error, after all that was logged before it.
    pub(crate) fn complain(&mut self, line: Text) -> Outcome<()> {
        if matches!(self.outside.destination, Destination::Captured { .. }) {
            return self.log(line);
        }
        let line = self.utf8(&line)?.into_owned() + "\n";
        self.flush()?;
        self.ask_host(|host| host.write_complaint(line.as_bytes()))
    }

    pub(crate) fn output(&mut self, line: Text, ending: &[u8]) -> Outcome<()> {
        self.charge_characters(line.length())?;
        let outside = &mut self.outside;
        outside.touched = true;
        match &mut outside.destination {
            Destination::Unknown if outside.host.output_is_terminal() => outside.destination = Destination::Terminal,
            Destination::Unknown => outside.destination = Destination::Stream,
            Destination::Captured { lines_left_out }
                if *lines_left_out > 0 || outside.output.len() + line.length() > MOST_CAPTURED =>
            {
                *lines_left_out += 1;
                return Ok(());
            }
            _ => {}
        }
        // A long line goes out in pieces, so that the buffer stays small.
        for (position, piece) in line.content().as_bytes().chunks(BUFFER_SIZE).enumerate() {
            if position > 0 {
                self.flush()?;
            }
            self.outside.output.extend_from_slice(piece);
        }
        self.outside.output.extend_from_slice(ending);
        if self.outside.destination == Destination::Terminal || self.outside.output.len() >= BUFFER_SIZE {
            self.flush()?;
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Outcome<()> {
        match self.outside.flush() {
            Ok(()) => Ok(()),
            // Ending quietly would pass off work that was never done as a success.
            Err(failure) if failure.name == Failure::OUTPUT_CLOSED && self.outside.has_lasting_effects => {
                Err(self.raise_named("InputOutputFailed", "standard output is closed"))
            }
            Err(failure) => Err(self.fail(failure)),
        }
    }

    pub(crate) fn host(&mut self) -> &mut dyn Host {
        self.mark_unrepeatable();
        self.outside.host.as_mut()
    }

    /// Asks about a file or a folder, which the host can ask again to see whether the answer has changed.
    pub(crate) fn read_from_host<T>(&mut self, request: impl FnOnce(&mut dyn Host) -> HostResult<T>) -> Outcome<T> {
        self.outside.touched = true;
        request(self.outside.host.as_mut()).map_err(|failure| self.fail(failure))
    }

    pub(crate) fn ask_host<T>(&mut self, request: impl FnOnce(&mut dyn Host) -> HostResult<T>) -> Outcome<T> {
        request(self.host()).map_err(|failure| self.fail(failure))
    }

    /// The name of the stop that ended the last run, with its detail if it has one.
    pub fn describe_stop(&self, reason: Stop) -> String {
        match reason {
            Stop::InputOutputMustBeSlow => format!("{}: {}", reason.name(), self.outside.refusal),
            _ => reason.name().into(),
        }
    }

    fn fail(&mut self, failure: Failure) -> Failed {
        match failure.name {
            Failure::OUTPUT_CLOSED => self.stop(Stop::OutputClosed),
            Failure::TOO_LARGE if self.heap.budget().is_some() => self.stop(Stop::TestUsedTooMuchMemory),
            Failure::TOO_LARGE => self.stop(Stop::OutOfMemory),
            Failure::REFUSED => {
                self.outside.refusal = failure.detail;
                self.stop(Stop::InputOutputMustBeSlow)
            }
            name => self.raise_named(name, &failure.detail),
        }
    }
}
