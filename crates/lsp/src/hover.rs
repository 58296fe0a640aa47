//! What a name is, and what its line did: a test's result, or a code line's full values and the tests behind it.

use std::path::Path;
use std::time::Duration;

use gen_lsp_types::{Contents, Hover, HoverParams, MarkupKind};
use strict_ide::live::{FileLines, FileResult};
use strict_project::records::exact_milliseconds;
use strict_project::{CoveringTest, LineCoverage, Status, TestResult};

use crate::diagnostics::failure_message;
use crate::dispatch::{Answer, encode};
use crate::markdown::Markup;
use crate::navigation::Snapshot;
use crate::server::Server;

const PATIENCE: Duration = Duration::from_millis(300);
const MOST_TESTS: usize = 10;

pub fn hover(server: &mut Server, params: HoverParams) -> Answer<Option<Hover>> {
    let place = params.text_document_position_params;
    let Some(document) = server.documents.get(&place.text_document.uri) else { return Ok(None) };
    let tested = server.tested_document(&document.uri).map(|document| &document.path);
    server.requests.wait_unless(tested.is_none_or(|path| server.lines(path).is_some()), PATIENCE)?;
    let (mut markup, line) = (Markup::default(), place.position.line.saturating_add(1));
    if let Some(result) = tested.and_then(|path| server.result(path)) {
        describe_tests(&mut markup, result, line);
    }
    if let Some(lines) = tested.and_then(|path| server.lines(path))
        && let Some(line) = lines.line(line)
    {
        describe_line(&mut markup, lines, line);
    }
    let has_markdown = server.capabilities.prefers("/textDocument/hover/contentFormat", "markdown");
    let kind = if has_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let snapshot = Snapshot::of(server);
    let describe = move |_: &_| snapshot.describe(&place.text_document.uri, place.position);
    Err(server.delegate(describe, move |_, mut whole: Markup| {
        whole.append(markup);
        let contents = (!whole.is_empty()).then(|| Contents::MarkupContent(whole.render(kind)));
        Ok(encode(contents.map(|contents| Hover { contents, range: None })))
    }))
}

fn describe_tests(markup: &mut Markup, result: &FileResult, line: u32) {
    let mut tests: Vec<_> = result.tests().filter(|test| test.line == line).collect();
    tests.sort_by_key(|test| test.failure().is_none());
    let describe = |test: &&TestResult| {
        let time = exact_milliseconds(test.duration);
        match test.status {
            Status::Failed(_) => format!("✗ {}", failure_message(test).unwrap_or_default()),
            Status::Skipped => "not run: it is slow, or needs code that does not compile".into(),
            Status::Passed => {
                let parts = [format!("✓ passed in {time:.3} ms")].into_iter().chain(test.row_or_cases());
                parts.collect::<Vec<_>>().join(", ")
            }
        }
    };
    if !tests.is_empty() {
        markup.verbatim(listed(tests.iter().map(describe)));
    }
}

fn describe_line(markup: &mut Markup, lines: &FileLines, line: &LineCoverage) {
    if lines.is_left_to_slow_tests(line) {
        return markup.prose("Only slow tests can reach this line, and their lines are not recorded.");
    }
    if !line.has_run() {
        return markup.prose("No test reaches this line.");
    }
    let counted = |count: u64, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    markup.prose(format!(
        "This line ran {} in {}.",
        counted(line.hits, "time"),
        counted(line.tests.len() as u64, "test")
    ));
    let values = line.values.to_string();
    if !values.is_empty() {
        markup.code(values);
    }
    let describe = |test: &CoveringTest| {
        let file = Path::new(&test.path).file_name().unwrap_or_default().to_string_lossy();
        format!("{} {}  ({file}:{})", if test.has_failed { "✗" } else { "✓" }, test.expression, test.line)
    };
    let mut tests: Vec<_> = lines.tests_of(line).collect();
    tests.sort_by_key(|test| !test.has_failed);
    markup.verbatim(listed(tests.into_iter().map(describe)));
}

fn listed(all: impl ExactSizeIterator<Item = String>) -> String {
    let rest = all.len().checked_sub(MOST_TESTS).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more"));
    all.take(MOST_TESTS).chain(rest).collect::<Vec<_>>().join("\n")
}
