//! Line values and hit counts as inlay hints, at the ends of the lines.

use std::time::Duration;

use gen_lsp_types::{InlayHint, InlayHintParams, Label};
use strict_project::LineCoverage;

use crate::dispatch::Answer;
use crate::messages::summary;
use crate::server::Server;

/// Some clients cannot be told to ask again, so the answer waits for the values.
const PATIENCE: Duration = Duration::from_secs(1);

pub fn inlay_hints(server: &mut Server, params: InlayHintParams) -> Answer<Option<Vec<InlayHint>>> {
    let document = server.tested_document(&params.text_document.uri).filter(|_| server.settings.inlay_hints);
    let Some(document) = document.cloned() else { return Ok(None) };
    let (lines, positions) = (server.lines(&document.path).cloned(), document.positions());
    server.requests.wait_unless(lines.is_some(), PATIENCE)?;
    server.background.owes_hints |= lines.is_none();
    let wanted = params.range.start.line..=params.range.end.line;
    let known = lines.iter().flat_map(|all| all.lines.iter().filter(|line| !all.is_left_to_slow_tests(line)));
    let lines = known.filter(|line| wanted.contains(&(line.line - 1)));
    let hint = |line: &LineCoverage| InlayHint {
        position: positions.position(positions.line(line.line).end),
        label: Label::String(label(line)),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    Ok(Some(lines.map(hint).collect()))
}

fn label(line: &LineCoverage) -> String {
    match summary(&line.values) {
        _ if !line.has_run() => "never ran".into(),
        Some(values) => format!("{}× {values}", line.hits),
        None => format!("{}×", line.hits),
    }
}
