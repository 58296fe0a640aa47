//! A client gets only what it has declared.

use serde_json::{Value, json};

use super::editor::{Editor, items};

const URI: &str = "untitled:1";

fn editor_with(capabilities: Value, text: &str) -> Editor {
    let mut editor = Editor::start_with(json!({ "capabilities": capabilities }));
    editor.open(URI, text);
    editor.settle();
    editor
}

#[test]
fn the_server_offers_options_only_to_a_client_that_knows_them() {
    let plain = editor_with(json!({}), "").offered.clone();
    assert_eq!([&plain["codeActionProvider"], &plain["renameProvider"]], [true, true]);
    assert_eq!(plain["workspace"]["fileOperations"], Value::Null);
    let documents = json!({ "codeAction": { "codeActionLiteralSupport": {} }, "rename": { "prepareSupport": true } });
    let workspace = json!({ "fileOperations": { "willRename": true } });
    let full = editor_with(json!({ "textDocument": documents, "workspace": workspace }), "").offered.clone();
    assert_eq!([&full["codeActionProvider"]["resolveProvider"], &full["renameProvider"]["prepareProvider"]], [true; 2]);
    assert_eq!(items(&full["workspace"]["fileOperations"]["willRename"]["filters"]).len(), 2);
}

#[test]
fn actions_come_in_a_form_that_the_client_can_carry_out() {
    let literals = json!({ "codeAction": { "codeActionLiteralSupport": {} } });
    let applying = json!({ "applyEdit": true });
    for (capabilities, forms) in [
        (json!({}), ""),
        (json!({ "workspace": applying }), "command, command"),
        (json!({ "textDocument": literals }), "edit"),
        (json!({ "textDocument": literals, "workspace": applying }), "edit, literal with a command"),
    ] {
        let mut editor = editor_with(capabilities, "Twice(number) = number*2\n");
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 0, "character": 24 } });
        let params = json!({ "textDocument": { "uri": URI }, "range": range, "context": { "diagnostics": [] } });
        let form = |action: &Value| match (&action["command"], &action["edit"]) {
            (Value::String(_), Value::Null) => "command",
            (Value::Object(_), Value::Null) => "literal with a command",
            (Value::Null, Value::Object(_)) => "edit",
            _ => panic!("{action}"),
        };
        let actions = editor.request("textDocument/codeAction", params);
        assert_eq!(items(&actions).iter().map(form).collect::<Vec<_>>().join(", "), forms);
    }
}

#[test]
fn newer_kinds_and_tags_need_declaring() {
    let text = "has unread Number\nconstant Most = 1\nOne = Most\n";
    let declared = json!({ "textDocument": {
        "completion": { "completionItemKind": { "valueSet": (1..=25).collect::<Vec<_>>() } },
        "publishDiagnostics": { "tagSupport": { "valueSet": [1, 2] } },
    } });
    for (capabilities, highest_kind, has_tags) in [(json!({}), 14, false), (declared, 21, true)] {
        let mut editor = editor_with(capabilities, text);
        assert_eq!(editor.shown.diagnostics[URI].to_string().contains("\"tags\""), has_tags);
        let list = editor.request_at("textDocument/completion", URI, (2, 7));
        assert_eq!(items(&list["items"]).iter().map(|item| item["kind"].as_u64()).max().flatten(), Some(highest_kind));
    }
}

#[test]
fn the_offsets_of_parameters_count_utf_16_whatever_positions_do() {
    let offsets = json!({ "signatureInformation": { "parameterInformation": { "labelOffsetSupport": true } } });
    let capabilities =
        json!({ "general": { "positionEncodings": ["utf-8"] }, "textDocument": { "signatureHelp": offsets } });
    let mut editor = editor_with(capabilities, "Pad(mark = \"é😀\", width = 2) = mark + width\nTry = Pad(\n");
    let help = editor.request_at("textDocument/signatureHelp", URI, (1, 10));
    let expected = json!([{ "label": [4, 16] }, { "label": [18, 27] }]);
    assert_eq!(help["signatures"][0]["parameters"], expected, "{help}");
}

#[test]
fn a_hover_has_the_format_that_the_client_prefers() {
    for (formats, kind) in [(["plaintext", "markdown"], "plaintext"), (["markdown", "plaintext"], "markdown")] {
        let mut editor = editor_with(json!({ "textDocument": { "hover": { "contentFormat": formats } } }), "One = 1\n");
        assert_eq!(editor.request_at("textDocument/hover", URI, (0, 1))["contents"]["kind"], kind);
    }
}
