//! Errors are named after their declarations and match by name, so a rename can reach them where no name refers.

use strict_abi::BUILT_IN_ERRORS;
use strict_analysis::index::{Target, TargetKind};
use strict_analysis::sources::Sources;
use strict_syntax::Span;
use strict_syntax::lexer::{Lexer, Token, TokenKind};

use super::plan::Plan;
use super::{Refusal, refuse};
use crate::names::Inquiry;
use crate::tokens::{line_at, tokens_of};

impl Inquiry<'_> {
    pub(super) fn check_reflection(&mut self, plan: &Plan) -> Result<(), Refusal> {
        for (&target, new_name) in &plan.names {
            if self.names_an_error(target) {
                self.find_namesake(plan, self.analysis.name_of(target))?;
                self.find_namesake(plan, new_name)?;
            }
        }
        Ok(())
    }

    fn names_an_error(&mut self, target: Target) -> bool {
        let text = self.sources.source(target.file).text;
        match target.kind {
            TargetKind::Method(method) => {
                let method = self.analysis.program.outline(target.file).methods[method as usize];
                let words: Vec<_> =
                    tokens_of(method.span.text(text)).map(|each| each.span.text(method.span.text(text))).collect();
                let is_bare =
                    |near: &[&str]| near[1] == "Error" && !matches!(near[0], "is" | "not" | "=") && near[2] != "(";
                [&words[..], &[""]].concat().windows(3).any(is_bare)
            }
            TargetKind::Type => false,
            _ => declares_error(text, target.span),
        }
    }

    /// Another declaration of an error with the name, or a text that starts like the name of one.
    fn find_namesake(&mut self, plan: &Plan, name: &str) -> Result<(), Refusal> {
        let reason = |place: &str| refuse(format!("errors match by their names, and `{name}` is also {place}"));
        let mut library = strict_library::BASE.iter().chain(strict_library::BUNDLED);
        if BUILT_IN_ERRORS.contains(&name) || library.any(|file| namesakes(file.text, name).next().is_some()) {
            return reason("one of the library's");
        }
        for file in self.files_with(name) {
            let is_renamed = |span: &Span| plan.names.keys().any(|target| (target.file, target.span) == (file, *span));
            if let Some(other) = namesakes(self.sources.source(file).text, name).find(|span| !is_renamed(span)) {
                return reason(&format!("at {}", self.shown(file, other.start)));
            }
        }
        Ok(())
    }
}

fn namesakes(text: &str, name: &str) -> impl Iterator<Item = Span> {
    let is_namesake = move |token: &Token| match (token.kind, token.span.text(text)) {
        (TokenKind::Name, word) => word == name && declares_error(text, token.span),
        (TokenKind::Text, quoted) => {
            let rest = quoted[1..].trim_start_matches("Error: ").strip_prefix(name);
            rest.is_some_and(|rest| rest.starts_with(['"', ':', '\\']))
        }
        _ => false,
    };
    tokens_of(if text.contains(name) { text } else { "" }).filter(is_namesake).map(|token| token.span)
}

/// Whether `= Error` follows the name, with no name of its own for the error.
fn declares_error(text: &str, name: Span) -> bool {
    let rest = Lexer::new(text, Span { start: name.end, end: line_at(text, name.end).end });
    let words: Vec<_> = rest.take(3).map(|token| token.span.text(text)).collect();
    matches!(words[..], ["=", "Error"] | ["=", "Error", "," | ")"])
}
