//! Checks the code that users write, one function at a time. Each file below adds one construct to `Checker`.
//!
//! `generated`, `sections` and `tools` are its users: they set a checker up, and build their own code around what it gives.

mod advice;
pub mod calls;
mod checkpoint;
pub mod claims;
pub mod expressions;
mod methods;
mod notes;
pub mod purpose;
pub mod scope;
pub mod statements;
mod survey;
pub mod values;

use bumpalo::Bump;
use smallvec::SmallVec;
use strict_syntax::ast::Expression;
use strict_syntax::{Rule, Span, limits};

use crate::body::purpose::Purpose;
use crate::checked::Problem;
use crate::declarations::{File, Members, Wanted};
use crate::functions::{Checked, Key};
use crate::index::Usage;
use crate::messages::{Error, Hint};
use crate::program::{Program, with_stack};
use crate::sections::Section;
use crate::tree::{Builder, FunctionId, FunctionKind, Kind, LocalId, Node, OnError, Steps};
use crate::types::TypeId;

/// What the code may do with the instance of its own type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A constant or a default, which sees only the type's own names.
    Constant,
    /// A method or a test. Assigning a `mutable` member changes the caller's variable.
    Method,
    /// A method that gives `Mutable(T)`, and changes its own copy.
    Changing,
    /// `from`, which fills in a new instance.
    Building,
}

pub(crate) struct Checker<'p, 'a> {
    pub program: &'p mut Program<'a>,
    pub arena: &'a Bump,
    pub tree: Builder<'a>,
    pub problems: Vec<Problem<'a>>,
    pub purpose: Purpose<'a>,
    /// What names mean is noted for the index.
    pub is_indexing: bool,

    // What the code belongs to.
    pub file: &'a File<'a>,
    pub owner: TypeId,
    pub method: Option<u32>,
    pub section: Option<&'a Section<'a>>,
    /// Where there is none, the default instance stands in.
    pub instance: Option<LocalId>,
    pub function: FunctionState<'a>,
    pub test: expressions::decimals::TestLines<'a>,

    // Where in that code the checker is.
    pub scope: scope::Scope<'a>,
    pub loops: statements::loops::Loops,
    guards: statements::guards::Guards<'a>,
    /// The expression that is a whole statement, where `items.Add(4)` updates `items`.
    statement: Option<Span>,
    /// How many enclosing expressions catch errors.
    catching: u32,
    /// The value that a constraint is about.
    pub constrained: Option<Node<'a>>,
    /// What the assertion that is being checked compares.
    asserted: statements::assertions::Asserted<'a>,
    brackets: expressions::brackets::Brackets,
    conversions: values::conversion::Conversions,
}

/// What holds for the whole of the function that is being checked.
pub(crate) struct FunctionState<'a> {
    /// Absent in a test, which gets its id when it is finished.
    pub id: Option<FunctionId>,
    /// The code is checked for one set of types, and branches that those types rule out are left alone.
    pub is_template: bool,
    /// Stands in for the value of a one-line method or a constant, in a mutant.
    pub edited_value: Option<&'a Expression<'a>>,
    role: Role,
    on_error: OnError,
    result: Wanted,
    /// Those of a one-line method, which has no section. Found on first use.
    error_comparisons: Option<&'a [expressions::handling::ErrorComparison<'a>]>,
    /// The unqualified calls of the function itself, which loop if they are in tail position.
    own_calls: SmallVec<[Span; 2]>,
    /// How often code was written out once for each part of a type.
    expansions: usize,
}

impl<'p, 'a> Checker<'p, 'a> {
    pub fn new(program: &'p mut Program<'a>, file: &'a File<'a>, owner: TypeId) -> Self {
        let function = FunctionState {
            id: None,
            is_template: false,
            edited_value: None,
            role: Role::Method,
            on_error: OnError::Release,
            result: Wanted::Exact(TypeId::NOTHING),
            error_comparisons: None,
            own_calls: SmallVec::new(),
            expansions: 0,
        };
        Checker {
            arena: program.arena,
            tree: Builder::new(program.arena),
            problems: Vec::new(),
            purpose: Purpose::Code,
            is_indexing: program.recorder.is_on,
            program,
            file,
            owner,
            method: None,
            section: None,
            instance: None,
            function,
            test: Default::default(),
            scope: Default::default(),
            loops: Default::default(),
            guards: Default::default(),
            statement: None,
            catching: 0,
            constrained: None,
            asserted: Default::default(),
            brackets: Default::default(),
            conversions: Default::default(),
        }
    }

    /// For the lines of a method in the file's own type, seen without any parameter.
    pub fn for_section(
        program: &'p mut Program<'a>,
        (file, owner): (&'a File<'a>, TypeId),
        method: u32,
        section: &'a Section<'a>,
    ) -> Self {
        let mut checker = Checker::new(program, file, owner);
        (checker.method, checker.section) = (Some(method), Some(section));
        checker
    }

