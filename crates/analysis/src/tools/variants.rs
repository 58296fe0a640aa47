//! Checks code that no file holds: a function with one edit, a call of it on drawn values, and a new test line.
//!
//! The new source is parsed at the end of a copy of its file's text, where all other spans keep their meaning.

use strict_syntax::ast::Block;
use strict_syntax::{Span, parse_block, parse_expression_at};

use crate::body::Checker;
use crate::body::expressions::comparison::Reading;
use crate::body::scope::{Binding, BindingKind};
use crate::declarations::{BodyKind, File};
use crate::functions::{Checked, Key};
use crate::generated::cases::shown;
use crate::generated::generators::{can_generate, generated};
use crate::generated::steering::generated_within_constraint;
use crate::generated::written::Written;
use crate::mutants::{Edit, Subject};
use crate::program::Program;
use crate::sections::Section;
use crate::sources::FileId;
use crate::tree::{Callee, Function, FunctionId, FunctionKind, Kind, Steps};
use crate::types::TypeId;
use crate::walk::end_of;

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
    /// Without values to draw, all cases are the same.
    pub draws_values: bool,
}

/// A declaration's code with one edit, written out at the end of a copy of its file.
#[derive(Clone, Copy)]
pub struct EditedCode<'a> {
    file: &'a File<'a>,
    subject: Subject,
    span: Span,
}

impl<'a> Program<'a> {
    /// One for each edit, absent if its declaration has no code. They share one copy of the file.
    pub fn write_edits(&mut self, file: FileId, edits: &[Edit]) -> Vec<Option<EditedCode<'a>>> {
        let file = self.file(file);
        let codes = edits.iter().map(|edit| {
            let whole = self.code_span(file, edit.subject)?;
            let (before, after) = (Span { end: edit.span.start, ..whole }, Span { start: edit.span.end, ..whole });
            Some([file.text(before), edit.replacement.as_str(), file.text(after)])
        });
        let codes: Vec<_> = codes.collect();
        let additions: Vec<_> = codes.iter().map(|code| code.unwrap_or_default()).collect();
        let (file, spans) = self.extended(file, &additions);
        let written = edits.iter().zip(codes).zip(spans);
        written.map(|((edit, code), span)| code.map(|_| EditedCode { file, subject: edit.subject, span })).collect()
    }

    /// The prepared function with the edit, if that compiles and its callers can stay as they are.
    pub fn edited(
        &mut self,
        id: FunctionId,
        EditedCode { file, subject, span }: EditedCode<'a>,
    ) -> Option<&'a Function<'a>> {
        // Its spans may have meant something else in another copy.
        self.previewed.clear();
        if let Subject::Method(index) = subject
            && matches!(file.method(index).body, BodyKind::Block)
        {
            let real = self.file(file.id);
            let section = self.section(real, index)?;
            let code =
                parse_block(file.source.text, Block { span, first_line: section.code.first()?.line }, self.arena);
            let all = self.arena.alloc_slice_copy(&[section.top, code].concat());
            return self.variant(id, file, |checker| {
                checker.section = Some(Section::for_checking(checker.arena, all, section.top, code));
            });
        }
        let value = parse_expression_at(file.source.text, span, self.arena).ok()?;
        self.variant(id, file, |checker| checker.function.edited_value = Some(value))
    }

    /// A declaration's value, or the lines below its tests with their indentation.
    pub(crate) fn code_span(&mut self, file: &'a File<'a>, subject: Subject) -> Option<Span> {
        match subject {
            Subject::Constant(index) => Some(file.member(index).declaration.default?.span),
            Subject::Method(index) => match file.method(index).body {
                BodyKind::Expression(value) => Some(value.span),
                BodyKind::Missing => None,
                BodyKind::Block => {
                    let code = self.section(file, index)?.code;
                    let above = &file.source.text[..code.first()?.span.start as usize];
                    Some(Span { start: above.trim_end_matches([' ', '\t']).len() as u32, end: end_of(code) })
                }
            },
        }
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
        let checker = &mut Checker::new(self, file, owner);
        let (mut steps, mut arguments) = (Steps::new(), Steps::new());
        let declarations = has_instance.then_some(None).into_iter().chain(parameters.iter().map(Some));
        for (declaration, &ty) in declarations.zip(function.locals) {
            if !can_generate(checker, ty) {
                return None;
            }
            let value = match declaration {
                Some(declaration) => generated_within_constraint(checker, declaration, ty),
                None => generated(checker, ty, Written::Unknown),
            };
            let local = checker.tree.stored(value, &mut steps);
            match declaration {
                Some(declaration) => checker.scope.push(Binding::new(declaration.name, BindingKind::Fixed, local)),
                None => checker.instance = Some(local),
            }
            steps.push(shown(checker, local));
            arguments.push(checker.tree.local(local));
        }
        checker.tree.uses.push(id);
        let arguments = checker.tree.slice(&arguments);
        let call = match function.kind {
            FunctionKind::Plain => Kind::Call(Callee::Function(id), arguments),
            FunctionKind::Updating(on_error) => Kind::Update(Callee::Function(id), on_error, arguments),
            FunctionKind::Constant => Kind::Constant(id),
        };
        let result = checker.tree.node(call, function.result);
        let code = match result.ty {
            TypeId::NOTHING => checker.tree.after_step(result, checker.tree.text("")),
            _ => checker.tree.code_of(result),
        };
        let (is_constant, draws_values) = (function.kind == FunctionKind::Constant, function.parameters > 0);
        let function = checker.finish_if_sound(TypeId::TEXT, checker.tree.after(steps, code))?;
        Some(Probe { function, type_name, name, has_instance, is_constant, draws_values })
    }

    /// The function of a test line as it would be at the top of one of the file's methods, if it compiles.
    pub fn new_test_line(&mut self, file: FileId, subject: Subject, line: &str) -> Option<FunctionId> {
        let file = self.file(file);
        let owner = self.own_type(file);
        let (file, spans) = self.extended(file, &[[line]]);
        let expression = parse_expression_at(file.source.text, spans[0], self.arena).ok()?;
        let mut checker = Checker::new(self, file, owner);
        if let Subject::Method(method) = subject {
            checker.method = Some(method);
        }
        let claim = checker.operand(expression, Reading::Test);
        let claim = checker.converted(claim, TypeId::BOOLEAN);
        checker.finish_if_sound(TypeId::BOOLEAN, claim)
    }

    /// The file with more lines or blocks, each given in pieces, and where they are.
    fn extended<const PIECES: usize>(
        &mut self,
        file: &'a File<'a>,
        additions: &[[&str; PIECES]],
    ) -> (&'a File<'a>, Vec<Span>) {
        // Its spans may have meant something else in the last copy.
        self.previewed.clear();
        // A block takes its level from the line above it.
        let header = "\nVariant\n";
        let added = additions.len() * header.len() + additions.iter().flatten().map(|piece| piece.len()).sum::<usize>();
        let mut text = bumpalo::collections::String::with_capacity_in(file.source.text.len() + added, self.arena);
        text.push_str(file.source.text);
        let mut spans = Vec::with_capacity(additions.len());
        for pieces in additions {
            text.push_str(header);
            let start = text.len();
            pieces.iter().for_each(|piece| text.push_str(piece));
            spans.push(Span::of(start..text.len()));
        }
        (self.arena.alloc(file.with_text(text.into_bump_str())), spans)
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
        checker.function.id = Some(id);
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
