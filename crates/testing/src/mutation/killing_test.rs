//! Compares the answers of two calls as a test line would, and writes a call with its answer as such a line.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use strict_analysis::Probe;
use strict_runtime::number;
use strict_syntax::Span;
use strict_syntax::lexer::{Lexer, TokenKind};

use crate::cases::as_operand;
use crate::failure::LONGEST_VALUE;
use crate::notation::{Inner, Notation, Omit, fits_a_line};

pub(super) enum Answer {
    /// Its `Code`, which is empty for a method without a result.
    Value(String),
    Error {
        name: String,
        code: String,
    },
    Stopped,
}

impl Answer {
    /// Whether a line that expects this answer would fail on the other.
    pub fn tells_from(&self, other: &Answer) -> bool {
        match (self, other) {
            (Answer::Value(code), Answer::Value(other)) => code != other && !are_near(code, other),
            (Answer::Error { name, .. }, Answer::Error { name: other, .. }) => kind(name) != kind(other),
            _ => true,
        }
    }
}

/// An error's name without its detail.
fn kind(name: &str) -> &str {
    name.split_once(": ").map_or(name, |(kind, _)| kind)
}

/// Whether two values differ only in numbers that match.
fn are_near(first: &str, second: &str) -> bool {
    let mut lexers = [first, second].map(|code| Lexer::new(code, Span::of(0..code.len())));
    loop {
        let (one, other) = (lexers[0].token(), lexers[1].token());
        let (written, other_written) = (one.span.text(first), other.span.text(second));
        let is_near = match (one.kind, other.kind) {
            (TokenKind::End, TokenKind::End) => return true,
            (TokenKind::Number, TokenKind::Number) => {
                written.parse().is_ok_and(|one| other_written.parse().is_ok_and(|other| number::matches(one, other)))
            }
            _ => written == other_written,
        };
        if !is_near {
            return false;
        }
    }
}

/// A call on which a mutant differs.
pub(super) struct Evidence<'e> {
    pub probe: &'e Probe<'e>,
    /// Of the values, and then of the result.
    pub notation: &'e Notation,
    pub values: &'e [&'e str],
    pub real: &'e Answer,
    pub mutant: Option<&'e Answer>,
}

impl Evidence<'_> {
    /// The ways to say what the real code does, best first. Not all of them need compile, or kill.
    /// Those that `strict check` accepts come before all others, even if they say less.
    pub fn lines(&self) -> Vec<String> {
        let plain = Notation::default();
        let styles = [(self.notation, Omit::Defaults), (self.notation, Omit::Nothing), (&plain, Omit::Nothing)];
        let (mut whole, mut narrowed, inner) = (Vec::new(), Vec::new(), OnceCell::new());
        for (notation, omit) in styles {
            let values = self.values.iter().enumerate().map(|(root, code)| notation.write(root, code, omit));
            let Some(call) = call(self.probe, &values.collect::<Vec<_>>()) else { continue };
            let claims = self.claims(&call, |code| notation.write(self.values.len(), code, omit));
            if !claims.iter().all(|claim| fits_a_line(claim)) {
                let is_term = self.probe.name.starts_with(char::is_alphabetic) && !self.probe.name.contains(' ');
                let call = if is_term { call } else { format!("({call})") };
                let parts: &Vec<_> = inner.get_or_init(|| self.differing_parts());
                narrowed
                    .extend(parts.iter().flat_map(|Inner { path, code }| value_claims(format!("{call}{path}"), code)));
            }
            whole.extend(claims);
        }
        let (mut lines, long): (Vec<_>, Vec<_>) = whole.into_iter().chain(narrowed).partition(|line| fits_a_line(line));
        let mut long: Vec<_> = long.into_iter().filter(|line| line.len() <= LONGEST_VALUE).collect();
        long.sort_by_key(String::len);
        lines.append(&mut long);
        let mut seen = FxHashSet::default();
        lines.retain(|line| seen.insert(line.clone()));
        lines
    }

    fn differing_parts(&self) -> Vec<Inner> {
        match (self.real, self.mutant) {
            (Answer::Value(real), Some(Answer::Value(mutant))) => {
                self.notation.narrowed(self.values.len(), real, mutant)
            }
            // The mutant fails, so any claim about the result will do.
            (Answer::Value(_), _) => vec![Inner { path: String::new(), code: "not Error".into() }],
            _ => Vec::new(),
        }
    }

    fn claims(&self, call: &str, write: impl Fn(&str) -> String) -> Vec<String> {
        match self.real {
            Answer::Value(code) if code.is_empty() => vec![format!("{call} is not Error")],
            Answer::Value(code) => value_claims(call.into(), &write(code)),
            Answer::Error { name, code } => {
                let name = kind(name);
                let is_word = name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric);
                let named = is_word.then(|| [name.to_owned(), format!("{}.{name}", self.probe.type_name)]);
                let patterns = named.into_iter().flatten().chain([code.clone(), "Error".into()]);
                patterns.map(|pattern| format!("{call} is {pattern}")).collect()
            }
            Answer::Stopped => Vec::new(),
        }
    }
}

/// Only a union or a wrapper needs `is true`.
fn value_claims(left: String, code: &str) -> Vec<String> {
    let compared = format!("{left} is {code}");
    if code == "true" { vec![left, compared] } else { vec![compared] }
}

pub(super) fn call(probe: &Probe, values: &[String]) -> Option<String> {
    let (receiver, arguments) = match values.split_first() {
        Some((instance, arguments)) if probe.has_instance => (as_operand(instance), arguments),
        None if probe.has_instance => return None,
        _ => (probe.type_name.to_owned(), values),
    };
    let listed = if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
    let operand = || arguments.first().map(|code| as_operand(code));
    Some(match probe.name {
        "from" | "get" => format!("{receiver}{listed}"),
        "in" => format!("{} is in {receiver}", operand()?),
        "not" => format!("not {receiver}"),
        name @ ("and" | "or" | "xor") => format!("({receiver} {name} {})", operand()?),
        name if name.starts_with("to ") => format!("{receiver} {name}"),
        name if !name.starts_with(char::is_alphabetic) => format!("{receiver} {name} {}", operand()?),
        name if probe.has_instance || probe.is_constant => format!("{receiver}.{name}{listed}"),
        name => format!("{name}{listed}"),
    })
}
