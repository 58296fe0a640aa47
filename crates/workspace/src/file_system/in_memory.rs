//! Files and folders in memory, with no links, and a host through which running code reads them.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use strict_runtime::{Change, DirectoryEntry, EntryKind, Failure, Host, HostResult, Input, Metadata, ProcessOutput};

use super::{FileInfo, FileKind, FileSystem, FolderEntries, FolderEntry, StandardInput};

const CURRENT_FOLDER: &str = "/project";

/// It starts as the empty current folder `/project`. Clones share their files.
#[derive(Clone)]
pub struct InMemory {
    state: Arc<Mutex<State>>,
    clock: fn() -> f64,
    random_seed: fn() -> u64,
}

#[derive(Default)]
struct State {
    /// By real path, so a folder's content directly follows it.
    nodes: BTreeMap<PathBuf, Node>,
    output: Vec<u8>,
}

enum Node {
    Folder,
    File(Vec<u8>),
}

impl InMemory {
    /// The clock gives Unix seconds.
    pub fn new(clock: fn() -> f64, random_seed: fn() -> u64) -> InMemory {
        let nodes = Path::new(CURRENT_FOLDER).ancestors().map(|folder| (folder.into(), Node::Folder)).collect();
        InMemory { state: Arc::new(Mutex::new(State { nodes, ..State::default() })), clock, random_seed }
    }

    /// What programs have written since the last call.
    pub fn take_output(&self) -> Vec<u8> {
        std::mem::take(&mut self.state().output)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the files")
    }
}

impl State {
    /// The real path. All but its last part must be folders.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        if path.as_os_str().is_empty() {
            return Err(ErrorKind::NotFound.into());
        }
        let mut real = PathBuf::from(CURRENT_FOLDER);
        for step in path.components() {
            match self.nodes.get(&real) {
                Some(Node::Folder) => {}
                Some(Node::File(_)) => return Err(ErrorKind::NotADirectory.into()),
                None => return Err(ErrorKind::NotFound.into()),
            }
            match step {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                step => real.push(step),
            }
        }
        Ok(real)
    }

    fn find(&self, path: &Path) -> io::Result<(&PathBuf, &Node)> {
        self.nodes.get_key_value(&self.resolve(path)?).ok_or(ErrorKind::NotFound.into())
    }
}

impl Node {
    fn info(&self) -> FileInfo {
        match self {
            Node::Folder => FileInfo { kind: FileKind::Folder, length: 0, is_read_only: false },
            Node::File(bytes) => FileInfo { kind: FileKind::File, length: bytes.len() as u64, is_read_only: false },
        }
    }
}

