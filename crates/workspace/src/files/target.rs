//! Turns the path that a command names into projects, and the files of each that it covers.

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;
use strict_analysis::sources::FileId;
use strict_library::BUNDLED;
use strict_runtime::paths::with_slashes;

use super::{EXTENSION, Files};
use crate::boundary::{self, is_repository};
use crate::file_system::FileKind;
use crate::walk::Walk;
use crate::{FileSystemRef, LeftOut, PathError, default_file_system};

static IS_IN_WORKSPACE: AtomicBool = AtomicBool::new(false);
static ALLOWS_BASE_LIBRARIES: AtomicBool = AtomicBool::new(false);

/// From now on in this process, a folder with `Any.strict` is a base library, whose methods may be primitives.
///
/// The compiler relies on a base library, so this is for the user to ask, and never for a project to decide.
pub fn allow_base_libraries() {
    ALLOWS_BASE_LIBRARIES.store(true, Relaxed);
}

/// From now on in this process, all paths in the current folder belong to one project, as in an editor's workspace.
pub fn treat_current_folder_as_workspace() {
    IS_IN_WORKSPACE.store(true, Relaxed);
}

/// A folder, and how the command spelt it.
#[derive(Clone)]
pub struct Place {
    pub(super) fs: FileSystemRef,
    /// Absolute, and without links.
    pub(super) path: PathBuf,
    /// Empty for the current folder.
    given: PathBuf,
    pub(super) current: PathBuf,
    /// The folder that is the project unless a repository is: this one, or a workspace around it.
    named: PathBuf,
}

/// For sources that lie in no folder.
impl Default for Place {
    fn default() -> Place {
        let (path, given, current, named) = Default::default();
        Place { fs: default_file_system().clone(), path, given, current, named }
    }
}

impl Place {
    /// The current folder decides how paths are shown, but not what the project is.
    pub fn new(fs: &FileSystemRef, given: &Path) -> Result<Place, PathError> {
        let current = fs.current_folder().map_err(PathError::unreadable(Path::new(".")))?;
        let place = Place::seen_from(fs, given, current)?;
        Ok(if IS_IN_WORKSPACE.load(Relaxed) { place } else { Place { named: place.path.clone(), ..place } })
    }

    /// For a server, whose user has named the folder `workspace`. That is absolute, and without links.
    pub fn seen_from(fs: &FileSystemRef, given: &Path, workspace: PathBuf) -> Result<Place, PathError> {
        let path = match given.as_os_str().is_empty() {
            true => workspace.clone(),
            false => fs.real_path(given).map_err(PathError::unreadable(given))?,
        };
        let named = if path.starts_with(&workspace) { workspace.clone() } else { path.clone() };
        Ok(Place { fs: fs.clone(), path, given: given.into(), current: workspace, named })
    }

    /// A path to the folder that continues the given one if it can, and else is as absolute or relative as that.
    pub(super) fn show(&self, folder: &Path) -> PathBuf {
        with_slashes(&match folder.strip_prefix(&self.path) {
            Ok(below) if below.as_os_str().is_empty() => self.given.clone(),
            Ok(below) => self.given.join(below),
            Err(_) if self.given.has_root() || shared_depth(folder, &self.current) == 0 => folder.into(),
            Err(_) => way(&self.current, folder),
        })
    }

    pub fn root(&self) -> &Path {
        boundary::root_of(&self.fs, &self.path, &self.named)
    }

    pub(crate) fn is_shared(&self) -> bool {
        boundary::is_shared(&self.fs, self.root())
    }

    /// The project that this folder's own files belong to.
    pub fn files(self) -> Files {
        let own_base = is_base_library(&self.fs, &self.path).then(|| self.path.clone());
        Files::new(self.root().into(), self, own_base.as_deref())
    }
}

/// How many leading components two paths have in common.
fn shared_depth(first: &Path, second: &Path) -> usize {
    first.components().zip(second.components()).take_while(|(first, second)| first == second).count()
}

/// The relative path that leads from one folder to another.
pub(super) fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = shared_depth(from, to);
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

fn is_base_library(fs: &FileSystemRef, folder: &Path) -> bool {
    allows_base_libraries() && has_any(fs, folder)
}

pub(super) fn allows_base_libraries() -> bool {
    ALLOWS_BASE_LIBRARIES.load(Relaxed)
}

fn has_any(fs: &FileSystemRef, folder: &Path) -> bool {
    let any = folder.join("Any.strict");
    fs.is_file(&any) && fs.with_listed_name(&any) == any
}

/// Whether the folder is named like a bundled package and lies beside a base library, as in the toolchain's sources.
pub(super) fn is_bundled_package(fs: &FileSystemRef, folder: &Path) -> bool {
    BUNDLED.iter().any(|file| folder.ends_with(file.package)) && has_any(fs, &folder.with_file_name("Strict"))
}

