//! Renames a declaration with all its uses, or says why the program would then mean something else.

mod moves;
mod plan;
mod reflection;
mod verify;

use strict_abi::BUILT_IN_ERRORS;
use strict_analysis::index::{Target, TargetKind, is_operation};
use strict_analysis::sources::{FileId, Origin, Sources};
use strict_syntax::{LineIndex, Span};

use crate::names::Inquiry;
use crate::tokens::{is_name, is_public, word_at};
use crate::{Navigator, Place};

use plan::{Implying, Plan};

/// The language calls these methods by their names.
const SPECIAL_METHODS: &[&str] = &["Run", "get", "Code"];
const SPECIAL_TYPES: &[&str] = &["None", "Generic", "Mutable", "Iterator", "Slow", "Code", "Other", "Value", "Step"];

#[derive(Clone, Debug, Default)]
pub struct Renaming {
    /// By file and position, in the texts as they are.
    pub edits: Vec<Edit>,
    /// The file of a renamed type, and its new name without the extension.
    pub file: Option<(FileId, String)>,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub place: Place,
    pub text: String,
}

/// A sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

fn refuse<T>(reason: String) -> Result<T, Refusal> {
    Err(Refusal(reason))
}

impl Navigator<'_> {
    /// The word at the offset and the name that a rename there replaces, which for a plural is the singular.
    pub fn renamable(&self, offset: u32) -> Result<(Span, String), Refusal> {
        self.inquire(|inquiry| {
            let (word, targets) = inquiry.renamable(offset)?;
            Ok((word, inquiry.analysis.name_of(targets[0]).into()))
        })
    }

    pub fn rename(&self, offset: u32, new_name: &str) -> Result<Renaming, Refusal> {
        self.inquire(|inquiry| {
            let (_, targets) = inquiry.renamable(offset)?;
            inquiry.rename(&targets, new_name)
        })
    }
}

impl Inquiry<'_> {
    fn rename(&mut self, targets: &[Target], new_name: &str) -> Result<Renaming, Refusal> {
        if self.analysis.name_of(targets[0]) == new_name {
            return Ok(Renaming::default());
        }
        self.admit_name(targets[0], new_name)?;
        let attempt = |inquiry: &mut Inquiry, implying| {
            let plan = inquiry.plan(targets, new_name, implying)?;
            inquiry.verify(&plan)?;
            inquiry.check_reflection(&plan)?;
            inquiry.renaming(plan)
        };
        attempt(self, Implying::Follows).or_else(|refusal| match targets[0].kind {
            TargetKind::Type => attempt(self, Implying::Stays).map_err(|_| refusal),
            _ => Err(refusal),
        })
    }

    fn renamable(&mut self, offset: u32) -> Result<(Span, Vec<Target>), Refusal> {
        let Some((word, meanings)) = self.word_at(offset) else {
            return refuse(match word_at(self.navigator.text(), offset).filter(|word| word.kind.is_word()) {
                Some(word) => format!("`{}` is not declared in the project", word.span.text(self.navigator.text())),
                None => "there is no name here".into(),
            });
        };
        let targets = self.subjects(&meanings);
        targets.iter().try_for_each(|&target| self.admit_target(target))?;
        Ok((word, targets))
    }

    fn admit_target(&mut self, target: Target) -> Result<(), Refusal> {
        let (name, source) = (self.analysis.name_of(target), self.analysis.program.source(target.file));
        match target.kind {
            _ if source.origin != Origin::Project => {
                refuse(format!("`{name}` belongs to the library, in {}", source.path))
            }
            TargetKind::Method(_) if is_operation(name) || SPECIAL_METHODS.contains(&name) => {
                refuse(format!("the language calls `{name}` by this name"))
            }
            TargetKind::Member(member) if !self.is_stored(target.file, member) => {
                refuse(format!("`{name}` stores nothing, and the language fills it in"))
            }
            _ => Ok(()),
        }
    }

    fn admit_name(&mut self, target: Target, name: &str) -> Result<(), Refusal> {
        if !is_name(name) {
            let rule = "a name is ASCII letters and digits, starts with a letter, and is no keyword";
            return refuse(format!("`{name}` cannot be a name: {rule}"));
        }
        match target.kind {
            TargetKind::Method(_) if SPECIAL_METHODS.contains(&name) => {
                refuse(format!("the language gives a method called `{name}` a meaning of its own"))
            }
            TargetKind::Type if !is_public(name) => refuse("a type's name starts with a capital letter".into()),
            TargetKind::Type => {
                let old = self.analysis.name_of(target);
                let mut types = self.sources.type_names(target.file).to_vec();
                types.extend(SPECIAL_TYPES.iter().chain(BUILT_IN_ERRORS).map(|&name| name.into()));
                let clashes = |ty: &&String| {
                    *ty == name
                        || *ty != old && (name.strip_suffix('s') == Some(ty) || ty.strip_suffix('s') == Some(name))
                };
                match types.iter().find(clashes) {
                    Some(ty) if ty == name => refuse(format!("the name `{name}` is taken")),
                    Some(ty) => refuse(format!("one of `{name}` and `{ty}` would hide the plural of the other")),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    fn renaming(&self, plan: Plan) -> Result<Renaming, Refusal> {
        let mut edits = Vec::new();
        for (&file, patches) in &plan.patches {
            for patch in patches {
                let Some(place) = self.sources.place(file, patch.span) else {
                    return refuse(format!("mend the half-typed line at {} first", self.shown(file, patch.span.start)));
                };
                edits.push(Edit { place, text: patch.text.clone() });
            }
        }
        Ok(Renaming { edits, file: plan.file })
    }

    /// `Account.strict:3`, for an offset of the mended text.
    fn shown(&self, file: FileId, offset: u32) -> String {
        let source = self.sources.written.source(file);
        let line = LineIndex::new(source.text).position(self.sources.near(file, offset)).line;
        format!("{}.strict:{line}", source.name)
    }
}
