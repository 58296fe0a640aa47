//! Checks code that no file holds: a function with one edit, a call of it on drawn values, and a new test line.
//!
//! The new source is parsed at the end of a copy of its file's text, where all other spans keep their meaning.

use strict_syntax::ast::{Block, Body, Expression};
use strict_syntax::{Span, parse_block, parse_expression_at};

use super::comparison::Reading;
use super::generators::Written;
use super::scope::{Binding, BindingKind};
use super::walk::end_of;
use super::{Checker, Steps};
use crate::declarations::File;
use crate::functions::{Checked, Key};
use crate::mutants::{Edit, Subject};
use crate::program::Program;
use crate::sources::{FileId, Source};
use crate::tree::{Callee, Function, FunctionId, FunctionKind, Kind, Node};
use crate::types::TypeId;

/// How a variant differs from its declaration, besides its section.
#[derive(Clone, Copy, Default)]
pub(super) struct Variation<'a> {
    /// The value of a one-line method or a constant.
    pub value: Option<&'a Expression<'a>>,
    /// Code that reaches this line never ends.
    pub trap: Option<u32>,
}

/// A function that draws the instance and the arguments of another, calls it, and gives the `Code` of the result.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    pub function: FunctionId,
    pub type_name: &'a str,
    /// As reports show it.
    pub name: &'a str,
    /// Whether the first value that it notes is the instance. The arguments follow.
    pub has_instance: bool,
    pub is_constant: bool,
}

impl<'a> Program<'a> {
    /// The prepared function with the edit, if that compiles and its callers can stay as they are.
    pub fn edited(&mut self, id: FunctionId, edit: &Edit) -> Option<&'a Function<'a>> {
        let file = self.file(self.function(id).file);
        let with_edit = |whole: Span| {
            let (before, after) = (Span { end: edit.span.start, ..whole }, Span { start: edit.span.end, ..whole });
            [file.text(before), &edit.replacement, file.text(after)]
        };
        let value = match edit.subject {
            Subject::Constant(index) => file.member(index).declaration.default?,
            Subject::Method(index) => match file.method(index).body {
                Body::Expression(value) => value,
                Body::Missing => return None,
                Body::Block(_) => {
                    let section = self.section(file, index)?;
                    let first = section.code.first()?;
                    let start = file.source.text[..first.span.start as usize].trim_end_matches([' ', '\t']).len();
                    let (file, span) =
                        self.extended(file, &with_edit(Span { start: start as u32, end: end_of(section.code) }));
                    let code = parse_block(file.source.text, Block { span, first_line: first.line }, self.arena);
                    let all = self.arena.alloc_slice_copy(&[section.top, code].concat());
                    return self.variant(id, file, |checker| {
                        checker.section = Some(checker.new_section(all, section.top, code, &[]));
                    });
                }
            },
        };
        let (file, span) = self.extended(file, &with_edit(value.span));
        let value = parse_expression_at(file.source.text, span, self.arena).ok()?;
        self.variant(id, file, |checker| checker.variation.value = Some(value))
    }

    /// The prepared function, but running for ever once it reaches the line.
    pub fn trapped(&mut self, id: FunctionId, line: u32) -> Option<&'a Function<'a>> {
        let real = self.function(id);
        let file = self.file(real.file);
        if line != real.line {
            return self.variant(id, file, |checker| checker.variation.trap = Some(line));
        }
        let checker = Checker::new(self, file, TypeId::UNKNOWN);
        let body = checker.boxed(checker.after_trap(*real.body));
        Some(self.arena.alloc(Function { body, ..*real }))
    }

    /// Lets a variant stand for the function, or the real one again.
    pub fn substitute(&mut self, id: FunctionId, function: &'a Function<'a>) {
        self.functions.replace(id, Checked { function, problems: &[] });
    }

