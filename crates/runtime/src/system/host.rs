//! The real outside world.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crate::outside::host::{
    Change, DirectoryEntry, EntryKind, Failure, Host, HostResult, Input, Lock, Metadata, ProcessOutput,
};
use crate::paths::{is_impossible_name, shown, with_slashes};
use crate::system::files::append::append_to_file;
use crate::system::files::delete::{Obstacle, delete_directory, delete_file};
use crate::system::files::rename::move_file;
use crate::system::files::replace::{replace_file, write_through};
use crate::system::lock::try_lock;
use crate::system::{process, standard_input, tool};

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
        _ if is_missing(error) => missing,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => "AccessDenied",
        ErrorKind::AlreadyExists => "AlreadyExists",
        ErrorKind::IsADirectory => "NotAFile",
        ErrorKind::DirectoryNotEmpty => "DirectoryNotEmpty",
        ErrorKind::OutOfMemory => Failure::TOO_LARGE,
        _ => return Failure::new("InputOutputFailed", format!("{subject}: {error}")),
    };
    Failure::new(name, subject)
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) || is_impossible_name(error)
}

/// For an operation on a file. Where Linux says that a folder is in its place, Windows and macOS just deny access.
fn on_file<T>(path: &Path, result: io::Result<T>) -> io::Result<T> {
    let is_denied = |error: &io::Error| !cfg!(target_os = "linux") && error.kind() == ErrorKind::PermissionDenied;
    result.map_err(|error| if is_denied(&error) && path.is_dir() { ErrorKind::IsADirectory.into() } else { error })
}

/// Without `.` and a final separator.
fn plain_text(path: &Path, subject: &str) -> HostResult<String> {
    exact_text(with_slashes(&path.components().collect::<PathBuf>()).into(), subject)
}

fn undeleted(obstacle: Obstacle, path: &str) -> Failure {
    match obstacle {
        Obstacle::Refused(reason) => Failure::new("AccessDenied", format!("{path}: {reason}")),
        Obstacle::System(error, None) => failure(&error, "DirectoryNotFound", path),
        Obstacle::System(error, Some(within)) => {
            failure(&error, "DirectoryNotFound", &shown(&Path::new(path).join(within)))
        }
    }
}

