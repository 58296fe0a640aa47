//! A project's source files. A folder is listed, a file read and the tree walked only when something needs it.

pub(crate) mod identity;
pub(crate) mod left_out;
mod lookup;
pub(crate) mod moves;
mod nearest;
pub(crate) mod read;
mod rewrite;
mod snapshot;
pub(crate) mod target;
#[cfg(test)]
mod tests;
pub(crate) mod unsaved;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;
use strict_analysis::sources::{FileId, Origin, Source};
use strict_library::{BASE, BUNDLED};
use strict_runtime::paths::with_slashes;
use strict_syntax::{Rule, Span};

use crate::file_system::{FileKind, FolderEntry};
use crate::walk::Walk;
use crate::{Digest, FileSystemRef, Place, boundary};
use nearest::Namesakes;
use read::Content;

pub(crate) const EXTENSION: &str = "strict";
const NOT_TEXT: &str = "these bytes are not text; save the file as UTF-8";
const LEADS_OUT: &str = "this file is a link that leads out of the project; copy the file here, or name it where it is";
/// The embedded files take the first ids.
pub const EMBEDDED: usize = BASE.len() + BUNDLED.len();

/// The files that share one root and one base library. Any number of threads may ask for them.
#[derive(Default)]
pub struct Files {
    root: PathBuf,
    /// The place that the command names, from which all paths are shown.
    start: Place,
    /// The folder with `Any.strict` that replaces the embedded base library.
    own_base: Option<FolderId>,
    files: boxcar::Vec<File>,
    folders: boxcar::Vec<Folder>,
    folder_ids: Mutex<FxHashMap<PathBuf, FolderId>>,
    /// Every type of the project by name, once a lookup has needed more than a folder and the base types.
    everywhere: OnceLock<FxHashMap<Box<str>, Vec<FileId>>>,
    /// The names that library files see, and those that the project's own do.
    type_names: [OnceLock<Vec<String>>; 2],
    /// Of the root, once something has needed it.
    walk: OnceLock<Walk>,
    /// For the names that several types have.
    namesakes: Mutex<FxHashMap<Box<str>, Namesakes>>,
    /// By a type's name, why its source is not one of the project's.
    missing_types: OnceLock<FxHashMap<Box<str>, String>>,
    project_digest: OnceLock<Digest>,
    project_size: OnceLock<ProjectSize>,
}

#[derive(Clone, Copy)]
pub struct ProjectSize {
    /// Of all sources.
    pub bytes: usize,
    /// The sources that have a `Run`.
    pub programs: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct FolderId(usize);

struct Folder {
    /// Absolute, and without links.
    path: PathBuf,
    /// Empty for the current folder.
    shown: PathBuf,
    /// It holds the sources of a bundled package, which may use primitives.
    is_bundled: bool,
    /// Sorted by name.
    files: OnceLock<io::Result<Vec<FileId>>>,
}

struct File {
    folder: FolderId,
    name: Box<str>,
    /// As reports show it. It also opens the file.
    path: PathBuf,
    shown: Box<str>,
    content: OnceLock<Content>,
    digest: OnceLock<Digest>,
}

/// Where a file comes from.
#[derive(Clone, Copy)]
enum Storage<'a> {
    Embedded(Origin, &'static strict_library::File),
    Disk(&'a File),
}

impl Files {
    fn new(root: PathBuf, start: Place, own_base: Option<&Path>) -> Files {
        let mut files = Files { root, start, ..Files::default() };
        files.own_base = own_base.map(|path| files.folder(path));
        files
    }

    /// Only for questions about embedded files.
    pub fn library_alone() -> Files {
        Files { everywhere: FxHashMap::default().into(), ..Files::default() }
    }

    /// The project's folder: absolute, and without links.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn file_system(&self) -> &FileSystemRef {
        &self.start.fs
    }

    /// Adds a file that is not on disk to the folder that the command names. No type name leads to it.
    pub fn add_unsaved(&self, name: &str, shown: &str, text: &str) -> FileId {
        self.add(self.folder(&self.start.path), name, shown.into(), Some(Content::Text(text.into())))
    }

    /// Without content, the file is read on first use.
    fn add(&self, folder: FolderId, name: &str, path: PathBuf, content: Option<Content>) -> FileId {
        let path = if cfg!(windows) { with_slashes(&path) } else { path };
        let (shown, content) = (path.to_string_lossy().into(), content.map_or_else(OnceLock::new, OnceLock::from));
        let file = File { folder, name: name.into(), path, shown, content, digest: OnceLock::new() };
        FileId((EMBEDDED + self.files.push(file)) as u32)
    }

    fn add_from_disk(&self, folder: FolderId, file_name: &OsStr, is_link: bool) -> FileId {
        let path = self.folders[folder.0].shown.join(file_name);
        let name = Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy();
        // Diagnostics quote a source, so such a link would show any file of the user's.
        let fs = self.file_system();
        let leads_out = is_link && !fs.real_path(&path).is_ok_and(|real| boundary::belongs_to(fs, &self.root, &real));
        self.add(folder, &name, path, leads_out.then(|| Content::Unreadable(Rule::FileUnreadable, LEADS_OUT.into())))
    }

    fn folder(&self, path: &Path) -> FolderId {
        let mut ids = self.folder_ids.lock().expect("no thread panics while it holds the folders");
        *ids.entry(path.into()).or_insert_with(|| {
            let shown = self.start.show(path);
            let is_bundled = target::allows_base_libraries() && target::is_bundled_package(self.file_system(), path);
            FolderId(self.folders.push(Folder { path: path.into(), shown, is_bundled, files: OnceLock::new() }))
        })
    }

    fn listing(&self, id: FolderId) -> &io::Result<Vec<FileId>> {
        let folder = &self.folders[id.0];
        folder.files.get_or_init(|| {
            let mut files = Vec::new();
            let fs = self.file_system();
            for entry in fs.list(&folder.path)? {
                let FolderEntry { name, kind } = entry?;
                if is_source_name(&name) && (kind == FileKind::File || fs.is_file(&folder.path.join(&name))) {
                    files.push(self.add_from_disk(id, &name, kind == FileKind::Link));
                }
            }
            files.sort_unstable_by_key(|&file| self.name(file));
            Ok(files)
        })
    }

    /// The folders whose files something has asked for so far.
    pub fn listed_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().filter(|(_, folder)| folder.files.get().is_some()).map(|(_, folder)| &folder.path)
    }

