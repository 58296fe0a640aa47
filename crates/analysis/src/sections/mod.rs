//! A method's lines once they are sorted into tests and code, and the locals that the two share.

use std::cell::Cell;
use std::collections::BTreeSet;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use strict_syntax::ast::{Expression, ExpressionKind, LocalKind, Name, Statement, StatementKind};
use strict_syntax::{Span, parse_block};

use crate::body::expressions::handling::ErrorComparison;
use crate::declarations::{BodyKind, File};
use crate::program::Program;
use crate::sections::review::Doubt;
use crate::sections::sorting::Sorter;
use crate::types::TypeId;
use crate::walk::{names_in, span_of, statements_in};

pub mod callers;
mod inputs;
pub mod review;
mod sorting;
mod trial;
mod uncalled;

/// What a line of the test section is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TestRole {
    /// A local that each test computes for itself, if it reads it.
    Shared,
    /// A test that runs by itself.
    Test,
    /// Changes a local or the outside, for the claims below it.
    Step,
    /// A claim that runs in order with the steps.
    AfterSteps,
}

#[derive(Clone)]
pub(crate) struct Section<'a> {
    pub all: &'a [Statement<'a>],
    /// The test section: tests, and the locals and steps among them.
    pub top: &'a [Statement<'a>],
    /// One for each line of `top`.
    pub roles: &'a [TestRole],
    pub code: &'a [Statement<'a>],
    /// The method has no code, or only a literal for its result, and no test calls it. So it is there for its tests.
    /// Otherwise an empty `code` is still to be written.
    pub holds_tests_alone: bool,
    /// Lines that were taken out of the code because they are tests.
    pub tests_below_code: &'a [Span],
    /// What makes it unclear where the tests end, as far as the lines themselves show that.
    pub doubt: Option<Doubt<'a>>,
    /// The Boolean lines of the code that need no input, in a method without a result.
    pub claims_in_code: &'a [&'a Statement<'a>],
    /// Whether the sorting is sound depends on what the lines call.
    pub needs_review: bool,
    /// The locals of the test section, sorted, each with the positions in `top` that declare or may change it.
    shared: &'a [(&'a str, u32)],
    /// The locals that are errors by the look of them, sorted by name.
    error_constants: &'a [(&'a str, &'a Expression<'a>)],
    /// Found on first use.
    pub error_comparisons: Cell<Option<&'a [ErrorComparison<'a>]>>,
}

impl<'a> Section<'a> {
    pub fn error_constant(&self, name: &str) -> Option<&'a Expression<'a>> {
        self.error_constants
            .binary_search_by_key(&name, |&(name, _)| name)
            .ok()
            .map(|found| self.error_constants[found].1)
    }

    /// Whether an earlier line declares the name. It is asked for each error, so a long method is not searched.
    pub fn declares_before(&self, name: Name) -> bool {
        const LONGEST: usize = 4000;
        let earlier = statements_in(self.all).filter(|statement| statement.span.end < name.span.start);
        span_of(self.all).range().len() < LONGEST && earlier.flat_map(declared_names).any(|it| it.text == name.text)
    }

    pub(crate) fn has_tests(&self) -> bool {
        !self.top.is_empty() || !self.tests_below_code.is_empty()
    }

    /// The positions in `top` of the lines that give the users' locals their values. The last users come first.
    pub fn needed_by(&self, mut users: Vec<&'a [Statement<'a>]>) -> BTreeSet<usize> {
        let mut needed = BTreeSet::new();
        // For each name, the first of its entries in `shared` that is not needed so far.
        let mut next_entry = FxHashMap::default();
        while let Some(lines) = users.pop() {
            let start = lines.first().map_or(0, |first| first.span.start);
            // A local that repeats a shared one is an error, which needs both.
            let declared = statements_in(lines).flat_map(declared_names).map(|name| name.text);
            for name in names_in(lines).chain(declared) {
                let first_entry = || self.shared.partition_point(|&(shared, _)| shared < name);
                let next = next_entry.entry(name).or_insert_with(first_entry);
                while let Some(&(shared, position)) = self.shared.get(*next) {
                    let position = position as usize;
                    if shared != name || self.top[position].span.start >= start {
                        break;
                    }
                    *next += 1;
                    if needed.insert(position) {
                        users.push(&self.top[position..=position]);
                    }
                }
            }
        }
        needed
    }
}

/// The names that the statement declares for the lines after it.
pub fn declared_names<'a>(statement: &Statement<'a>) -> smallvec::SmallVec<[Name<'a>; 1]> {
    match statement.kind {
        _ if let Some((_, names)) = statement.locals() => names.into(),
        StatementKind::Assign(&Expression { kind: ExpressionKind::Name(text), span }, _) => {
            [Name { text, span }].into()
        }
        StatementKind::Broken(broken) if broken.body.is_empty() => broken.declares.into(),
        _ => smallvec::SmallVec::new(),
    }
}

