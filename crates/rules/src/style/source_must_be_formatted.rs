//! Text that `format` would change.

use strict_format::{differs_only_in_line_ends, format_parsed, format_statements};
use strict_syntax::{Lines, Rule, Span};

use super::Style;
use crate::explanation::{Example, Explanation};
use crate::issue::{Edit, Issue};
use crate::review::Review;

pub(super) const STYLE: Style = Style {
    check,
    explanation: Explanation {
        rule: Rule::SourceMustBeFormatted,
        text: "Source has one layout: UTF-8 without a byte order mark, no blank lines, tabs for indentation, and\n\
            single spaces around operators. Lines end in LF, or in the CRLF that git may give them. A file is\n\
            reported once, at its first difference. `strict format` and `--fix` repair all of it.",
        wrong: Example::Files(&[("Square", "has side Number\nArea=side*side")]),
        right: Example::Files(&[("Square", "has side Number\nArea = side * side")]),
    },
};

const HINT: &str = "`strict format` repairs the whole file";
const TITLE: &str = "Format the file";

fn check(review: &mut Review) {
    let written = review.span().text(review.text);
    if !review.is_file() {
        return check_block(review, written);
    }
    let formatted = format_parsed(written, review.index.outline, |method, _| review.methods()[method].statements);
    let Some(formatted) = formatted.ok().filter(|formatted| !differs_only_in_line_ends(written, formatted)) else {
        return;
    };
    // Otherwise the first line end would be taken for the difference.
    let formatted = if written.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        formatted.replace('\n', "\r\n")
    } else {
        formatted
    };
    let start = written.floor_char_boundary(same_length(written.bytes(), formatted.bytes()));
    let same_end = same_length(written[start..].bytes().rev(), formatted[start..].bytes().rev());
    let same_end = written.len() - written.ceil_char_boundary(written.len() - same_end);
    let edit = Edit::replace(Span::of(start..written.len() - same_end), &formatted[start..formatted.len() - same_end]);
    let before = &written[review.line_start(start as u32) as usize..start];
    let rest = written[start..].split('\n').next().unwrap_or_default();
    let message = match (before.trim_ascii(), rest.trim_ascii()) {
        ("", "") => "this line is blank",
        _ if rest.starts_with('\r') || (rest.is_empty() && formatted[start..].starts_with('\r')) => {
            "this line has another line end than the layout"
        }
        ("", _) => "this line is not indented by tabs",
        (_, "") => "this line ends in blanks",
        _ => "the spacing here is not the usual one",
    };
    review.report(Span::of(start..written.ceil_char_boundary(start + 1)), message, HINT).fix(TITLE, [edit]);
}

/// Indentation and line ends are those of the file around the block, so only its lines' own text counts.
fn check_block(review: &mut Review, written: &str) {
    let Ok(formatted) = format_statements(review.text, review.methods()[0].code, 0) else { return };
    let lines = Lines::new(written, Span::of(0..written.len()), 0);
    let has_blank_line =
        (0..).zip(Lines::new(written, Span::of(0..written.len()), 0)).any(|(count, line)| line.number != count);
    if has_blank_line || !lines.map(|line| line.content.text(written)).eq(formatted.lines().map(str::trim_start)) {
        review.report(review.span(), "the spacing here is not the usual one", HINT);
    }
}

fn same_length(first: impl Iterator<Item = u8>, second: impl Iterator<Item = u8>) -> usize {
    first.zip(second).take_while(|(first, second)| first == second).count()
}

/// Makes a byte order mark, which analysis never sees, the file's first difference. Saving the text anew drops it.
pub fn add_byte_order_mark(issues: &mut Vec<Issue>) {
    let later = issues
        .iter()
        .position(|issue| issue.rule == Rule::SourceMustBeFormatted)
        .map(|position| issues.remove(position));
    let message = "this file starts with a byte order mark".into();
    let issue = issues.insert_mut(
        0,
        Issue { rule: Rule::SourceMustBeFormatted, span: Span::default(), message, hint: HINT.into(), fix: None },
    );
    issue.fix(TITLE, later.and_then(|later| later.fix).into_iter().flat_map(|fix| fix.edits));
}
