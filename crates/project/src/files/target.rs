//! Turns the path that a command names into projects, and the files of each that it covers.

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fs};

use rustc_hash::FxHashMap;
use strict_analysis::sources::FileId;
use strict_library::BUNDLED;

use super::boundary::{self, is_repository};
use super::{EXTENSION, Files, Walk};
use crate::access::confinement;
use crate::error::EmptyFolder;
use crate::{LeftOut, Scope, UsageError};

static ALLOWS_BASE_LIBRARIES: AtomicBool = AtomicBool::new(false);

/// From now on in this process, a folder with `Any.strict` is a base library, whose methods may be primitives.
///
/// The compiler relies on a base library, so this is for the user to ask, and never for a project to decide.
pub fn allow_base_libraries() {
    ALLOWS_BASE_LIBRARIES.store(true, Relaxed);
}

/// A folder, and how the command spelt it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    /// Absolute, and without links.
    pub(super) path: PathBuf,
    /// Empty for the current folder.
    given: PathBuf,
    pub(super) current: PathBuf,
    /// The folder that is the project unless a repository is: this one, or a workspace around it.
    named: PathBuf,
}

impl Place {
    /// The current folder decides how paths are shown, but not what the project is.
    pub fn new(given: &Path) -> Result<Place, UsageError> {
        let current = env::current_dir().and_then(fs::canonicalize).map_err(UsageError::unreadable(Path::new(".")))?;
        let place = Place::seen_from(given, current)?;
        Ok(if confinement::has_begun() { place } else { Place { named: place.path.clone(), ..place } })
    }

    /// For a server, whose user has named the folder `workspace`. That is absolute, and without links.
    pub fn seen_from(given: &Path, workspace: PathBuf) -> Result<Place, UsageError> {
        let path = match given.as_os_str().is_empty() {
            true => workspace.clone(),
            false => given.canonicalize().map_err(UsageError::unreadable(given))?,
        };
        let named = if path.starts_with(&workspace) { workspace.clone() } else { path.clone() };
        Ok(Place { path, given: given.into(), current: workspace, named })
    }

    /// A path to the folder that continues the given one if it can, and else is as absolute or relative as that.
    pub(super) fn show(&self, folder: &Path) -> PathBuf {
        if let Ok(below) = folder.strip_prefix(&self.path) {
            return if below.as_os_str().is_empty() { self.given.clone() } else { self.given.join(below) };
        }
        if self.given.is_absolute() || shared_depth(folder, &self.current) == 0 {
            return folder.into();
        }
        way(&self.current, folder)
    }

    pub(super) fn root(&self) -> &Path {
        boundary::root_of(&self.path, &self.named)
    }

    pub(super) fn is_shared(&self) -> bool {
        boundary::is_shared(self.root())
    }

    /// The project of a test executable: the repository that it lies in, else that of the current folder,
    /// else its own folder.
    pub fn root_for_executable(executable: &Path) -> Result<PathBuf, UsageError> {
        let place = Place::new(executable.parent().unwrap_or(executable))?;
        let repository = boundary::repository_of(&place.path).or_else(|| boundary::repository_of(&place.current));
        Ok(repository.unwrap_or(place.root()).into())
    }

