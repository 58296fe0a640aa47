//! Puts a file's index together from the notes that checking left.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use strict_syntax::ast::{Body, MemberKind, Name, StatementKind};
use strict_syntax::{Rule, Span};

use super::{Context, FileIndex, MethodIndex, Note, Reference, Target, TargetKind, Usage};
use crate::checked::CheckedFile;
use crate::declarations::{File, FileKind, Named, Template};
use crate::functions::Key;
use crate::program::Program;
use crate::sources::{FileId, Source};
use crate::tree::FunctionId;
use crate::types::TypeId;
use crate::walk::end_of;

/// Room for a file of the usual size, which spares growing the list in many steps.
const USUAL_NOTES: usize = 512;

impl<'a> Program<'a> {
    /// `check_file`, and what it learnt about the file's names. The result does not depend on what was checked before.
    pub fn index_file(&mut self, file: FileId) -> (CheckedFile<'a>, FileIndex<'a>) {
        assert!(self.recorder.is_on, "an index needs `record_index` before the first check");
        let first_new = self.functions.count();
        self.recorder.notes.entry(file).or_default().reserve(USUAL_NOTES);
        let checked = self.check_file(file);
        let file = self.file(file);
        let mut methods: Vec<_> =
            (0..file.methods.len() as u32).map(|position| self.method_index(file, position)).collect();
        for id in (first_new..self.functions.count()).map(FunctionId).filter(|&id| self.functions.key(id) == Key::Test)
        {
            let following = methods.partition_point(|index| index.method.line <= self.function(id).line);
            if let Some(position) = following.checked_sub(1) {
                methods[position].test_functions.push(id);
            }
        }
        for span in
            checked.problems.iter().filter(|problem| problem.file == file.id).map(|problem| problem.diagnostic.span)
        {
            let following = methods.partition_point(|index| index.method.span.start <= span.start);
            if let Some(index) = methods[..following].last_mut() {
                let is_in_code = index.code.first().is_some_and(|first| first.span.start <= span.start);
                index.has_broken_code |= is_in_code || matches!(index.method.body, Body::Expression(_));
            }
        }
        let instances = self.add_instances(file, &mut methods);
        let all = &self.recorder.notes[&file.id];
        let own = all.iter().filter(|(_, template)| template.is_none_or(|id| instances.contains(&id)));
        let mut notes = Vec::with_capacity(all.len());
        notes.extend(own.map(|&(note, _)| note));
        let mut index = self.assemble(file, methods, notes);
        index.exceeds_limit =
            checked.problems.iter().any(|it| it.file == file.id && it.diagnostic.rule == Rule::LimitExceeded);
        (checked, index)
    }

