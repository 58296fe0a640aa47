//! Finds the files that can hold a name, and the methods that a trait ties together.

use strict_analysis::capitalised;
use strict_analysis::index::{Nature, Target, TargetKind, is_operation};
use strict_analysis::sources::{FileId, Origin};

use crate::names::Inquiry;
use crate::tokens::uncapitalised;

impl Inquiry<'_> {
    pub fn all_files(&self) -> Vec<FileId> {
        let mut files = self.navigator.files.project_files();
        files.push(self.navigator.file);
        files.sort_by_key(|&file| (self.sources.written.source(file).path, file));
        files.dedup();
        files
    }

    /// The files with the word in either case, or its plural. Only they need to be analysed.
    pub fn files_with(&self, word: &str) -> Vec<FileId> {
        let spellings = [capitalised(word), uncapitalised(word)];
        let is_letter = |letter: char| letter.is_ascii_alphanumeric();
        let holds = |text: &str, spelling: &str| {
            text.contains(spelling)
                && text.match_indices(spelling).any(|(start, _)| {
                    let after = &text[start + spelling.len()..];
                    !text[..start].ends_with(is_letter)
                        && !after.strip_prefix('s').unwrap_or(after).starts_with(is_letter)
                })
        };
        let mut files = self.all_files();
        files.retain(|&file| spellings.iter().any(|spelling| holds(self.sources.written.source(file).text, spelling)));
        files
    }

    /// The files that can refer to the declaration.
    pub fn files_for(&mut self, target: Target) -> Vec<FileId> {
        let mut files = match target.kind {
            TargetKind::Local => return vec![target.file],
            TargetKind::Parameter => self.files_with_label(target),
            TargetKind::Method(_) if is_operation(self.analysis.name_of(target)) => self.all_files(),
            _ => self.files_with(self.analysis.name_of(target)),
        };
        files.extend(Some(target.file).filter(|file| !files.contains(file)));
        files
    }

    /// In a template, what a name means depends on uses that need not hold the name. This checks them too.
    pub fn check_uses_of_templates(&mut self, target: Target, files: &[FileId]) {
        let is_of_value = !matches!(target.kind, TargetKind::Type | TargetKind::Parameter | TargetKind::Local);
        let after_dot = format!(".{}", self.analysis.name_of(target));
        let mut may_vary = |&file: &FileId| {
            let index = &self.analysis.names(file).index;
            let mut templates = index.methods.iter().filter(|method| method.is_template);
            index.source.origin == Origin::Project
                && templates.any(|method| {
                    let text = method.method.span.text(index.source.text);
                    text.contains(&after_dot) || text.contains("for") && text.contains(&after_dot[1..])
                })
        };
        if is_of_value && files.iter().any(&mut may_vary) {
            self.analysis.check_all(&self.all_files());
        }
    }

    /// Other files can name a parameter only in a call of its method.
    fn files_with_label(&mut self, parameter: Target) -> Vec<FileId> {
        let methods = self.analysis.program.outline(parameter.file).methods;
        let mut files = match methods.iter().rfind(|method| method.header.start <= parameter.span.start) {
            Some(method) if !is_operation(method.name.text) => self.files_with(method.name.text),
            Some(method) if method.name.text == "from" => {
                self.files_with(self.analysis.program.source(parameter.file).name)
            }
            _ => self.all_files(),
        };
        let name = self.analysis.name_of(parameter);
        files.retain(|&file| {
            let text = self.sources.written.source(file).text;
            text.split(name).skip(1).any(|after| after.trim_ascii_start().starts_with('='))
        });
        files
    }

    pub fn methods_named(&mut self, file: FileId, name: &str) -> Vec<Target> {
        let named = (0..).zip(self.analysis.program.outline(file).methods).filter(|(_, each)| each.name.text == name);
        named
            .map(|(position, each)| Target { file, span: each.name.span, kind: TargetKind::Method(position) })
            .collect()
    }

    /// The methods of traits that a method implements.
    pub fn implemented_by(&mut self, target: Target) -> Vec<Target> {
        let TargetKind::Method(_) = target.kind else { return Vec::new() };
        let (name, traits) = (self.analysis.name_of(target), self.analysis.program.composition(target.file).traits);
        traits.into_iter().flat_map(|file| self.methods_named(file, name)).collect()
    }

    /// The types that implement a trait, or their methods for one of its methods.
    pub fn implementations(&mut self, target: Target) -> Vec<Target> {
        if self.analysis.program.nature(target.file) != Nature::Trait {
            return Vec::new();
        }
        let mut files = self.files_with(self.analysis.program.source(target.file).name);
        files.retain(|&file| self.analysis.program.composition(file).traits.contains(&target.file));
        let name = self.analysis.name_of(target);
        match target.kind {
            TargetKind::Type => files.into_iter().map(|file| Target { file, ..target }).collect(),
            TargetKind::Method(_) => files.into_iter().flat_map(|file| self.methods_named(file, name)).collect(),
            _ => Vec::new(),
        }
    }

    /// The methods on the other side of a trait.
    pub fn counterparts(&mut self, target: Target) -> Vec<Target> {
        match target.kind {
            TargetKind::Method(_) => [self.implemented_by(target), self.implementations(target)].concat(),
            _ => Vec::new(),
        }
    }
}
