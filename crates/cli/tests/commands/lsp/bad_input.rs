//! Nothing that a client or a project does ends or stalls the server.

use serde_json::{Value, json};

use super::editor::{Editor, Project, Shown};
use super::results::shop;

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
        (framed(br#"{"id": "n", "method": "shutdown", "params": 1e999}"#), json!("n"), -32700),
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

#[test]
fn endless_tests_hold_up_no_request_and_no_later_change() {
    // Each row stays within its budget, so nothing ends the table early.
    let endless = "Count(number) Number\n\tfor Range(0, 100000)\n\t\tCount(value) is 0\n\tfor 9e6\n\t\tnumber + 1\n";
    let project = Project::new(&[("Count", &endless.replace("9e6", "0").replace("100000", "2"))]);
    let (mut editor, count) = (Editor::start(&project), project.uri("Count"));
    editor.open(&count, endless);
    editor.wait_until(|shown| shown.status["running"] == true);
    assert_eq!(editor.shown.status["outdated"], json!([count]));
    let lenses = editor.request("textDocument/codeLens", json!({ "textDocument": { "uri": count } }));
    assert_eq!(lenses[0]["command"]["title"], "running…");
    let waiting = editor.ask("workspace/executeCommand", json!({ "command": "strict.timeTests" }));
    editor.notify("$/cancelRequest", json!({ "id": waiting }));
    assert_eq!(editor.response(&waiting).unwrap_err().code, -32800);
    editor.replace(&count, "100000", "1");
    editor.settle();
    assert_eq!(editor.shown.problems(&count), ["2:2-19 TestFailed: expected: 0, got: 9000000"]);
}

#[test]
fn endless_tests_hold_up_no_compile_error() {
    let count = "Count(number) Number\n\tfor Range(0, Rows.Most)\n\t\tCount(value) is 0\n\tfor Rows.Rounds\n\t\tnumber\nLimit = Rows.Spare\n";
    let rows = "constant Most = 1\nconstant Rounds = 0\nconstant Spare = 1\n";
    let project = Project::new(&[("Count", count), ("Rows", rows)]);
    let mut editor = Editor::start(&project);
    let [count, document] = ["Count", "Rows"].map(|name| editor.open_file(&project, name));
    let has_error = |shown: &Shown| shown.problems(&count).iter().any(|problem| problem.starts_with("5:"));
    editor.settle();
    assert!(!has_error(&editor.shown));
    let endless = "constant Most = 100000\nconstant Rounds = 9e6\n";
    editor.splice(&document, 0..rows.len(), endless);
    editor.wait_until(has_error);
    // The first result holds again, and has to take the error back.
    editor.splice(&document, 0..endless.len(), rows);
    editor.settle();
    assert!(!has_error(&editor.shown));
    editor.splice(&document, 0..rows.len(), endless);
    editor.wait_until(has_error);
    editor.replace(&count, "Rows.Spare", "1");
    editor.wait_until(|shown| !has_error(shown));
}

#[test]
fn a_huge_table_does_not_flood_the_client() {
    let project = Project::new(&[("Zero", "Zero Number\n\tfor Range(0, 5000)\n\t\tZero + value < 2500\n\t0\n")]);
    let (editor, zero) = (Editor::start(&project), project.uri("Zero"));
    assert_eq!([&editor.shown.status["passed"], &editor.shown.status["failed"]], [2500, 2500]);
    assert_eq!((editor.shown.tests_of(&zero).len(), editor.shown.problems(&zero).len()), (1000, 20));
    assert_eq!(editor.shown.statuses(&zero).matches("failed").count(), 500);
    let more = editor.shown.tests_of(&zero).into_iter().filter_map(|row| row["moreRows"].as_u64());
    assert_eq!(more.collect::<Vec<_>>(), [2000, 2000]);
}

#[test]
fn a_strangers_tests_reach_nothing_outside_the_folder() {
    let spy = "Secret Text\n\tSecret is \"hidden\"\n\tFile(\"../secret.txt\").ReadText\n\
        Wipe Number\n\tWipe is 1\n\tFile(\"Spy.strict\").Delete\n\t1\n";
    let project = Project::new(&[("Spy", spy), ("../secret.txt", "hidden")]);
    let (editor, spy) = (Editor::start(&project), project.uri("Spy"));
    assert!(
        editor.shown.tests_of(&spy).iter().all(|test| test["actual"].to_string().contains("InputOutputMustBeSlow"))
    );
    assert!(editor.shown.statuses(&spy) == "failed failed" && project.path("Spy").exists());
}

#[test]
fn columns_count_as_agreed_with_any_line_break_and_mark() {
    for (encodings, text, problem) in [
        (json!(["utf-16"]), "Hi = \"é😀\" + b\n", "0:13-14"),
        (json!(["utf-16", "utf-8"]), "Hi = \"é😀\" + b\n", "0:16-17"),
        (json!(null), "\u{feff}Hi = \"é😀\" + b\r\n", "0:14-15"),
        (json!(["utf-8"]), "\u{feff}Hi = \"é😀\" + b\r\n", "0:19-20"),
        (json!(null), "\u{feff}A = 1\r\nB = 1\rHi = \"é😀\" + b", "2:13-14"),
    ] {
        let mut editor =
            Editor::start_with(json!({ "capabilities": { "general": { "positionEncodings": encodings } } }));
        editor.open("untitled:1", text);
        editor.settle();
        assert!(editor.shown.problems("untitled:1")[0].starts_with(&format!("{problem} NameNotFound")), "{text:?}");
        let range = editor.shown.diagnostics["untitled:1"]["diagnostics"][0]["range"].clone();
        let beyond = json!({ "start": { "line": 99, "character": 99 }, "end": { "line": u32::MAX, "character": 0 } });
        let changes = json!([{ "range": range, "text": "\"!\"" }, { "range": beyond, "text": "\n" }]);
        let document = json!({ "uri": "untitled:1", "version": 2 });
        editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        editor.settle();
        assert_eq!(editor.shown.tests["untitled:1"]["errors"], 0, "{text:?}");
    }
}

#[test]
fn files_that_are_no_text_or_too_large_get_an_error() {
    let project = Project::new(&[]);
    project.write("Bytes2", b"One = \"\xff\"\n");
    let mut editor = Editor::start(&project);
    assert!(editor.shown.problems(&project.uri("Bytes2")).iter().any(|problem| problem.contains("InvalidEncoding")));
    editor.open(&project.uri("Large"), &"a".repeat(strict_project::SOURCE_BYTES + 1));
    editor.settle();
    assert!(editor.shown.problems(&project.uri("Large"))[0].contains("LimitExceeded"));
}

#[test]
fn a_test_that_reads_another_file_each_time_does_not_keep_the_server_busy() {
    let project = Project::new(&[("Dice", "Lucky Boolean\n\tLucky is false\n\tFile(\"a\" + 1.Random.Code).Exists\n")]);
    assert_eq!(Editor::start(&project).shown.statuses(&project.uri("Dice")), "passed");
}

#[test]
fn a_change_with_a_malformed_range_leaves_the_document_alone() {
    let project = Project::new(&[]);
    let mut editor = Editor::start(&project);
    editor.open("untitled:1", "One Number\n\tOne is 1\n\t1\n");
    let start = json!({ "line": 0, "character": 0 });
    for range in [json!({ "start": { "line": -1, "character": 0 }, "end": start }), json!({ "start": start }), json!(7)]
    {
        let (document, changes) =
            (json!({ "uri": "untitled:1", "version": 2 }), json!([{ "range": range, "text": "x" }]));
        editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
        editor.settle();
        assert_eq!(editor.shown.statuses("untitled:1"), "passed");
    }
    assert!(editor.shown.messages()[0].contains("malformed change"));
}
