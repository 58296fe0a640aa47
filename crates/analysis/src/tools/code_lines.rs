//! Which lines of a file are code that runs, and what each of them calculates.

use strict_syntax::Span;
use strict_syntax::ast::{Expression, LoopHeader, Statement, StatementKind};

use crate::declarations::BodyKind;
use crate::functions::Key;
use crate::program::Program;
use crate::sources::FileId;
use crate::tree::FunctionId;
use crate::walk::statements_in;

#[derive(Clone, Copy, Debug)]
pub struct CodeLine<'a> {
    pub line: u32,
    pub form: LineForm,
    /// The name or place that receives the value.
    pub target: Option<Span>,
    pub expression: Option<&'a Expression<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineForm {
    /// A constant, a member's default or a one-line method. It is a whole function, and has no `Line` node.
    Function,
    /// An expression and nothing else.
    Bare,
    /// Any other line with at most one expression.
    Statement,
    /// A local among the tests. It is code only if the code reads it.
    Shared,
    /// `if subject is`.
    Selector,
    /// A case of a selector, with its pattern.
    Case(Option<Span>),
    /// A `for` over elements, or with the condition of `as long as`.
    Loop,
}

/// A method as reports name it, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct MethodPlace<'a> {
    pub name: &'a str,
    pub line: u32,
    pub span: Span,
}

impl<'a> Program<'a> {
    /// In line order, whether or not anything calls them.
    pub fn code_lines(&mut self, file: FileId) -> Vec<CodeLine<'a>> {
        let file = self.file(file);
        let mut lines = Vec::new();
        for (index, member) in (0..).zip(file.members) {
            let Some(value) = member.declaration.default else { continue };
            if !self.stands_in_place(file.id, index) {
                let target = Some(member.declaration.name.span);
                lines.push(CodeLine { target, ..CodeLine::new(member.line, LineForm::Function, Some(value)) });
            }
        }
        for (index, method) in (0..).zip(file.methods) {
            if let BodyKind::Expression(value) = method.body {
                lines.push(CodeLine::new(method.line, LineForm::Function, Some(value)));
            }
            let Some(section) = self.section(file, index) else { continue };
            for statement in section.top {
                if let StatementKind::Declare(_, _, value) | StatementKind::DeclareParts(_, _, value) = statement.kind {
                    let line = CodeLine::new(statement.line, LineForm::Shared, Some(value));
                    lines.push(CodeLine { target: declared_span(statement), ..line });
                }
            }
            statements_in(section.code).for_each(|statement| add_lines(statement, &mut lines));
        }
        lines.sort_by_key(|line| line.line);
        lines
    }

    /// Literals and named errors stand in place of their members' names, so their own lines never run.
    pub(crate) fn stands_in_place(&mut self, file: FileId, member: u32) -> bool {
        let id = self.functions.id(Key::MemberValue(file, member));
        let body = self.check(id).map(|checked| checked.function.body);
        body.is_none_or(|body| body.is_literal() || body.literal_error_name().is_some())
    }

    pub fn method_places(&mut self, file: FileId) -> Vec<MethodPlace<'a>> {
        let file = self.file(file);
        let methods = (0..).zip(self.outline(file.id).methods);
        methods
            .map(|(index, method)| MethodPlace { name: file.method_title(index), line: method.line, span: method.span })
            .collect()
    }

    /// The line where a method's tests end, unless it has no code or no block.
    pub fn first_code_line(&mut self, file: FileId, method: u32) -> Option<u32> {
        let file = self.file(file);
        Some(self.section(file, method)?.code.first()?.line)
    }

    /// Whether a function is made of its file's code lines, unlike a test or a helper that analysis wrote.
    pub fn has_code_lines(&self, function: FunctionId) -> bool {
        matches!(self.functions.key(function), Key::Method(_) | Key::MemberValue(..))
    }
}

impl<'a> CodeLine<'a> {
    fn new(line: u32, form: LineForm, expression: Option<&'a Expression<'a>>) -> Self {
        CodeLine { line, form, target: None, expression }
    }
}

/// From the first name that the statement declares to the last.
fn declared_span(statement: &Statement) -> Option<Span> {
    let (_, names) = statement.locals()?;
    Some(names.first()?.span.to(names.last()?.span))
}

fn add_lines<'a>(statement: &Statement<'a>, lines: &mut Vec<CodeLine<'a>>) {
    let line = |form, expression| CodeLine::new(statement.line, form, expression);
    let assignment = |target, value| CodeLine { target: Some(target), ..line(LineForm::Statement, Some(value)) };
    match statement.kind {
        StatementKind::Expression(value) => lines.push(line(LineForm::Bare, Some(value))),
        StatementKind::Declare(_, _, value) | StatementKind::DeclareParts(_, _, value) => {
            lines.push(CodeLine { target: declared_span(statement), ..line(LineForm::Statement, Some(value)) })
        }
        StatementKind::Assign(target, value) => lines.push(assignment(target.span, value)),
        StatementKind::Return(value) => lines.push(line(LineForm::Statement, value)),
        StatementKind::Ignore(value) | StatementKind::Factor(value) => {
            lines.push(line(LineForm::Statement, Some(value)))
        }
        StatementKind::If(branches) => {
            let conditional = branches.iter().filter(|branch| branch.condition.is_some());
            lines.extend(conditional.map(|branch| CodeLine::new(branch.line, LineForm::Statement, branch.condition)));
        }
        StatementKind::Select(subject, cases) => {
            lines.push(line(LineForm::Selector, Some(subject)));
            lines.extend(cases.iter().map(|case| {
                CodeLine::new(case.line, LineForm::Case(case.pattern.map(|pattern| pattern.span)), Some(case.result))
            }));
        }
        StatementKind::For(header) | StatementKind::DeclareLoop(_, _, header) => lines.push(match header.header {
            LoopHeader::While(condition) => line(LineForm::Loop, Some(condition)),
            LoopHeader::Over(_) | LoopHeader::Named(..) => line(LineForm::Loop, None),
        }),
        StatementKind::Broken(_) => lines.push(line(LineForm::Statement, None)),
        StatementKind::Property(_) | StatementKind::CompileTest(_) | StatementKind::Primitive(_) => {}
    }
}
