//! The outside world as a unit test sees it: the project's files, to read only, and an empty environment.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashSet;
use strict_analysis::sources::FileId;
use strict_runtime::paths::{is_impossible_name, with_slashes};
use strict_runtime::{Change, DirectoryEntry, Failure, Host, HostResult, Input, Lock, Metadata, ProcessOutput};
use strict_workspace::file_system::{FileKind, StandardInput};
use strict_workspace::{FileSystemRef, Files, boundary};

use crate::access::test_host::TestHost;
use crate::cache::{self, ReadLog};

/// No system opens a longer path, and the limit bounds the work of following one.
const LONGEST_PATH: usize = 4096;

/// What the system gives when no variable names another.
const TEMPORARY_FOLDER: &str = if cfg!(windows) { "C:/Windows/Temp" } else { "/tmp" };

/// The host for the unit tests of a file.
pub fn for_file(files: &Files, file: FileId) -> Box<dyn Host> {
    TestHost::in_project(files, files.folder_from_root(file), Box::new(Sandbox::of(files)))
}

/// The same for code that stands in the folder that the command names.
pub(crate) fn for_named_folder(files: &Files) -> Box<dyn Host> {
    TestHost::in_project(files, files.start_from_root(), Box::new(Sandbox::of(files)))
}

pub(crate) struct Sandbox {
    /// Absolute, and without links.
    root: PathBuf,
    fs: FileSystemRef,
    system: Box<dyn Host>,
    log: Option<ReadLog>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    /// A name must be just as its folder lists it, so that a test gets one verdict on every system.
    Exact,
    AsSystem,
}

/// Where a path leads.
#[derive(PartialEq, Eq)]
enum Way {
    /// Whether or not something is there.
    Inside,
    Misspelt,
    Outside,
}

impl Sandbox {
    pub fn new(fs: &FileSystemRef, root: &Path) -> Sandbox {
        Sandbox { root: root.into(), fs: fs.clone(), system: fs.host(Some(root), StandardInput::Empty), log: None }
    }

    pub fn of(files: &Files) -> Sandbox {
        Sandbox::new(files.file_system(), files.root())
    }

    pub fn noting_reads_in(self, log: ReadLog) -> Sandbox {
        Sandbox { log: Some(log), ..self }
    }

    /// Whether the path stays in the root, whatever kind of folder that is.
    pub fn holds(&self, path: &str) -> bool {
        self.follow(path, Spelling::AsSystem, |real| real.starts_with(&self.root)) != Way::Outside
    }

    /// False if the path leads somewhere only because the system ignores letter case.
    fn allow_reading(&self, path: &str) -> HostResult<bool> {
        if boundary::is_shared(&self.fs, &self.root) {
            let root = with_slashes(&self.root);
            let root = root.display();
            return refuse(format_args!(
                "read {path} here: {root} is no project, so give the source a folder of its own"
            ));
        }
        match self.follow(path, Spelling::Exact, |real| self.is_open(real)) {
            Way::Inside => Ok(true),
            Way::Misspelt => Ok(false),
            Way::Outside => refuse(format_args!("read {path}, which is not a file or folder of the project")),
        }
    }

    fn may_see(&self, path: &str) -> HostResult<bool> {
        Ok(!is_in_cache(path.as_ref()) && self.allow_reading(path)?)
    }

    fn is_open(&self, real: &Path) -> bool {
        boundary::is_open_to_tests(&self.fs, &self.root, real)
            && !is_in_cache(real.strip_prefix(&self.root).unwrap_or(real))
    }

