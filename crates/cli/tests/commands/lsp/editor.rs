//! An editor for the tests: it drives the real binary, and keeps what an editor would show.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, RequestId, Response, ResponseError};
use serde_json::{Value, json};
use strict_runtime::paths::{real_path, with_slashes};
use tempfile::TempDir;

/// Only a server that hangs takes so long.
const PATIENCE: Duration = Duration::from_secs(60);

/// A folder with a blank and a letter beyond ASCII in its name.
pub struct Project {
    pub root: PathBuf,
    parent: Arc<TempDir>,
}

impl Project {
    /// Each file with its text. A name without an extension is a type.
    pub fn new(files: &[(&str, &str)]) -> Project {
        let parent = TempDir::new().unwrap();
        let project = Project { root: real_path(parent.path()).unwrap().join("my café"), parent: parent.into() };
        fs::create_dir(&project.root).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.root.join(name);
        if path.extension().is_none() { path.with_extension("strict") } else { path }
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn uri(&self, name: &str) -> String {
        uri(&self.path(name))
    }
}

pub fn uri(path: &Path) -> String {
    let path = with_slashes(path).display().to_string();
    format!("file:///{}", path.trim_start_matches('/')).replace(' ', "%20").replace('é', "%C3%A9")
}

/// What the server has said so far, by URI.
#[derive(Default)]
pub struct Shown {
    /// The parameters of the last `publishDiagnostics`.
    pub diagnostics: BTreeMap<String, Value>,
    pub tests: BTreeMap<String, Value>,
    pub lines: BTreeMap<String, Value>,
    pub status: Value,
    /// Every notification and request of the server, by method and parameters.
    pub log: Vec<(String, Value)>,
}

pub struct Editor {
    pub server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    /// The server's capabilities.
    pub offered: Value,
    pub shown: Shown,
    /// The text and version of each open document.
    pub documents: BTreeMap<String, (String, i32)>,
    responses: Vec<Value>,
    requests: i32,
    /// Wine cannot delete a folder that is being watched, so this lasts until the server has ended.
    _folder: Option<Arc<TempDir>>,
}

impl Editor {
    /// The server's current folder is the root of all, as it is for some editors.
    pub fn launch() -> Editor {
        Editor::launch_with(|_| {})
    }

    pub fn launch_with(prepare: impl FnOnce(&mut Command)) -> Editor {
        let mut command = Command::new(env!("CARGO_BIN_EXE_strict"));
        prepare(command.arg("lsp").env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")));
        let mut server = command.current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stream, (sender, output)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            while let Some(message) = read(&mut stream) {
                _ = sender.send(message);
            }
        });
        let (offered, shown, documents, responses) = Default::default();
        Editor {
            input: server.stdin.take(),
            server,
            output,
            offered,
            shown,
            documents,
            responses,
            requests: 0,
            _folder: None,
        }
    }

    /// A client like VS Code's, with the project as its folder, once all tests have run.
    pub fn start(project: &Project) -> Editor {
        let mut editor = Editor::start_with(json!({ "rootUri": uri(&project.root) }));
        editor._folder = Some(project.parent.clone());
        editor
    }

    /// `changes` replace those of the usual parameters of `initialize`.
    pub fn start_with(changes: Value) -> Editor {
        Editor::launch().initialised(changes)
    }

