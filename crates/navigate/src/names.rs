//! Every written name of a file with the declaration that it means.

use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use strict_analysis::capitalised;
use strict_analysis::index::{FileIndex, Target, TargetKind, Usage};
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::types::TypeId;
use strict_analysis::{CheckedFile, Program};
use strict_syntax::Span;
use strict_syntax::ast::{MemberKind, Name};

use crate::operations::{Operation, place_operations};
use crate::tokens::word_at;
use crate::view::Mended;
use crate::{Kind, Navigator};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Occurrence {
    pub span: Span,
    pub target: Target,
    /// `Implied` is the type in a declaration that has only a name.
    pub usage: Usage,
    pub ty: TypeId,
}

pub(crate) struct Names<'a> {
    pub index: FileIndex<'a>,
    /// In source order. Of those at one place, a declaration comes first.
    pub occurrences: Vec<Occurrence>,
    /// The expressions that call a method with no token for it, such as `from`.
    pub implicit_calls: Vec<(Span, Target)>,
}

impl Names<'_> {
    pub fn at(&self, start: u32) -> &[Occurrence] {
        let before = |offset| self.occurrences.partition_point(|occurrence| occurrence.span.start < offset);
        &self.occurrences[before(start)..before(start + 1)]
    }
}

/// Checks each file once, when it is first asked about.
pub(crate) struct Analysis<'a> {
    pub program: Program<'a>,
    checked: FxHashMap<FileId, Rc<CheckedFile<'a>>>,
    names: FxHashMap<FileId, Rc<Names<'a>>>,
}

impl<'a> Analysis<'a> {
    pub fn new(sources: &'a dyn Sources, arena: &'a Bump) -> Self {
        let mut program = Program::new(sources, arena);
        program.record_index();
        Analysis { program, checked: FxHashMap::default(), names: FxHashMap::default() }
    }

    pub fn checked(&mut self, file: FileId) -> Rc<CheckedFile<'a>> {
        let known = self.checked.entry(file).or_insert_with(|| {
            // A new use of a template gives the names in it more meanings.
            self.names.retain(|_, names| !names.index.methods.iter().any(|method| method.is_template));
            Rc::new(self.program.check_wholly(file))
        });
        Rc::clone(known)
    }

    pub fn check_all(&mut self, files: &[FileId]) {
        if files.iter().any(|file| !self.checked.contains_key(file)) {
            self.names.clear();
        }
        for &file in files {
            self.checked(file);
        }
    }

    pub fn checked_files(&self) -> Vec<FileId> {
        let mut files: Vec<_> = self.checked.keys().copied().collect();
        files.sort_unstable();
        files
    }

    pub fn names(&mut self, file: FileId) -> Rc<Names<'a>> {
        self.checked(file);
        if let Some(names) = self.names.get(&file) {
            return Rc::clone(names);
        }
        let index = self.program.noted(file);
        let calls =
            self.program.noted_operations(file).iter().map(|&(span, target)| (span, target, self.name_of(target)));
        let (mut operators, mut implicit_calls) = (Vec::new(), Vec::new());
        for operation in place_operations(&index, &calls.collect::<Vec<_>>()) {
            match operation {
                Operation::Written(span, target) => {
                    operators.push(Occurrence { span, target, usage: Usage::Read, ty: TypeId::UNKNOWN })
                }
                Operation::Implicit(span, target) => implicit_calls.push((span, target)),
            }
        }
        let names = Rc::new(Names { occurrences: self.occurrences(&index, operators), implicit_calls, index });
        Rc::clone(self.names.entry(file).or_insert(names))
    }

    pub fn name_of(&self, target: Target) -> &'a str {
        let source = self.program.source(target.file);
        if target.kind == TargetKind::Type { source.name } else { target.span.text(source.text) }
    }

    pub fn kind_of(&mut self, target: Target) -> Kind {
        match target.kind {
            TargetKind::Local => Kind::Local,
            TargetKind::Parameter => Kind::Parameter,
            TargetKind::Member(_) => Kind::Member,
            TargetKind::Constant(_) => Kind::Constant,
            TargetKind::Method(_) => Kind::Method,
            TargetKind::Type => self.program.nature(target.file).into(),
        }
    }

    fn occurrences(&self, index: &FileIndex<'a>, operators: Vec<Occurrence>) -> Vec<Occurrence> {
        let declared = declared_in_outline(index);
        let mut all: Vec<_> = (declared.values())
            .map(|&target| Occurrence { span: target.span, target, usage: Usage::Declaration, ty: TypeId::UNKNOWN })
            .chain(operators)
            .collect();
        for reference in &index.references {
            // Generators see a member as a local.
            let is_own = reference.target.file == index.file && reference.target.kind != TargetKind::Type;
            let target = *declared.get(&reference.target.span).filter(|_| is_own).unwrap_or(&reference.target);
            let (written, name) = (reference.span.text(index.source.text), self.name_of(target));
            // Analysis also notes the reads that it writes itself, at the place of the code around them.
            let is_written = match target.kind {
                TargetKind::Type => capitalised(written).strip_prefix(name).is_some_and(|end| matches!(end, "" | "s")),
                _ => written == name && reference.usage != Usage::Implied,
            };
            let usage = if reference.span == target.span && is_own { Usage::Declaration } else { reference.usage };
            all.extend(is_written.then_some(Occurrence { span: reference.span, target, usage, ty: reference.ty }));
        }
        all.sort_by_key(|each| (each.span, each.usage != Usage::Declaration, each.target, each.ty == TypeId::UNKNOWN));
        all.dedup_by_key(|each| (each.span, each.target));
        for same_place in all.chunk_by_mut(|first, second| first.span == second.span) {
            if let [Occurrence { usage: Usage::Declaration, .. }, types @ ..] = same_place {
                types.iter_mut().for_each(|implied| implied.usage = Usage::Implied);
            }
        }
        // A label that `from` takes does not name the member as well.
        let is_parameter = |each: &Occurrence| each.target.kind == TargetKind::Parameter;
        let taken: FxHashSet<_> = all.iter().filter(|each| is_parameter(each)).map(|each| each.span).collect();
        all.retain(|each| each.usage != Usage::Label || is_parameter(each) || !taken.contains(&each.span));
        all
    }
}

