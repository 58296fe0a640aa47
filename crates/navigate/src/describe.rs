//! Says what a name is, in the words of its declaration.

use strict_analysis::index::{Target, TargetKind};
use strict_analysis::sources::Origin;
use strict_analysis::types::TypeId;
use strict_analysis::{Program, sources::FileId};
use strict_syntax::Span;

use crate::mend::HOLE;
use crate::{Kind, Navigator, Place};

#[derive(Clone, Debug)]
pub struct Description {
    /// The word that is described.
    pub span: Span,
    pub kind: Kind,
    pub declared: Place,
    /// As Strict code: a header, a member's line, or a name with its type.
    pub declaration: String,
    /// The type of this use, where the declaration does not spell it out.
    pub gives: Option<String>,
}

impl Navigator<'_> {
    /// One description for each meaning of the word.
    pub fn describe(&self, offset: u32) -> Vec<Description> {
        self.inquire(|inquiry| {
            let (span, meanings) = inquiry.word_at(offset).unwrap_or_default();
            let subjects = inquiry.subjects(&meanings);
            let described = meanings.iter().filter(|meaning| subjects.contains(&meaning.target));
            let descriptions = described.filter_map(|meaning| {
                let (target, kind) = (meaning.target, inquiry.analysis.kind_of(meaning.target));
                let program = &mut inquiry.analysis.program;
                let declaration = declaration(program, target, Some(meaning.ty));
                let is_of_value = matches!(kind, Kind::Member | Kind::Constant | Kind::Method);
                let gives = type_name(program, meaning.ty)
                    .filter(|name| is_of_value && meaning.ty != TypeId::NOTHING && !declaration.contains(name));
                let declared = inquiry.sources.place(target.file, target.span)?;
                Some(Description { span, kind, declared, declaration, gives })
            });
            descriptions.collect()
        })
    }
}

pub(crate) fn type_name(program: &Program, ty: TypeId) -> Option<String> {
    (ty != TypeId::UNKNOWN).then(|| program.types().name(ty))
}

pub(crate) fn declaration(program: &mut Program, target: Target, ty: Option<TypeId>) -> String {
    let (source, outline) = (program.source(target.file), program.outline(target.file));
    let written = |span: Span| as_written(span.text(source.text));
    match target.kind {
        TargetKind::Method(method) => written(outline.methods[method as usize].header),
        TargetKind::Member(member) | TargetKind::Constant(member) => written(outline.members[member as usize].span),
        TargetKind::Type => source.name.into(),
        TargetKind::Local | TargetKind::Parameter => match ty.and_then(|ty| type_name(program, ty)) {
            Some(ty) => format!("{} {ty}", written(target.span)),
            None => written(target.span),
        },
    }
}

pub(crate) fn as_written(mended: &str) -> String {
    mended.replace(HOLE, "...")
}

/// What the library says about one of its methods or members, beyond its tests.
pub(crate) fn note(program: &Program, file: FileId, name: &str) -> Option<&'static str> {
    let source = Some(program.source(file)).filter(|source| source.origin != Origin::Project)?;
    let mut notes = strict_library::notes();
    notes.find(|(subject, _)| subject.split_once('.') == Some((source.name, name))).map(|(_, note)| note)
}
