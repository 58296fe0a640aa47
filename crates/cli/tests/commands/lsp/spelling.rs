//! Editors on Windows spell the URI of one file in several ways.

use std::path::Path;

use serde_json::json;

use super::editor::{Editor, Project, uri};

/// As VS Code writes it: `file:///c%3A/...`.
fn with_small_drive(path: &Path) -> String {
    let uri = uri(path);
    let (drive, rest) = uri.rsplit_once(':').unwrap();
    format!("{}%3A{rest}", drive.to_lowercase())
}

#[test]
fn unsaved_text_counts_however_its_file_is_spelt() {
    let rate = "constant Vat = 2\n";
    let project = Project::new(&[("Bill", "Gross Number\n\tGross is 2\n\tRate.Vat\n"), ("far/Rate", rate)]);
    let mut editor = Editor::start_with(json!({ "rootUri": with_small_drive(&project.root) }));
    assert_eq!(editor.shown.status["passed"], 1);
    for name in ["far/Rate", "far/RATE"] {
        let spelt = with_small_drive(&project.path(name));
        let document = json!({ "uri": spelt, "languageId": "strict", "version": 1, "text": rate.replace('2', "3") });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
        editor.wait_until(|shown| shown.status["failed"] == 1);
        let found = editor.request_at("textDocument/definition", &project.uri("Bill"), (2, 7));
        assert!(found.to_string().contains(&spelt), "{found}");
        editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": spelt } }));
        editor.wait_until(|shown| shown.status["passed"] == 1);
    }
}