/// What a command covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    File,
    Folder,
    /// The types that a program or an expression uses.
    Used,
}

/// The files that a command names, in their projects.
pub struct Target {
    /// As the command gave it.
    pub path: PathBuf,
    pub scope: Scope,
    /// Several if the folder holds other repositories, or a base library of its own.
    pub parts: Vec<Part>,
    pub left_out: Vec<LeftOut>,
}

/// One project, and those of its files that a command covers.
pub struct Part {
    pub files: Files,
    /// Folder by folder, and by name in each.
    pub covered: Vec<FileId>,
}

impl Target {
    /// If a text is given, the path is that of a file, which has that text and need not exist.
    pub fn open(fs: &FileSystemRef, path: &Path, unsaved: Option<&[u8]>) -> Result<Target, PathError> {
        if unsaved.is_none() && fs.is_folder(path) {
            let start = Place::new(fs, if path == Path::new(".") { Path::new("") } else { path })?;
            return Target::of_folder(path, start);
        }
        let (files, file) = Files::open_with(fs, path, unsaved)?;
        Ok(Target::of_file(path, files, file))
    }

    pub(super) fn of_file(path: &Path, files: Files, file: FileId) -> Target {
        let parts = vec![Part { files, covered: vec![file] }];
        Target { path: path.into(), scope: Scope::File, parts, left_out: Vec::new() }
    }

    pub(super) fn of_folder(path: &Path, start: Place) -> Result<Target, PathError> {
        let walk = Walk::of(&start.fs, &start.path);
        let (parts, left_out) = (parts(path, &start, &walk.folders)?, walk.left_out(&start));
        if parts.is_empty() {
            return Err(PathError::NoSourceFiles(path.into(), left_out));
        }
        let has_walked_all = |part: &&Part| part.files.root == start.path && part.files.own_base.is_none();
        if let Some(part) = parts.iter().find(has_walked_all).filter(|_| !start.is_shared()) {
            _ = part.files.walk.set(walk);
        }
        Ok(Target { path: path.into(), scope: Scope::Folder, parts, left_out })
    }
}

impl Files {
    /// A source file and its project.
    pub fn open(fs: &FileSystemRef, path: &Path) -> Result<(Files, FileId), PathError> {
        let is_file = fs.info(path).map_err(PathError::unreadable(path))?.kind == FileKind::File;
        let path = &fs.with_listed_name(path);
        let (Some(parent), Some(name), true) = (path.parent(), path.file_name(), is_file) else {
            return Err(PathError::NotASourceFile(path.into()));
        };
        if path.extension().is_none_or(|extension| extension != EXTENSION) {
            return Err(PathError::NotASourceFile(path.into()));
        }
        let files = Place::new(fs, parent)?.files();
        let folder = files.folder(&files.start.path);
        let listed = path.file_stem().and_then(|stem| files.in_folder(folder, stem.to_str()?));
        let file = listed.unwrap_or_else(|| files.add_from_disk(folder, name, fs.is_link(path)));
        Ok((files, file))
    }
}

/// The sources in the folders, project by project.
fn parts(path: &Path, start: &Place, folders: &[PathBuf]) -> Result<Vec<Part>, PathError> {
    let fs = &start.fs;
    let mut roots = vec![start.root()];
    let mut parts = Vec::new();
    let mut positions = FxHashMap::default();
    for folder in folders {
        while roots.len() > 1 && !folder.starts_with(roots[roots.len() - 1]) {
            roots.pop();
        }
        if is_repository(fs, folder) || folder.ancestors().take(2).any(|around| boundary::is_shared(fs, around)) {
            roots.push(folder);
        }
        let (root, own_base) = (roots[roots.len() - 1], is_base_library(fs, folder).then_some(folder.as_path()));
        let position = *positions.entry((root, own_base)).or_insert_with(|| {
            parts.push(Part { files: Files::new(root.into(), start.clone(), own_base), covered: Vec::new() });
            parts.len() - 1
        });
        let Part { files, covered } = &mut parts[position];
        // Passing over a folder that cannot be read would report its tests as passed.
        let unreadable =
            |error: &std::io::Error| PathError::Unreadable(path.join(relative(folder, start)), error.kind().into());
        covered.extend(files.listing(files.folder(folder)).as_ref().map_err(unreadable)?);
    }
    parts.retain(|part| !part.covered.is_empty());
    Ok(parts)
}

fn relative<'a>(folder: &'a Path, start: &Place) -> &'a Path {
    folder.strip_prefix(&start.path).unwrap_or(folder)
}