    /// Without a name, the function leaves no line in a trace.
    pub fn finish(
        &mut self,
        kind: FunctionKind,
        name: Option<&'a str>,
        line: u32,
        result: TypeId,
        body: Node<'a>,
    ) -> Checked<'a> {
        self.problems.sort_by_key(Problem::key);
        self.problems.dedup_by_key(|problem| problem.key());
        let trace_name = name.map(|name| (self.file.source.name, name));
        let function = self.tree.finish(self.file.id, trace_name, line, kind, result, body);
        Checked { function, problems: self.arena.alloc_slice_copy(&self.problems) }
    }

    /// Finishes a function that no source declares.
    pub fn finish_helper(&mut self, result: TypeId, body: Node<'a>) -> Checked<'a> {
        self.finish(FunctionKind::Plain, None, 1, result, body)
    }

    /// Finishes a part of a test, and adds it to the program.
    pub fn finish_test(&mut self, kind: FunctionKind, line: u32, result: TypeId, body: Node<'a>) -> FunctionId {
        let name = self.method.map(|method| self.file.method_title(method));
        let checked = self.finish(kind, name, line, result, body);
        self.program.add_test(checked)
    }

    /// The same for a tool, which has no use for a function with problems.
    pub fn finish_if_sound(&mut self, result: TypeId, body: Node<'a>) -> Option<FunctionId> {
        self.problems.is_empty().then(|| self.finish_test(FunctionKind::Plain, 1, result, body))
    }

    /// Forgets the names and locals so far, for another function of the same test.
    pub fn start_over(&mut self) {
        (self.scope, self.guards) = Default::default();
        self.tree.locals.clear();
        self.tree.provides.clear();
    }

    /// Runs a step of a recursion whose depth the source decides.
    pub fn deeper<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let result = if self.program.descend() { with_stack(|| step(self)) } else { step(self) };
        self.program.ascend();
        result
    }

    /// Counts code that is written out for each part of a type. Nested, such code can double at each level.
    pub fn expand(&mut self) -> Result<(), Node<'a>> {
        self.function.expansions += 1;
        if self.function.expansions <= limits::EXPANSIONS + self.file.source.text.len() {
            return Ok(());
        }
        if self.problems.iter().any(|problem| problem.diagnostic.rule == Rule::LimitExceeded) {
            return Err(self.tree.unknown());
        }
        Err(self.error(self.tree.span, Error::TooManyCases))
    }

    pub fn use_function(&mut self, key: Key<'a>) -> FunctionId {
        let id = self.program.functions.id(key);
        self.tree.uses.push(id);
        id
    }

    pub fn call_helper(&mut self, key: Key<'a>, arguments: &[Node<'a>], result: TypeId) -> Node<'a> {
        self.tree.call(self.program.functions.id(key), arguments, result)
    }

    /// The members of a type. Code that needs those of a broken type is broken with it.
    pub fn members(&mut self, ty: TypeId) -> Members<'a> {
        let members = self.program.members(ty);
        self.adopt(members.problems);
        members
    }

    /// A field that the source does not name.
    pub fn field(&mut self, record: Node<'a>, position: u32) -> Node<'a> {
        if self.is_indexing {
            self.note_field(record.ty, position, self.tree.span, Usage::Implied);
        }
        self.named_field(record, position)
    }

    fn named_field(&mut self, record: Node<'a>, position: u32) -> Node<'a> {
        let ty = self.members(record.ty).fields[position as usize].ty;
        Node { span: record.span, ..self.tree.node(Kind::Field(self.tree.boxed(record), position), ty) }
    }

    /// A node that gives the value as it is now, however often and whenever it is read.
    pub fn kept(&mut self, value: Node<'a>, steps: &mut Steps<'a>) -> Node<'a> {
        let can_change = matches!(value.kind, Kind::Local(local) if self.can_change(local));
        if value.is_simple() && !can_change {
            return value;
        }
        Node { span: value.span, ..self.tree.variable(value, steps) }
    }

    /// Takes on the problems of a declaration that this code depends on, instead of raising follow-on errors.
    pub fn adopt(&mut self, problems: &[Problem<'a>]) -> Node<'a> {
        // One is enough to block the code, and the others are reported with their own file.
        self.problems.extend(problems.first());
        self.tree.unknown()
    }

    pub fn error(&mut self, span: Span, error: Error<'a>) -> Node<'a> {
        self.error_with_hint(span, error, None)
    }

    #[cold]
    pub fn error_with_hint(&mut self, span: Span, error: Error<'a>, hint: Option<Hint<'a>>) -> Node<'a> {
        let hint = self.cause_of_mismatch(span, error).or(hint);
        self.adopt(&[self.program.problem_with_hint(self.file, span, error, hint)])
    }

    pub fn type_name(&self, ty: TypeId) -> String {
        self.program.types.name(ty)
    }

    fn quoted(&self, span: Span) -> &'a str {
        self.program.keep(strict_syntax::excerpt(self.file.text(span)).to_string())
    }
}