    /// Without caches, and without the links and folders that the test could not enter.
    fn visible_entries(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>> {
        if !self.allow_reading(path)? {
            return Err(Failure::new("DirectoryNotFound", path));
        }
        let mut entries = self.system.list_directory(path)?;
        let folder = self.root.join(path);
        let mut hidden = FxHashSet::default();
        for entry in self.fs.list(&folder).into_iter().flatten().flatten() {
            let is_open = || self.fs.real_path(&folder.join(&entry.name)).is_ok_and(|real| self.is_open(&real));
            if matches!(entry.kind, FileKind::Link | FileKind::Folder) && !is_open() {
                hidden.insert(entry.name);
            }
        }
        entries.retain(|entry| !hidden.contains(&entry.name) && !is_in_cache(entry.name.as_ref()));
        Ok(entries)
    }

    /// The path is followed step by step, so that not even the existence of anything outside changes the answer.
    fn follow(&self, path: &str, spelling: Spelling, is_inside: impl Fn(&Path) -> bool) -> Way {
        let Some(steps) = self.steps_of(path) else { return Way::Outside };
        let inside_if = |is_inside| if is_inside { Way::Inside } else { Way::Outside };
        let mut place = self.root.clone();
        for step in steps.components().filter(|step| !matches!(step, Component::Prefix(_))) {
            let next = place.join(step);
            if spelling == Spelling::Exact && matches!(step, Component::Normal(_)) && self.is_misspelt(&next) {
                return if is_inside(&place) { Way::Misspelt } else { Way::Outside };
            }
            match self.fs.real_path(&next) {
                Ok(real) if is_inside(&real) || self.root.starts_with(&real) => place = real,
                Ok(_) => return Way::Outside,
                // Through links the system opens places whose real path is too long to be resolved.
                Err(error) if error.kind() == ErrorKind::InvalidFilename && !is_impossible_name(&error) => {
                    return Way::Outside;
                }
                // Reading will fail here in the ordinary way, unless this is a link, or something else that is there.
                Err(_) => return inside_if(is_inside(&place) && self.fs.link_info(&next).is_err()),
            }
        }
        // Reading a pipe or a device could wait for ever.
        inside_if(is_inside(&place) && (self.fs.is_file(&place) || self.fs.is_folder(&place)))
    }

    /// What the system follows from the root. Nothing if that is too long, or lies on another drive, a device or
    /// another computer, which is not even asked.
    fn steps_of(&self, path: &str) -> Option<PathBuf> {
        if path.len() > LONGEST_PATH {
            return None;
        }
        // No name holds a zero, but with one Windows would not even say what the rest of the path means.
        let path = if cfg!(windows) { &path.replace('\0', "?") } else { path };
        let opened = self.fs.as_opened(&self.root.join(path)).ok()?;
        let is_on_same_drive = opened.components().next() == self.root.components().next();
        is_on_same_drive.then(|| opened.strip_prefix(&self.root).unwrap_or(&opened).into())
    }

    /// The folders above the root are found as the system finds them.
    fn is_misspelt(&self, path: &Path) -> bool {
        path.starts_with(&self.root)
            && self.fs.link_info(path).is_ok()
            && self.fs.listed_name(path).as_deref() != path.file_name()
    }
}

/// Whether caches were written must not change a verdict, so to a test they do not exist.
fn is_in_cache(path: &Path) -> bool {
    path.ancestors().any(|part| part.extension() == Some(cache::EXTENSION.as_ref()))
}

/// This stops the test. An error could be handled or expected, and would then pass for what the code really does.
fn refuse<T>(action: impl std::fmt::Display) -> HostResult<T> {
    Err(Failure::new(Failure::REFUSED, format!("only the tests of a slow method may {action}")))
}

impl Host for Sandbox {
    fn read_file(&mut self, path: &str, most: usize) -> HostResult<Vec<u8>> {
        let answer = self.may_see(path).and_then(|may_see| match may_see {
            true => self.system.read_file(path, most),
            false => Err(Failure::new("FileNotFound", path)),
        });
        if let Some(log) = &self.log {
            log.content(path, &answer);
        }
        answer
    }

    fn metadata(&mut self, path: &str) -> HostResult<Option<Metadata>> {
        let answer = self.may_see(path).and_then(|may_see| if may_see { self.system.metadata(path) } else { Ok(None) });
        if let Some(log) = &self.log {
            log.metadata(path, &answer);
        }
        answer
    }

