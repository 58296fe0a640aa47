//! What the rules know about the code in hand, and where they put their issues.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use strict_analysis::Program;
use strict_analysis::index::{FileIndex, MethodIndex, Reference, Usage};
use strict_analysis::walk::{end_of, expressions, parts_of, span_of, statements_in};
use strict_syntax::ast::{Body, Declaration, Expression, Member, Name, Statement, StatementKind};
use strict_syntax::lexer::{Lexer, TokenKind};
use strict_syntax::{Lines, Rule, Span};

use crate::issue::Issue;
use crate::project::Project;
use crate::style::Style;
use crate::style::method_already_exists::Replacement;

#[derive(Clone, Copy)]
pub(crate) enum Subject<'r> {
    File(&'r Project<'r>),
    /// The block of a compile test, as the code of its method. Members and the header are not part of it.
    Block,
}

pub(crate) struct Review<'r, 'a> {
    pub program: &'r mut Program<'a>,
    pub index: &'r FileIndex<'a>,
    pub subject: Subject<'r>,
    pub text: &'a str,
    /// Every expression and each of its parts, the whole before its parts.
    pub parts: std::rc::Rc<[&'a Expression<'a>]>,
    pub replacements: &'r [Replacement],
    pub issues: Vec<Issue>,
    rule: Rule,
    /// The references to each name that the file declares, by where it does.
    uses: FxHashMap<Span, Vec<&'r Reference>>,
    /// Where each word stands that the index does not explain, in order.
    unresolved: OnceCell<FxHashMap<&'a str, Vec<u32>>>,
    members: FxHashMap<&'a str, &'a Member<'a>>,
}

impl<'r, 'a> Review<'r, 'a> {
    pub fn new(program: &'r mut Program<'a>, index: &'r FileIndex<'a>, subject: Subject<'r>) -> Self {
        let mut uses = FxHashMap::<_, Vec<_>>::default();
        for reference in index.references.iter().filter(|reference| reference.target.file == index.file) {
            uses.entry(reference.target.span).or_default().push(reference);
        }
        let members = index.outline.members.iter().map(|member| (member.declaration.name.text, member)).collect();
        let (text, parts, issues, unresolved) = (index.source.text, [].into(), Vec::new(), OnceCell::new());
        let rule = Rule::SourceMustBeFormatted;
        let mut review =
            Review { program, index, subject, text, parts, replacements: &[], issues, rule, uses, unresolved, members };
        review.parts = review.find_parts().into();
        review
    }

    pub fn run(&mut self, style: &Style) {
        // Such a file is refused, and could have an issue for each of its countless parts.
        if self.index.exceeds_limit {
            return;
        }
        self.rule = style.explanation.rule;
        (style.check)(self);
    }

    pub fn report(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) -> &mut Issue {
        self.issues.push_mut(Issue { rule: self.rule, span, message: message.into(), hint: hint.into(), fix: None })
    }

