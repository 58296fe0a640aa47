//! Compares the answers of two calls as a test line would, and writes a call with its answer as such a line.

use strict_analysis::Probe;
use strict_runtime::number;
use strict_syntax::Span;
use strict_syntax::lexer::{Lexer, TokenKind};

use crate::cases::as_operand;
use crate::failure::LONGEST_VALUE;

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

/// The ways to say that the call on these values gives the answer, best first. Not all of them need compile.
pub(super) fn lines(probe: &Probe, values: &[&str], answer: &Answer) -> Vec<String> {
    let Some(call) = call(probe, values) else { return Vec::new() };
    let mut lines = match answer {
        Answer::Value(code) if code.is_empty() => vec![format!("{call} is not Error")],
        Answer::Value(code) if code == "true" => vec![call],
        Answer::Value(code) => vec![format!("{call} is {code}")],
        Answer::Error { name, code } => {
            let name = kind(name);
            let is_word = name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric);
            let named = is_word.then(|| [name.to_owned(), format!("{}.{name}", probe.type_name)]);
            let patterns = named.into_iter().flatten().chain([code.clone(), "Error".into()]);
            patterns.map(|pattern| format!("{call} is {pattern}")).collect()
        }
        Answer::Stopped => Vec::new(),
    };
    lines.retain(|line| line.len() <= LONGEST_VALUE);
    lines
}

pub(super) fn call(probe: &Probe, values: &[&str]) -> Option<String> {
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