    /// A folder that cannot be listed offers no types.
    fn files_in(&self, folder: FolderId) -> &[FileId] {
        self.listing(folder).as_deref().unwrap_or_default()
    }

    fn storage(&self, file: FileId) -> Storage<'_> {
        match file.0 as usize {
            index if index >= EMBEDDED => Storage::Disk(&self.files[index - EMBEDDED]),
            index if index >= BASE.len() => Storage::Embedded(Origin::Bundled, &BUNDLED[index - BASE.len()]),
            index => Storage::Embedded(Origin::Base, &BASE[index]),
        }
    }

    /// The path as reports show it, without reading the file.
    pub fn shown(&self, file: FileId) -> &str {
        match self.storage(file) {
            Storage::Embedded(_, file) => file.path,
            Storage::Disk(file) => &file.shown,
        }
    }

    pub fn name(&self, file: FileId) -> &str {
        match self.storage(file) {
            Storage::Embedded(_, file) => file.name,
            Storage::Disk(file) => &file.name,
        }
    }

    pub fn origin(&self, file: FileId) -> Origin {
        match self.storage(file) {
            Storage::Embedded(origin, _) => origin,
            Storage::Disk(file) if Some(file.folder) == self.own_base => Origin::Base,
            Storage::Disk(file) if self.folders[file.folder.0].is_bundled => Origin::Bundled,
            Storage::Disk(_) => Origin::Project,
        }
    }

    /// For a file whose bytes are not all text, what can be shown of it, and the first place that cannot.
    pub fn malformed(&self, file: FileId) -> Option<(&str, Span)> {
        let Storage::Disk(file) = self.storage(file) else { return None };
        let Content::Malformed(text) = file.content.get()? else { return None };
        let start = text.find(char::REPLACEMENT_CHARACTER)?;
        Some((text, Span::of(start..start + char::REPLACEMENT_CHARACTER.len_utf8())))
    }

    fn read(&self, id: FileId) -> Source<'_> {
        let origin = self.origin(id);
        match self.storage(id) {
            Storage::Embedded(_, file) => {
                Source { name: file.name, path: file.path, origin, text: file.text, unreadable: None }
            }
            Storage::Disk(file) => {
                let (text, unreadable) =
                    match file.content.get_or_init(|| Content::read(self.file_system(), &file.path)) {
                        Content::Text(text) | Content::Marked(text) => (text.as_str(), None),
                        Content::Malformed(_) => ("", Some((Rule::InvalidEncoding, NOT_TEXT))),
                        Content::Unreadable(rule, reason) => ("", Some((*rule, reason.as_str()))),
                    };
                Source { name: &file.name, path: &file.shown, origin, text, unreadable }
            }
        }
    }
}

/// The base types and the bundled packages.
pub fn library_files() -> impl Iterator<Item = FileId> {
    (0..EMBEDDED as u32).map(FileId)
}

/// Hidden files are left out, such as the locks and backups of editors.
pub fn is_source_name(name: &OsStr) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension == EXTENSION)
        && !name.as_encoded_bytes().starts_with(b".")
}