/// Whether the statement, or a line below it, has one of the names.
pub fn names_any<'a>(statement: &'a Statement<'a>, names: &FxHashSet<&'a str>) -> bool {
    !names.is_empty() && names_in(std::slice::from_ref(statement)).any(|name| names.contains(name))
}

impl<'a> Program<'a> {
    pub(crate) fn is_sorting_section(&mut self, owner: TypeId, method: u32) -> bool {
        self.file_of(owner).is_some_and(|file| self.memos.sections.is_computing((file.id, method)))
    }

    /// Nothing if the method has no block, or if sorting its lines is what led here.
    pub(crate) fn section(&mut self, file: &'a File<'a>, method: u32) -> Option<&'a Section<'a>> {
        if !matches!(file.method(method).body, BodyKind::Block) {
            return None;
        }
        let sort = |program: &mut Self| {
            let statements = program.parse_body(file, method);
            let owner = program.own_type(file);
            &*program.arena.alloc(Sorter::new(program, (file, owner), method, statements).sort())
        };
        self.memoised_unless_cyclic(|memos| &mut memos.sections, (file.id, method), sort)
    }

    /// A method's lines, unsorted. Unlike `section`, this never leads to checking anything.
    pub(crate) fn lines(&mut self, file: &'a File<'a>, method: u32) -> &'a [Statement<'a>] {
        self.memoised(|memos| &mut memos.lines, (file.id, method), |program| program.parse_body(file, method))
    }

    /// The defaults of a method's parameters, and then its body of any kind, all as lines.
    pub(crate) fn lines_with_defaults(&mut self, file: &'a File<'a>, index: u32) -> &'a [Statement<'a>] {
        let method = file.method(index);
        let values = method.parameters.iter().filter_map(|parameter| parameter.default).chain(method.body.expression());
        let as_line = |value: &'a Expression<'a>| Statement {
            kind: StatementKind::Expression(value),
            line: method.line,
            span: value.span,
        };
        let mut lines: Vec<_> = values.map(as_line).collect();
        lines.extend(self.lines(file, index));
        self.arena.alloc_slice_copy(&lines)
    }

    fn parse_body(&self, file: &'a File<'a>, method: u32) -> &'a [Statement<'a>] {
        self.block(file, method).map_or(&[], |block| parse_block(file.source.text, block, self.arena))
    }
}

impl<'a> Section<'a> {
    /// A section that serves to check lines, and whose tests are not run.
    pub fn for_checking(
        arena: &'a Bump,
        all: &'a [Statement<'a>],
        top: &'a [Statement<'a>],
        code: &'a [Statement<'a>],
    ) -> &'a Self {
        arena.alloc(Section::new(arena, all, top, code))
    }

    fn new(arena: &'a Bump, all: &'a [Statement<'a>], top: &'a [Statement<'a>], code: &'a [Statement<'a>]) -> Self {
        let mut error_constants = Vec::new();
        for statement in statements_in(all) {
            if let StatementKind::Declare(LocalKind::Constant | LocalKind::Let, name, value) = statement.kind
                && is_written_error(value)
            {
                error_constants.push((name.text, value));
            }
        }
        error_constants.sort_by_key(|&(name, _)| name);
        Section {
            all,
            top,
            roles: &[],
            code,
            holds_tests_alone: false,
            tests_below_code: &[],
            doubt: None,
            claims_in_code: &[],
            needs_review: false,
            shared: arena.alloc_slice_copy(&shared_names(top)),
            error_constants: arena.alloc_slice_copy(&error_constants),
            error_comparisons: Cell::new(None),
        }
    }

    pub fn has_locals(&self) -> bool {
        !self.shared.is_empty()
    }
}

/// Any line that names a `mutable` local may change it.
fn shared_names<'a>(top: &'a [Statement<'a>]) -> Vec<(&'a str, u32)> {
    let (mut shared, mut variables) = (Vec::new(), FxHashSet::default());
    for (position, line) in (0..).zip(top) {
        shared.extend(declared_names(line).into_iter().map(|name| (name.text, position)));
        if !variables.is_empty() && !matches!(line.kind, StatementKind::Property(_)) {
            let named = names_in(std::slice::from_ref(line)).filter(|name| variables.contains(name));
            shared.extend(named.map(|name| (name, position)));
        }
        variables.extend(line.variables().iter().map(|name| name.text));
    }
    shared.sort_unstable();
    shared
}

/// `Error`, `Error("name")` or another error's name: the values that make a local a named error.
fn is_written_error(value: &Expression) -> bool {
    match value.kind {
        ExpressionKind::Apply(callee, [name]) => {
            matches!((callee.kind, name.value.kind), (ExpressionKind::Name("Error"), ExpressionKind::Text(_)))
        }
        kind => matches!(
            kind,
            ExpressionKind::Name(_) | ExpressionKind::Dot(Expression { kind: ExpressionKind::Name(_), .. }, _)
        ),
    }
}
