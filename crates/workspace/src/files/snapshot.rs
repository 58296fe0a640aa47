//! A project whose files are all given at once. Nothing that is asked of it reaches the disk.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use strict_analysis::sources::FileId;

use super::read::Content;
use super::{File, Files, Folder, FolderId, is_source_name};
use crate::file_system::FileKind;
use crate::{FileSystemRef, Part, PathError, Target};

impl Part {
    /// Each path starts at the project's root. Of two files with one path, the later counts.
    pub fn in_memory<'a>(sources: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Result<Part, PathError> {
        let content = |(path, bytes): (&Path, _)| {
            let steps: PathBuf = path.components().filter(|step| *step != Component::CurDir).collect();
            let is_source = path.file_name().is_some_and(is_source_name);
            is_source.then(|| (steps, Content::of_bytes(bytes))).ok_or_else(|| PathError::NotASourceFile(path.into()))
        };
        Ok(Part::of_contents(sources.map(content).collect::<Result<_, _>>()?))
    }

    /// Reads the folder's files now. It is the whole project, whatever lies around it.
    pub fn copy_of_folder(fs: &FileSystemRef, root: &Path) -> Result<Part, PathError> {
        if fs.info(root).map_err(PathError::unreadable(root))?.kind == FileKind::File {
            return Err(PathError::Unreadable(root.into(), std::io::ErrorKind::NotADirectory.into()));
        }
        let top = fs.real_path(root).map_err(PathError::unreadable(root))?;
        let mut contents = BTreeMap::new();
        for Part { files, covered } in Target::open(fs, root, None)?.parts {
            for file in covered {
                let File { folder, path, content, .. } = &files.files[file.0 as usize - super::EMBEDDED];
                let below = files.folders[folder.0].path.strip_prefix(&top).expect("the walk follows no link");
                let content = content.get().cloned().unwrap_or_else(|| Content::read(fs, path));
                contents.insert(below.join(path.file_name().expect("a file has a name")), content);
            }
        }
        Ok(Part::of_contents(contents))
    }

    fn of_contents(contents: BTreeMap<PathBuf, Content>) -> Part {
        let mut by_folder = BTreeMap::<PathBuf, Vec<_>>::new();
        for (path, content) in contents {
            by_folder.entry(path.parent().unwrap_or(&path).into()).or_default().push((path, content));
        }
        let mut files = Files::default();
        let (mut covered, mut everywhere) = (Vec::new(), FxHashMap::<_, Vec<FileId>>::default());
        for (path, contents) in by_folder {
            let folder = FolderId(files.folders.count());
            let add = |(path, content): (PathBuf, Content)| {
                let name: Box<str> = path.file_stem().unwrap_or_default().to_string_lossy().into();
                let file = files.add(folder, &name, path, Some(content));
                everywhere.entry(name).or_default().push(file);
                file
            };
            let mut listing: Vec<_> = contents.into_iter().map(add).collect();
            listing.sort_unstable_by_key(|&file| files.name(file));
            covered.extend(&listing);
            files.folders.push(Folder { shown: path.clone(), path, is_bundled: false, files: Ok(listing).into() });
        }
        files.everywhere = everywhere.into();
        Part { files, covered }
    }
}
