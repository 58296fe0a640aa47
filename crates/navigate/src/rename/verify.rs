//! Analyses the renamed sources, and demands that every name means what it meant and that no error is new.

use std::collections::BTreeSet;

use bumpalo::Bump;
use strict_analysis::capitalised;
use strict_analysis::index::{Target, TargetKind, Usage};
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::{CheckedFile, TestForm};
use strict_syntax::lexer::TokenKind;
use strict_syntax::{Rule, Span};

use super::plan::Plan;
use super::{Refusal, refuse};
use crate::names::{Analysis, Inquiry, Names};
use crate::patch::Patched;
use crate::tokens::tokens_of;
use crate::view::Changed;

/// Where a word starts, and the file and the start of its declaration.
type Meaning = (u32, FileId, Option<u32>);

impl Inquiry<'_> {
    pub(super) fn verify(&mut self, plan: &Plan) -> Result<(), Refusal> {
        let patched = plan.patches.iter().map(|(&file, all)| (file, Patched::new(self.sources.source(file).text, all)));
        let renamed = plan.file.as_ref().map(|(file, name)| (*file, name.as_str()));
        let changed = Changed { before: self.sources, texts: patched.collect(), renamed };
        self.in_groups(&plan.affected, |group, files| group.verify_files(plan, files, &changed)).into_iter().collect()
    }

    fn verify_files(&mut self, plan: &Plan, files: &[FileId], changed: &Changed) -> Result<(), Refusal> {
        files.iter().try_for_each(|&file| self.find_unexplained(plan, file))?;
        let arena = Bump::new();
        let mut after = Analysis::new(changed, &arena);
        // The same files, because their uses of templates give names their meanings.
        let checked = self.analysis.checked_files();
        after.check_all(&checked);
        for &file in &checked {
            self.compare_problems(file, &after.checked(file), changed)?;
        }
        files.iter().try_for_each(|&file| self.compare_meanings(file, &mut after, changed))
    }

    /// A word that analysis could not resolve may be a use that the rename would leave behind.
    fn find_unexplained(&mut self, plan: &Plan, file: FileId) -> Result<(), Refusal> {
        let (text, names) = (self.sources.written.source(file).text, self.analysis.names(file));
        if self.analysis.checked(file).problems.is_empty() {
            return Ok(());
        }
        let mut previous = TokenKind::End;
        for token in tokens_of(text) {
            let (word, is_after_dot) = (token.span.text(text), previous == TokenKind::Dot);
            previous = token.kind;
            if token.kind != TokenKind::Name || !self.meanings(file, token.span).is_empty() {
                continue;
            }
            let start = self.sources.start_of(file, token.span).unwrap_or(token.span.start);
            let may_mean = |&target: &Target| match target.kind {
                TargetKind::Type => capitalised(word).trim_end_matches('s') == self.analysis.name_of(target),
                _ if self.analysis.name_of(target) != word => false,
                TargetKind::Local | TargetKind::Parameter => {
                    target.file == file
                        && !is_after_dot
                        && method_at(&names, start) == method_at(&names, target.span.start)
                }
                _ => true,
            };
            if plan.names.keys().any(may_mean) && !is_rejected(&names, start) {
                let place = self.shown(file, start);
                return refuse(format!("an error hides what `{word}` means at {place}; mend that first"));
            }
        }
        Ok(())
    }

    fn compare_problems(&mut self, file: FileId, after: &CheckedFile, changed: &Changed) -> Result<(), Refusal> {
        let before = self.analysis.checked(file);
        let moved = before.problems.iter().map(|problem| {
            (problem.file, changed.forward(problem.file, problem.diagnostic.span.start), problem.diagnostic.rule)
        });
        let known: BTreeSet<_> = moved.collect();
        for problem in &after.problems {
            let (start, message) = (problem.diagnostic.span.start, problem.diagnostic.message);
            if !known.contains(&(problem.file, Some(start), problem.diagnostic.rule)) {
                let place = self.shown(problem.file, changed.near(problem.file, start));
                return refuse(format!("this would cause an error at {place}: {message}"));
            }
        }
        match verdicts(&before).zip(verdicts(after)).find(|(before, after)| before.1 != after.1) {
            Some(((test, _), _)) => {
                refuse(format!("this would change the compile test at {}", self.shown(file, test.start)))
            }
            None => Ok(()),
        }
    }

    fn compare_meanings(&mut self, file: FileId, after: &mut Analysis, changed: &Changed) -> Result<(), Refusal> {
        let (old, new) = (self.analysis.names(file), after.names(file));
        let meant = meanings(&old, |_, offset| Some(offset));
        let means = meanings(&new, |file, offset| changed.backward(file, offset));
        if let Some(&(start, ..)) = meant.symmetric_difference(&means).next() {
            let renamed = changed.forward(file, start).and_then(|start| new.at(start).first());
            let word = renamed.map(|each| each.span.text(new.index.source.text));
            let word = word.map_or("the name".into(), |word| format!("`{word}`"));
            return refuse(format!("{word} at {} would then mean something else", self.shown(file, start)));
        }
        let (stored, stores) = (self.analysis.program.composition(file), after.program.composition(file));
        let name = old.index.source.name;
        if (&stored.stored_members, &stored.traits) != (&stores.stored_members, &stores.traits) {
            return refuse(format!("this would change what `{name}` stores, or which traits it implements"));
        }
        if stored.shows_member_alone != stores.shows_member_alone {
            self.analysis.check_all(&self.all_files());
            if self.analysis.program.prints_members_of(file) {
                let rule = "it has brackets unless the only member is named after its type";
                return refuse(format!("this would change `{name}` as Text, which the project uses: {rule}"));
            }
        }
        Ok(())
    }
}

/// In the offsets of the text before the rename. The type that a name implies is left out, also where the rename
/// wrote it out: an error would tell of a change in it.
fn meanings(names: &Names, original: impl Fn(FileId, u32) -> Option<u32>) -> BTreeSet<Meaning> {
    let written = names.occurrences.iter().filter(|each| each.usage != Usage::Implied);
    let meanings = written.filter_map(|each| {
        let Target { file, span, kind } = each.target;
        let declared = original(file, span.start).filter(|_| kind != TargetKind::Type);
        Some((original(names.index.file, each.span.start)?, file, declared))
    });
    meanings.collect()
}

fn verdicts<'c>(checked: &'c CheckedFile) -> impl Iterator<Item = (Span, Option<Rule>)> + 'c {
    checked.tests.iter().filter_map(|test| match test.form {
        TestForm::Compile { got, .. } => Some((test.span, got)),
        _ => None,
    })
}

fn method_at(names: &Names, offset: u32) -> usize {
    names.index.methods.partition_point(|each| each.method.span.start <= offset)
}

/// Whether the offset is in the block of a `rejects`, where a name may be meant to be unknown.
fn is_rejected(names: &Names, offset: u32) -> bool {
    let tests = names.index.methods[..method_at(names, offset)].last().map_or(&[][..], |method| method.tests);
    tests.iter().any(|test| {
        matches!(test.kind, strict_syntax::ast::StatementKind::CompileTest(test)
            if test.rejects.is_some() && test.block.span.range().contains(&(offset as usize)))
    })
}
