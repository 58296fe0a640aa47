//! Sorts a method's lines into tests, the locals that tests share, and code.

use std::cell::Cell;

use rustc_hash::FxHashSet;
use strict_syntax::ast::{
    Body, Expression, ExpressionKind, LocalKind, LoopHeader, Name, Operator, Statement, StatementKind,
};
use strict_syntax::{Span, parse_block};

use crate::body::expressions::names::Meaning;
use crate::body::scope::{Binding, BindingKind};
use crate::body::statements::Tail;
use crate::body::walk::{any_part, bare_name, choices, each_part, each_statement, end_of, expressions, ungrouped};
use crate::body::{Checker, Steps};
use crate::declarations::{File, Found, Item};
use crate::functions::Key;
use crate::inputs::Fact;
use crate::program::Program;
use crate::tree::LocalId;
use crate::types::TypeId;

pub(crate) struct Section<'a> {
    pub all: &'a [Statement<'a>],
    /// The test section: tests, and the locals among them.
    pub top: &'a [Statement<'a>],
    /// Empty if the method has only tests so far.
    pub code: &'a [Statement<'a>],
    /// Lines that were taken out of the code because they are tests.
    pub tests_below_code: &'a [Span],
    /// The names that the test section declares, sorted, each with its position in `top`.
    shared: &'a [(&'a str, u32)],
    /// The locals that are errors by the look of them, sorted by name.
    error_constants: &'a [(&'a str, &'a Expression<'a>)],
    /// The names that are compared with an error, sorted, each with where that happens. Found on first use.
    compared: Cell<Option<&'a [(&'a str, u32)]>>,
}

impl<'a> Section<'a> {
    pub fn error_constant(&self, name: &str) -> Option<&'a Expression<'a>> {
        self.error_constants
            .binary_search_by_key(&name, |&(name, _)| name)
            .ok()
            .map(|found| self.error_constants[found].1)
    }

    pub fn has_loop(&self) -> bool {
        let mut has_loop = false;
        each_statement(self.all, &mut |statement| has_loop |= matches!(statement.kind, StatementKind::For(_)));
        has_loop
    }

    /// Whether an earlier line declares the name. It is asked for each error, so a long method is not searched.
    pub fn declares_before(&self, name: Name) -> bool {
        const LONGEST: u32 = 4000;
        let mut is_declared = false;
        if self.all.first().is_some_and(|first| end_of(self.all) - first.span.start < LONGEST) {
            each_statement(self.all, &mut |statement| {
                is_declared |= statement.span.end < name.span.start
                    && declared_names(statement).iter().any(|declared| declared.text == name.text);
            });
        }
        is_declared
    }

    pub(crate) fn has_tests(&self) -> bool {
        !self.top.is_empty() || !self.tests_below_code.is_empty()
    }

    fn declaring(&self, name: &'a str) -> impl Iterator<Item = u32> {
        let first = self.shared.partition_point(|&(shared, _)| shared < name);
        self.shared[first..].iter().take_while(move |&&(shared, _)| shared == name).map(|&(_, position)| position)
    }
}

/// The names that the statement declares for the lines after it.
pub fn declared_names<'a>(statement: &Statement<'a>) -> smallvec::SmallVec<[Name<'a>; 1]> {
    match statement.kind {
        StatementKind::Declare(_, name, _) => [*name].into(),
        StatementKind::Assign(&Expression { kind: ExpressionKind::Name(text), span }, _) => {
            [Name { text, span }].into()
        }
        StatementKind::Broken(broken) if broken.body.is_empty() => broken.declares.into(),
        _ => smallvec::SmallVec::new(),
    }
}

#[derive(PartialEq, Eq)]
enum Line {
    Test,
    /// A local that belongs to the test section if a test follows.
    Shared,
    Code,
}

/// What checking a line as a test showed.
struct Trial {
    is_boolean: bool,
    is_broken: bool,
    calls_method: bool,
}

impl<'a> Program<'a> {
    pub(crate) fn is_sorting_section(&mut self, owner: TypeId, method: u32) -> bool {
        self.file_of(owner).is_some_and(|file| matches!(self.sections.get(&(file.id, method)), Some(None)))
    }