fn read_at_most(source: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take((most as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > most { Err(ErrorKind::OutOfMemory.into()) } else { Ok(bytes) }
}

/// `subject` says what the system's text is.
fn exact_text(text: OsString, subject: &str) -> HostResult<String> {
    text.into_string().map_err(|_| Failure::new("InvalidEncoding", format!("{subject} is not UTF-8")))
}

fn unix_seconds(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH).map_or_else(|before| -before.duration().as_secs_f64(), |after| after.as_secs_f64())
}

fn entry_kind(is_directory: bool) -> EntryKind {
    if is_directory { EntryKind::Directory } else { EntryKind::File }
}

impl Host for SystemHost {
    fn read_file(&mut self, path: &str, most: usize) -> HostResult<Vec<u8>> {
        let place = self.resolve(path);
        let bytes = on_file(&place, File::open(&place)).and_then(|file| read_at_most(file, most));
        bytes.map_err(|error| failure(&error, "FileNotFound", path))
    }

    fn metadata(&mut self, path: &str) -> HostResult<Option<Metadata>> {
        #[cfg(windows)]
        if super::windows::files::is_device(&self.resolve(path)) {
            return Ok(Some(Metadata { kind: EntryKind::File, length: 0, modified: 0.0 }));
        }
        let found = fs::metadata(self.resolve(path)).and_then(|found| {
            let modified = unix_seconds(found.modified()?);
            Ok(Metadata { kind: entry_kind(found.is_dir()), length: found.len(), modified })
        });
        match found {
            Ok(metadata) => Ok(Some(metadata)),
            Err(error) if is_missing(&error) => Ok(None),
            Err(error) => Err(failure(&error, "FileNotFound", path)),
        }
    }

    fn list_directory(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let kind = entry.file_type()?;
            let kind = entry_kind(kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()));
            Ok(DirectoryEntry { name: entry.file_name(), kind })
        };
        let entries = fs::read_dir(self.resolve(path)).and_then(|entries| entries.map(describe).collect());
        entries.map_err(|error| failure(&error, "DirectoryNotFound", path))
    }

    fn current_directory(&mut self) -> HostResult<String> {
        let folder =
            std::path::absolute(self.resolve(".")).map_err(|error| failure(&error, "DirectoryNotFound", "."))?;
        plain_text(&folder, "the path of the current folder")
    }

    fn temporary_directory(&mut self) -> HostResult<String> {
        plain_text(&std::env::temp_dir(), "the path of the temporary folder")
    }

    fn variable(&mut self, name: &str) -> HostResult<Option<String>> {
        std::env::var_os(name).map(|value| exact_text(value, &format!("the variable {name}"))).transpose()
    }

    fn now(&mut self) -> HostResult<f64> {
        Ok(unix_seconds(SystemTime::now()))
    }

    fn elapsed(&mut self) -> HostResult<f64> {
        Ok(self.started.elapsed().as_secs_f64())
    }

    fn random_seed(&mut self) -> u64 {
        RandomState::new().hash_one(())
    }

    fn change(&mut self, path: &str, change: Change) -> HostResult<()> {
        let place = self.resolve(path);
        let (result, missing, subject) = match change {
            Change::Write(bytes) => (on_file(&place, replace_file(&place, bytes)), "DirectoryNotFound", path),
            Change::Append(bytes) => (on_file(&place, append_to_file(&place, bytes)), "DirectoryNotFound", path),
            Change::Rename(target) => {
                place.symlink_metadata().map_err(|error| failure(&error, "FileNotFound", path))?;
                let new_place = self.resolve(target);
                (on_file(&new_place, move_file(&place, &new_place)), "DirectoryNotFound", target)
            }
            Change::DeleteFile => (on_file(&place, delete_file(&place)), "FileNotFound", path),
            Change::CreateDirectory if path.is_empty() => (Err(ErrorKind::NotFound.into()), "DirectoryNotFound", path),
            Change::CreateDirectory => (fs::create_dir_all(place), "DirectoryNotFound", path),
            Change::DeleteDirectory => {
                return delete_directory(&place, self.folder.as_deref()).map_err(|obstacle| undeleted(obstacle, path));
            }
        };
        result.map_err(|error| failure(&error, missing, subject))
    }

    fn lock(&mut self, path: &str) -> HostResult<Option<Lock>> {
        let held = try_lock(&self.resolve(path)).map_err(|error| failure(&error, "DirectoryNotFound", path))?;
        Ok(held.map(|held| Box::new(held) as Lock))
    }

    /// Only the folder is resolved, as the file may have been deleted.
    fn lock_key(&mut self, path: &str) -> Option<PathBuf> {
        let path = std::path::absolute(self.resolve(path)).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    }

    fn locate_directory(&mut self, path: &str) -> HostResult<String> {
        if self.metadata(path)?.is_none_or(|found| found.kind != EntryKind::Directory) {
            return Err(Failure::new("DirectoryNotFound", path));
        }
        SystemHost::in_folder(self.resolve(path)).current_directory()
    }

    fn run_tool(
        &mut self,
        name: &str,
        arguments: &[String],
        folder: Option<&str>,
        time: Duration,
        most: usize,
    ) -> HostResult<ProcessOutput> {
        if let Some(folder) = folder {
            return SystemHost::in_folder(folder).run_tool(name, arguments, None, time, most);
        }
        let is_path = Path::new(name).components().nth(1).is_some();
        let absolute = is_path.then(|| std::path::absolute(self.resolve(name)).ok()).flatten();
        let mut command = Command::new(absolute.unwrap_or_else(|| name.into()));
        command.args(arguments);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        tool::run(command, time, most).map_err(|error| match error.kind() {
            ErrorKind::TimedOut => Failure::new("ProcessTimedOut", format!("{name} after {} s", time.as_secs_f64())),
            _ => failure(&error, "ToolNotFound", name),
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
        write_through(io::stdout().lock(), bytes).map_err(|error| match error.kind() {
            _ if process::is_closed_pipe(&error) => Failure::new(Failure::OUTPUT_CLOSED, ""),
            _ => failure(&error, "InputOutputFailed", "standard output"),
        })
    }

    fn output_is_terminal(&mut self) -> bool {
        let is_terminal = io::stdout().is_terminal();
        if is_terminal {
            process::enable_escapes(&io::stdout());
        }
        is_terminal
    }

    fn write_complaint(&mut self, bytes: &[u8]) -> HostResult<()> {
        // Unlike a reader of the output, one of the errors that goes away has not got all that it wanted.
        write_through(io::stderr().lock(), bytes)
            .map_err(|error| failure(&error, "InputOutputFailed", "standard error"))
    }

    fn input_is_terminal(&mut self) -> bool {
        io::stdin().is_terminal()
    }
}
