//! Opens a file's project for an editor's questions about names. It is made anew for each, so it is never out of date.

mod library_copy;

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use strict_analysis::Program;
pub use strict_analysis::sources::FileId;
use strict_analysis::sources::Sources;
use strict_navigate::Workspace;
pub use strict_navigate::{
    Access, Completion, Completions, Description, Edit, Highlight, Kind, Mention, Navigator, Place, Refusal, Renaming,
    Signature, SignatureHelp, Symbol,
};
use strict_syntax::LineIndex;
pub use strict_syntax::Span;

use crate::doc::TypeDoc;
use crate::files::{self, EMBEDDED, Files, Part, SourcePath, Target};
use crate::{Scope, UsageError};
pub use library_copy::is_library_copy;

/// The texts that stand in for files.
pub type Unsaved<'a> = &'a [(&'a Path, &'a str)];

pub struct Navigation {
    files: Files,
}

/// What the manual says about a type or a method.
#[derive(Clone, Debug, Default)]
pub struct Documentation {
    pub note: Option<&'static str>,
    /// A type's members, or a method's tests. The lines of inner blocks start with tabs.
    pub lines: Vec<String>,
}

impl Workspace for Files {
    fn all_files(&self) -> Vec<FileId> {
        // The library by itself has no folder.
        if self.root().as_os_str().is_empty() { Vec::new() } else { self.project_files() }
    }
}

impl Navigation {
    /// The project of a file that lies in the editor's `folder`, if it has one. The paths are absolute.
    pub fn of_file(path: &Path, folder: Option<&Path>, unsaved: Unsaved) -> Result<(Navigation, FileId), UsageError> {
        if let Some(file) = is_library_copy(path).then(|| library_copy::original_of(path)).flatten() {
            let project = folder.and_then(|folder| Navigation::of_folder(folder, unsaved).ok());
            return Ok((project.unwrap_or_else(|| Navigation { files: Files::library_alone() }), file));
        }
        let (source, place) = (SourcePath::new(path)?, files::Place::new(path.parent().unwrap_or(path))?);
        let navigation = Navigation::new(place.files(), unsaved);
        let missing = || UsageError::Unreadable(path.into(), std::io::ErrorKind::NotFound.into());
        let file = navigation.files.find(&source).ok_or_else(missing)?;
        Ok((navigation, file))
    }

    pub fn of_folder(folder: &Path, unsaved: Unsaved) -> Result<Navigation, UsageError> {
        Ok(Navigation::new(files::Place::new(folder)?.files(), unsaved))
    }

    fn new(files: Files, unsaved: Unsaved) -> Navigation {
        let mut target = Target { scope: Scope::File, parts: vec![Part { files, covered: Vec::new() }] };
        for (path, text) in unsaved.iter().filter(|(path, _)| !is_library_copy(path)) {
            SourcePath::new(path).into_iter().for_each(|path| target.put_unsaved(&path, text));
        }
        Navigation { files: target.parts.remove(0).files }
    }

    pub fn navigator(&self, file: FileId) -> Navigator<'_> {
        Navigator::new(&self.files, file)
    }

    pub fn search(&self, query: &str) -> Vec<Symbol> {
        Symbol::search(&self.files, query)
    }

    /// The text that all offsets count in. It has no byte order mark.
    pub fn text(&self, file: FileId) -> &str {
        self.files.source(file).text
    }

    /// For a file of the embedded library, that of a read-only copy, which this writes.
    pub fn path(&self, file: FileId) -> Result<PathBuf, UsageError> {
        let shown = Path::new(self.files.shown(file));
        if file.0 as usize >= EMBEDDED {
            return Ok(shown.into());
        }
        library_copy::copy_of(file).map_err(|error| UsageError::Unwritable(shown.into(), error))
    }

    pub fn documentation(&self, described: &Description) -> Documentation {
        let (Place { file, span }, arena) = (described.declared, Bump::new());
        let whole = || TypeDoc::of(&self.files, &mut Program::new(&self.files, &arena), file);
        match described.kind {
            Kind::Type | Kind::Enum | Kind::Trait => {
                let TypeDoc { note, members, methods, .. } = whole();
                let headers = methods.into_iter().filter(|_| described.kind == Kind::Trait).map(|each| each.header);
                Documentation { note, lines: members.into_iter().map(|each| each.declaration).chain(headers).collect() }
            }
            Kind::Method => {
                let line = LineIndex::new(self.text(file)).position(span.start).line;
                let method = whole().methods.into_iter().find(|method| method.line == line);
                method.map(|method| Documentation { note: method.note, lines: method.examples }).unwrap_or_default()
            }
            _ => Documentation::default(),
        }
    }
}
