//! The real outside world.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crate::outside::files::replace::replace_file;
use crate::outside::host::{
    Change, DirectoryEntry, EntryKind, Failure, Host, HostResult, Input, Metadata, ProcessOutput,
};
use crate::outside::standard_input;

pub struct SystemHost {
    /// Where relative paths start and tools run, if not in the process's own folder.
    folder: Option<PathBuf>,
    started: Instant,
    has_input: bool,
}

impl Default for SystemHost {
    fn default() -> SystemHost {
        SystemHost::new()
    }
}

impl SystemHost {
    pub fn new() -> SystemHost {
        SystemHost { folder: None, started: Instant::now(), has_input: true }
    }

    /// A host whose current folder is the given one.
    pub fn in_folder(folder: impl Into<PathBuf>) -> SystemHost {
        SystemHost { folder: Some(folder.into()), ..SystemHost::new() }
    }

    /// Programs find standard input at its end, and the process keeps what is there.
    pub fn without_input(self) -> SystemHost {
        SystemHost { has_input: false, ..self }
    }

    /// The file that a program means by a path. The empty path names none, and so can delete none.
    pub fn resolve(&self, path: &str) -> PathBuf {
        match &self.folder {
            Some(folder) if !path.is_empty() => folder.join(path),
            _ => PathBuf::from(path),
        }
    }
}

/// `missing` names the error for something that is not there.
fn failure(error: &io::Error, missing: &'static str, subject: &str) -> Failure {
    let name = match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => missing,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => "AccessDenied",
        ErrorKind::AlreadyExists => "AlreadyExists",
        ErrorKind::IsADirectory => "NotAFile",
        ErrorKind::DirectoryNotEmpty => "DirectoryNotEmpty",
        ErrorKind::OutOfMemory => Failure::TOO_LARGE,
        _ => return Failure::new("InputOutputFailed", format!("{subject}: {error}")),
    };
    Failure::new(name, subject)
}