    pub fn methods(&self) -> &'r [MethodIndex<'a>] {
        &self.index.methods
    }

    /// The members that are under review.
    pub fn members(&self) -> &'a [Member<'a>] {
        if self.is_file() { self.index.outline.members } else { &[] }
    }

    /// The methods whose headers are under review, and parse.
    pub fn headers(&self) -> impl Iterator<Item = &'r MethodIndex<'a>> + use<'r, 'a> {
        let is_file = self.is_file();
        self.methods().iter().filter(move |method| is_file && method.method.problem.is_none())
    }

    pub fn is_file(&self) -> bool {
        matches!(self.subject, Subject::File(_))
    }

    /// All the text under review, from the start of a line.
    pub fn span(&self) -> Span {
        match (self.subject, self.methods()) {
            (Subject::Block, [MethodIndex { code: code @ [first, ..], .. }]) => {
                Span { start: self.line_start(first.span.start), end: end_of(code) }
            }
            _ => Span::of(0..self.text.len()),
        }
    }

    pub fn line_start(&self, offset: u32) -> u32 {
        self.text[..offset as usize].rfind(['\n', '\r']).map_or(0, |line_break| line_break as u32 + 1)
    }

    pub fn member_named(&self, name: &str) -> Option<&'a Member<'a>> {
        self.members.get(name).copied()
    }

    pub fn method_at(&self, span: Span) -> Option<&'r MethodIndex<'a>> {
        let methods = self.methods();
        methods[..methods.partition_point(|index| index.method.span.start <= span.start)].last()
    }

    pub fn is_in_template(&self, span: Span) -> bool {
        self.method_at(span).is_some_and(|method| method.is_template)
    }

    pub fn is_in_test(&self, span: Span) -> bool {
        self.method_at(span).is_some_and(|method| span_of(method.tests).range().contains(&span.range().start))
    }

    pub fn is_in_compile_test(&self, span: Span) -> bool {
        let tests = self.method_at(span).map_or(&[][..], |method| method.tests);
        let above = tests[..tests.partition_point(|test| test.span.start < span.start)].last();
        above.is_some_and(
            |test| matches!(test.kind, StatementKind::CompileTest(test) if span.start < test.block.span.end),
        )
    }

    /// The references to a name that the file declares.
    pub fn uses(&self, declared: Name) -> &[&'r Reference] {
        self.uses.get(&declared.span).map_or(&[], Vec::as_slice)
    }

    /// Whether the name stands somewhere in the span where nothing is known about it, as in a broken line. A rule
    /// must then assume that it is used in any way.
    pub fn is_mentioned_unchecked(&self, declared: Name, within: Span) -> bool {
        let Some(offsets) = self.unresolved.get_or_init(|| self.find_unresolved()).get(declared.text) else {
            return false;
        };
        let offsets = offsets[offsets.partition_point(|&offset| offset < within.start)..].iter();
        offsets.take_while(|&&offset| offset < within.end).any(|&offset| offset != declared.span.start)
    }

    fn find_unresolved(&self) -> FxHashMap<&'a str, Vec<u32>> {
        let mut unresolved = FxHashMap::<_, Vec<_>>::default();
        for token in Lines::new(self.text, self.span(), 1).flat_map(|line| Lexer::new(self.text, line.content)) {
            let is_known = || self.index.references_in(token.span).iter().any(|found| found.usage != Usage::Implied);
            if token.kind == TokenKind::Name && !is_known() {
                unresolved.entry(token.span.text(self.text)).or_default().push(token.span.start);
            }
        }
        unresolved
    }

    /// The statements of all tests and code, nested ones too.
    pub fn statements(&self) -> Vec<&'a Statement<'a>> {
        self.methods().iter().flat_map(|method| [method.tests, method.code]).flat_map(statements_in).collect()
    }

    /// Members, parameters and the names of properties.
    pub fn declarations(&self) -> Vec<&'a Declaration<'a>> {
        let members = self.members().iter().filter(|member| member.problem.is_none()).map(|member| &member.declaration);
        let properties = self.methods().iter().flat_map(|method| method.tests).flat_map(|test| match test.kind {
            StatementKind::Property(property) => property.names,
            _ => &[],
        });
        members.chain(self.headers().flat_map(|method| method.method.parameters)).chain(properties).collect()
    }

    fn find_parts(&self) -> Vec<&'a Expression<'a>> {
        let mut roots: Vec<_> = self.statements().into_iter().flat_map(expressions).collect();
        let members = self.members().iter().map(|member| &member.declaration);
        for declaration in members.chain(self.headers().flat_map(|method| method.method.parameters)) {
            roots.extend(declaration.default);
            roots.extend(declaration.constraint.iter().flat_map(|constraint| constraint.all_conditions()));
        }
        for method in self.headers().map(|index| index.method) {
            roots.extend(method.result_constraint.iter().flat_map(|constraint| constraint.all_conditions()));
            if let Body::Expression(value) = method.body {
                roots.push(value);
            }
        }
        roots.into_iter().flat_map(parts_of).collect()
    }
}

pub(crate) fn is_private(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
}

pub(crate) fn is_read(reference: &Reference) -> bool {
    matches!(reference.usage, Usage::Implied | Usage::Read | Usage::Change)
}
