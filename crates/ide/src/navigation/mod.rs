//! Opens a file's project for an editor's questions about names. It is made anew for each, so it is never out of date.

mod library_copy;

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use strict_analysis::Program;
pub use strict_analysis::sources::FileId;
use strict_analysis::sources::Sources;
pub use strict_navigate::{
    Access, Completion, Completions, Description, Edit, Highlight, Kind, Mention, Navigator, Place, Refusal, Renaming,
    Signature, SignatureHelp, Symbol, abbreviates,
};

use strict_project::UsageError;
use strict_project::doc::TypeDoc;

use strict_syntax::LineIndex;
pub use strict_syntax::Span;
pub use strict_workspace::Move;
use strict_workspace::{EMBEDDED, Files, PathError};

use crate::live;
pub use library_copy::is_library_copy;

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

impl Navigation {
    /// The project of a document or a file. From a copy of the library, that of the editor's first folder.
    pub fn of_file(workspace: &live::Workspace, path: &Path) -> Result<(Navigation, FileId), UsageError> {
        if let Some(file) = is_library_copy(path).then(|| library_copy::original_of(path)).flatten() {
            let project = Navigation::of_folders(workspace).next();
            return Ok((project.unwrap_or_else(|| Navigation { files: Files::library_alone() }), file));
        }
        workspace.open(path).map(|(files, file)| (Navigation { files }, file))
    }

    /// Each project once, also if several of the editor's folders lie in it.
    pub fn of_folders(workspace: &live::Workspace) -> impl Iterator<Item = Navigation> {
        let mut roots = FxHashSet::default();
        let projects = workspace.open_folders().filter(move |files| roots.insert(files.root().to_owned()));
        projects.map(|files| Navigation { files })
    }

    pub fn navigator(&self, file: FileId) -> Navigator<'_> {
        Navigator::new(&self.files, file)
    }

    pub fn root(&self) -> &Path {
        self.files.root()
    }

    /// The edits for files and folders that move, and a warning if some names cannot keep their meaning.
    pub fn follow_moves(&self, moves: &[Move]) -> (Vec<Edit>, Option<String>) {
        let Some(&any) = self.files.project_files().first() else { return Default::default() };
        self.navigator(any).follow_moves(moves)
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
        Ok(library_copy::copy_of(self.files.file_system(), file).map_err(PathError::unwritable(shown))?)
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
