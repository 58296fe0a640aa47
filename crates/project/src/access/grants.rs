//! The outside world as a hosted program sees it: only what its host has granted.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use strict_runtime::{Change, DirectoryEntry, Failure, Host, HostResult, Input, Lock, Metadata, ProcessOutput};
use strict_workspace::{default_file_system, file_system::StandardInput};

use crate::access::sandbox::Sandbox;
use crate::{PathError, UsageError};

/// What Strict code may reach outside itself. The default is nothing: each attempt is the error `AccessDenied`.
#[derive(Clone, Default)]
pub struct Grants {
    /// Absolute, and without links.
    folder: Option<(PathBuf, FileAccess)>,
    processes: bool,
    clock: bool,
    environment: bool,
    input: bool,
    output: Option<Rc<RefCell<dyn Write>>>,
    /// A denial stops the code, so that it satisfies no test.
    is_for_tests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileAccess {
    Read,
    /// Also write, rename, create and delete.
    Change,
}

impl Grants {
    /// The files in one folder and below it. Relative paths start there, and no link leads out.
    pub fn files(self, folder: impl AsRef<Path>, access: FileAccess) -> Result<Grants, UsageError> {
        // Only a folder has an entry `.`.
        let folder = folder.as_ref();
        let folder = default_file_system().real_path(&folder.join(".")).map_err(PathError::unreadable(folder))?;
        Ok(Grants { folder: Some((folder, access)), ..self })
    }

    /// Starting other programs, which can do all that the host's process can.
    pub fn processes(self) -> Grants {
        Grants { processes: true, ..self }
    }

    /// Reading the time, and waiting.
    pub fn clock(self) -> Grants {
        Grants { clock: true, ..self }
    }

    /// Environment variables, and the paths of the current and the temporary folder.
    pub fn environment(self) -> Grants {
        Grants { environment: true, ..self }
    }

    pub fn standard_input(self) -> Grants {
        Grants { input: true, ..self }
    }

    /// Where what is logged goes, errors too, by the end of each call. Without this it is dropped.
    pub fn output(self, output: impl Write + 'static) -> Grants {
        Grants { output: Some(Rc::new(RefCell::new(output))), ..self }
    }

    /// Without all that a unit test may not do.
    pub(crate) fn for_tests(&self) -> Grants {
        let folder = self.folder.clone().map(|(folder, _)| (folder, FileAccess::Read));
        Grants { folder, clock: self.clock, environment: self.environment, is_for_tests: true, ..Grants::default() }
    }

    #[doc(hidden)]
    pub fn host(&self) -> Box<dyn Host> {
        let folder = self.folder.as_ref().map(|(folder, _)| folder.as_path());
        let fs = default_file_system();
        let system = fs.host(folder, StandardInput::Inherited);
        Box::new(Granted { grants: self.clone(), fence: folder.map(|folder| Sandbox::new(fs, folder)), system })
    }
}

struct Granted {
    grants: Grants,
    fence: Option<Sandbox>,
    system: Box<dyn Host>,
}

impl Granted {
    fn system(&mut self, is_granted: bool, action: impl Display) -> HostResult<&mut Box<dyn Host>> {
        let name = if self.grants.is_for_tests { Failure::REFUSED } else { "AccessDenied" };
        let denied = || Failure::new(name, format!("the host does not let this program {action}"));
        is_granted.then_some(&mut self.system).ok_or_else(denied)
    }

    fn may_read(&self, path: &str) -> bool {
        self.fence.as_ref().is_some_and(|fence| fence.holds(path))
    }

    fn may_change(&self, path: &str) -> bool {
        let Some((folder, FileAccess::Change)) = &self.grants.folder else { return false };
        // Creating missing parents would follow a `..` that reading never gets to.
        let goes_up = Path::new(path).components().any(|step| step == Component::ParentDir);
        // Deleting and renaming act on a link itself, which may stand outside and lead inside.
        let stands_inside = Path::new(path).parent().and_then(Path::to_str).is_some_and(|parent| self.may_read(parent));
        let is_folder = default_file_system().real_path(&folder.join(path)).is_ok_and(|real| real == *folder);
        self.may_read(path) && stands_inside && !goes_up && !is_folder
    }

    fn reader(&mut self, path: &str) -> HostResult<&mut Box<dyn Host>> {
        self.system(self.may_read(path), format_args!("read {path}"))
    }
}

impl Host for Granted {
    fn read_file(&mut self, path: &str, most: usize) -> HostResult<Vec<u8>> {
        self.reader(path)?.read_file(path, most)
    }