    /// Nothing if values for the prepared function cannot be drawn.
    pub fn probe(&mut self, id: FunctionId) -> Option<Probe<'a>> {
        let (key, function) = (self.functions.key(id), self.function(id));
        let (file, (type_name, name)) = (self.file(function.file), function.trace_name?);
        let (owner, parameters) = match key {
            Key::Method(key) => (key.owner, file.method(key.method).parameters),
            _ => (self.own_type(file), &[][..]),
        };
        let has_instance = function.parameters as usize > parameters.len();
        let mut checker = Checker::new(self, file, owner);
        let (mut steps, mut arguments) = (Steps::new(), Steps::new());
        let declarations = has_instance.then_some(None).into_iter().chain(parameters.iter().map(Some));
        for (declaration, &ty) in declarations.zip(function.locals) {
            if !checker.can_generate(ty) {
                return None;
            }
            let value = match declaration {
                Some(declaration) => checker.generated_within_constraint(declaration, ty),
                None => checker.generated(ty, Written::Unknown),
            };
            let local = checker.stored(value, &mut steps);
            match declaration {
                Some(declaration) => checker.scope.push(Binding::new(declaration.name, BindingKind::Fixed, local)),
                None => checker.instance = Some(local),
            }
            steps.push(checker.shown(local));
            arguments.push(checker.local(local));
        }
        checker.uses.push(id);
        let arguments = checker.slice(&arguments);
        let call = match function.kind {
            FunctionKind::Plain => Kind::Call(Callee::Function(id), arguments),
            FunctionKind::Updating(on_error) => Kind::Update(Callee::Function(id), on_error, arguments),
            FunctionKind::Constant => Kind::Constant(id),
        };
        let result = checker.node(call, function.result);
        let code = match result.ty {
            TypeId::NOTHING => checker.after([result].into_iter().collect(), checker.text("")),
            _ => checker.code_of(result),
        };
        let is_constant = function.kind == FunctionKind::Constant;
        let function = checker.sound_test(TypeId::TEXT, checker.after(steps, code))?;
        Some(Probe { function, type_name, name, has_instance, is_constant })
    }

    /// The function of a test line as it would be at the top of one of the file's methods, if it compiles.
    pub fn new_test_line(&mut self, file: FileId, subject: Subject, line: &str) -> Option<FunctionId> {
        let file = self.file(file);
        let owner = self.own_type(file);
        let (file, span) = self.extended(file, &[line]);
        let expression = parse_expression_at(file.source.text, span, self.arena).ok()?;
        let mut checker = Checker::new(self, file, owner);
        if let Subject::Method(method) = subject {
            checker.method = Some(method);
        }
        let claim = checker.operand(expression, Reading::Test);
        let claim = checker.converted(claim, TypeId::BOOLEAN);
        checker.sound_test(TypeId::BOOLEAN, claim)
    }

    /// The file with one more line or block, and where that is.
    fn extended(&mut self, file: &'a File<'a>, pieces: &[&str]) -> (&'a File<'a>, Span) {
        // Its spans may have meant something else in the last copy.
        self.previewed.clear();
        // A block takes its level from the line above it.
        let header = "\nVariant\n";
        let start = file.source.text.len() + header.len();
        let end = start + pieces.iter().map(|piece| piece.len()).sum::<usize>();
        let mut text = bumpalo::collections::String::with_capacity_in(end, self.arena);
        [file.source.text, header].iter().chain(pieces).for_each(|piece| text.push_str(piece));
        let source = Source { text: text.into_bump_str(), ..file.source };
        (self.arena.alloc(File { source, ..*file }), Span::of(start..end))
    }

    fn variant(
        &mut self,
        id: FunctionId,
        file: &'a File<'a>,
        vary: impl FnOnce(&mut Checker<'_, 'a>),
    ) -> Option<&'a Function<'a>> {
        let (key, real, mutation) = (self.functions.key(id), self.function(id), self.functions.entry(id).mutation);
        let owner = if let Key::Method(key) = key { key.owner } else { self.own_type(file) };
        let mut checker = Checker::new(self, file, owner);
        checker.id = Some(id);
        vary(&mut checker);
        let Checked { function, problems } = match key {
            Key::Method(key) => checker.method(key),
            Key::MemberValue(_, member) => checker.member_value(member),
            _ => unreachable!("only methods and constants have variants"),
        };
        self.functions.entry(id).mutation = mutation;
        (problems.is_empty() && (function.kind, function.result) == (real.kind, real.result)).then_some(function)
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn after_trap(&self, code: Node<'a>) -> Node<'a> {
        let trap = self.node(Kind::While(self.arena.alloc([self.boolean(true), self.nothing()])), TypeId::NOTHING);
        self.after([trap].into_iter().collect(), code)
    }

    fn sound_test(&mut self, result: TypeId, body: Node<'a>) -> Option<FunctionId> {
        self.problems.is_empty().then(|| self.test_function(FunctionKind::Plain, 1, result, body))
    }
}
