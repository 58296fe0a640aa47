//! The documentation of types: their members, their methods' headers, and the tests as examples.

mod markdown;
mod search;

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use bumpalo::Bump;
use strict_analysis::Program;
pub use strict_analysis::sources::Origin;
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::walk::syntax_errors;
use strict_syntax::ast::{Block, Body, Outline};
use strict_syntax::{LineIndex, block_lines, parse_block, parse_outline};
use strict_workspace::{Files, Place, default_file_system, library_files};

use crate::UsageError;
pub use markdown::library_reference;
pub use search::NotFound;

#[derive(Clone, Debug)]
pub struct TypeDoc {
    pub name: String,
    pub path: String,
    pub origin: Origin,
    /// Prose with `code` in backticks. Only the library has any.
    pub note: Option<&'static str>,
    /// The first line that does not parse, and why. What it declares may be missing.
    pub fault: Option<String>,
    pub members: Vec<MemberDoc>,
    pub methods: Vec<MethodDoc>,
}

#[derive(Clone, Debug)]
pub struct MemberDoc {
    pub name: String,
    pub declaration: String,
}

#[derive(Clone, Debug)]
pub struct MethodDoc {
    /// Such as `Count`, `+` or `to Text`.
    pub name: String,
    pub header: String,
    pub line: u32,
    /// Of overloads, the first has it.
    pub note: Option<&'static str>,
    /// The lines of the test section. Those of inner blocks start with tabs.
    pub examples: Vec<String>,
}

/// The types that a file in one folder can use.
pub struct Reference {
    files: Files,
}

impl Reference {
    /// The empty path is the current folder.
    pub fn open(folder: &Path) -> Result<Reference, UsageError> {
        Ok(Reference { files: Place::new(default_file_system(), folder)?.files() })
    }

    /// The public parts of the project's types, the base types and the bundled ones, in that order.
    pub fn types(&self) -> Vec<TypeDoc> {
        let mut own = self.files.project_files();
        own.sort_by_key(|&file| (self.files.name(file), self.files.shown(file)));
        // A project may hold the library's own sources, which then stand in for the embedded ones.
        let identity = |file| (self.files.origin(file) as u8, self.files.name(file));
        let on_disk: HashSet<_> = own.iter().map(|&file| identity(file)).collect();
        own.extend(library_files().filter(|&file| !on_disk.contains(&identity(file))));
        own.sort_by_key(|&file| match self.files.origin(file) {
            Origin::Project => 0,
            Origin::Base => 1,
            Origin::Bundled => 2,
        });
        public_parts(&self.files, own.into_iter())
    }
}

fn public_parts(files: &Files, chosen: impl Iterator<Item = FileId>) -> Vec<TypeDoc> {
    let arena = Bump::new();
    let mut program = Program::new(files, &arena);
    chosen.map(|file| TypeDoc::of(files, &mut program, file).public()).collect()
}

impl TypeDoc {
    /// All of a file's members and methods, the private ones too.
    pub fn of(sources: &dyn Sources, program: &mut Program, file: FileId) -> TypeDoc {
        let (source, arena) = (sources.source(file), Bump::new());
        let outline = parse_outline(source.text, &arena);
        let note = |key: &str| {
            let mut notes = strict_library::notes().take_while(|_| source.origin != Origin::Project);
            notes.find(|&(subject, _)| subject == key).map(|(_, note)| note)
        };
        let members = outline.members.iter().map(|member| MemberDoc {
            name: member.declaration.name.text.into(),
            declaration: member.span.text(source.text).into(),
        });
        let mut methods = Vec::<MethodDoc>::new();
        for ((index, method), place) in (0..).zip(outline.methods).zip(program.method_places(file)) {
            let examples = match method.body {
                Body::Block(block) => lines_before(source.text, block, program.first_code_line(file, index)),
                Body::Missing | Body::Expression(_) => Vec::new(),
            };
            let is_first = |_: &&str| methods.iter().all(|earlier| earlier.name != place.name);
            let note = note(&format!("{}.{}", source.name, place.name)).filter(is_first);
            let header = method.header.text(source.text).into();
            methods.push(MethodDoc { name: place.name.into(), header, line: method.line, note, examples });
        }
        let (name, path) = (source.name.into(), source.path.into());
        let unreadable = source.unreadable.map(|_| "the file cannot be read as source text".to_owned());
        let fault = unreadable.or_else(|| first_fault(source.text, &outline, &arena));
        let (origin, note) = (source.origin, note(source.name));
        TypeDoc { name, path, origin, note, fault, members: members.collect(), methods }
    }

    fn public(mut self) -> TypeDoc {
        self.methods.retain(MethodDoc::is_public);
        self
    }
}

impl MethodDoc {
    fn is_public(&self) -> bool {
        const SPECIAL: [&str; 9] = ["and", "for", "from", "get", "in", "not", "or", "to", "xor"];
        let word = self.name.split_whitespace().next().unwrap_or_default();
        !word.starts_with(char::is_lowercase) || SPECIAL.contains(&word) || self.note.is_some()
    }
}

fn first_fault<'a>(text: &'a str, outline: &Outline<'a>, arena: &'a Bump) -> Option<String> {
    let mut faults: Vec<_> = outline.problems.to_vec();
    faults.extend(outline.members.iter().filter_map(|member| member.problem));
    for method in outline.methods {
        faults.extend(method.problem);
        let Body::Block(block) = method.body else { continue };
        faults.extend(syntax_errors(parse_block(text, block, arena)));
    }
    let first = faults.iter().min_by_key(|fault| fault.span.start)?;
    Some(format!("line {} does not parse: {}", LineIndex::new(text).position(first.span.start).line, first.message))
}

fn lines_before(text: &str, block: Block, end: Option<u32>) -> Vec<String> {
    let lines = block_lines(text, block).take_while(|(line, _)| end.is_none_or(|end| line.number < end));
    lines.map(|(line, depth)| "\t".repeat(depth.unwrap_or(0)) + line.content.text(text)).collect()
}

/// The header and the examples, as they stand in the source.
impl fmt::Display for MethodDoc {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.header)?;
        self.examples.iter().try_for_each(|example| writeln!(out, "\t{example}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_library_type_has_a_note_and_every_note_a_subject() {
        let types = public_parts(&Files::library_alone(), library_files());
        assert_eq!(types.iter().find(|ty| ty.note.is_none()).map(|ty| &ty.name), None);
        let of_methods = types.iter().flat_map(|ty| &ty.methods).filter_map(|method| method.note);
        let shown = types.len() + of_methods.count();
        assert_eq!(shown, strict_library::notes().count(), "a line of notes.txt names nothing");
    }
}