    fn metadata(&mut self, path: &str) -> HostResult<Option<Metadata>> {
        self.reader(path)?.metadata(path)
    }

    fn list_directory(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>> {
        self.reader(path)?.list_directory(path)
    }

    fn current_directory(&mut self) -> HostResult<String> {
        self.system(self.grants.environment, "read the environment")?.current_directory()
    }

    fn temporary_directory(&mut self) -> HostResult<String> {
        self.system(self.grants.environment, "read the environment")?.temporary_directory()
    }

    fn variable(&mut self, name: &str) -> HostResult<Option<String>> {
        self.system(self.grants.environment, "read the environment")?.variable(name)
    }

    fn now(&mut self) -> HostResult<f64> {
        self.system(self.grants.clock, "read the clock")?.now()
    }

    fn elapsed(&mut self) -> HostResult<f64> {
        self.system(self.grants.clock, "read the clock")?.elapsed()
    }

    fn random_seed(&mut self) -> u64 {
        self.system.random_seed()
    }

    fn change(&mut self, path: &str, change: Change) -> HostResult<()> {
        if let Change::Rename(target) = change {
            self.system(self.may_change(target), format_args!("change {target}"))?;
        }
        self.system(self.may_change(path), format_args!("change {path}"))?.change(path, change)
    }

    fn lock(&mut self, path: &str) -> HostResult<Option<Lock>> {
        self.system(self.may_change(path), format_args!("lock {path}"))?.lock(path)
    }

    fn lock_key(&mut self, path: &str) -> Option<PathBuf> {
        self.system(self.may_change(path), format_args!("unlock {path}")).ok()?.lock_key(path)
    }

    /// The program learns the absolute path, as it does from that of the current folder.
    fn locate_directory(&mut self, path: &str) -> HostResult<String> {
        let is_granted = self.grants.environment && !self.grants.is_for_tests && self.may_read(path);
        self.system(is_granted, format_args!("work in {path}"))?.locate_directory(path)
    }

    fn run_tool(
        &mut self,
        name: &str,
        arguments: &[String],
        folder: Option<&str>,
        time: Duration,
        most: usize,
    ) -> HostResult<ProcessOutput> {
        self.system(self.grants.processes, format_args!("start {name}"))?.run_tool(name, arguments, folder, time, most)
    }

    fn wait(&mut self, time: Duration) -> HostResult<()> {
        self.system(self.grants.clock, "wait")?.wait(time)
    }

    fn read_input(&mut self, amount: Input, most: usize) -> HostResult<Vec<u8>> {
        self.system(self.grants.input, "read standard input")?.read_input(amount, most)
    }

    fn write_output(&mut self, bytes: &[u8]) -> HostResult<()> {
        let Some(mut output) = self.grants.output.as_ref().map(|output| output.borrow_mut()) else { return Ok(()) };
        // A panic must not unwind into the machine.
        let written = catch_unwind(AssertUnwindSafe(|| output.write_all(bytes).and_then(|()| output.flush())));
        let written = written.unwrap_or_else(|_| Err(io::Error::other("it panicked")));
        written.map_err(|error| Failure::new("InputOutputFailed", format!("the host's output: {error}")))
    }

    fn input_is_terminal(&mut self) -> bool {
        self.grants.input && self.system.input_is_terminal()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_that_leads_into_the_folder_cannot_be_changed() {
        let outer = tempfile::tempdir().unwrap();
        let (folder, link) = (outer.path().join("granted"), outer.path().join("latest"));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("in.txt"), "text").unwrap();
        symlink("granted/in.txt", &link).unwrap();
        let mut host = Grants::default().files(&folder, FileAccess::Change).unwrap().host();
        let mut change = |path: &str, change: Change| host.change(path, change).map_err(|failure| failure.name);
        let path = link.to_str().unwrap();
        assert_eq!(change(path, Change::DeleteFile), Err("AccessDenied"));
        assert_eq!(change(path, Change::Rename("taken")), Err("AccessDenied"));
        assert_eq!(change("in.txt", Change::Rename(path)), Err("AccessDenied"));
        assert!(link.is_symlink());
        assert_eq!(change("new/deeper", Change::CreateDirectory), Ok(()));
        assert_eq!(change(folder.join("in.txt").to_str().unwrap(), Change::Rename("new/in.txt")), Ok(()));
    }
}