    /// The project that this folder's own files belong to.
    pub fn files(self) -> Files {
        let own_base = is_base_library(&self.path).then(|| self.path.clone());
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

fn is_base_library(folder: &Path) -> bool {
    allows_base_libraries() && has_any(folder)
}

pub(super) fn allows_base_libraries() -> bool {
    ALLOWS_BASE_LIBRARIES.load(Relaxed)
}

fn has_any(folder: &Path) -> bool {
    folder.join("Any.strict").is_file()
}

/// Whether the folder is named like a bundled package and lies beside a base library, as in the toolchain's sources.
pub(super) fn is_bundled_package(folder: &Path) -> bool {
    BUNDLED.iter().any(|file| folder.ends_with(file.package)) && has_any(&folder.with_file_name("Strict"))
}

pub(crate) struct Target {
    pub scope: Scope,
    /// Several if the folder holds other repositories, or a base library of its own.
    pub parts: Vec<Part>,
    pub left_out: Vec<LeftOut>,
}

pub(crate) struct Part {
    pub files: Files,
    /// Folder by folder, and by name in each.
    pub covered: Vec<FileId>,
}

impl Target {
    pub fn open(path: &Path) -> Result<Target, UsageError> {
        if path.is_dir() {
            let start = Place::new(if path == Path::new(".") { Path::new("") } else { path })?;
            return Target::of_folder(path, start);
        }
        let (files, file) = Files::open(path)?;
        Ok(Target::of_file(files, file))
    }

    pub fn of_file(files: Files, file: FileId) -> Target {
        Target { scope: Scope::File, parts: vec![Part { files, covered: vec![file] }], left_out: Vec::new() }
    }

    pub(super) fn of_folder(path: &Path, start: Place) -> Result<Target, UsageError> {
        let walk = Walk::of(&start.path);
        let (parts, left_out) = (parts(path, &start, &walk.folders)?, walk.left_out(&start));
        if parts.is_empty() {
            return Err(UsageError::NoSourceFiles(EmptyFolder { path: path.into(), left_out }));
        }
        let has_walked_all = |part: &&Part| part.files.root == start.path && part.files.own_base.is_none();
        if let Some(part) = parts.iter().find(has_walked_all).filter(|_| !start.is_shared()) {
            _ = part.files.walk.set(walk);
        }
        Ok(Target { scope: Scope::Folder, parts, left_out })
    }
}

impl Files {
    /// A source file and its project.
    pub fn open(path: &Path) -> Result<(Files, FileId), UsageError> {
        let is_file = path.metadata().map_err(UsageError::unreadable(path))?.is_file();
        let (Some(parent), Some(name), true) = (path.parent(), path.file_name(), is_file) else {
            return Err(UsageError::NotASourceFile(path.into()));
        };
        if path.extension().is_none_or(|extension| extension != EXTENSION) {
            return Err(UsageError::NotASourceFile(path.into()));
        }
        let files = Place::new(parent)?.files();
        let folder = files.folder(&files.start.path);
        let listed = path.file_stem().and_then(|stem| files.in_folder(folder, stem.to_str()?));
        let file = listed.unwrap_or_else(|| files.add_from_disk(folder, name, path.is_symlink()));
        Ok((files, file))
    }
}

/// The sources in the folders, project by project.
fn parts(path: &Path, start: &Place, folders: &[PathBuf]) -> Result<Vec<Part>, UsageError> {
    let mut roots = vec![start.root()];
    let mut parts = Vec::new();
    let mut positions = FxHashMap::default();
    for folder in folders {
        while roots.len() > 1 && !folder.starts_with(roots[roots.len() - 1]) {
            roots.pop();
        }
        if is_repository(folder) || folder.ancestors().take(2).any(boundary::is_shared) {
            roots.push(folder);
        }
        let (root, own_base) = (roots[roots.len() - 1], is_base_library(folder).then_some(folder.as_path()));
        let position = *positions.entry((root, own_base)).or_insert_with(|| {
            parts.push(Part { files: Files::new(root.into(), start.clone(), own_base), covered: Vec::new() });
            parts.len() - 1
        });
        let Part { files, covered } = &mut parts[position];
        // Passing over a folder that cannot be read would report its tests as passed.
        let unreadable =
            |error: &std::io::Error| UsageError::Unreadable(path.join(relative(folder, start)), error.kind().into());
        covered.extend(files.listing(files.folder(folder)).as_ref().map_err(unreadable)?);
    }
    parts.retain(|part| !part.covered.is_empty());
    Ok(parts)
}

fn relative<'a>(folder: &'a Path, start: &Place) -> &'a Path {
    folder.strip_prefix(&start.path).unwrap_or(folder)
}