    pub fn initialised(mut self, changes: Value) -> Editor {
        let mut params = json!({
            "capabilities": {
                "textDocument": {
                    "hover": { "contentFormat": ["markdown"] },
                    "codeAction": {
                        "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } },
                        "dataSupport": true,
                        "resolveSupport": { "properties": ["edit"] },
                    },
                },
                "workspace": {
                    "workspaceEdit": { "documentChanges": true, "resourceOperations": ["rename"] },
                    "inlayHint": { "refreshSupport": true },
                    "codeLens": { "refreshSupport": true },
                },
            },
            "initializationOptions": { "results": true, "mutants": false },
        });
        params.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.offered = self.request("initialize", params)["capabilities"].take();
        self.notify("initialized", json!({}));
        self.settle();
        self
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    fn send(&mut self, message: impl Into<Message>) {
        let mut bytes = Vec::new();
        message.into().write(&mut bytes).unwrap();
        self.send_bytes(&bytes);
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    /// Sends a request, and gives its id for `response`.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(Request::new(self.requests.into(), method.into(), params));
        self.requests.into()
    }

    pub fn response(&mut self, id: &Value) -> Result<Value, ResponseError> {
        loop {
            let Some(position) = self.responses.iter().position(|response| response["id"] == *id) else {
                self.receive();
                continue;
            };
            let mut response = self.responses.remove(position);
            return serde_json::from_value(response["error"].take())
                .map_or_else(|_| Ok(response["result"].take()), Err);
        }
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        let id = self.ask(method, params);
        self.response(&id)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap()
    }

    /// A request about a place in a document.
    #[track_caller]
    pub fn request_at(&mut self, method: &str, uri: &str, (line, character): (u32, u32)) -> Value {
        self.request(
            method,
            json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } }),
        )
    }

    #[track_caller]
    pub fn command(&mut self, command: &str, argument: Value) -> Value {
        self.request("workspace/executeCommand", json!({ "command": command, "arguments": [argument] }))
    }

    /// Waits until the results of all that was sent have come. A command waits for them, and this one runs nothing.
    pub fn settle(&mut self) {
        self.command("strict.runTests", json!({ "tests": [] }));
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Shown) -> bool) {
        while !holds(&self.shown) {
            self.receive();
        }
    }

    /// Waits until the server has closed its output.
    pub fn wait_for_exit(&mut self) {
        loop {
            if let Err(why) = self.output.recv_timeout(PATIENCE) {
                return assert_eq!(why, mpsc::RecvTimeoutError::Disconnected);
            }
        }
    }

    fn receive(&mut self) {
        let recent = || format!("{:#?}", &self.shown.log[self.shown.log.len().saturating_sub(4)..]);
        let mut message = self.output.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("{why}, after {}", recent()));
        let Some(method) = message["method"].as_str().map(String::from) else { return self.responses.push(message) };
        let (params, shown) = (message["params"].take(), &mut self.shown);
        let key = |about: &Value| about["uri"].as_str().unwrap().to_owned();
        match &*method {
            "textDocument/publishDiagnostics" => _ = shown.diagnostics.insert(key(&params), params.clone()),
            "strict/lines" => _ = shown.lines.insert(key(&params), params.clone()),
            "strict/status" => shown.status = params.clone(),
            "strict/tests" => {
                items(&params["removed"]).iter().for_each(|uri| _ = shown.tests.remove(uri.as_str().unwrap()));
                shown.tests.extend(items(&params["files"]).iter().map(|file| (key(file), file.clone())));
            }
            "workspace/applyEdit" => self.apply(&params["edit"]),
            _ => {}
        }
        assert!(!params.to_string().contains("Strict itself failed"), "{params}");
        self.shown.log.push((method, params));
        if let Ok(id) = serde_json::from_value::<RequestId>(message["id"].take()) {
            self.send(Response::new_ok(id, Value::Null));
        }
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        self.documents.insert(uri.into(), (text.into(), 1));
        let document = json!({ "uri": uri, "languageId": "strict", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Opens a file as it is on disk, and gives its URI.
    pub fn open_file(&mut self, project: &Project, name: &str) -> String {
        self.open(&project.uri(name), &fs::read_to_string(project.path(name)).unwrap());
        project.uri(name)
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(uri);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }

    pub fn text(&self, uri: &str) -> &str {
        &self.documents[uri].0
    }

    /// Types `new` in the place of the first `old`.
    #[track_caller]
    pub fn replace(&mut self, uri: &str, old: &str, new: &str) {
        let start = self.text(uri).find(old).expect("the text to replace");
        self.splice(uri, start..start + old.len(), new);
    }

    /// Replaces bytes, and tells the server in UTF-16.
    pub fn splice(&mut self, uri: &str, bytes: std::ops::Range<usize>, new: &str) {
        let (text, version) = self.documents.get_mut(uri).unwrap();
        let range = json!({ "start": position(text, bytes.start), "end": position(text, bytes.end) });
        text.replace_range(bytes, new);
        *version += 1;
        let (document, change) = (json!({ "uri": uri, "version": version }), json!({ "range": range, "text": new }));
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// Makes a `WorkspaceEdit` of open documents.
    pub fn apply(&mut self, edit: &Value) {
        for change in items(&edit["documentChanges"]) {
            let uri = change["textDocument"]["uri"].as_str().unwrap();
            assert_eq!(change["textDocument"]["version"], self.documents[uri].1);
            self.apply_edits(uri, &change["edits"]);
        }
        edit["changes"].as_object().into_iter().flatten().for_each(|(uri, edits)| self.apply_edits(uri, edits));
    }

    pub fn apply_edits(&mut self, uri: &str, edits: &Value) {
        let bytes = |edit: &Value| ["start", "end"].map(|end| offset(self.text(uri), &edit["range"][end]));
        let mut edits: Vec<_> =
            items(edits).iter().map(|edit| (bytes(edit), edit["newText"].as_str().unwrap())).collect();
        edits.sort_by_key(|&(bytes, _)| bytes);
        edits.into_iter().rev().for_each(|([start, end], new)| self.splice(uri, start..end, new));
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

impl Shown {
    /// The messages that the user was shown.
    pub fn messages(&self) -> Vec<&str> {
        let shown = self.log.iter().filter(|(method, _)| method == "window/showMessage");
        shown.map(|(_, params)| params["message"].as_str().unwrap()).collect()
    }

    /// Each as `line:column-column Code: first line of the message`, counted from 0.
    pub fn problems(&self, uri: &str) -> Vec<String> {
        let describe = |found: &Value| {
            let (start, end) = (&found["range"]["start"], &found["range"]["end"]);
            let (code, message) = (found["code"].as_str().unwrap(), found["message"].as_str().unwrap().lines().next());
            format!("{}:{}-{} {code}: {}", start["line"], start["character"], end["character"], message.unwrap())
        };
        self.diagnostics.get(uri).map_or(&[][..], |params| items(&params["diagnostics"])).iter().map(describe).collect()
    }

    pub fn tests_of(&self, uri: &str) -> Vec<&Value> {
        self.tests
            .get(uri)
            .iter()
            .flat_map(|file| items(&file["methods"]))
            .flat_map(|method| items(&method["tests"]))
            .collect()
    }

    /// Such as `passed failed cached`.
    pub fn statuses(&self, uri: &str) -> String {
        let word = |test: &Value| {
            if test["cached"] == true { "cached".into() } else { test["status"].as_str().unwrap().to_owned() }
        };
        self.tests_of(uri).into_iter().map(word).collect::<Vec<_>>().join(" ")
    }
}

/// Nothing for what is not a list.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Anything but a well-formed message ends the reading, and so fails the test.
fn read(stream: &mut impl std::io::BufRead) -> Option<Value> {
    let mut header = String::new();
    stream.read_line(&mut header).and_then(|_| stream.read_line(&mut header)).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.strip_suffix("\r\n\r\n")?.parse().ok()?];
    stream.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

pub fn offset(text: &str, wanted: &Value) -> usize {
    let lines = text.split_inclusive('\n').take(wanted["line"].as_u64().unwrap() as usize);
    (lines.map(str::len).sum()..=text.len())
        .find(|&at| text.is_char_boundary(at) && position(text, at) == *wanted)
        .expect("a place in the text")
}