    fn list_directory(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>> {
        let answer = self.visible_entries(path);
        if let Some(log) = &self.log {
            log.listing(path, &answer);
        }
        answer
    }

    fn current_directory(&mut self) -> HostResult<String> {
        self.system.current_directory()
    }

    fn temporary_directory(&mut self) -> HostResult<String> {
        Ok(TEMPORARY_FOLDER.into())
    }

    fn variable(&mut self, name: &str) -> HostResult<Option<String>> {
        Err(Failure::new("VariableNotFound", format!("{name}; only the tests of a slow method see the environment")))
    }

    fn now(&mut self) -> HostResult<f64> {
        self.system.now()
    }

    fn elapsed(&mut self) -> HostResult<f64> {
        self.system.elapsed()
    }

    fn random_seed(&mut self) -> u64 {
        self.system.random_seed()
    }

    fn change(&mut self, path: &str, change: Change) -> HostResult<()> {
        let verb = match change {
            Change::Write(_) | Change::Append(_) => "write",
            Change::Rename(_) => "rename",
            Change::DeleteFile | Change::DeleteDirectory => "delete",
            Change::CreateDirectory => "create",
        };
        refuse(format_args!("{verb} {path}"))
    }

    fn lock(&mut self, path: &str) -> HostResult<Option<Lock>> {
        refuse(format_args!("lock {path}"))
    }

    fn locate_directory(&mut self, path: &str) -> HostResult<String> {
        refuse(format_args!("change the current folder to {path}"))
    }

    fn run_tool(
        &mut self,
        name: &str,
        _: &[String],
        _: Option<&str>,
        _: Duration,
        _: usize,
    ) -> HostResult<ProcessOutput> {
        refuse(format_args!("start {name}"))
    }

    fn wait(&mut self, _: Duration) -> HostResult<()> {
        refuse("wait")
    }

    fn read_input(&mut self, _: Input, _: usize) -> HostResult<Vec<u8>> {
        refuse("read standard input")
    }

    /// The runtime captures a test's log, so none arrives here.
    fn write_output(&mut self, _: &[u8]) -> HostResult<()> {
        refuse("write to standard output")
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use strict_workspace::default_file_system;

    use super::*;

    #[test]
    fn reading_stays_inside_the_project() {
        let folder = tempfile::tempdir().unwrap();
        let outer = folder.path().canonicalize().unwrap();
        let root = outer.join("project");
        for name in ["project/data/in.txt", "project-two/out.txt"] {
            fs::create_dir_all(outer.join(name).parent().unwrap()).unwrap();
            fs::write(outer.join(name), "text").unwrap();
        }
        for (link, target) in [("near", "data"), ("far", "../project-two"), ("up", ".."), ("dangling", "../missing")] {
            symlink(target, root.join(link)).unwrap();
        }
        let mut sandbox = Sandbox::new(default_file_system(), &root);
        let mut read = |path: &str| sandbox.read_file(path, 100).map(|_| ()).map_err(|failure| failure.name);
        for path in ["data/in.txt", "near/in.txt", "../project/data/in.txt", root.join("data/in.txt").to_str().unwrap()]
        {
            assert_eq!(read(path), Ok(()), "{path}");
        }
        assert_eq!(read("data/missing/deeper.txt"), Err("FileNotFound"));
        assert_eq!(read("missing/../../project-two/out.txt"), Err("FileNotFound"));
        let outside =
            ["../project-two/out.txt", "far/out.txt", "far/../project/data/in.txt", "up", "up/missing", "dangling"];
        for path in outside.into_iter().chain([outer.join("project-two/out.txt").to_str().unwrap()]) {
            assert_eq!(read(path), Err(Failure::REFUSED), "{path}");
        }
    }

    #[test]
    fn a_place_too_deep_to_resolve_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let outer = folder.path().canonicalize().unwrap();
        let (root, name, mut path) = (outer.join("project"), "n".repeat(250), String::new());
        fs::create_dir(&root).unwrap();
        fs::write(outer.join("out.txt"), "text").unwrap();
        for _ in 0..16 {
            fs::create_dir(root.join(&path).join(&name)).unwrap();
            symlink(&name, root.join(&path).join("short")).unwrap();
            path += "short/";
        }
        fs::create_dir(root.join(&path).join(&name)).unwrap();
        let path = format!("{path}{name}/{}out.txt", "../".repeat(18));
        assert!(root.join(&path).is_file());
        assert!(!Sandbox::new(default_file_system(), &root).holds(&path));
    }
}
