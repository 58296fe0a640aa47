//! The native code in a cache, which lets an unchanged program start at once.
//!
//! Loading an image is running it, so only those with the user's signature are ever read. Each starts with a `Label`
//! of all that its code depends on. Nothing else is needed to tell a stale one, wherever it may have been copied.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use strict_analysis::sources::FileId;
use strict_native::{Compilation, Mode, Processor};
use strict_runtime::native::Image;
use strict_workspace::{Digest, FileSystemRef, Files};

use super::record::{self, Program};
use super::store::{self, CacheFile};
use super::{CachedProgram, Caching, FileRecord};

/// How an image is compiled. A cache holds one of each kind at most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageKind {
    pub mode: Mode,
    pub processor: Processor,
}

#[derive(Serialize, Deserialize)]
struct Label {
    kind: Digest,
    /// Of the IR.
    program: Digest,
    /// Of the processor's features, and of how the toolchain was built.
    computer: Digest,
    /// Of the paths that its traces show, which depend on the command.
    paths: Digest,
}

/// The images of one program.
pub(crate) struct ImageCache<'a> {
    fs: &'a FileSystemRef,
    path: PathBuf,
    program: Digest,
    /// Absent if the traces may show any paths.
    paths: Option<Digest>,
    is_written: bool,
}

impl ImageKind {
    fn digest(self) -> Digest {
        Digest::of(format!("{self:?}"))
    }

    /// Nothing where such code cannot run.
    fn computer(self) -> Option<Digest> {
        Some(Digest::of((env!("STRICT_BUILD"), Compilation::features(self.processor)?)))
    }
}

impl<'a> ImageCache<'a> {
    /// Nothing unless the file's cache holds its program as the sources now have it.
    pub fn of_source(files: &'a Files, file: FileId, caching: Caching) -> Option<Self> {
        if caching == Caching::Off {
            return None;
        }
        let (fs, path) = (files.file_system(), store::path_for(files, file));
        let head = store::load(fs, &path).ok()?.head;
        let Program::Code(program) = head.program else { return None };
        let used = head.inputs.sources.check(files, file).ok()??.files;
        let paths = Digest::of(Vec::from_iter(used.iter().map(|&file| files.shown(file))));
        Some(ImageCache { fs, path, program, paths: Some(paths), is_written: caching == Caching::ReadAndWrite })
    }

    /// For a cache that is run by its own name, and never written.
    pub fn of_program(fs: &'a FileSystemRef, path: &Path, program: &CachedProgram) -> Self {
        ImageCache { fs, path: path.into(), program: program.digest, paths: None, is_written: false }
    }

    pub fn get(&self, kind: ImageKind) -> Option<Image> {
        let wanted = (kind.digest(), self.program, kind.computer()?);
        let cache = CacheFile::read(self.fs, &self.path).ok()?;
        let (_, image) = cache.own_images().filter_map(split_label).find(|(label, _)| {
            (label.kind, label.program, label.computer) == wanted && self.paths.is_none_or(|paths| paths == label.paths)
        })?;
        Image::from_bytes(image)
    }

    pub fn is_written(&self) -> bool {
        self.is_written
    }

    /// Takes a whole image. Another command may have replaced the program meanwhile, and then nothing is written.
    pub fn insert(&self, kind: ImageKind, image: &Image) {
        let (true, Some(paths), Some(computer)) = (self.is_written, self.paths, kind.computer()) else { return };
        let Ok(cache) = CacheFile::read(self.fs, &self.path) else { return };
        let Ok(record) = cache.own_record() else { return };
        if !FileRecord::decode(record).is_ok_and(|record| record.head.program == Program::Code(self.program)) {
            return;
        }
        let label = Label { kind: kind.digest(), program: self.program, computer, paths };
        let new = [record::encode(&label), image.to_bytes()].concat();
        let stays = |other: &&[u8]| split_label(other).is_some_and(|(other, _)| other.kind != label.kind);
        let images: Vec<_> = cache.own_images().filter(stays).chain([&*new]).collect();
        store::save(self.fs, &self.path, record, &images);
    }
}

fn split_label(bytes: &[u8]) -> Option<(Label, &[u8])> {
    postcard::take_from_bytes(bytes).ok()
}
