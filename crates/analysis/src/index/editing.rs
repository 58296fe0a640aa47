//! What an editor asks beyond a file's index: all of its code checked, and the names that could stand at a place.

use strict_syntax::Span;
use strict_syntax::lexer::{Lexer, TokenKind};

use super::{FileIndex, Target};
use crate::checked::CheckedFile;
use crate::declarations::FileKind;
use crate::program::Program;
use crate::sources::FileId;
use crate::types::{Type, TypeId};

/// A name that could be written at a place.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub name: String,
    pub provider: Provider,
    /// Absent for the names that the language itself gives.
    pub target: Option<Target>,
    /// Of a variable or a stored member.
    pub ty: Option<TypeId>,
}

/// Where a name comes from, in the order of lookup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provider {
    Variable,
    StoredMember,
    Element,
    Own,
    Forwarded,
    Language,
}

pub(crate) struct Survey {
    pub file: FileId,
    /// Where the name starts that is asked about.
    pub offset: u32,
    pub candidates: Option<Vec<Candidate>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Record,
    Trait,
    Constants,
}

/// What a file's members amount to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Composition {
    /// By their positions in the outline.
    pub stored_members: Vec<u32>,
    pub traits: Vec<FileId>,
    /// `to Text` shows the only member without brackets, because it is named after its type.
    pub shows_member_alone: bool,
}

/// Whether a method of this name is called by an operator, a keyword or brackets.
pub fn is_operation(name: &str) -> bool {
    name == "get" || Lexer::new(name, Span::of(0..name.len())).token().kind != TokenKind::Name
}

impl<'a> Program<'a> {
    /// `check_file`, and then for the index alone the code that it leaves out.
    pub fn check_wholly(&mut self, file: FileId) -> CheckedFile<'a> {
        let checked = self.check_file(file);
        let file = self.file(file);
        for method in 0..file.methods.len() as u32 {
            self.note_unchecked_code(file, method);
        }
        checked
    }

    /// All that was noted about the file so far, whichever file's use of a template led to it.
    pub fn noted(&mut self, file: FileId) -> FileIndex<'a> {
        let file = self.file(file);
        let methods = (0..file.methods.len() as u32).map(|method| self.method_index(file, method)).collect();
        let notes = self.recorder.notes.get(&file.id).into_iter().flatten().map(|&(note, _)| note).collect();
        self.assemble(file, methods, notes)
    }

    /// The file's expressions that call an operation, each with that method. They may repeat.
    pub fn noted_operations(&self, file: FileId) -> &[(Span, Target)] {
        self.recorder.operations.get(&file).map_or(&[], Vec::as_slice)
    }

    /// What could replace the unknown name that starts at the offset, without the types. Nothing if no value's name
    /// stands there. The program must not have checked anything yet.
    pub fn candidates_at(&mut self, file: FileId, offset: u32) -> Option<Vec<Candidate>> {
        self.record_index();
        self.recorder.survey = Some(Survey { file, offset, candidates: None });
        let file = self.file(file);
        match self.outline(file.id).methods.iter().position(|method| method.span.range().contains(&(offset as usize))) {
            Some(method) => {
                self.check_one_method(file.id, method as u32);
                self.note_unchecked_code(file, method as u32);
            }
            None => _ = self.check_file(file.id),
        }
        self.recorder.survey.take()?.candidates
    }

    pub fn nature(&mut self, file: FileId) -> Nature {
        match self.file(file).kind {
            FileKind::Trait => Nature::Trait,
            FileKind::Constants => Nature::Constants,
            FileKind::Record | FileKind::Builtin(_) => Nature::Record,
        }
    }

    pub fn composition(&mut self, file: FileId) -> Composition {
        let file = self.file(file);
        let owner = self.own_type(file);
        let members = self.members(owner);
        Composition {
            stored_members: members.fields.iter().map(|field| field.member).collect(),
            traits: members.traits.iter().filter_map(|&ty| self.declaring_file(ty)).collect(),
            shows_member_alone: self.types.layout(owner).shows_field_alone,
        }
    }

    pub fn declaring_file(&mut self, ty: TypeId) -> Option<FileId> {
        self.file_of(ty).map(|file| file.id)
    }

    /// Whether the code checked so far can turn a value of the file's type into Text member by member.
    pub fn prints_members_of(&mut self, file: FileId) -> bool {
        let declaring = self.file(file);
        if self.own_text_method(declaring).is_some() {
            return false;
        }
        let traits = self.composition(file).traits;
        self.printed_types(self.recorder.printed.clone()).into_iter().any(|ty| match self.types.get(ty) {
            Type::Any => true,
            Type::Trait(held) => traits.contains(&held),
            Type::Record(held, _) => held == file,
            _ => false,
        })
    }
}
