//! The program in a cache. It is kept as source text, so the compiler's own checks vouch for all that the VM runs.

use std::path::Path;

use strict_analysis::sources::{FileId, Lookup, Origin, Reach, Source, Sources};
use strict_syntax::limits::SOURCE_BYTES;
use strict_workspace::{EMBEDDED, FileSystemRef, Files, PathError};

use super::inputs::sources::{Listed, ListedFile, Query, SourceInputs};
use super::record::Program;
use super::{Miss, store};
use crate::UsageError;

pub(crate) struct Bundle {
    library: Files,
    listed: Listed,
    paths: Vec<String>,
    texts: Vec<String>,
}

impl Bundle {
    /// The file whose `Run` it holds.
    pub const ENTRY: FileId = FileId(EMBEDDED as u32);

    pub fn open(fs: &FileSystemRef, path: &Path) -> Result<Bundle, UsageError> {
        fs.info(path).map_err(PathError::unreadable(path))?;
        let unusable = |miss| UsageError::UnusableCache(path.into(), miss);
        // To run someone else's program is the user's choice, as it is with a source.
        let head = store::load_untrusted(fs, path).map_err(unusable)?.head;
        let (listed, texts) = match (head.inputs.sources, head.program) {
            (SourceInputs::Listed(listed), Program::Texts(texts)) => (listed, texts),
            (_, Program::LeftOut) => return Err(UsageError::ProgramLeftOutOfCache(path.into())),
            _ => return Err(UsageError::NoProgramInCache(path.into())),
        };
        let mut references = listed.names.iter().flat_map(|name| &name.found);
        let is_sound = !texts.is_empty()
            && texts.len() == listed.files.len()
            && texts.iter().all(|text| text.len() <= SOURCE_BYTES)
            && references.all(|&reference| (reference as usize) < EMBEDDED + texts.len());
        if !is_sound {
            return Err(unusable(Miss::Damaged));
        }
        let paths = listed.files.iter().map(ListedFile::path).collect();
        Ok(Bundle { library: Files::library_alone(), listed, paths, texts })
    }

    fn recorded(&self, from: FileId, query: &Query, name: &str) -> Lookup {
        let names = &self.listed.names;
        let position =
            names.binary_search_by(|known| (known.from, &known.query, &*known.name).cmp(&(from.0, query, name)));
        let found = position.map_or(&[][..], |position| &names[position].found);
        Lookup::among(found.iter().copied().map(FileId).collect())
    }
}

impl Sources for Bundle {
    fn source(&self, file: FileId) -> Source<'_> {
        let Some(position) = (file.0 as usize).checked_sub(EMBEDDED) else { return self.library.source(file) };
        let (name, path, text) = (&self.listed.files[position].name, &self.paths[position], &self.texts[position]);
        // As files of a project, they cannot name primitives.
        Source { name, path, origin: Origin::Project, text, unreadable: None }
    }

    fn base_type(&self, name: &str) -> Option<FileId> {
        self.library.base_type(name)
    }

    fn find_type(&self, from: FileId, name: &str, reach: Reach) -> Lookup {
        if from < Bundle::ENTRY {
            self.library.find_type(from, name, reach)
        } else {
            self.recorded(from, &reach.into(), name)
        }
    }

    fn find_in_package(&self, from: FileId, package: &str, name: &str) -> Lookup {
        if from < Bundle::ENTRY {
            return self.library.find_in_package(from, package, name);
        }
        self.recorded(from, &Query::InPackage(package.into()), name)
    }

    fn type_names(&self, _: FileId) -> &[String] {
        &[]
    }
}
