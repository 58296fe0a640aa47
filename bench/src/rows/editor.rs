//! Types into the large test project through the real language server, and times each keystroke until its results.

use std::fs;
use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use strict_bench::test_project::TestProject;

use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const PROJECT: TestProject = TestProject::LARGE;
const KEYSTROKES: usize = 10_000;
/// Long enough for the server to start on line values, and on mutants, which the next keystroke then interrupts.
const PAUSES: [Duration; 2] = [Duration::from_millis(35), Duration::from_millis(410)];
const TABS_OPEN: usize = 8;

/// Each is typed one character at a time, and then erased the same way.
struct Typing {
    what: &'static str,
    /// It is typed before the first of these, or else at the end.
    before: Option<&'static str>,
    text: &'static str,
    /// What the status must count more of once it is typed.
    raises: &'static str,
}

const TYPINGS: [Typing; 5] = [
    Typing {
        what: "code that another file calls",
        before: Some("number * "),
        text: "17 + (number - 2) + ",
        raises: "failed",
    },
    Typing { what: "a test", before: Some("\tScaled("), text: "\tScaled(12345) is not 0\n", raises: "passed" },
    Typing {
        what: "a method with a loop",
        before: None,
        text: "Sum(limit Number) Number\n\tSum(4) is 6\n\tfor limit\n\t\tvalue\n",
        raises: "passed",
    },
    Typing { what: "a constant that nothing reads", before: Some(""), text: "constant spare = 5\n", raises: "" },
    Typing { what: "an unknown type", before: Some("number * "), text: "Mystery.Size + ", raises: "errors" },
];

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let folder = workbench.generate(PROJECT)?;
    let started = Instant::now();
    let mut editor = Editor::start(workbench, &format!("file://{}", folder.display()))?;
    let (opening, clean) = (editor.results(None).map(|_| started.elapsed())?, editor.status.clone());
    ensure!(clean["passed"] == PROJECT.test_count(), "the server ended its first round with {clean}");
    let sources: Vec<_> = PROJECT.sources().collect();
    let (mut times, mut memory, mut open) = (TYPINGS.map(|_| Vec::new()), Vec::new(), Vec::new());
    let typed = |times: &[Vec<Duration>]| times.iter().map(Vec::len).sum::<usize>();
    for (visit, (name, text)) in sources.iter().cycle().step_by(37).enumerate() {
        let uri = format!("file://{}", folder.join(name).display());
        editor.open(&uri, text)?;
        for (typing, times) in TYPINGS.iter().zip(&mut times) {
            times.extend(editor.type_and_erase(&uri, text, typing, &clean)?);
            sleep(PAUSES[0]);
        }
        sleep(PAUSES[usize::from(visit % 4 == 0)]);
        open.push(uri);
        if open.len() > TABS_OPEN {
            editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": open.remove(0) } }))?;
            editor.results(None)?;
        }
        memory.push((typed(&times), editor.resident_megabytes()?));
        if typed(&times) >= KEYSTROKES {
            break;
        }
    }
    let row = |what: String, strict: String| Row { what, strict, peers: String::new(), must: None, goal: None };
    let (all, slowest) = spread(times.concat());
    let what = format!("Keystroke to results, {} tests, 95th percentile of {}", PROJECT.test_count(), typed(&times));
    let verdict = |limit| Verdict::at_most(limit, slowest, " ms");
    let mut rows = vec![Row { must: verdict(5.0), goal: verdict(2.0), ..row(what, all) }];
    rows.extend(
        TYPINGS.iter().zip(times).map(|(typing, times)| row(format!("  typing {}", typing.what), spread(times).0)),
    );
    rows.push(row("Opening the folder until all results".into(), format!("{} ms", opening.as_millis())));
    let most = |edits: std::ops::Range<usize>| {
        memory.iter().filter(|(typed, _)| edits.contains(typed)).map(|&(_, size)| size).fold(0.0, f64::max)
    };
    let (early, late) = (most(0..KEYSTROKES * 3 / 10), most(KEYSTROKES * 7 / 10..usize::MAX));
    let level =
        row("The server's memory, first and last 3,000 keystrokes".into(), format!("{early:.1} MB, {late:.1} MB"));
    rows.push(Row { must: Verdict::at_most(1.1, late / early, "x"), ..level });
    Ok(rows)
}

/// In words, and the 95th percentile in milliseconds.
fn spread(mut times: Vec<Duration>) -> (String, f64) {
    times.sort_unstable();
    let [median, high, most] = [50, 95, 100].map(|share| times[(times.len() - 1) * share / 100].as_secs_f64() * 1000.0);
    (format!("{high:.2} ms (median {median:.2}, most {most:.1})"), high)
}

struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Serves as the id of requests too.
    version: i32,
    status: Value,
}

impl Editor {
    fn start(workbench: &Workbench, root: &str) -> Result<Editor> {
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

    fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(Notification::new(method.into(), params))
    }

    fn open(&mut self, uri: &str, text: &str) -> Result<()> {
        self.version += 1;
        let document = json!({ "uri": uri, "languageId": "strict", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }))?;
        self.results(Some(uri))
    }

    fn type_and_erase(&mut self, uri: &str, text: &str, typing: &Typing, clean: &Value) -> Result<Vec<Duration>> {
        let start = typing.before.map_or(Some(text.len()), |before| text.find(before)).context(typing.what)?;
        let place = |typed: usize| {
            let before = [&text[..start], &typing.text[..typed]].concat();
            json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().map(str::len) })
        };
        let mut times = Vec::new();
        for at in 0..typing.text.len() {
            times.push(self.keystroke(uri, [place(at), place(at)], &typing.text[at..=at])?);
        }
        let has_risen = self.status[typing.raises].as_u64() > clean[typing.raises].as_u64();
        ensure!(has_risen || typing.raises.is_empty(), "typing {} gave {}", typing.what, self.status);
        for at in (0..typing.text.len()).rev() {
            times.push(self.keystroke(uri, [place(at), place(at + 1)], "")?);
        }
        ensure!(self.status == *clean, "erasing {} gave {}", typing.what, self.status);
        Ok(times)
    }

    /// An editor asks for lenses and hints after each change, and the server has to deal with that too.
    fn keystroke(&mut self, uri: &str, [start, end]: [Value; 2], text: &str) -> Result<Duration> {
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
    fn results(&mut self, uri: Option<&str>) -> Result<()> {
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

    fn resident_megabytes(&self) -> Result<f64> {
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
