//! Tries a test's relative paths beside its file too, so that it finds its data wherever the project's root is.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use strict_runtime::{Change, DirectoryEntry, Host, HostResult, Input, Metadata, ProcessOutput};

/// Wraps a host whose relative paths start at the root. It asks that host every question, so caches see them all.
struct Beside {
    host: Box<dyn Host>,
    /// From the root.
    folder: String,
}

/// `folder` is that of the test's file, from the root.
pub(crate) fn beside(folder: &str, host: Box<dyn Host>) -> Box<dyn Host> {
    if folder.is_empty() { host } else { Box::new(Beside { host, folder: folder.into() }) }
}

impl Beside {
    /// The path as it is, unless it leads to something only from the folder.
    fn choose<'p>(&mut self, path: &'p str) -> Cow<'p, str> {
        if path.is_empty() || Path::new(path).has_root() || self.exists(path) {
            return path.into();
        }
        let near = format!("{}/{path}", self.folder);
        if self.exists(&near) { near.into() } else { path.into() }
    }

    fn exists(&mut self, path: &str) -> bool {
        self.host.metadata(path).is_ok_and(|found| found.is_some())
    }
}

impl Host for Beside {
    fn read_file(&mut self, path: &str, most: usize) -> HostResult<Vec<u8>> {
        let path = self.choose(path);
        self.host.read_file(&path, most)
    }

    fn metadata(&mut self, path: &str) -> HostResult<Option<Metadata>> {
        let path = self.choose(path);
        self.host.metadata(&path)
    }

    fn list_directory(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>> {
        let path = self.choose(path);
        self.host.list_directory(&path)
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

    /// Always from the root: what is written over or deleted must not depend on what happens to exist.
    fn change(&mut self, path: &str, change: Change) -> HostResult<()> {
        self.host.change(path, change)
    }

    fn run_tool(&mut self, name: &str, arguments: &[String], time: Duration, most: usize) -> HostResult<ProcessOutput> {
        self.host.run_tool(name, arguments, time, most)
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
