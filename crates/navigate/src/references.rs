//! Leads from a name to its declaration, its implementations and its uses.

use strict_analysis::index::{Target, Usage};
use strict_analysis::sources::FileId;

use crate::names::Inquiry;
use crate::{Navigator, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub place: Place,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Declaration,
    Write,
    Read,
}

impl Navigator<'_> {
    /// A type is declared at the start of its file. A name on a union can have several declarations.
    pub fn definitions(&self, offset: u32) -> Vec<Place> {
        self.inquire(|inquiry| {
            let (_, meanings) = inquiry.word_at(offset).unwrap_or_default();
            // From a declaration the way leads on: to the type that it implies, or the method that it implements.
            let onward = match meanings[..] {
                [_, implied] if implied.usage == Usage::Implied => vec![implied.target],
                [only] if only.usage == Usage::Declaration => inquiry.implemented_by(only.target),
                _ => Vec::new(),
            };
            let own = || meanings.iter().map(|meaning| meaning.target).collect();
            inquiry.places(if onward.is_empty() { own() } else { onward })
        })
    }

    pub fn implementations(&self, offset: u32) -> Vec<Place> {
        self.inquire(|inquiry| {
            let (_, meanings) = inquiry.word_at(offset).unwrap_or_default();
            let found = meanings.iter().flat_map(|meaning| inquiry.implementations(meaning.target)).collect();
            inquiry.places(found)
        })
    }

    /// In all of the project, by path and position. A call through a trait counts for each implementation.
    pub fn references(&self, offset: u32) -> Vec<Mention> {
        self.inquire(|inquiry| {
            let (_, meanings) = inquiry.word_at(offset).unwrap_or_default();
            let mut targets = inquiry.subjects(&meanings);
            let Some(&first) = targets.first() else { return Vec::new() };
            targets.extend(targets.clone().into_iter().flat_map(|target| inquiry.counterparts(target)));
            let files = inquiry.files_for(first);
            let mentions = inquiry.in_groups(&files, |group, files| {
                group.check_uses_of_templates(first, files);
                files.iter().flat_map(|&file| group.mentions(file, &targets)).collect::<Vec<_>>()
            });
            mentions.concat()
        })
    }

    pub fn references_in_file(&self, offset: u32) -> Vec<Mention> {
        self.inquire(|inquiry| {
            let (_, meanings) = inquiry.word_at(offset).unwrap_or_default();
            let targets = inquiry.subjects(&meanings);
            if targets.is_empty() { Vec::new() } else { inquiry.mentions(self.file, &targets) }
        })
    }
}

impl Inquiry<'_> {
    fn places(&self, targets: Vec<Target>) -> Vec<Place> {
        targets.iter().filter_map(|target| self.sources.place(target.file, target.span)).collect()
    }

    fn mentions(&mut self, file: FileId, targets: &[Target]) -> Vec<Mention> {
        let names = self.analysis.names(file);
        let found = names.occurrences.iter().filter(|occurrence| targets.contains(&occurrence.target));
        let mentions = found.filter_map(|occurrence| {
            let access = match occurrence.usage {
                Usage::Declaration => Access::Declaration,
                Usage::Write | Usage::Change => Access::Write,
                Usage::Implied | Usage::Read | Usage::Label => Access::Read,
            };
            Some(Mention { place: self.sources.place(file, occurrence.span)?, access })
        });
        let implicit = names.implicit_calls.iter().filter(|(_, target)| targets.contains(target));
        let implicit = implicit.filter_map(|&(span, _)| self.sources.place(file, span));
        let mut mentions: Vec<_> =
            mentions.chain(implicit.map(|place| Mention { place, access: Access::Read })).collect();
        mentions.sort_unstable();
        mentions.dedup_by_key(|mention| mention.place);
        mentions
    }
}
