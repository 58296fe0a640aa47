//! Turns a method's test section into functions that can run, each by itself.

use strict_syntax::ast::{CompileTest, Statement, StatementKind};
use strict_syntax::{Rule, parse_block};

use crate::body::Checker;
use crate::body::expressions::comparison::Reading;
use crate::body::purpose::Purpose;
use crate::body::statements::Tail;
use crate::checked::{CheckedFile, Problem, Test, TestForm};
use crate::declarations::File;
use crate::functions::MethodKey;
use crate::generated::cases::{property_test, table_test};
use crate::generated::steps::test_in_steps;
use crate::messages::Error;
use crate::program::Program;
use crate::sections::{Section, TestRole, declared_names};
use crate::tree::{FunctionKind, Steps};
use crate::types::TypeId;
use crate::walk::end_of;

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
        for (statement, role) in section.top.iter().zip(section.roles) {
            let is_first_step = matches!(role, TestRole::Step | TestRole::AfterSteps) && !has_steps;
            if !is_first_step && *role != TestRole::Test {
                continue;
            }
            has_steps |= is_first_step;
            let checker = &mut Checker::for_section(self, (file, owner), method, section);
            let lines = if is_first_step { section.top } else { std::slice::from_ref(statement) };
            (checker.tree.span, checker.test.lines) = (statement.span, lines);
            let form = if is_first_step { test_in_steps(checker, section) } else { single_test(checker, statement) };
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
            let checker = &mut Checker::for_section(self, (file, owner), method, section);
            check_shared_locals(checker, section);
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

/// A local that no test reads must compile all the same.
fn check_shared_locals<'a>(checker: &mut Checker<'_, 'a>, section: &'a Section<'a>) {
    (checker.scope.block_end, checker.purpose) = (u32::MAX, Purpose::Setup);
    for statement in section.top.iter().filter(|statement| !declared_names(statement).is_empty()) {
        checker.add_statement(statement, Tail::Unused, &mut Steps::new());
    }
}

fn single_test<'a>(checker: &mut Checker<'_, 'a>, statement: &'a Statement<'a>) -> Option<TestForm<'a>> {
    let mut steps = Steps::new();
    match statement.kind {
        StatementKind::Expression(expression) => {
            checker.shared_locals(std::slice::from_ref(statement), &mut steps);
            let claim = checker.operand(expression, Reading::Test);
            let claim = checker.converted(claim, TypeId::BOOLEAN);
            let body = checker.tree.after(steps, claim);
            Some(TestForm::Line(checker.finish_test(FunctionKind::Plain, statement.line, TypeId::BOOLEAN, body)))
        }
        StatementKind::CompileTest(test) => compile_test(checker, test),
        StatementKind::For(table) => Some(table_test(checker, statement, table)),
        StatementKind::Property(property) => Some(property_test(checker, statement, property)),
        _ => {
            checker.syntax_problems(std::slice::from_ref(statement));
            None
        }
    }
}

/// Compiles the block in the method's scope, and drops all but the verdict.
fn compile_test<'a>(checker: &mut Checker<'_, 'a>, test: &CompileTest<'a>) -> Option<TestForm<'a>> {
    let expected = match test.rejects.map(|name| (name, Rule::named(name.text))) {
        Some((name, None)) => {
            let hint = checker.program.did_you_mean(name.text, Rule::ALL.iter().map(|rule| rule.name()));
            checker.error_with_hint(name.span, Error::NoSuchRule { name: name.text }, hint);
            return None;
        }
        named => named.and_then(|(_, rule)| rule),
    };
    let (method, outer) = (checker.method?, checker.section?);
    let block = parse_block(checker.file.source.text, test.block, checker.arena);
    let mut steps = Steps::new();
    let mut inner = Checker::new(checker.program, checker.file, checker.owner);
    inner.enter_method(MethodKey::plain(checker.owner, method), &mut steps);
    let all = checker.arena.alloc_slice_copy(&[outer.top, block].concat());
    inner.section = Some(Section::for_checking(checker.arena, all, outer.top, block));
    inner.shared_locals(block, &mut steps);
    // What is wrong outside the block is reported where it stands, and must not pass for the block's error.
    if !inner.problems.is_empty() {
        checker.problems = inner.problems;
        return Some(TestForm::Line(checker.finish_test(
            FunctionKind::Plain,
            0,
            TypeId::BOOLEAN,
            checker.tree.unknown(),
        )));
    }
    match expected.filter(|rule| rule.is_style()) {
        Some(rule) if inner.raises_style(rule, block) => {
            return Some(TestForm::Compile { expected, got: expected });
        }
        Some(_) => {}
        None => _ = inner.block(block, Tail::Free),
    }
    inner.problems.sort_by_key(|problem| problem.diagnostic.span);
    let rules = || inner.problems.iter().map(|problem| problem.diagnostic.rule);
    Some(TestForm::Compile { expected, got: rules().find(|&rule| Some(rule) == expected).or(rules().next()) })
}
