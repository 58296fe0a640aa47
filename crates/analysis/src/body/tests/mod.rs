//! Turns a method's test section into functions that can run, each by itself.

mod callers;
pub mod cases;
pub mod claims;
pub mod generators;
mod inputs;
mod review;
pub mod section;
mod sorting;
pub mod steering;
mod steps;
pub mod trial;
mod uncalled;

use strict_syntax::ast::{CompileTest, Statement, StatementKind};
use strict_syntax::{Rule, parse_block};

use crate::body::Checker;
use crate::body::expressions::comparison::Reading;
use crate::body::purpose::Purpose;
use crate::body::statements::Tail;
use crate::body::tests::section::declared_names;
use crate::body::walk::end_of;
use crate::checked::{CheckedFile, Problem, Test, TestForm};
use crate::declarations::File;
use crate::functions::{Checked, MethodKey};
use crate::messages::Error;
use crate::program::Program;
use crate::sections::Section;
use crate::tree::{FunctionId, FunctionKind, Node, Steps};
use crate::types::TypeId;

impl<'a> Program<'a> {
    pub(crate) fn check_tests(
        &mut self,
        file: &'a File<'a>,
        method: u32,
        section: &'a Section<'a>,
        checked: &mut CheckedFile<'a>,
    ) {
        let owner = self.own_type(file);
        let mut has_steps = false;
        for (statement, purpose) in section.top.iter().zip(section.purposes) {
            let is_first_step = matches!(purpose, Purpose::Step | Purpose::AfterSteps) && !has_steps;
            if !is_first_step && *purpose != Purpose::Test {
                continue;
            }
            has_steps |= is_first_step;
            let mut checker = Checker::for_test(self, file, owner, method, section);
            let lines = if is_first_step { section.top } else { std::slice::from_ref(statement) };
            (checker.span, checker.test_lines) = (statement.span, lines);
            let form = if is_first_step { checker.test_in_steps(section) } else { checker.test(statement) };
            let is_own = |problem: &Problem| {
                let span = problem.diagnostic.span;
                problem.file == file.id && statement.span.start <= span.start && span.end <= end_of(lines)
            };
            let is_broken = checker.problems.iter().any(is_own);
            checked.problems.append(&mut checker.problems);
            let (line, span, slow) = (statement.line, statement.span, file.method(method).slow);
            let test = |form| Test { method: file.method_title(method), method_index: method, slow, line, span, form };
            checked.tests.extend(form.filter(|_| !is_broken).map(test));
        }
        if section.top.iter().any(|statement| !declared_names(statement).is_empty()) {
            let mut checker = Checker::for_test(self, file, owner, method, section);
            checker.check_shared_locals(section);
            checked.problems.append(&mut checker.problems);
        }
    }

    /// The syntax errors of a method whose code is checked only for the types it is used with.
    pub(crate) fn template_problems(&mut self, file: &'a File<'a>, section: &'a Section<'a>) -> Vec<Problem<'a>> {
        let mut checker = Checker::new(self, file, TypeId::UNKNOWN);
        checker.syntax_problems(section.code);
        for &span in section.tests_below_code {
            checker.error(span, Error::TestBelowCode);
        }
        checker.problems
    }
}

impl<'p, 'a> Checker<'p, 'a> {
    fn for_test(
        program: &'p mut Program<'a>,
        file: &'a File<'a>,
        owner: TypeId,
        method: u32,
        section: &'a Section<'a>,
    ) -> Self {
        Checker { method: Some(method), section: Some(section), ..Checker::new(program, file, owner) }
    }

    /// A local that no test reads must compile all the same.
    fn check_shared_locals(&mut self, section: &'a Section<'a>) {
        (self.scope.block_end, self.unclaimed) = (u32::MAX, Some(trial::Seen::default()));
        for statement in section.top.iter().filter(|statement| !declared_names(statement).is_empty()) {
            self.add_statement(statement, Tail::Unused, &mut Steps::new());
        }
    }

    fn test(&mut self, statement: &'a Statement<'a>) -> Option<TestForm<'a>> {
        let mut steps = Steps::new();
        match statement.kind {
            StatementKind::Expression(expression) => {
                self.shared_locals(std::slice::from_ref(statement), &mut steps);
                let claim = self.operand(expression, Reading::Test);
                let claim = self.converted(claim, TypeId::BOOLEAN);
                let body = self.after(steps, claim);
                Some(TestForm::Line(self.test_function(FunctionKind::Plain, statement.line, TypeId::BOOLEAN, body)))
            }
            StatementKind::CompileTest(test) => self.compile_test(test),
            StatementKind::For(table) => Some(self.table(statement, table)),
            StatementKind::Property(property) => Some(self.property(statement, property)),
            _ => {
                self.syntax_problems(std::slice::from_ref(statement));
                None
            }
        }
    }

    pub fn test_function(&mut self, kind: FunctionKind, line: u32, result: TypeId, body: Node<'a>) -> FunctionId {
        let name = self.method.map(|method| self.file.method_title(method));
        let checked: Checked = self.finish(kind, name, line, result, body);
        self.program.add_test(checked)
    }

    /// Compiles the block in the method's scope, and drops all but the verdict.
    fn compile_test(&mut self, test: &CompileTest<'a>) -> Option<TestForm<'a>> {
        let expected = match test.rejects.map(|name| (name, Rule::named(name.text))) {
            Some((name, None)) => {
                let hint = self.program.did_you_mean(name.text, Rule::ALL.iter().map(|rule| rule.name()));
                self.error_with_hint(name.span, Error::NoSuchRule { name: name.text }, hint);
                return None;
            }
            named => named.and_then(|(_, rule)| rule),
        };
        let (method, outer) = (self.method?, self.section?);
        let block = parse_block(self.file.source.text, test.block, self.arena);
        let mut steps = Steps::new();
        let mut inner = Checker::new(self.program, self.file, self.owner);
        inner.enter_method(MethodKey::plain(self.owner, method), &mut steps);
        let all = self.arena.alloc_slice_copy(&[outer.top, block].concat());
        inner.section = Some(inner.new_section(all, outer.top, block, &[]));
        inner.shared_locals(block, &mut steps);
        // What is wrong outside the block is reported where it stands, and must not pass for the block's error.
        if !inner.problems.is_empty() {
            self.problems = inner.problems;
            return Some(TestForm::Line(self.test_function(FunctionKind::Plain, 0, TypeId::BOOLEAN, self.unknown())));
        }
        match expected.filter(|rule| rule.is_style()) {
            Some(rule) if inner.raises_style(rule, block, |inner| inner.block(block, Tail::Free)) => {
                return Some(TestForm::Compile { expected, got: expected });
            }
            Some(_) => {}
            None => _ = inner.block(block, Tail::Free),
        }
        inner.problems.sort_by_key(|problem| problem.diagnostic.span);
        let rules = || inner.problems.iter().map(|problem| problem.diagnostic.rule);
        Some(TestForm::Compile { expected, got: rules().find(|&rule| Some(rule) == expected).or(rules().next()) })
    }
}
