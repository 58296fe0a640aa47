//! Checks the code of one function and builds its typed tree. Each file below adds one construct to `Checker`.

mod advice;
mod calls;
mod entries;
mod expressions;
mod methods;
mod nodes;
mod scope;
mod statements;
mod tests;
mod tools;
mod values;
pub mod walk;

use bumpalo::Bump;
use smallvec::SmallVec;
use strict_syntax::ast::Statement;
use strict_syntax::{Rule, Span, limits};

use crate::checked::Problem;
use crate::declarations::{File, Members, Wanted};
use crate::functions::{Checked, Key};
use crate::messages::{Error, Hint};
use crate::program::{Program, with_stack};
use crate::tree::{Function, FunctionId, FunctionKind, Kind, LocalId, Node, OnError, Provision};
use crate::types::TypeId;
use bumpalo::collections::Vec as ArenaVec;

pub use entries::hosting::{Callable, Generics, HostedRecord, HostedTrait, Receiver};
pub use entries::repl::{ReplEntry, ReplLocal};
pub(crate) use tests::section::Section;
pub use tools::code_lines::{CodeLine, LineForm, MethodPlace};
pub use tools::notation::{WrittenPart, WrittenTypes};
pub use tools::probes::{Examples, Form, Offer};
pub use tools::variants::{EditedCode, Probe};

pub(crate) fn check<'a>(program: &mut Program<'a>, id: FunctionId, key: Key<'a>) -> Checked<'a> {
    let (file, owner) = match key {
        Key::Method(crate::functions::MethodKey { owner, .. })
        | Key::ParameterDefault { owner, .. }
        | Key::Constraints(owner, _)
        | Key::Generator(owner)
        | Key::Dispatch(owner, _) => (program.file_of(owner).expect("only declared types have code"), owner),
        Key::MemberValue(file, _)
        | Key::Review(file, _)
        | Key::Entry(file)
        | Key::Evaluation(file)
        | Key::TextOfParts(file, _) => {
            let file = program.file(file);
            (file, program.own_type(file))
        }
        Key::Test => unreachable!("tests are checked as they are made"),
    };
    let mut checker = Checker::new(program, file, owner);
    checker.id = Some(id);
    match key {
        Key::Method(method) => checker.method(method),
        Key::MemberValue(_, member) => checker.member_value(member),
        Key::ParameterDefault { method, parameter, .. } => checker.parameter_default(method, parameter),
        Key::Constraints(_, member) => checker.member_constraints(member),
        Key::Dispatch(_, selector) => checker.dispatch(selector),
        Key::TextOfParts(_, ty) => checker.text_of_parts(ty),
        Key::Generator(_) => checker.generator(),
        Key::Review(_, method) => checker.review(method),
        Key::Entry(_) => checker.entry(),
        Key::Evaluation(_) => checker.evaluation(),
        Key::Test => unreachable!("handled above"),
    }
}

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

type Steps<'a> = SmallVec<[Node<'a>; 4]>;

struct Checker<'p, 'a> {
    program: &'p mut Program<'a>,
    arena: &'a Bump,
    file: &'a File<'a>,
    owner: TypeId,
    id: Option<FunctionId>,
    role: Role,
    /// Where there is none, the default instance stands in.
    instance: Option<LocalId>,
    /// The method that the code belongs to, and its test section.
    method: Option<u32>,
    section: Option<&'a Section<'a>>,
    /// Those of a one-line method, which has no section. Found on first use.
    error_comparisons: Option<&'a [expressions::handling::ErrorComparison<'a>]>,
    /// The lines of the test that is being checked, if any.
    test_lines: &'a [Statement<'a>],
    /// The table of that test's decimals, once it has been asked for.
    decimals: Option<Option<FunctionId>>,
    /// The code is checked only to learn about it.
    is_trial: bool,
    /// The code is checked for one set of types, and branches that those types rule out are left alone.
    is_template: bool,
    /// What names mean is noted for the index.
    is_indexing: bool,
    /// A line that gives a value prints it, as in the REPL.
    prints_values: bool,
    on_error: OnError,
    result: Wanted,

    locals: ArenaVec<'a, TypeId>,
    parameters: u32,
    uses: ArenaVec<'a, FunctionId>,
    provides: Vec<Provision>,
    problems: Vec<Problem<'a>>,

    /// The expression that nodes are being built for.
    span: Span,
    /// The expression that is a whole statement, where `items.Add(4)` updates `items`.
    statement: Option<Span>,
    /// The unqualified calls of the function itself, which loop if they are in tail position.
    own_calls: SmallVec<[Span; 2]>,
    /// How many enclosing expressions catch errors.
    catching: u32,
    /// Conversions of nested literals can backtrack. This bounds the dead ends of one conversion.
    conversion_fuel: u32,
    is_converting: bool,
    /// How often code was written out once for each part of a type.
    expansions: usize,
    scope: scope::Scope<'a>,
    guards: statements::guards::Guards<'a>,
    loops: statements::loops::Loops,
    fold: Option<statements::folds::Fold>,
    /// The list conversions that are being built, by source and target type.
    mapping: Vec<(TypeId, TypeId)>,
    /// Set while Boolean lines are neither claims nor assertions: in a trial, and in steps that are taken again.
    unclaimed: Option<tests::trial::Seen>,
    /// What the assertion that is being checked compares.
    asserted: statements::assertions::Asserted<'a>,
    brackets: expressions::brackets::Brackets,
    /// The value that a constraint is about.
    constrained: Option<Node<'a>>,
    /// Set in the body of a table, a property or a test in steps.
    claims: Option<Box<tests::claims::Claims<'a>>>,
    variation: tools::variants::Variation<'a>,
}

