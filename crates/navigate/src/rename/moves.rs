//! The edits that follow when a file or a folder gets another name from outside.

use rustc_hash::FxHashSet;
use strict_analysis::index::{Target, TargetKind};
use strict_analysis::sources::FileId;
use strict_syntax::Span;

use super::{Edit, Refusal, refuse};
use crate::names::Inquiry;
use crate::tokens::is_name;
use crate::{Navigator, Place};

impl Navigator<'_> {
    /// Renames the uses of the file's type. A type without uses may get any name, as one does whose uses have been
    /// renamed already.
    pub fn follow_file_name(&self, new_name: &str) -> Result<Vec<Edit>, Refusal> {
        let ty = Target { file: self.file, span: Span::default(), kind: TargetKind::Type };
        self.inquire(|inquiry| {
            let files = inquiry.files_for(ty);
            let is_used = |group: &mut Inquiry, files: &[FileId]| {
                files.iter().any(|&file| group.analysis.names(file).occurrences.iter().any(|each| each.target == ty))
            };
            if !inquiry.in_groups(&files, is_used).contains(&true) {
                return Ok(Vec::new());
            }
            inquiry.admit_target(ty)?;
            Ok(inquiry.rename(&[ty], new_name)?.edits)
        })
    }

    /// Replaces the folder in each `Old/Type` that means one of the moved files.
    pub fn follow_package(&self, moved: &[FileId], old: &str, new: &str) -> Result<Vec<Edit>, Refusal> {
        if old == new {
            return Ok(Vec::new());
        }
        let moved: FxHashSet<_> = moved.iter().copied().collect();
        let edits = self.inquire(|inquiry| {
            let files = inquiry.files_with(old);
            let places = inquiry.in_groups(&files, |group, files| {
                files.iter().flat_map(|&file| group.packages(file, &moved, old)).collect::<Vec<_>>()
            });
            places.concat().into_iter().map(|place| Edit { place, text: new.into() }).collect::<Vec<_>>()
        });
        if !edits.is_empty() && !is_name(new) {
            return refuse(format!("declarations name the folder `{old}`, and `{new}` cannot be written there"));
        }
        Ok(edits)
    }
}

impl Inquiry<'_> {
    /// Where the package stands before one of these types.
    fn packages(&mut self, file: FileId, types: &FxHashSet<FileId>, package: &str) -> Vec<Place> {
        let names = self.analysis.names(file);
        let text = names.index.source.text;
        let uses = names.occurrences.iter();
        let uses = uses.filter(|each| each.target.kind == TargetKind::Type && types.contains(&each.target.file));
        let before = uses.filter_map(|each| {
            let up_to_slash = text[..each.span.start as usize].trim_end_matches(' ').strip_suffix('/')?;
            let rest = up_to_slash.trim_end_matches(' ').strip_suffix(package)?;
            let is_whole_word = !rest.ends_with(|letter: char| letter.is_ascii_alphanumeric());
            is_whole_word.then(|| Span::of(rest.len()..rest.len() + package.len()))
        });
        before.filter_map(|span| self.sources.place(file, span)).collect()
    }
}