fn read_at_most(source: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take((most as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > most { Err(ErrorKind::OutOfMemory.into()) } else { Ok(bytes) }
}

fn unix_seconds(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH).map_or_else(|before| -before.duration().as_secs_f64(), |after| after.as_secs_f64())
}

fn entry_kind(is_directory: bool) -> EntryKind {
    if is_directory { EntryKind::Directory } else { EntryKind::File }
}

impl Host for SystemHost {
    fn read_file(&mut self, path: &str, most: usize) -> HostResult<Vec<u8>> {
        let bytes = File::open(self.resolve(path)).and_then(|file| read_at_most(file, most));
        bytes.map_err(|error| failure(&error, "FileNotFound", path))
    }

    fn metadata(&mut self, path: &str) -> HostResult<Option<Metadata>> {
        let found = fs::metadata(self.resolve(path)).and_then(|found| {
            let modified = unix_seconds(found.modified()?);
            Ok(Metadata { kind: entry_kind(found.is_dir()), length: found.len(), modified })
        });
        match found {
            Ok(metadata) => Ok(Some(metadata)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(failure(&error, "FileNotFound", path)),
        }
    }

    fn list_directory(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let kind = entry.file_type()?;
            let kind = entry_kind(kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()));
            Ok(DirectoryEntry { name: entry.file_name().to_string_lossy().into_owned(), kind })
        };
        let entries = fs::read_dir(self.resolve(path)).and_then(|entries| entries.map(describe).collect());
        entries.map_err(|error| failure(&error, "DirectoryNotFound", path))
    }

    fn current_directory(&mut self) -> HostResult<String> {
        let folder =
            std::path::absolute(self.resolve(".")).map_err(|error| failure(&error, "DirectoryNotFound", "."))?;
        Ok(folder.components().collect::<PathBuf>().to_string_lossy().into_owned())
    }

    fn temporary_directory(&mut self) -> HostResult<String> {
        Ok(std::env::temp_dir().components().collect::<PathBuf>().to_string_lossy().into_owned())
    }

    fn variable(&mut self, name: &str) -> HostResult<Option<String>> {
        Ok(std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()))
    }

    fn now(&mut self) -> HostResult<f64> {
        Ok(unix_seconds(SystemTime::now()))
    }

    fn elapsed(&mut self) -> HostResult<f64> {
        Ok(self.started.elapsed().as_secs_f64())
    }

    fn change(&mut self, path: &str, change: Change) -> HostResult<()> {
        let place = self.resolve(path);
        let (result, missing, subject) = match change {
            Change::Write(bytes) => (replace_file(&place, bytes), "DirectoryNotFound", path),
            Change::Append(bytes) => {
                let file = File::options().append(true).create(true).open(place);
                (file.and_then(|mut file| file.write_all(bytes)), "DirectoryNotFound", path)
            }
            Change::Rename(target) if place.symlink_metadata().is_ok() => {
                (fs::rename(place, self.resolve(target)), "DirectoryNotFound", target)
            }
            Change::Rename(target) => (fs::rename(place, self.resolve(target)), "FileNotFound", path),
            Change::DeleteFile => (fs::remove_file(place), "FileNotFound", path),
            Change::CreateDirectory => (fs::create_dir_all(place), "DirectoryNotFound", path),
            Change::DeleteDirectory => (fs::remove_dir_all(place), "DirectoryNotFound", path),
        };
        result.map_err(|error| failure(&error, missing, subject))
    }

    fn run_tool(&mut self, name: &str, arguments: &[String], time: Duration, most: usize) -> HostResult<ProcessOutput> {
        let is_path = Path::new(name).components().nth(1).is_some();
        let absolute = is_path.then(|| std::path::absolute(self.resolve(name)).ok()).flatten();
        let mut command = Command::new(absolute.unwrap_or_else(|| name.into()));
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let mut child = command.spawn().map_err(|error| failure(&error, "ToolNotFound", name))?;
        finish(&mut child, time, most).map_err(|error| {
            _ = child.kill();
            _ = child.wait();
            match error.kind() {
                ErrorKind::TimedOut => {
                    Failure::new("ProcessTimedOut", format!("{name} after {} s", time.as_secs_f64()))
                }
                _ => failure(&error, "ToolNotFound", name),
            }
        })
    }

    fn wait(&mut self, time: Duration) -> HostResult<()> {
        thread::sleep(time);
        Ok(())
    }

    fn read_input(&mut self, amount: Input, most: usize) -> HostResult<Vec<u8>> {
        if !self.has_input {
            return if matches!(amount, Input::Key(_)) { Err(Failure::new("EndOfInput", "")) } else { Ok(Vec::new()) };
        }
        standard_input::read(amount, most).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Failure::new("EndOfInput", ""),
            _ => failure(&error, "InputOutputFailed", "standard input"),
        })
    }

    fn write_output(&mut self, bytes: &[u8]) -> HostResult<()> {
        write_to(io::stdout().lock(), "standard output", bytes)
    }

    fn output_is_terminal(&mut self) -> bool {
        io::stdout().is_terminal()
    }

    fn write_complaint(&mut self, bytes: &[u8]) -> HostResult<()> {
        write_to(io::stderr().lock(), "standard error", bytes)
    }

    fn input_is_terminal(&mut self) -> bool {
        io::stdin().is_terminal()
    }
}

fn write_to(mut stream: impl Write, name: &str, bytes: &[u8]) -> HostResult<()> {
    stream.write_all(bytes).and_then(|()| stream.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::new(Failure::OUTPUT_CLOSED, ""),
        _ => failure(&error, "InputOutputFailed", name),
    })
}

/// Reads both pipes at once, because a tool blocks when either is full.
fn finish(child: &mut Child, time: Duration, most: usize) -> io::Result<ProcessOutput> {
    let started = Instant::now();
    let time_left = || time.checked_sub(started.elapsed()).ok_or(ErrorKind::TimedOut);
    let (sender, receiver) = mpsc::channel();
    let pipes: [Box<dyn Read + Send>; 2] = [
        Box::new(child.stdout.take().ok_or(ErrorKind::BrokenPipe)?),
        Box::new(child.stderr.take().ok_or(ErrorKind::BrokenPipe)?),
    ];
    for (position, pipe) in pipes.into_iter().enumerate() {
        let sender = sender.clone();
        thread::Builder::new().spawn(move || _ = sender.send((position, read_at_most(pipe, most))))?;
    }
    let mut streams = [Vec::new(), Vec::new()];
    for _ in 0..streams.len() {
        let (position, bytes) = receiver.recv_timeout(time_left()?).map_err(|_| ErrorKind::TimedOut)?;
        streams[position] = bytes?;
    }
    let [output, error] = streams;
    let mut pause = Duration::from_micros(50);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(ProcessOutput { exit_code: exit_code(status), output, error });
        }
        thread::sleep(pause.min(time_left()?));
        pause = (pause * 2).min(Duration::from_millis(20));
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
