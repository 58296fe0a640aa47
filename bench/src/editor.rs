//! An editor's side of `strict lsp`.

use std::fs;
use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::workbench::Workbench;

pub struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Serves as the id of requests too.
    version: i32,
    pub status: Value,
}

impl Editor {
    pub fn start(workbench: &Workbench, root: &str) -> Result<Editor> {
        let mut server = workbench.strict().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("the server has no pipes")?;
        let mut editor = Editor { server, input, output: BufReader::new(output), version: 0, status: Value::Null };
        let params = json!({ "rootUri": root, "capabilities": {}, "initializationOptions": { "results": true } });
        editor.send(Request::new(0.into(), "initialize".into(), params))?;
        editor.notify("initialized", json!({}))?;
        Ok(editor)
    }

    fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        Ok(message.into().write(&mut std::io::BufWriter::new(&mut self.input))?)
    }

    pub fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(Notification::new(method.into(), params))
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Result<()> {
        self.version += 1;
        let document = json!({ "uri": uri, "languageId": "strict", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }))?;
        self.results(Some(uri))
    }

    /// An editor asks for lenses and hints after each change, and the server has to deal with that too.
    pub fn keystroke(&mut self, uri: &str, [start, end]: [Value; 2], text: &str) -> Result<Duration> {
        self.version += 1;
        let (document, range) = (json!({ "uri": uri, "version": self.version }), json!({ "start": start, "end": end }));
        let started = Instant::now();
        let change = json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": text }] });
        self.notify("textDocument/didChange", change)?;
        for method in ["textDocument/codeLens", "textDocument/inlayHint"] {
            let id = format!("{method} {}", self.version).into();
            self.send(Request::new(id, method.into(), json!({ "textDocument": document, "range": range })))?;
        }
        self.results(Some(uri)).map(|()| started.elapsed())
    }

    /// Reads until a round has ended, which must have brought the document's diagnostics and tests for this version.
    pub fn results(&mut self, uri: Option<&str>) -> Result<()> {
        let (mut has_diagnostics, mut has_tests) = (uri.is_none(), uri.is_none());
        let is_awaited = |about: &Value| about["uri"].as_str() == uri && about["version"] == self.version;
        loop {
            let message = Message::read(&mut self.output)?.context("the server has ended")?;
            let Message::Notification(Notification { method, params }) = message else { continue };
            match &*method {
                "textDocument/publishDiagnostics" => has_diagnostics |= is_awaited(&params),
                "strict/tests" => has_tests |= params["files"].as_array().into_iter().flatten().any(is_awaited),
                "strict/status" if params["running"] == false && has_diagnostics && has_tests => {
                    self.status = params;
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    pub fn resident_megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("no resident size")?;
        Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
