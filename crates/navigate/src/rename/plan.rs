//! Works out which words a rename replaces, and with what.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use strict_analysis::capitalised;
use strict_analysis::index::{Target, TargetKind, Usage};
use strict_analysis::sources::FileId;
use strict_analysis::walk::statements_in;
use strict_syntax::Span;
use strict_syntax::ast::{Declaration, StatementKind};

use super::Refusal;
use crate::names::{Inquiry, Names, Occurrence};
use crate::patch::Patch;
use crate::tokens::{is_public, uncapitalised};

/// What becomes of `has account` when `Account` is renamed to `Ledger`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Implying {
    /// `has ledger`
    Follows,
    /// `has account Ledger`
    Stays,
}

pub(super) struct Plan {
    /// Each renamed declaration with its new name.
    pub names: FxHashMap<Target, String>,
    /// In the mended texts.
    pub patches: BTreeMap<FileId, Vec<Patch>>,
    pub file: Option<(FileId, String)>,
    /// The files that hold the old name or the new one.
    pub affected: Vec<FileId>,
}

impl Inquiry<'_> {
    pub(super) fn plan(&mut self, targets: &[Target], new_name: &str, implying: Implying) -> Result<Plan, Refusal> {
        let first = targets[0];
        let mut affected = self.files_for(first);
        let mut names: FxHashMap<_, _> = targets.iter().map(|&target| (target, new_name.to_owned())).collect();
        while self.add_relatives(&mut names) {}
        let patches = loop {
            let found = self.in_groups(&affected, |group, files| {
                group.check_uses_of_templates(first, files);
                (group.dependants(files, &names, implying), group.patches(files, &names))
            });
            let (dependants, patches): (Vec<_>, Vec<_>) = found.into_iter().unzip();
            let known = names.len();
            names.extend(dependants.into_iter().flatten());
            while self.add_relatives(&mut names) {}
            if names.len() == known {
                break patches.into_iter().flatten().collect();
            }
        };
        let mut renamed: Vec<_> = names.keys().copied().collect();
        renamed.sort_unstable();
        for target in renamed.into_iter().filter(|_| first.kind != TargetKind::Type) {
            self.admit_target(target)?;
        }
        if !matches!(first.kind, TargetKind::Local | TargetKind::Parameter) {
            affected.extend(self.files_with(new_name));
            affected.sort_unstable();
            affected.dedup();
        }
        let file = (first.kind == TargetKind::Type).then(|| (first.file, new_name.to_owned()));
        Ok(Plan { names, patches, file, affected })
    }

    fn patches(&mut self, files: &[FileId], names: &FxHashMap<Target, String>) -> Vec<(FileId, Vec<Patch>)> {
        let of_file = |&file: &FileId| {
            let found = self.analysis.names(file);
            let places = found.occurrences.chunk_by(|first, second| first.span == second.span);
            let changes: Vec<_> = places.filter_map(|place| self.patch(&found, place, names)).collect();
            (!changes.is_empty()).then_some((file, changes))
        };
        files.iter().filter_map(of_file).collect()
    }

    /// Adds the overloads of the methods so far, and those on the other side of a trait. Says whether there were any.
    fn add_relatives(&mut self, names: &mut FxHashMap<Target, String>) -> bool {
        let mut found = Vec::new();
        for (&target, new_name) in names.iter().filter(|(target, _)| matches!(target.kind, TargetKind::Method(_))) {
            let mut methods = self.methods_named(target.file, self.analysis.name_of(target));
            methods.extend(self.counterparts(target));
            found.extend(methods.into_iter().map(|method| (method, new_name.clone())));
        }
        let known = names.len();
        names.extend(found);
        names.len() > known
    }

    /// The declarations that must keep one name with those so far, because one word in the files means both.
    fn dependants(
        &mut self,
        files: &[FileId],
        names: &FxHashMap<Target, String>,
        implying: Implying,
    ) -> Vec<(Target, String)> {
        let mut found = Vec::new();
        for &file in files {
            let in_file = self.analysis.names(file);
            for place in in_file.occurrences.chunk_by(|first, second| first.span == second.span) {
                match *place {
                    [declared, implied] if implied.usage == Usage::Implied => {
                        let is_unstored = matches!(declared.target.kind,
                            TargetKind::Member(member) if in_file.index.unstored_members.contains(&member));
                        let name = names.get(&implied.target).filter(|_| implying == Implying::Follows || is_unstored);
                        found.extend(name.map(|name| (declared.target, self.respelt(&in_file, implied, name))));
                    }
                    // One word, such as a name on a union, cannot be renamed for only some of its meanings.
                    _ => {
                        let name = place.iter().find_map(|meaning| names.get(&meaning.target));
                        found.extend(place.iter().filter_map(|meaning| Some((meaning.target, name?.clone()))));
                    }
                }
            }
        }
        found
    }

    /// A type's new name with the case and the plural of the word that names it now.
    fn respelt(&self, names: &Names, occurrence: Occurrence, new_name: &str) -> String {
        let written = occurrence.span.text(names.index.source.text);
        let plural = &written[self.analysis.name_of(occurrence.target).len()..];
        (if is_public(written) { new_name.to_owned() } else { uncapitalised(new_name) }) + plural
    }

    fn patch(&self, in_file: &Names, place: &[Occurrence], names: &FxHashMap<Target, String>) -> Option<Patch> {
        let (first, written) = (place[0], place[0].span.text(in_file.index.source.text));
        let implied = place.iter().find(|meaning| meaning.usage == Usage::Implied);
        let new_type = implied.and_then(|&ty| Some(self.respelt(in_file, ty, names.get(&ty.target)?)));
        let text = match (names.get(&first.target), new_type) {
            (Some(name), _) if first.target.kind == TargetKind::Type => self.respelt(in_file, first, name),
            (Some(name), None) if first.usage == Usage::Declaration && has_only_a_name(in_file, first.span) => {
                let is_other = written == "other" && !matches!(first.target.kind, TargetKind::Member(_));
                let ty = if is_other { in_file.index.source.name.to_owned() } else { capitalised(written) };
                if capitalised(name) == ty { name.clone() } else { format!("{name} {ty}") }
            }
            (Some(name), _) => name.clone(),
            (None, Some(ty)) => format!("{written} {}", capitalised(&ty)),
            (None, None) => return None,
        };
        Some(Patch { span: first.span, text })
    }
}

/// Whether the name is that of a stored member, a parameter or a property's value, and gives it its type.
fn has_only_a_name(names: &Names, name: Span) -> bool {
    let is_it = |each: &Declaration| each.name.span == name && each.declared.is_none() && each.default.is_none();
    let mut stored =
        names.index.outline.members.iter().filter(|each| each.kind != strict_syntax::ast::MemberKind::Constant);
    let mut is_found = stored.any(|member| is_it(&member.declaration));
    for method in names.index.methods.iter().filter(|each| each.method.span.range().contains(&name.range().start)) {
        is_found |= method.method.parameters.iter().any(is_it);
        is_found |= statements_in(method.tests)
            .any(|test| matches!(test.kind, StatementKind::Property(property) if property.names.iter().any(is_it)));
    }
    is_found
}