    pub fn source(&self, file: FileId) -> Source<'a> {
        self.sources.source(file)
    }

    pub(crate) fn method_index(&mut self, file: &'a File<'a>, position: u32) -> MethodIndex<'a> {
        let (method, owner) = (self.whole_method(file, position), self.own_type(file));
        let is_template = self.is_template(owner, position);
        let asks_for_it = |program: &mut Self, ty| program.own_methods(ty, method.name.text).is_some();
        let is_required =
            file.kind == FileKind::Trait || self.members(owner).traits.iter().any(|&ty| asks_for_it(self, ty));
        let section = self.section(file, position);
        MethodIndex {
            position,
            method,
            statements: section.map_or(&[], |section| section.all),
            tests: section.map_or(&[], |section| section.top),
            code: section.map_or(&[], |section| section.code),
            is_template,
            is_required,
            has_broken_code: false,
            functions: self.function_of_method(file.id, position).into_iter().collect(),
            test_functions: Vec::new(),
        }
    }

    /// Finds the uses of the file's templates that its own tests and methods reach.
    fn add_instances(&mut self, file: &File, methods: &mut [MethodIndex]) -> FxHashSet<FunctionId> {
        let mut instances = FxHashSet::default();
        if !methods.iter().any(|method| method.is_template) {
            return instances;
        }
        let roots: Vec<_> =
            methods.iter().flat_map(|method| method.functions.iter().chain(&method.test_functions)).copied().collect();
        self.search(&roots, |program, id| {
            if let Some(position) = program.method_in(file.id, id)
                && methods[position as usize].is_template
            {
                methods[position as usize].functions.push(id);
                instances.insert(id);
            }
            false
        });
        instances
    }

    pub(crate) fn assemble(
        &mut self,
        file: &'a File<'a>,
        methods: Vec<MethodIndex<'a>>,
        notes: Vec<Note>,
    ) -> FileIndex<'a> {
        let (mut references, mut expression_types) = (Vec::with_capacity(notes.len()), Vec::with_capacity(notes.len()));
        let mut ambiguities = Vec::new();
        // Backwards, because of two checks of one line the later one stands.
        for note in notes.into_iter().rev() {
            match note {
                Note::Name { span, target, ty, usage } => {
                    references.push(Reference { span, target, ty, usage, context: context_of(span, &methods) })
                }
                Note::Expression(span, ty) => expression_types.push((span, ty)),
                Note::Ambiguity(ambiguity) => ambiguities.push(ambiguity),
            }
        }
        references.sort_by_key(|reference| (reference.span, reference.target, Reverse(reference.usage)));
        references.dedup_by_key(|reference| (reference.span, reference.target));
        expression_types.sort_by_key(|&(span, _)| span);
        expression_types.dedup_by_key(|&mut (span, _)| span);
        ambiguities.sort_by_key(|ambiguity| (ambiguity.span, ambiguity.of_element));
        ambiguities.dedup_by_key(|ambiguity| ambiguity.span);
        let owner = self.own_type(file);
        let members = self.members(owner);
        let is_unstored =
            |&member: &u32| file.member(member).kind != MemberKind::Constant && members.field_of(member).is_none();
        let unstored_members = (0..file.members.len() as u32).filter(is_unstored).collect();
        let (source, outline) = (file.source, self.outline(file.id));
        FileIndex {
            exceeds_limit: false,
            file: file.id,
            source,
            outline,
            methods,
            unstored_members,
            references,
            ambiguities,
            expression_types,
        }
    }

    /// Notes the name of a type. In a declaration without a written type, that is the declared name.
    pub(crate) fn note_type(&mut self, file: &File, name: Name, named: Named) {
        let (declaring, ty) = match named {
            Named::Constants(file) | Named::Template(Template::Record(file)) => (Some(file), TypeId::UNKNOWN),
            Named::Template(Template::List) => (self.sources.base_type("List"), TypeId::UNKNOWN),
            Named::Template(Template::Dictionary) => (self.sources.base_type("Dictionary"), TypeId::UNKNOWN),
            Named::Plural(ty, Some(constants)) => (Some(constants), ty),
            Named::Plural(ty, None) => match self.types.get(ty) {
                crate::types::Type::List(element) => (self.file_of(element).map(|file| file.id), ty),
                _ => (None, ty),
            },
            Named::Type(ty) => (self.file_of(ty).map(|file| file.id), ty),
        };
        let Some(declaring) = declaring else { return };
        let target = Target { file: declaring, span: Span::default(), kind: TargetKind::Type };
        let usage = if file.text(name.span) == name.text { Usage::Read } else { Usage::Implied };
        self.recorder.add(file.id, Note::Name { span: name.span, target, ty, usage }, None);
    }
}

fn context_of(span: Span, methods: &[MethodIndex]) -> Context {
    let following = methods.partition_point(|index| index.method.span.start <= span.start);
    let Some(method) = methods[..following].last() else { return Context::Code };
    let following = method.tests.partition_point(|test| test.span.start <= span.start);
    match method.tests[..following].last().map(|test| test.kind) {
        Some(StatementKind::CompileTest(test)) if span.start < test.block.span.end => Context::CompileTest,
        Some(_) if span.start < end_of(method.tests) => Context::Test,
        _ => Context::Code,
    }
}