    pub(crate) fn section(&mut self, file: &'a File<'a>, method: u32) -> Option<&'a Section<'a>> {
        self.fact(Fact::Section(file.id, method), |program| program.recall_section(file, method))
    }

    fn recall_section(&mut self, file: &'a File<'a>, method: u32) -> Option<&'a Section<'a>> {
        let Body::Block(block) = file.method(method).body else { return None };
        if let Some(&known) = self.sections.get(&(file.id, method)) {
            return known;
        }
        self.sections.insert((file.id, method), None);
        let statements = parse_block(file.source.text, block, self.arena);
        let owner = self.own_type(file);
        let mut checker = Checker::new(self, file, owner);
        checker.method = Some(method);
        let section = checker.sort(statements, method);
        self.sections.insert((file.id, method), Some(section));
        Some(section)
    }
}

impl<'a> Checker<'_, 'a> {
    /// Each call of a method needs its section, so most lines are sorted by their names alone, without checking them.
    fn sort(&mut self, all: &'a [Statement<'a>], method: u32) -> &'a Section<'a> {
        for parameter in self.file.method(method).parameters {
            self.name_of_call(parameter.name);
        }
        let (mut top, mut next) = (0, 0);
        while next + 1 < all.len() {
            match self.line(all, next) {
                Line::Test => top = next + 1,
                Line::Shared => {}
                Line::Code => break,
            }
            next += 1;
        }
        let (mut below, in_steps) = (Vec::new(), self.test_in_steps(all, next));
        let first_of_code = top;
        for position in first_of_code..all.len() {
            let is_last_candidate = position + 1 == all.len() && next == position;
            if in_steps == Some(position) || (position >= next && self.tests_the_method(all, position)) {
                if is_last_candidate { top = all.len() } else { below.push(position) }
            }
            if !(next + 1 == all.len() && position < next) {
                declared_names(&all[position]).into_iter().for_each(|name| self.name_of_call(name));
            }
        }
        let mut code = &all[top..];
        if !below.is_empty() {
            let kept = (top..all.len()).filter(|position| below.binary_search(position).is_err());
            code = self.arena.alloc_slice_copy(&kept.map(|position| all[position]).collect::<Vec<_>>());
        }
        let tests_below_code = self.arena.alloc_slice_fill_iter(below.iter().map(|&position| all[position].span));
        self.new_section(all, &all[..top], code, tests_below_code)
    }

    pub fn new_section(
        &self,
        all: &'a [Statement<'a>],
        top: &'a [Statement<'a>],
        code: &'a [Statement<'a>],
        tests_below_code: &'a [Span],
    ) -> &'a Section<'a> {
        let names = (0..)
            .zip(top)
            .flat_map(|(position, line)| declared_names(line).into_iter().map(move |name| (name.text, position)));
        let mut shared: Vec<(&str, u32)> = names.collect();
        shared.sort_unstable();
        let mut error_constants = Vec::new();
        each_statement(all, &mut |statement| {
            if let StatementKind::Declare(LocalKind::Constant | LocalKind::Let, name, value) = statement.kind
                && is_written_error(value)
            {
                error_constants.push((name.text, value));
            }
        });
        error_constants.sort_by_key(|&(name, _)| name);
        let (shared, error_constants) =
            (self.arena.alloc_slice_copy(&shared), self.arena.alloc_slice_copy(&error_constants));
        self.arena.alloc(Section {
            all,
            top,
            code,
            tests_below_code,
            shared,
            error_constants,
            compared: Cell::new(None),
        })
    }

    /// Makes the name one that only code can use.
    fn name_of_call(&mut self, name: Name<'a>) {
        if self.scope.find(name.text).is_none() {
            self.scope.push(Binding::new(name, BindingKind::Parameter, LocalId(0)));
        }
    }

    fn line(&mut self, all: &'a [Statement<'a>], position: usize) -> Line {
        let statement = &all[position];
        let is_test = match statement.kind {
            StatementKind::Property(_) | StatementKind::CompileTest(_) => true,
            StatementKind::Declare(LocalKind::Mutable, ..) => false,
            StatementKind::Declare(kind, name, value) => return self.local_line(kind, *name, value),
            StatementKind::Assign(&Expression { kind: ExpressionKind::Name(text), span }, value)
                if !self.is_of_call(text, None) =>
            {
                return self.local_line(LocalKind::Let, Name { text, span }, value);
            }
            StatementKind::Broken(broken) => return self.broken_line(statement.span, broken.declares, broken.body),
            StatementKind::Expression(_) | StatementKind::For(_) => {
                !self.names_call(statement)
                    && (is_evidently_boolean(statement) || {
                        let trial = self.trial(all, &all[position..=position]);
                        trial.is_boolean || trial.is_broken
                    })
            }
            _ => false,
        };
        if is_test { Line::Test } else { Line::Code }
    }

    fn local_line(&mut self, kind: LocalKind, name: Name<'a>, value: &'a Expression<'a>) -> Line {
        let is_straight = !may_skip_parts(value);
        let is_code = any_part(value, |part| {
            let Some(name) = bare_name(part) else { return false };
            let calls_own = || {
                kind == LocalKind::Let
                    && self.scope.find(name).is_none()
                    && self
                        .program
                        .declared(self.file, name)
                        .method
                        .is_some_and(|first| !(is_straight && self.is_only_own(first)))
            };
            calls_own() || self.is_of_call(name, Some(part))
        });
        if is_code || self.is_parameter(name.text) {
            return Line::Code;
        }
        if self.scope.find(name.text).is_none() {
            self.scope.push(Binding::new(name, BindingKind::Fixed, LocalId(0)));
        }
        Line::Shared
    }

    /// Whether the overloads that start here are just the method being sorted. Code that began by calling it would
    /// never end, so such a call belongs to a test.
    fn is_only_own(&self, first: u32) -> bool {
        Some(first) == self.method && self.file.next_overload[first as usize].is_none()
    }

    /// The Boolean line of a test in steps: one that follows a `mutable` local at the start of the code, where
    /// nothing is named of the call, and the method itself is called.
    fn test_in_steps(&mut self, all: &'a [Statement<'a>], first: usize) -> Option<usize> {
        let method = self.file.method(self.method?);
        if method.slow || !matches!(all.get(first)?.kind, StatementKind::Declare(LocalKind::Mutable, ..)) {
            return None;
        }
        let is_step = |statement: &Statement<'a>| {
            let is_simple = matches!(
                statement.kind,
                StatementKind::Declare(..) | StatementKind::Assign(..) | StatementKind::Expression(_)
            );
            is_simple && !expressions(statement).into_iter().any(may_skip_parts)
        };
        let steps = all[first..all.len() - 1].iter().take_while(|step| is_step(step)).count();
        let last = (first..first + steps).rfind(|&position| is_evidently_boolean(&all[position]))?;
        let steps = &all[first..=last];
        (!steps.iter().any(|step| self.names_call(step)) && self.trial(all, steps).calls_method).then_some(last)
    }

    fn is_parameter(&mut self, name: &str) -> bool {
        self.scope.find(name).is_some_and(|position| matches!(self.scope.get(position).kind, BindingKind::Parameter))
    }

    /// A line that does not parse is sorted by its words.
    fn broken_line(&mut self, span: Span, declares: &[Name], body: &[Statement]) -> Line {
        let outside_texts = self.file.text(span).split('"').step_by(2);
        let mut words =
            outside_texts.flat_map(|part| part.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.'));
        let first = words.clone().next().unwrap_or("");
        let is_property = self.file.text(span).split_whitespace().take(2).eq(["for", "any"]);
        let is_code = matches!(first, "mutable" | "if" | "else" | "return" | "for") || !body.is_empty();
        let names_call = words
            .any(|word| word.split('.').next().is_some_and(|name| !name.is_empty() && self.is_of_call(name, None)));
        match declares {
            _ if is_property => Line::Test,
            _ if is_code || names_call => Line::Code,
            [] => Line::Test,
            _ => Line::Shared,
        }
    }

    /// Whether the name is a parameter, `value`, a stored member or a forwarded name.
    fn is_of_call(&mut self, name: &'a str, usage: Option<&Expression<'a>>) -> bool {
        let meaning = match usage.map(|usage| usage.kind) {
            Some(ExpressionKind::Apply(_, arguments)) => self.applied_meaning(name, arguments),
            _ => self.meaning(name),
        };
        match meaning {
            Meaning::Binding(_) => self.is_parameter(name),
            Meaning::Own(Found { path: [], item: Item::Constant(_) | Item::Methods(_) }) => false,
            Meaning::Value(_) | Meaning::Own(_) | Meaning::Code => true,
            _ => false,
        }
    }

    fn names_call(&mut self, statement: &'a Statement<'a>) -> bool {
        let mut declared = FxHashSet::default();
        self.names_call_within(statement, 0, &mut declared)
    }

    /// `levels` counts the loops around the statement that rebind `value`.
    fn names_call_within(
        &mut self,
        statement: &'a Statement<'a>,
        levels: usize,
        declared: &mut FxHashSet<&'a str>,
    ) -> bool {
        if let StatementKind::For(header) = statement.kind {
            match header.header {
                LoopHeader::Named(names, _) => declared.extend(names.iter().map(|name| name.text)),
                LoopHeader::Over(None) if levels == 0 => return true,
                LoopHeader::While(_) if declared.is_empty() && levels == 0 => return true,
                _ => {}
            }
        }
        let mut names_call = |part: &'a Expression<'a>| match bare_name(part) {
            None => false,
            Some(name) if declared.contains(name) => false,
            Some("value") => levels == 0,
            Some("outer") => levels == 1,
            // In a loop, a forwarded name is taken to be the element's.
            Some(name)
                if levels > 0
                    && self.scope.find(name).is_none()
                    && self.program.own_item(self.owner, name).is_none() =>
            {
                false
            }
            Some(name) => self.is_of_call(name, Some(part)),
        };
        if matches!(statement.kind, StatementKind::Return(_))
            || expressions(statement).into_iter().any(|each| any_part(each, &mut names_call))
        {
            return true;
        }
        if let StatementKind::Declare(_, name, _) = statement.kind {
            declared.insert(name.text);
        }
        let rebinds =
            matches!(statement.kind, StatementKind::For(header) if matches!(header.header, LoopHeader::Over(_)));
        crate::body::walk::blocks(statement)
            .flatten()
            .any(|inner| self.names_call_within(inner, levels + usize::from(rebinds), declared))
    }

    /// Whether a line outside the test section reads as a test of this very method.
    fn tests_the_method(&mut self, all: &'a [Statement<'a>], position: usize) -> bool {
        let statement = &all[position];
        match statement.kind {
            StatementKind::Property(_) | StatementKind::CompileTest(_) => return true,
            StatementKind::Expression(_) | StatementKind::For(_) => {}
            _ => return false,
        }
        let name = self.file.method(self.method.expect("a section has a method")).name.text;
        let mut mentions_method =
            !name.starts_with(char::is_alphabetic) || matches!(name, "to" | "in" | "from" | "get");
        if self.names_call(statement) {
            return false;
        }
        each_part(std::slice::from_ref(statement), |part| {
            mentions_method |= bare_name(part) == Some(name)
                || matches!(part.kind, ExpressionKind::Dot(_, member) if member.text == name);
        });
        mentions_method && {
            let trial = self.trial(all, &all[position..=position]);
            trial.is_boolean && trial.calls_method
        }
    }

    /// Checks lines as a test.
    fn trial(&mut self, all: &'a [Statement<'a>], lines: &'a [Statement<'a>]) -> Trial {
        // A line that names nothing of the call can only need locals of the test section, wherever that ends.
        let section = self.section_of_trials.unwrap_or_else(|| self.new_section(all, all, &[], &[]));
        self.section_of_trials = Some(section);
        let (method, file) = (self.method, self.file.id);
        let (guessed, finished) =
            (std::mem::take(&mut self.program.functions.guessed), self.program.functions.finished_count());
        let mut checker = Checker::new(self.program, self.file, self.owner);
        (checker.method, checker.section) = (method, Some(section));
        checker.is_indexing = false;
        checker.shared_locals(lines, &mut Steps::new());
        checker.last_free_value = None;
        checker.statements(lines, Tail::Free, &mut Steps::new());
        let is_boolean = checker.last_free_value == Some(TypeId::BOOLEAN);
        let is_broken = checker.last_free_value.is_some_and(|ty| ty == TypeId::UNKNOWN);
        let is_method = |program: &mut Program<'a>, id| match program.functions.key(id) {
            Key::Method(key) => {
                Some(key.method) == method && program.file_of(key.owner).is_some_and(|owner| owner.id == file)
            }
            _ => false,
        };
        let calls_method = checker.uses.iter().any(|&id| is_method(checker.program, id));
        if std::mem::replace(&mut self.program.functions.guessed, guessed) {
            self.program.functions.forget_since(finished);
        }
        Trial {
            is_boolean: is_boolean || (is_broken && calls_method && lines.last().is_some_and(is_evidently_boolean)),
            is_broken,
            calls_method,
        }
    }

    /// Declares the test section's locals that the statements need. They see nothing of the call.
    pub fn shared_locals(&mut self, statements: &'a [Statement<'a>], steps: &mut Steps<'a>) {
        let Some(section) = self.section.filter(|section| !section.shared.is_empty()) else { return };
        let mut needed = std::collections::BTreeSet::new();
        let mut pending = vec![statements];
        while let Some(users) = pending.pop() {
            let start = users.first().map_or(0, |first| first.span.start);
            let mut need = |name: &'a str| {
                for position in section.declaring(name).map(|position| position as usize) {
                    if section.top[position].span.start < start && needed.insert(position) {
                        pending.push(&section.top[position..=position]);
                    }
                }
            };
            each_part(users, |part| bare_name(part).into_iter().for_each(&mut need));
            // A local that repeats a shared one is an error, which needs both.
            each_statement(users, &mut |user| declared_names(user).into_iter().for_each(|name| need(name.text)));
        }
        let instance = self.instance.take();
        let block_end = std::mem::replace(&mut self.scope.block_end, end_of(section.all));
        for position in needed {
            self.add_statement(&section.top[position], Tail::Unused, steps);
        }
        (self.instance, self.scope.block_end) = (instance, block_end);
    }

    /// Whether the rest of the block compares the local that is being declared with an error.
    pub fn is_compared_with_error(&mut self, name: Name<'a>) -> bool {
        let Some(section) = self.section else { return false };
        let compared = section.compared.get().unwrap_or_else(|| {
            let mut subjects = Vec::new();
            each_part(section.all, |part| subjects.extend(self.compared_with_error(part)));
            each_statement(section.all, &mut |statement| {
                if let StatementKind::Select(subject, cases) = statement.kind
                    && cases.iter().flat_map(choices).any(|choice| self.names_error(choice))
                {
                    subjects.push(subject);
                }
            });
            let name_of = |subject: &'a Expression<'a>| match ungrouped(subject).kind {
                ExpressionKind::Name(name) => Some((name, subject.span.start)),
                _ => None,
            };
            let mut names: Vec<(&str, u32)> = subjects.into_iter().filter_map(name_of).collect();
            names.sort_unstable();
            self.arena.alloc_slice_copy(&names)
        });
        section.compared.set(Some(compared));
        let next = compared.get(compared.partition_point(|&entry| entry < (name.text, name.span.start)));
        next.is_some_and(|&(compared, at)| compared == name.text && at < self.scope.block_end)
    }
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

/// Whether a part of the expression runs only under a condition.
fn may_skip_parts(expression: &Expression) -> bool {
    any_part(expression, |part| {
        matches!(part.kind, ExpressionKind::Conditional(_) | ExpressionKind::Binary(Operator::And | Operator::Or, ..))
    })
}

fn is_evidently_boolean(statement: &Statement) -> bool {
    let mut expression = match statement.kind {
        StatementKind::Expression(expression) => expression,
        _ => {
            return crate::body::walk::blocks(statement)
                .next_back()
                .and_then(<[_]>::last)
                .is_some_and(is_evidently_boolean);
        }
    };
    loop {
        expression = match expression.kind {
            ExpressionKind::Binary(operator, ..) if operator.is_comparison() => return true,
            ExpressionKind::Binary(Operator::And | Operator::Or, _, [_, right]) => right,
            ExpressionKind::Group(inner) => inner,
            kind => return matches!(kind, ExpressionKind::Not(_) | ExpressionKind::Boolean(_)),
        }
    }
}
