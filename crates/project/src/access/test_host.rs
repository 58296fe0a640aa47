//! Makes the paths that a test uses and sees independent of where the command was started.
//!
//! A relative path means what it leads to from the project's root, or else from the folder of the test's file.
//! If it leads to something from both, and the difference would show, that is an error.

use std::path::{Path, PathBuf};
use std::time::Duration;

use strict_runtime::paths::shown;
use strict_runtime::{
    Change, DirectoryEntry, EntryKind, Failure, Host, HostResult, Input, Lock, Metadata, ProcessOutput,
};
use strict_workspace::{Files, PathsFromRoot};

/// Wraps a host whose relative paths start at the root. It asks that host every question, so caches see them all.
pub(crate) struct TestHost {
    host: Box<dyn Host>,
    /// That of the test's file, from the root.
    folder: String,
    /// Absent in a test executable, which has no sources.
    sources: Option<PathsFromRoot>,
}

impl TestHost {
    pub fn in_project(files: &Files, folder: &str, host: Box<dyn Host>) -> Box<dyn Host> {
        TestHost::boxed(host, folder, Some(files.paths_from_root()))
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn without_sources(folder: &str, host: Box<dyn Host>) -> Box<dyn Host> {
        TestHost::boxed(host, folder, None)
    }

    fn boxed(host: Box<dyn Host>, folder: &str, sources: Option<PathsFromRoot>) -> Box<dyn Host> {
        Box::new(TestHost { host, folder: shown(folder.as_ref()), sources })
    }

    /// The path from the test's folder, if something is there. `.` and `..` always count from the root.
    fn beside(&mut self, path: &str) -> Option<String> {
        if self.folder.is_empty() || Path::new(path).has_root() || Path::new(path).file_name().is_none() {
            return None;
        }
        Some(format!("{}/{path}", self.folder)).filter(|beside| self.exists(beside))
    }

    fn exists(&mut self, path: &str) -> bool {
        self.host.metadata(path).is_ok_and(|found| found.is_some())
    }

    fn read<T>(
        &mut self,
        path: &str,
        ask: impl Fn(&mut dyn Host, &str) -> HostResult<T>,
        are_same: impl Fn(&T, &T) -> bool,
    ) -> HostResult<T> {
        let Some(beside) = self.beside(path) else { return ask(&mut *self.host, path) };
        let answer = ask(&mut *self.host, &beside);
        if !self.exists(path) {
            return answer;
        }
        // One of the two may be a folder and the other a file, and then only one can answer.
        match (ask(&mut *self.host, path), answer) {
            (Ok(first), Ok(second)) if !are_same(&first, &second) => Err(ambiguous(path, &beside)),
            (Err(failure), _) | (_, Err(failure)) if failure.name == Failure::TOO_LARGE => Err(failure),
            (Err(_), Ok(only)) => Ok(only),
            (from_root, _) => from_root,
        }
    }

    /// A change goes to the file that a read would find. A new one goes to the folder that a read would find.
    fn place_of_change(&mut self, path: &str) -> HostResult<String> {
        for reached in Path::new(path).ancestors().filter_map(Path::to_str).filter(|reached| !reached.is_empty()) {
            match (self.exists(reached), self.beside(reached)) {
                (true, Some(beside)) if reached == path => return Err(ambiguous(path, &beside)),
                (true, _) => break,
                (false, Some(_)) => return Ok(format!("{}/{path}", self.folder)),
                (false, None) => {}
            }
        }
        Ok(path.into())
    }
}

fn ambiguous(path: &str, beside: &str) -> Failure {
    let detail = format!("{path} is both in the project's root and beside the test, as {beside}; write which is meant");
    Failure::new("InputOutputFailed", detail)
}

impl Host for TestHost {
    fn read_file(&mut self, path: &str, most: usize) -> HostResult<Vec<u8>> {
        self.read(path, |host, path| host.read_file(path, most), PartialEq::eq)
    }

    fn metadata(&mut self, path: &str) -> HostResult<Option<Metadata>> {
        let length = |found: &Option<Metadata>| found.filter(|it| it.kind == EntryKind::File).map(|it| it.length);
        let are_same =
            |first: &_, second: &_| length(first).zip(length(second)).is_none_or(|(one, other)| one == other);
        self.read(path, |host, path| host.metadata(path), are_same)
    }

    fn list_directory(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>> {
        let list = |host: &mut dyn Host, path: &str| {
            let mut entries = host.list_directory(path)?;
            entries.sort_unstable_by(|one, other| one.name.cmp(&other.name));
            Ok(entries)
        };
        self.read(path, list, PartialEq::eq)
    }

    fn path_in_trace(&self, shown: &str) -> String {
        self.sources.as_ref().and_then(|sources| sources.of_shown(shown)).unwrap_or_else(|| shown.into())
    }

    fn current_directory(&mut self) -> HostResult<String> {
        self.host.current_directory()
    }

    fn temporary_directory(&mut self) -> HostResult<String> {
        self.host.temporary_directory()
    }

    fn variable(&mut self, name: &str) -> HostResult<Option<String>> {
        self.host.variable(name)
    }

    fn now(&mut self) -> HostResult<f64> {
        self.host.now()
    }

    fn elapsed(&mut self) -> HostResult<f64> {
        self.host.elapsed()
    }

    fn random_seed(&mut self) -> u64 {
        self.host.random_seed()
    }

    fn change(&mut self, path: &str, change: Change) -> HostResult<()> {
        let path = self.place_of_change(path)?;
        let Change::Rename(target) = change else { return self.host.change(&path, change) };
        let target = self.place_of_change(target)?;
        self.host.change(&path, Change::Rename(&target))
    }

    fn lock(&mut self, path: &str) -> HostResult<Option<Lock>> {
        let path = self.place_of_change(path)?;
        self.host.lock(&path)
    }

    fn lock_key(&mut self, path: &str) -> Option<PathBuf> {
        let path = self.place_of_change(path).ok()?;
        self.host.lock_key(&path)
    }

    fn locate_directory(&mut self, path: &str) -> HostResult<String> {
        let path = self.place_of_change(path)?;
        self.host.locate_directory(&path)
    }

    fn run_tool(
        &mut self,
        name: &str,
        arguments: &[String],
        folder: Option<&str>,
        time: Duration,
        most: usize,
    ) -> HostResult<ProcessOutput> {
        self.host.run_tool(name, arguments, folder, time, most)
    }

    fn wait(&mut self, time: Duration) -> HostResult<()> {
        self.host.wait(time)
    }

    fn read_input(&mut self, amount: Input, most: usize) -> HostResult<Vec<u8>> {
        self.host.read_input(amount, most)
    }

    fn write_output(&mut self, bytes: &[u8]) -> HostResult<()> {
        self.host.write_output(bytes)
    }

    fn output_is_terminal(&mut self) -> bool {
        self.host.output_is_terminal()
    }

    fn write_complaint(&mut self, bytes: &[u8]) -> HostResult<()> {
        self.host.write_complaint(bytes)
    }

    fn input_is_terminal(&mut self) -> bool {
        self.host.input_is_terminal()
    }
}
