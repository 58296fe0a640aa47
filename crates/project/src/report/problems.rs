//! Collects the problems that analysis finds, each once, and turns them into diagnostics with their source.

use std::collections::BTreeMap;

use strict_analysis::Problem;
use strict_analysis::sources::{FileId, Sources};
use strict_rules::{Fix, Issue};
use strict_syntax::{LineIndex, Position, Rule, Span};
use strict_workspace::Files;

use crate::report::{Counts, Diagnostic, Entry, Excerpt, FileReport, Scope, TestReport};

/// How many bytes of a long line an excerpt keeps before, inside and after the mark.
const CONTEXT: usize = 100;

#[derive(Clone, Default)]
pub struct Problems {
    by_file: BTreeMap<FileId, BTreeMap<(Span, Rule), Remark>>,
}

/// An error, or an issue of style.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub rule: Rule,
    pub span: Span,
    pub message: String,
    pub hint: Option<String>,
    pub fix: Option<Fix>,
}

impl Remark {
    pub fn of_diagnostic(strict_syntax::Diagnostic { rule, span, message, hint }: strict_syntax::Diagnostic) -> Remark {
        Remark { rule, span, message: message.into(), hint: hint.map(String::from), fix: None }
    }
}

impl From<Issue> for Remark {
    fn from(Issue { rule, span, message, hint, fix }: Issue) -> Remark {
        Remark { rule, span, message, hint: Some(hint), fix }
    }
}

impl Problems {
    /// Why something that was to run does not compile. `shown` stands for its path.
    pub fn report(found: &[Problem], files: &Files, shown: &str) -> TestReport {
        let mut problems = Problems::default();
        found.iter().for_each(|problem| problems.add(problem));
        TestReport::new(shown.as_ref(), Scope::Used, problems.into_reports(files).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.by_file.is_empty()
    }

    pub fn add(&mut self, Problem { file, diagnostic, .. }: &Problem) {
        self.insert(*file, Remark::of_diagnostic(*diagnostic));
    }

    /// One file that cannot be rewritten must not keep the others from it.
    pub fn add_unwritable(&mut self, file: FileId, error: &crate::PathError) {
        let (rule, message) = (Rule::FileUnwritable, error.to_string());
        self.insert(file, Remark { rule, span: Span::default(), message, hint: None, fix: None });
    }

    pub fn outside(&self, file: FileId) -> Problems {
        let others = self.by_file.iter().filter(|(other, _)| **other != file);
        Problems { by_file: others.map(|(other, problems)| (*other, problems.clone())).collect() }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.by_file.keys().copied()
    }

    pub fn remarks(&self, file: FileId) -> impl Iterator<Item = Remark> {
        self.by_file.get(&file).into_iter().flat_map(BTreeMap::values).cloned()
    }

    pub fn absorb(&mut self, other: Problems) {
        for (file, problems) in other.by_file {
            problems.into_values().for_each(|remark| self.insert(file, remark));
        }
    }

    /// A generic method can fail differently for each use. Which thread came first must not decide the wording.
    fn insert(&mut self, file: FileId, remark: Remark) {
        let (problems, place) = (self.by_file.entry(file).or_default(), (remark.span, remark.rule));
        if problems.get(&place).is_none_or(|known| (&remark.message, &remark.hint) < (&known.message, &known.hint)) {
            problems.insert(place, remark);
        }
    }

    pub fn into_reports(self, files: &Files) -> impl Iterator<Item = FileReport> {
        self.by_file.into_iter().map(|(file, problems)| {
            let source = files.source(file);
            let malformed = files.malformed(file);
            let text = malformed.map_or(source.text, |(text, _)| text);
            let index = LineIndex::new(text);
            let counts = Counts { errors: problems.len(), ..Counts::default() };
            let entries = problems.into_values().map(|Remark { rule, span, message, hint, .. }| {
                let span = malformed.filter(|_| rule == Rule::InvalidEncoding).map_or(span, |(_, place)| place);
                let Position { line, column } = index.position(span.start);
                let excerpt = index.line(line).and_then(|line| excerpt(text, line, span));
                Entry::Diagnostic(Diagnostic { rule, line, column, message, hint, excerpt })
            });
            FileReport { path: source.path.into(), entries: entries.collect(), counts, ..FileReport::default() }
        })
    }
}

fn excerpt(text: &str, line: Span, mark: Span) -> Option<Excerpt> {
    // The empty span at the start stands for the file as a whole.
    if line.range().is_empty() || mark.end == 0 {
        return None;
    }
    let line = line.range();
    let within_line = |offset: usize| text.floor_char_boundary(offset.clamp(line.start, line.end));
    let start = within_line(mark.start as usize);
    let end = within_line((mark.end as usize).clamp(start, start + CONTEXT));
    let shown = within_line(start.saturating_sub(CONTEXT))..within_line(end + CONTEXT);
    let dots = |is_cut| if is_cut { "..." } else { "" };
    let (before, after) = (dots(shown.start > line.start), dots(shown.end < line.end));
    let marked = before.len() + start - shown.start..before.len() + end - shown.start;
    Some(Excerpt { text: format!("{before}{}{after}", &text[shown]), marked })
}
