//! The edits that follow when a file or a folder gets another name from outside.

use strict_analysis::index::{Target, TargetKind};
use strict_analysis::sources::{FileId, Lookup};
use strict_syntax::Span;
use strict_workspace::{AfterMoves, Move};

use super::{Edit, Refusal};
use crate::names::{Inquiry, Occurrence};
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

    /// Keeps each name of a type meaning what it does, by writing its folders anew as in `has origin Maps/Point`.
    /// Also gives a warning if some names cannot be kept.
    pub fn follow_moves(&self, moves: &[Move]) -> (Vec<Edit>, Option<String>) {
        let layout = &AfterMoves::new(self.files, moves);
        self.inquire(|inquiry| {
            let files = inquiry.all_files();
            let outcomes = inquiry.in_groups(&files, |group, files| {
                files.iter().flat_map(|&file| group.follow_moves(file, layout)).collect::<Vec<_>>()
            });
            let (mut edits, mut lost) = (Vec::new(), Vec::new());
            for outcome in outcomes.into_iter().flatten() {
                match outcome {
                    Ok(edit) => edits.push(edit),
                    Err(name) => lost.push(name),
                }
            }
            let warning = lost.first().map(|first| {
                let others = if lost.len() > 1 { format!(", and {} more,", lost.len() - 1) } else { String::new() };
                format!("After this move, {first}{others} will no longer find the same type")
            });
            (edits, warning)
        })
    }
}

impl Inquiry<'_> {
    /// For each name in the file that would lose its meaning: the edit that keeps it, or else the name and its place.
    fn follow_moves(&mut self, file: FileId, layout: &AfterMoves) -> Vec<Result<Edit, String>> {
        let names = self.analysis.names(file);
        let mut outcomes = Vec::new();
        for &Occurrence { span, target, .. } in &names.occurrences {
            if target.kind != TargetKind::Type {
                continue;
            }
            let Some(Place { span: word, .. }) = self.sources.place(file, span) else { continue };
            let (written, start) = self.package_before(file, word, target.file);
            let is_plural = word.range().len() > self.analysis.name_of(target).len();
            let finds = |package: &[&str]| layout.finds(file, &package.join("/"), target.file, is_plural);
            if finds(&written) {
                continue;
            }
            let folders = layout.folders_of(target.file);
            let lengths = written.len().min(folders.len())..=folders.len();
            let mut ends = lengths.map(|length| &folders[folders.len() - length..]);
            outcomes.push(match ends.find(|end| end.iter().all(|name| is_name(name)) && finds(end)) {
                // Where no folder stands, the name may be in an expression, which cannot have one.
                Some(package) if !written.is_empty() => Ok(Edit {
                    place: Place { file, span: Span { start, end: word.start } },
                    text: package.iter().map(|name| format!("{name}/")).collect(),
                }),
                _ => {
                    let name = word.text(self.sources.written.source(file).text);
                    Err(format!("`{name}` at {}", self.shown(file, span.start)))
                }
            });
        }
        outcomes
    }

    /// The folders that are written before a type's name, and where they start.
    fn package_before(&self, file: FileId, word: Span, target: FileId) -> (Vec<&str>, u32) {
        let sources = self.sources.written;
        let (text, name) = (sources.source(file).text, sources.source(target).name);
        let (mut folders, mut start) = (Vec::new(), word.start as usize);
        while let Some(rest) = text[..start].trim_end_matches(' ').strip_suffix('/') {
            let rest = rest.trim_end_matches(' ');
            let folder_start = rest.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric()).len();
            let longer = [&[&rest[folder_start..]], &folders[..]].concat();
            // The slash may as well divide.
            if !is_name(longer[0]) || matches!(sources.find_in_package(file, &longer.join("/"), name), Lookup::Missing)
            {
                break;
            }
            (folders, start) = (longer, folder_start);
        }
        (folders, start as u32)
    }
}