impl<'p, 'a> Checker<'p, 'a> {
    fn new(program: &'p mut Program<'a>, file: &'a File<'a>, owner: TypeId) -> Self {
        let arena = program.arena;
        Checker {
            is_indexing: program.recorder.is_on,
            program,
            arena,
            file,
            owner,
            id: None,
            role: Role::Method,
            instance: None,
            method: None,
            section: None,
            error_comparisons: None,
            test_lines: &[],
            decimals: None,
            is_trial: false,
            is_template: false,
            prints_values: false,
            on_error: OnError::Release,
            result: Wanted::Exact(TypeId::NOTHING),
            locals: ArenaVec::new_in(arena),
            parameters: 0,
            uses: ArenaVec::new_in(arena),
            provides: Vec::new(),
            problems: Vec::new(),
            span: Span::default(),
            statement: None,
            own_calls: SmallVec::new(),
            catching: 0,
            conversion_fuel: values::conversion::FUEL,
            is_converting: false,
            expansions: 0,
            scope: scope::Scope::default(),
            guards: statements::guards::Guards::default(),
            loops: statements::loops::Loops::default(),
            fold: None,
            mapping: Vec::new(),
            unclaimed: None,
            asserted: statements::assertions::Asserted::default(),
            brackets: expressions::brackets::Brackets::default(),
            constrained: None,
            claims: None,
            variation: tools::variants::Variation::default(),
        }
    }

    fn finish(
        &mut self,
        kind: FunctionKind,
        name: Option<&'a str>,
        line: u32,
        result: TypeId,
        body: Node<'a>,
    ) -> Checked<'a> {
        let mut uses = std::mem::replace(&mut self.uses, ArenaVec::new_in(self.arena));
        uses.sort_unstable();
        uses.dedup();
        self.problems.sort_by_key(Problem::key);
        self.problems.dedup_by_key(|problem| problem.key());
        let function = self.arena.alloc(Function {
            file: self.file.id,
            trace_name: name.map(|name| (self.file.source.name, name)),
            line,
            kind,
            parameters: self.parameters,
            locals: std::mem::replace(&mut self.locals, ArenaVec::new_in(self.arena)).into_bump_slice(),
            result,
            body: self.arena.alloc(body),
            uses: uses.into_bump_slice(),
            provides: self.arena.alloc_slice_copy(&self.provides),
        });
        Checked { function, problems: self.arena.alloc_slice_copy(&self.problems) }
    }

    /// Runs a step of a recursion whose depth the source decides.
    fn deeper<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let result = if self.program.descend() { with_stack(|| step(self)) } else { step(self) };
        self.program.ascend();
        result
    }

    /// Counts code that is written out for each part of a type. Nested, such code can double at each level.
    fn expand(&mut self) -> Result<(), Node<'a>> {
        self.expansions += 1;
        if self.expansions <= limits::EXPANSIONS + self.file.source.text.len() {
            return Ok(());
        }
        if self.problems.iter().any(|problem| problem.diagnostic.rule == Rule::LimitExceeded) {
            return Err(self.unknown());
        }
        Err(self.error(self.span, Error::TooManyCases))
    }

    /// Keeps what `attempt` added to the function only if it succeeds.
    fn tentatively<T, E>(&mut self, attempt: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let (uses, provides, problems) = (self.uses.len(), self.provides.len(), self.problems.len());
        attempt(self).inspect_err(|_| {
            self.uses.truncate(uses);
            self.provides.truncate(provides);
            self.problems.truncate(problems);
        })
    }

    fn use_function(&mut self, key: Key<'a>) -> FunctionId {
        let id = self.program.functions.id(key);
        self.uses.push(id);
        id
    }

    /// The members of a type. Code that needs those of a broken type is broken with it.
    fn members(&mut self, ty: TypeId) -> Members<'a> {
        let members = self.program.members(ty);
        self.adopt(members.problems);
        members
    }

    /// Takes on the problems of a declaration that this code depends on, instead of raising follow-on errors.
    fn adopt(&mut self, problems: &[Problem<'a>]) -> Node<'a> {
        // One is enough to block the code, and the others are reported with their own file.
        self.problems.extend(problems.first());
        self.unknown()
    }

    fn unknown(&self) -> Node<'a> {
        self.node(Kind::Nothing, TypeId::UNKNOWN)
    }

    fn error(&mut self, span: Span, error: Error<'a>) -> Node<'a> {
        self.error_with_hint(span, error, None)
    }

    #[cold]
    fn error_with_hint(&mut self, span: Span, error: Error<'a>, hint: Option<Hint<'a>>) -> Node<'a> {
        let hint = self.cause_of_mismatch(span, error).or(hint);
        self.adopt(&[self.program.problem_with_hint(self.file, span, error, hint)])
    }

    fn type_name(&self, ty: TypeId) -> String {
        self.program.types.name(ty)
    }

    fn quoted(&self, span: Span) -> &'a str {
        self.program.keep(strict_syntax::excerpt(self.file.text(span)).to_string())
    }
}
