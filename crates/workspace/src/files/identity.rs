//! Names files and their contents in a way that holds from one run to the next.

use std::path::{Component, Path, PathBuf};

use strict_analysis::sources::FileId;
use strict_library::{BASE, BUNDLED};
use strict_runtime::paths;

use super::target::way;
use super::{Files, ProjectSize, Storage};
use crate::{Digest, FileSystemRef, declares};

/// Turns the paths that reports show, which depend on the command, into those from the project's root.
pub struct PathsFromRoot {
    fs: FileSystemRef,
    root: PathBuf,
}

impl PathsFromRoot {
    /// Nothing for a file of the embedded library.
    pub fn of_shown(&self, shown: &str) -> Option<String> {
        if BASE.iter().chain(BUNDLED).any(|file| file.path == shown) {
            return None;
        }
        let real = self.fs.with_real_folder(&self.fs.current_folder().ok()?.join(shown));
        Some(paths::shown(real.strip_prefix(&self.root).ok()?))
    }
}

impl Files {
    pub fn paths_from_root(&self) -> PathsFromRoot {
        PathsFromRoot { fs: self.file_system().clone(), root: self.root.clone() }
    }

    /// Of all that analysis can learn from the file, except its path.
    pub fn digest(&self, file: FileId) -> Digest {
        let digest = || {
            let source = self.read(file);
            let unreadable = source.unreadable.map(|(_, reason)| reason);
            Digest::of((source.name, source.origin as u8, unreadable, Digest::of_bytes(source.text.as_bytes())))
        };
        match self.storage(file) {
            Storage::Disk(file) => *file.digest.get_or_init(digest),
            Storage::Embedded(..) => digest(),
        }
    }

    /// Of the file's place in the project.
    pub fn identity(&self, file: FileId) -> Digest {
        let folder = self.folder_path(file).map(|folder| folder.strip_prefix(&self.root).unwrap_or(folder));
        match folder {
            Some(folder) => Digest::of((folder.as_os_str(), self.name(file))),
            None => Digest::of(file),
        }
    }

    /// The way from the root to the file's folder. Empty if that cannot be written as text, as a test's paths are.
    pub fn folder_from_root(&self, file: FileId) -> &str {
        self.folder_path(file).and_then(|folder| folder.strip_prefix(&self.root).ok()?.to_str()).unwrap_or_default()
    }

    /// The same for the folder that the command names.
    pub fn start_from_root(&self) -> &str {
        self.start.path.strip_prefix(&self.root).ok().and_then(Path::to_str).unwrap_or_default()
    }

    /// Of the place and content of every file that a name can lead to.
    pub fn project_digest(&self) -> Digest {
        *self.project_digest.get_or_init(|| {
            let all = self.everywhere().values().flatten().chain(self.own_base_files());
            let mut digests: Vec<_> = all.map(|&file| (self.identity(file), self.digest(file))).collect();
            digests.sort_unstable();
            Digest::of(digests)
        })
    }

    /// As it was when this was first asked.
    pub fn project_size(&self) -> ProjectSize {
        *self.project_size.get_or_init(|| {
            let texts = self.everywhere().values().flatten().map(|&file| self.read(file).text);
            let programs = texts.clone().filter(|text| declares(text, "Run")).count();
            ProjectSize { bytes: texts.map(str::len).sum(), programs }
        })
    }

    /// The files whose tests may reach others of the project. Only a base library's own tests count for it.
    pub fn with_tests(&self) -> impl Iterator<Item = FileId> {
        let others = self.own_base.is_none().then(|| self.everywhere().values().flatten());
        others.into_iter().flatten().chain(self.own_base_files()).copied()
    }

    fn own_base_files(&self) -> &[FileId] {
        self.own_base.map_or(&[], |folder| self.files_in(folder))
    }

    pub fn has_own_base(&self) -> bool {
        self.own_base.is_some()
    }

    /// The path that opens a file which is not embedded.
    pub fn path(&self, file: FileId) -> &Path {
        let Storage::Disk(file) = self.storage(file) else { unreachable!("embedded files have no path") };
        &file.path
    }

    /// The way from one file's folder to another's, if it can be written as text.
    pub fn folder_from(&self, start: FileId, file: FileId) -> Option<String> {
        way(self.folder_path(start)?, self.folder_path(file)?).into_os_string().into_string().ok()
    }

    /// The file at the end of such a way, which comes from a cache and so must not lead out of the project.
    pub fn file_from(&self, start: FileId, way: &str, name: &str) -> Option<FileId> {
        let Storage::Disk(start) = self.storage(start) else { return None };
        if way.is_empty() {
            return self.in_folder(start.folder, name);
        }
        let mut folder = self.folders[start.folder.0].path.clone();
        for step in Path::new(way).components() {
            match step {
                Component::ParentDir => _ = folder.pop(),
                step => folder.push(step),
            }
        }
        folder.starts_with(&self.root).then(|| self.in_folder(self.folder(&folder), name))?
    }
}
