//! What a style rule reports, and how fixes change a text.

use std::collections::BTreeMap;

use strict_syntax::{Rule, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    pub rule: Rule,
    pub span: Span,
    pub message: String,
    pub hint: String,
    pub fix: Option<Fix>,
}

/// A change that keeps the meaning. Its edits are in order, do not overlap, and are made together or not at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Issue {
    pub(crate) fn fix(&mut self, title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) {
        self.fix = Some(Fix { title: title.into(), edits: edits.into_iter().collect() });
    }
}

impl Edit {
    pub(crate) fn replace(span: Span, text: impl Into<String>) -> Edit {
        Edit { span, text: text.into() }
    }

    pub(crate) fn insert(offset: u32, text: impl Into<String>) -> Edit {
        Edit::replace(Span { start: offset, end: offset }, text)
    }

    pub(crate) fn remove(start: u32, end: u32) -> Edit {
        Edit::replace(Span { start, end }, "")
    }
}

/// The text with every fix made that touches no earlier one. Checking it again finds those that were left out.
pub fn apply_fixes<'f>(text: &str, fixes: impl IntoIterator<Item = &'f Fix>) -> String {
    let mut taken = BTreeMap::<u32, &Edit>::new();
    for fix in fixes {
        let touches = |edit: &Edit| {
            taken.range(..=edit.span.end).next_back().is_some_and(|(_, before)| before.span.end >= edit.span.start)
        };
        if !fix.edits.iter().any(touches) {
            taken.extend(fix.edits.iter().map(|edit| (edit.span.start, edit)));
        }
    }
    let (mut fixed, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in taken.values() {
        fixed.extend([&text[copied..edit.span.start as usize], &edit.text]);
        copied = edit.span.end as usize;
    }
    fixed + &text[copied..]
}
