//! Answers an editor's questions about names, in byte offsets and plain data, also where the code does not compile.

mod completion;
mod describe;
mod family;
mod groups;
mod highlight;
mod mend;
mod names;
mod operations;
mod patch;
mod references;
mod rename;
mod signature;
mod symbols;
mod tokens;
mod view;

use strict_analysis::sources::{FileId, Sources};
use strict_syntax::Span;
use strict_workspace::Files;

pub use completion::{Completion, Completions};
pub use describe::Description;
pub use highlight::Highlight;
pub use references::{Access, Mention};
pub use rename::{Edit, Refusal, Renaming};
pub use signature::{Signature, SignatureHelp};
pub use symbols::{Symbol, abbreviates};

/// Asks about one file. It keeps nothing: each question analyses only the files that can matter to it.
#[derive(Clone, Copy)]
pub struct Navigator<'w> {
    files: &'w Files,
    file: FileId,
}

impl<'w> Navigator<'w> {
    pub fn new(files: &'w Files, file: FileId) -> Self {
        Navigator { files, file }
    }

    fn text(&self) -> &'w str {
        self.files.source(self.file).text
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: FileId,
    pub span: Span,
}

/// What a word or a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Type,
    Trait,
    Enum,
    Member,
    Constant,
    Method,
    Parameter,
    Local,
    BuiltInError,
    /// The name of an argument, with its `=`.
    Label,
    Rule,
    Keyword,
    Operator,
    Number,
    Text,
}
