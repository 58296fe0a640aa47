//! Nothing that a client or a project does ends or stalls the server.

use serde_json::{Value, json};

use crate::editor::{Editor, Project};
use crate::results::shop;

fn framed(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

#[test]
fn a_malformed_message_costs_only_itself() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let deep = "[".repeat(100_000);
    let cases = [
        (framed(b"{\"id\": 1,"), Value::Null, -32700),
        (framed(b""), Value::Null, -32700),
        (framed(b"\xff\xfe"), Value::Null, -32700),
        (framed(deep.as_bytes()), Value::Null, -32700),
        (framed(b"[1]"), Value::Null, -32600),
        (framed(br#"{"id": "a", "method": 5}"#), json!("a"), -32600),
        (framed(br#"{"id": 1.5, "method": "shutdown"}"#), json!(1.5), -32600),
        (framed(br#"{"id": "b", "method": "no/such"}"#), json!("b"), -32601),
        (framed(br#"{"id": "c", "method": "textDocument/hover", "params": 7}"#), json!("c"), -32602),
        (framed(br#"{"id": "d", "method": "initialize", "params": {}}"#), json!("d"), -32600),
        (b"Content-Length: many\r\n\r\n{}".to_vec(), Value::Null, -32700),
        (b"Content-Length: 99999999999\r\n\r\n{}".to_vec(), Value::Null, -32700),
        (b"noise\n\r\n\xff content-length:2\nContent-Type: x\n\n{\"the rest\": 1}".to_vec(), Value::Null, -32700),
    ];
    for (bytes, id, code) in cases {
        editor.send_bytes(&bytes);
        assert_eq!(editor.response(&id).unwrap_err().code, code, "{}", String::from_utf8_lossy(&bytes));
        editor.settle();
    }
    editor.notify("textDocument/didOpen", json!(null));
    editor.notify("$/cancelRequest", json!({ "id": [] }));
    let change = json!({ "textDocument": { "uri": "file:///no.strict", "version": 2 }, "contentChanges": [] });
    editor.notify("textDocument/didChange", change);
    assert_eq!(editor.request_at("textDocument/hover", "file:///no.strict", (9, 9)), Value::Null);
}

#[test]
fn half_a_surrogate_pair_keeps_the_document_in_step() {
    let mut editor = Editor::start(&Project::new(&[]));
    let document =
        r#"{"uri": "untitled:1", "languageId": "", "version": 1, "text": "Two = \"\ud83d\ud83d\ude00\\ud83d\" + b\n"}"#;
    let message = format!(r#"{{"method": "textDocument/didOpen", "params": {{"textDocument": {document}}}}}"#);
    editor.send_bytes(&framed(message.replace(r"\\ud83d", r"\\\\").as_bytes()));
    editor.settle();
    assert!(
        editor.shown.problems("untitled:1")[0].starts_with("0:16-17 NameNotFound"),
        "{:?}",
        editor.shown.diagnostics
    );
}

#[test]
fn the_exit_code_says_whether_it_was_shut_down() {
    let mut editor = Editor::launch();
    assert_eq!(editor.try_request("shutdown", Value::Null).unwrap_err().code, -32002);
    editor.close_input();
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));
    let mut editor = Editor::start_with(json!({ "rootUri": "file:///no/such/folder" }));
    assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
    assert_eq!(editor.try_request("textDocument/hover", Value::Null).unwrap_err().code, -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}