fn declared_in_outline(index: &FileIndex) -> FxHashMap<Span, Target> {
    let mut declared = FxHashMap::default();
    let mut declare = |name: Name, kind| declared.insert(name.span, Target { file: index.file, span: name.span, kind });
    for (position, member) in (0..).zip(index.outline.members) {
        let kind = if member.kind == MemberKind::Constant { TargetKind::Constant } else { TargetKind::Member };
        declare(member.declaration.name, kind(position));
    }
    for (position, method) in (0..).zip(index.outline.methods) {
        declare(method.name, TargetKind::Method(position));
        for parameter in method.parameters {
            declare(parameter.name, TargetKind::Parameter);
        }
    }
    declared
}

/// One question's analysis of the mended sources.
pub(crate) struct Inquiry<'a> {
    pub navigator: Navigator<'a>,
    pub sources: &'a Mended<'a>,
    pub analysis: Analysis<'a>,
    pub has_met_template: bool,
}

impl Navigator<'_> {
    pub(crate) fn inquire<T>(&self, ask: impl FnOnce(&mut Inquiry) -> T) -> T {
        let (sources, arena) = (Mended::new(self.files), Bump::new());
        ask(&mut Inquiry::new(*self, &sources, &arena))
    }
}

impl<'a> Inquiry<'a> {
    pub fn new(navigator: Navigator<'a>, sources: &'a Mended<'a>, arena: &'a Bump) -> Self {
        Inquiry { navigator, sources, analysis: Analysis::new(sources, arena), has_met_template: false }
    }

    /// The meanings of a word of a file's written text.
    pub fn meanings(&mut self, file: FileId, word: Span) -> Vec<Occurrence> {
        let names = self.analysis.names(file);
        let found = self.sources.start_of(file, word).map_or(&[][..], |start| names.at(start));
        found.iter().copied().filter(|each| each.span.range().len() == word.range().len()).collect()
    }

    /// The word at an offset of the asking file, if it has a meaning.
    pub fn word_at(&mut self, offset: u32) -> Option<(Span, Vec<Occurrence>)> {
        let word = word_at(self.navigator.text(), offset)?.span;
        Some((word, self.meanings(self.navigator.file, word))).filter(|(_, meanings)| !meanings.is_empty())
    }

    /// What the user means by the word: a declared name and not the type that it implies, unless it stores nothing.
    pub fn subjects(&mut self, meanings: &[Occurrence]) -> Vec<Target> {
        match *meanings {
            [declared, Occurrence { usage: Usage::Implied, target, .. }] => match declared.target.kind {
                TargetKind::Member(member) if !self.is_stored(declared.target.file, member) => vec![target],
                _ => vec![declared.target],
            },
            _ => meanings.iter().map(|meaning| meaning.target).collect(),
        }
    }

    pub fn is_stored(&mut self, file: FileId, member: u32) -> bool {
        !self.analysis.names(file).index.unstored_members.contains(&member)
    }
}
