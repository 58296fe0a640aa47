//! Which errors a method looks for. It holds on to those alone, and any other travels on at once.

use std::ops::Range;

use strict_syntax::ast::{Expression, ExpressionKind, Name, Statement, StatementKind};

use crate::body::Checker;

use crate::tree::{Builder, Node, Steps};
use crate::walk::{blocks, choices, end_of, parts_in, parts_of, statements_in, ungrouped};

/// One error that a value is compared with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ErrorComparison<'a> {
    /// The value as it is written.
    subject: &'a str,
    at: u32,
    /// Absent if any error may match.
    name: Option<&'a str>,
}

/// The errors that the comparisons of a value could match.
#[derive(Clone, Copy)]
pub enum Handled<'a> {
    All,
    Named(&'a [&'a str]),
}

impl<'a> Handled<'a> {
    /// `handle`, if the error is one of these. Any other is raised again.
    pub fn guard(self, tree: &Builder<'a>, error: Node<'a>, handle: Node<'a>) -> Node<'a> {
        let Handled::Named(names) = self else { return handle };
        if names.is_empty() {
            return tree.raise(error);
        }
        let matches: Steps = names.iter().map(|name| tree.is_named(error, tree.text(name))).collect();
        tree.choice(tree.any_of(&matches), handle, tree.raise(error), handle.ty)
    }
}

impl<'a> Checker<'_, 'a> {
    /// What the rest of the block looks for in the local that is being declared, if anything.
    pub fn handled_in_local(&mut self, name: Name<'a>) -> Option<Handled<'a>> {
        self.handled_within(name.text, name.span.start..self.scope.block_end, None)
    }

    /// Whether a comparison of the local with an error can run before this place: above it, or in a loop around it.
    pub fn may_be_compared_before(&mut self, declared: Name<'a>, place: u32) -> bool {
        let Some(section) = self.section else { return true };
        let (mut lines, mut end) = (section.all, place);
        while let Some(around) = lines[..lines.partition_point(|line| line.span.start < place)].last() {
            if around.as_loop().is_some() && around.span.start > declared.span.start {
                end = end_of(std::slice::from_ref(around));
                break;
            }
            lines = blocks(around).find(|&block| end_of(block) >= place).unwrap_or_default();
        }
        self.handled_within(declared.text, declared.span.start..end, None).is_some()
    }

    /// What is looked for in this expression, also where it is written again: in all of the code, or in one test.
    /// The comparison that starts at `except` does not count.
    pub fn handled_in_expression(&mut self, subject: &'a Expression<'a>, except: Option<u32>) -> Option<Handled<'a>> {
        let subject = ungrouped(subject);
        let at = subject.span.start;
        let region = match self.section {
            Some(section) if at < end_of(section.top) => {
                let below = section.top.partition_point(|test| test.span.start <= at);
                let test = &section.top[below.saturating_sub(1)..below];
                test.first().map_or(0, |test| test.span.start)..end_of(test)
            }
            Some(section) => end_of(section.top)..u32::MAX,
            None => 0..u32::MAX,
        };
        self.handled_within(self.file.text(subject.span), region, except)
    }

    fn handled_within(&mut self, subject: &str, region: Range<u32>, except: Option<u32>) -> Option<Handled<'a>> {
        let all = self.error_comparisons();
        let first = all.partition_point(|found| (found.subject, found.at) < (subject, region.start));
        let within = all[first..].iter().take_while(|found| found.subject == subject && found.at < region.end);
        let names = within.filter(|found| Some(found.at) != except).map(|found| found.name);
        let Some(mut names) = names.collect::<Option<Vec<_>>>() else { return Some(Handled::All) };
        if names.is_empty() {
            return None;
        }
        names.sort_unstable();
        names.dedup();
        Some(Handled::Named(self.arena.alloc_slice_copy(&names)))
    }

    /// Those of the method, sorted.
    fn error_comparisons(&mut self) -> &'a [ErrorComparison<'a>] {
        if let Some(known) =
            self.section.map_or(self.function.error_comparisons, |section| section.error_comparisons.get())
        {
            return known;
        }
        let mut found = Vec::new();
        if let Some(section) = self.section {
            self.find_error_comparisons(section.all, &mut found);
        } else if let Some(value) =
            self.function.edited_value.or_else(|| self.file.method(self.method?).body.expression())
        {
            parts_of(value).for_each(|part| self.note_error_comparison(part, &mut found));
        }
        found.sort_unstable();
        let found = &*self.arena.alloc_slice_copy(&found);
        match self.section {
            Some(section) => section.error_comparisons.set(Some(found)),
            None => self.function.error_comparisons = Some(found),
        }
        found
    }

    fn find_error_comparisons(&mut self, lines: &'a [Statement<'a>], found: &mut Vec<ErrorComparison<'a>>) {
        let comparisons = parts_in(lines).filter(|part| matches!(part.kind, ExpressionKind::Binary(..)));
        comparisons.for_each(|part| self.note_error_comparison(part, found));
        for statement in statements_in(lines) {
            let StatementKind::Select(subject, cases) = statement.kind else { continue };
            for choice in cases.iter().flat_map(choices) {
                if self.names_error(choice) {
                    self.note_patterns(subject, choice, found);
                }
            }
        }
    }

    fn note_error_comparison(&mut self, part: &'a Expression<'a>, found: &mut Vec<ErrorComparison<'a>>) {
        if let Some([subject, patterns]) = self.compared_with_error(part) {
            self.note_patterns(subject, patterns, found);
        }
    }

    fn note_patterns(
        &mut self,
        subject: &'a Expression<'a>,
        patterns: &'a Expression<'a>,
        found: &mut Vec<ErrorComparison<'a>>,
    ) {
        let span = ungrouped(subject).span;
        for pattern in error_patterns(patterns) {
            let name = self.error_by_look(pattern).flatten();
            found.push(ErrorComparison { subject: self.file.text(span), at: span.start, name });
        }
    }
}

/// The errors on the right side of a comparison.
pub fn error_patterns<'a>(right: &'a Expression<'a>) -> &'a [Expression<'a>] {
    match ungrouped(right).kind {
        ExpressionKind::List(patterns) => patterns,
        _ => std::slice::from_ref(ungrouped(right)),
    }
}