impl FileSystem for InMemory {
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.state().find(path)?.0.clone())
    }

    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        Ok(self.state().find(path)?.1.info())
    }

    fn link_info(&self, path: &Path) -> io::Result<FileInfo> {
        self.info(path)
    }

    fn read_link(&self, _: &Path) -> io::Result<PathBuf> {
        Err(ErrorKind::InvalidInput.into())
    }

    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        match self.state().find(path)?.1 {
            Node::File(bytes) => Ok(bytes[..most.min(bytes.len())].to_vec()),
            Node::Folder => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<FolderEntries> {
        let state = self.state();
        let (folder, Node::Folder) = state.find(folder)? else { return Err(ErrorKind::NotADirectory.into()) };
        let mut entries = Vec::new();
        for (path, node) in state.nodes.range(folder.clone()..).take_while(|(path, _)| path.starts_with(folder)) {
            if let Some(name) = path.file_name().filter(|_| path.parent() == Some(folder)) {
                entries.push(Ok(FolderEntry { name: name.into(), kind: node.info().kind }));
            }
        }
        Ok(Box::new(entries.into_iter()))
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.is_folder(path) {
            return Err(ErrorKind::IsADirectory.into());
        }
        let real = self.state().resolve(path)?;
        self.state().nodes.insert(real, Node::File(bytes.into()));
        Ok(())
    }

    /// There are no permissions here.
    fn replace_read_only(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.replace(path, bytes)
    }

    fn create(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.info(path).is_ok() { Err(ErrorKind::AlreadyExists.into()) } else { self.replace(path, bytes) }
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        let Some(parent) = path.parent() else { return Ok(()) };
        self.create_folder(parent)?;
        let real = self.state().resolve(path)?;
        match self.state().nodes.entry(real).or_insert(Node::Folder) {
            Node::Folder => Ok(()),
            Node::File(_) => Err(ErrorKind::AlreadyExists.into()),
        }
    }

    fn create_temporary_folder(&self) -> io::Result<PathBuf> {
        let mut names = (0u64..).map(|number| PathBuf::from(format!("/tmp/{number}")));
        let path = names.find(|path| self.info(path).is_err()).expect("some name is free");
        self.create_folder(&path).map(|()| path)
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        let real = self.real_path(path)?;
        if self.is_folder(&real) {
            return Err(ErrorKind::IsADirectory.into());
        }
        self.state().nodes.remove(&real);
        Ok(())
    }

    fn remove_empty_folder(&self, path: &Path) -> io::Result<()> {
        let real = self.real_path(path)?;
        if self.list(&real)?.next().is_some() {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        self.state().nodes.remove(&real);
        Ok(())
    }

    fn host(&self, folder: Option<&Path>, _: StandardInput) -> Box<dyn Host> {
        let folder = folder.unwrap_or(CURRENT_FOLDER.as_ref()).into();
        Box::new(MemoryHost { files: self.clone(), folder, started: (self.clock)() })
    }

    fn user_folder(&self) -> Option<PathBuf> {
        Some("/user".into())
    }
}

/// Code can read the files and the clock, and write output. It finds no input and no environment.
struct MemoryHost {
    files: InMemory,
    folder: PathBuf,
    started: f64,
}

impl MemoryHost {
    /// As on disk, the empty path names nothing.
    fn resolve(&self, path: &str) -> PathBuf {
        if path.is_empty() { PathBuf::new() } else { self.folder.join(path) }
    }
}

fn entry_kind(kind: FileKind) -> EntryKind {
    if kind == FileKind::Folder { EntryKind::Directory } else { EntryKind::File }
}

fn deny<T>(action: &str) -> HostResult<T> {
    Err(Failure::new("AccessDenied", format!("a project in memory cannot {action}")))
}

impl Host for MemoryHost {
    fn read_file(&mut self, path: &str, most: usize) -> HostResult<Vec<u8>> {
        match self.files.read(&self.resolve(path), most.saturating_add(1)) {
            Ok(bytes) if bytes.len() > most => Err(Failure::new(Failure::TOO_LARGE, path)),
            Ok(bytes) => Ok(bytes),
            Err(error) if error.kind() == ErrorKind::IsADirectory => Err(Failure::new("NotAFile", path)),
            Err(_) => Err(Failure::new("FileNotFound", path)),
        }
    }

    fn metadata(&mut self, path: &str) -> HostResult<Option<Metadata>> {
        let info = self.files.info(&self.resolve(path)).ok();
        Ok(info.map(|info| Metadata { kind: entry_kind(info.kind), length: info.length, modified: 0.0 }))
    }

    fn list_directory(&mut self, path: &str) -> HostResult<Vec<DirectoryEntry>> {
        let entries = self.files.list(&self.resolve(path)).map_err(|_| Failure::new("DirectoryNotFound", path))?;
        Ok(entries.flatten().map(|entry| DirectoryEntry { name: entry.name, kind: entry_kind(entry.kind) }).collect())
    }

    fn current_directory(&mut self) -> HostResult<String> {
        Ok(self.folder.to_string_lossy().into())
    }

    fn temporary_directory(&mut self) -> HostResult<String> {
        Ok("/tmp".into())
    }

    fn variable(&mut self, _: &str) -> HostResult<Option<String>> {
        Ok(None)
    }

    fn now(&mut self) -> HostResult<f64> {
        Ok((self.files.clock)())
    }

    fn elapsed(&mut self) -> HostResult<f64> {
        Ok(((self.files.clock)() - self.started).max(0.0))
    }

    fn random_seed(&mut self) -> u64 {
        (self.files.random_seed)()
    }

    fn change(&mut self, path: &str, _: Change) -> HostResult<()> {
        deny(&format!("change {path}"))
    }

    fn run_tool(
        &mut self,
        name: &str,
        _: &[String],
        _: Option<&str>,
        _: Duration,
        _: usize,
    ) -> HostResult<ProcessOutput> {
        deny(&format!("start {name}"))
    }

    fn wait(&mut self, _: Duration) -> HostResult<()> {
        deny("wait")
    }

    fn read_input(&mut self, amount: Input, _: usize) -> HostResult<Vec<u8>> {
        if matches!(amount, Input::Key(_)) { Err(Failure::new("EndOfInput", "")) } else { Ok(Vec::new()) }
    }

    fn write_output(&mut self, bytes: &[u8]) -> HostResult<()> {
        self.files.state().output.extend_from_slice(bytes);
        Ok(())
    }
}
