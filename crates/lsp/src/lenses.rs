//! Each method's results and duration as a code lens, which runs its tests again.

use std::time::Duration;

use gen_lsp_types::{CodeLens, CodeLensParams, CodeLensRefreshRequest, Command};
use serde_json::json;
use strict_ide::live::MethodResult;
use strict_project::Counts;
use strict_project::records::exact_milliseconds;

use crate::commands;
use crate::dispatch::Answer;
use crate::server::Server;

const PATIENCE: Duration = Duration::from_millis(300);

pub fn code_lenses(server: &mut Server, params: CodeLensParams) -> Answer<Option<Vec<CodeLens>>> {
    let document = server.tested_document(&params.text_document.uri).filter(|_| server.settings.code_lenses);
    let Some(document) = document.cloned() else { return Ok(None) };
    let is_current = server.rounds.is_current(&document.path);
    server.requests.wait_unless(is_current, PATIENCE)?;
    server.rounds.owes_lenses |= !is_current;
    // Outdated lenses keep their lines, so that the text does not jump, but say nothing.
    let Some(result) = server.results.last(&document.path) else { return Ok(None) };
    let positions = document.positions();
    let lens = |method: &MethodResult| {
        let line = method.lines.start() - 1;
        let choice = json!({ "tests": [{ "uri": document.uri, "line": line }], "slow": method.is_slow });
        let title = if is_current { title(method) } else { "running…".into() };
        let command =
            Command { title, tooltip: None, command: commands::RUN_TESTS.into(), arguments: Some(vec![choice]) };
        let place = if is_current { method.name_span } else { positions.line(line + 1) };
        CodeLens { range: positions.range(place), command: Some(command), data: None }
    };
    Ok(Some(result.methods.iter().filter(|method| !method.tests.is_empty()).map(lens).collect()))
}

impl Server {
    pub fn refresh_lenses(&mut self) {
        if self.capabilities.supports("/workspace/codeLens/refreshSupport") {
            self.client.request::<CodeLensRefreshRequest>(None);
        }
    }
}

fn title(method: &MethodResult) -> String {
    let Counts { passed, failed, skipped, .. } = method.counts();
    if method.is_slow && passed + failed == 0 {
        return format!("Run {skipped} slow {}", if skipped == 1 { "test" } else { "tests" });
    }
    let mark = match (failed, skipped) {
        (1.., _) => "✗ ",
        (0, 0) => "✓ ",
        (0, 1..) => "",
    };
    let counts = [(failed, "failed"), (passed, "passed"), (skipped, "skipped")];
    let counts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    let time = if passed + failed > 0 {
        format!(" · {:.2} ms", exact_milliseconds(method.duration()))
    } else {
        String::new()
    };
    let cached = if method.tests.iter().all(|test| test.cached) { " (cached)" } else { "" };
    format!("{mark}{}{time}{cached}", counts.join(", "))
}
