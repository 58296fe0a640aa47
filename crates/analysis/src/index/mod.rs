//! What each name of a file means, for style rules and editors. It is recorded only by a program that asks for it.

mod assemble;
mod conduct;
mod editing;
mod reach;

use rustc_hash::{FxHashMap, FxHashSet};
use strict_syntax::ast::{Method, Outline, Statement};
use strict_syntax::{Rule, Span};

pub use conduct::Conduct;

use crate::program::Program;
use crate::sources::{FileId, Source};
use crate::tree::FunctionId;
use crate::types::TypeId;
pub use editing::{Candidate, Composition, Nature, Provider, is_operation};

/// A name where it is written, and what it means there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub span: Span,
    pub target: Target,
    /// As declared, whatever a guard says. For a method, the result of this call.
    pub ty: TypeId,
    pub usage: Usage,
    pub context: Context,
}

/// A declaration. Equal targets are the same declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub file: FileId,
    /// Of the declared name. Empty for a type, which is named by its file.
    pub span: Span,
    pub kind: TargetKind,
}

/// Members and methods come with their position in the file's outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TargetKind {
    Local,
    Parameter,
    Member(u32),
    Constant(u32),
    Method(u32),
    Type,
}

/// Where a name was recorded in several ways, the last of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// The name is not written: a member that is read by conversion or forwarding, or a type that a name implies.
    Implied,
    Read,
    /// The name of an argument.
    Label,
    /// A part of the variable is assigned, or a call changes it.
    Change,
    Write,
    /// Of a local or a parameter. Members and methods are declared in the outline.
    Declaration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// Also members and headers.
    Code,
    Test,
    CompileTest,
}

/// A bare name in a loop that both the element and the type offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ambiguity {
    pub span: Span,
    pub winner: Winner,
    pub of_element: Target,
    pub of_type: Target,
    /// The loops around the name that rebind `value`.
    pub loops: u32,
    /// A comparison has narrowed the bare name.
    pub is_guarded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    Element,
    Type,
}

/// Code that was not checked leaves no record: broken lines, and the parts of a generic method that the file's own
/// tests and methods do not use.
pub struct FileIndex<'a> {
    pub file: FileId,
    pub source: Source<'a>,
    pub outline: Outline<'a>,
    pub methods: Vec<MethodIndex<'a>>,
    /// The file passes one of the limits on source text.
    pub exceeds_limit: bool,
    /// The members that make the type implement a trait, or that are filled by themselves.
    pub unstored_members: Vec<u32>,
    /// In source order. A name on a union or in a generic method can have several meanings.
    pub references: Vec<Reference>,
    /// In source order.
    pub ambiguities: Vec<Ambiguity>,
    /// Sorted by span.
    expression_types: Vec<(Span, TypeId)>,
}

pub struct MethodIndex<'a> {
    pub position: u32,
    pub method: &'a Method<'a>,
    /// The whole block, as it was parsed.
    pub statements: &'a [Statement<'a>],
    /// The tests, and the locals among them.
    pub tests: &'a [Statement<'a>],
    pub code: &'a [Statement<'a>],
    /// It is checked for each use, so the types in it vary.
    pub is_template: bool,
    /// It belongs to a trait, or a trait of the type asks for it.
    pub is_required: bool,
    /// Its code has an error, so a name may seem unused only because it is mistyped there.
    pub has_broken_code: bool,
    /// Its code, for each set of types that the file uses it with.
    pub functions: Vec<FunctionId>,
    pub test_functions: Vec<FunctionId>,
}

impl FileIndex<'_> {
    /// The references that start within the span.
    pub fn references_in(&self, span: Span) -> &[Reference] {
        let before = |offset| self.references.partition_point(|reference| reference.span.start < offset);
        &self.references[before(span.start)..before(span.end)]
    }

    /// The type of the expression with exactly this span.
    pub fn type_of(&self, expression: Span) -> Option<TypeId> {
        let position = self.expression_types.binary_search_by_key(&expression, |&(span, _)| span).ok()?;
        Some(self.expression_types[position].1)
    }
}

/// Says whether a compile test's block raises a style rule. The block is the code of the index's one method.
pub type StyleJudge = for<'a> fn(&mut Program<'a>, &FileIndex<'a>, Rule) -> bool;

#[derive(Clone, Copy)]
pub(crate) enum Note {
    Name { span: Span, target: Target, ty: TypeId, usage: Usage },
    Expression(Span, TypeId),
    Ambiguity(Ambiguity),
}

#[derive(Default)]
pub(crate) struct Recorder {
    pub is_on: bool,
    /// Each with the template whose check made it, if one did.
    pub notes: FxHashMap<FileId, Vec<(Note, Option<FunctionId>)>>,
    pub style_judge: Option<StyleJudge>,
    pub survey: Option<editing::Survey>,
    /// The expressions that call a method without naming it.
    pub operations: FxHashMap<FileId, Vec<(Span, Target)>>,
    /// The types that are turned into Text without a method of their own.
    pub printed: FxHashSet<TypeId>,
    /// Whether each function that was asked about can reach a slow primitive.
    is_slow: FxHashMap<FunctionId, bool>,
}

impl Recorder {
    pub fn add(&mut self, file: FileId, note: Note, template: Option<FunctionId>) {
        self.notes.entry(file).or_default().push((note, template));
    }
}

impl Program<'_> {
    /// Makes `index_file` possible. It must come before anything is checked.
    pub fn record_index(&mut self) {
        self.recorder.is_on = true;
    }

    /// Lets compile tests reject style rules, which analysis itself does not know.
    pub fn judge_style_with(&mut self, judge: StyleJudge) {
        self.recorder.style_judge = Some(judge);
    }
}
