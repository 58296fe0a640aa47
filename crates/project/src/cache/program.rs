//! The program in a cache: the IR of all that `Run` reaches, without tests and without source text.

use std::path::Path;

use strict_analysis::sources::FileId;
use strict_analysis::tree::FunctionId;
use strict_driver::{Runner, StoredProgram};
use strict_workspace::{Digest, FileSystemRef, Files, PathError};

use super::inputs::sources::source_path;
use super::record::{self, Program};
use super::{Miss, store};
use crate::UsageError;

/// For a loaded entry. Traces show paths from the entry's folder, so the code does not depend on the command.
pub(super) fn encode(runner: &mut Runner, entry: FunctionId, files: &Files, entry_file: FileId) -> Vec<u8> {
    let path_of = |file| match files.folder_from(entry_file, file) {
        Some(folder) => source_path(&folder, files.name(file)),
        None => files.shown(file).into(),
    };
    record::encode(&runner.store(entry, path_of))
}

/// What the user has asked to run by naming a cache.
pub(crate) struct CachedProgram<'p> {
    path: &'p Path,
    pub(super) digest: Digest,
    code: Vec<u8>,
}

impl<'p> CachedProgram<'p> {
    /// Whoever wrote it: to run someone else's program is the user's choice, as it is with an executable.
    pub fn open(fs: &FileSystemRef, path: &'p Path) -> Result<Self, UsageError> {
        fs.info(path).map_err(PathError::unreadable(path))?;
        let record = store::load_untrusted(fs, path).map_err(|miss| UsageError::UnusableCache(path.into(), miss))?;
        match record.head.program {
            Program::Code(digest) => Ok(CachedProgram { path, digest, code: record.code }),
            Program::LeftOut => Err(UsageError::ProgramLeftOutOfCache(path.into())),
            Program::None => Err(UsageError::NoProgramInCache(path.into())),
        }
    }

    /// The back ends trust their code, so they get only the very bytes that the compiler wrote.
    pub fn decode(&self) -> Result<StoredProgram, UsageError> {
        let is_whole = Digest::of_bytes(&self.code) == self.digest;
        let program = is_whole.then(|| postcard::from_bytes(&self.code).ok()).flatten();
        program.ok_or_else(|| UsageError::UnusableCache(self.path.into(), Miss::Damaged))
    }
}
