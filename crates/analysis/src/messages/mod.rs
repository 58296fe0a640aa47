//! All that analysis says to the user. The checker picks an `Error` and perhaps a `Hint`; only this module words them.
//!
//! In a wording, `{ty}` is a type's name and `{ty:#}` that name with its article. A `Span` is the source that it covers.

mod errors;
mod fields;
pub(crate) mod foreign;
mod hints;

use strict_syntax::{Diagnostic, Span};

use crate::checked::Problem;
use crate::declarations::File;
use crate::program::Program;
pub(crate) use errors::Error;
pub(crate) use fields::*;
pub(crate) use hints::Hint;

impl<'a> Program<'a> {
    pub(crate) fn problem(&self, file: &File<'a>, span: Span, error: Error<'a>) -> Problem<'a> {
        self.problem_with_hint(file, span, error, None)
    }

    #[cold]
    pub(crate) fn problem_with_hint(
        &self,
        file: &File<'a>,
        span: Span,
        error: Error<'a>,
        hint: Option<Hint>,
    ) -> Problem<'a> {
        let context = Context { program: self, text: file.source.text };
        let (message, own_hint) = error.wording(&context);
        let hint = hint.map(|hint| hint.wording(&context).0).or(own_hint);
        let (message, hint) = (self.keep(message), hint.map(|hint| self.keep(hint)));
        let diagnostic = Diagnostic { rule: error.rule(), span, message, hint };
        Problem { file: file.id, diagnostic, error: Some(self.arena.alloc(error)) }
    }

    /// Lets a text live as long as the program, as the fields of errors do.
    pub(crate) fn keep(&self, text: impl AsRef<str>) -> &'a str {
        self.arena.alloc_str(text.as_ref())
    }

    pub(crate) fn joined(&self, items: impl IntoIterator<Item: AsRef<str>>, separator: &'static str) -> Joined<'a> {
        let items: Vec<&str> = items.into_iter().map(|item| self.keep(item)).collect();
        Joined(self.arena.alloc_slice_copy(&items), separator)
    }

    /// Offers the nearest candidate, if one is near enough.
    pub(crate) fn did_you_mean(&self, name: &str, candidates: impl IntoIterator<Item: AsRef<str>>) -> Option<Hint<'a>> {
        crate::hints::nearest_name(name, candidates).map(|near| Hint::DidYouMean { name: self.keep(near) })
    }

    /// Why a source of this name is not one of the project's.
    pub(crate) fn left_out_hint(&self, name: &str) -> Option<Hint<'a>> {
        self.sources.why_left_out(name).map(|text| Hint::Worded { text })
    }
}
