//! Diagnostics and test results follow the text, the disk and the folders.

use std::fs;

use serde_json::json;

use super::editor::{Editor, Project, items, uri};

pub const RATE: &str = "Vat Number\n\tVat is 2\n\t2\nTip Number\n\tTip is 1\n\t1\n";
pub const BILL: &str = "Gross Number\n\tGross is 12\n\t10 + Rate.Vat\n";

pub fn shop() -> Project {
    Project::new(&[("Rate", RATE), ("bills/Bill", BILL), ("Other", RATE)])
}

#[test]
fn opening_a_folder_tests_everything_and_writes_nothing() {
    let project = shop();
    let editor = Editor::start(&project);
    let status = json!({ "running": false, "outdated": [], "passed": 5, "failed": 0, "skipped": 0, "errors": 0 });
    assert_eq!(editor.shown.status, status);
    let bill = &editor.shown.tests[&project.uri("bills/Bill")];
    assert_eq!(
        [&bill["package"], &bill["type"], &bill["version"]],
        [&json!("my café/bills"), &json!("Bill"), &json!(null)]
    );
    let method = &bill["methods"][0];
    assert_eq!([&method["line"], &method["endLine"], &method["tests"][0]["line"]], [0, 2, 1]);
    assert_eq!(method["tests"][0]["id"], "Gross/0");
    assert!(method["ms"].as_f64().unwrap() > 0.0 && editor.shown.diagnostics.is_empty());
    assert_eq!(walkdir::WalkDir::new(&project.root).into_iter().count(), 5);
}

#[test]
fn a_keystroke_reruns_what_it_reaches_and_sends_only_that() {
    let project = shop();
    let (mut editor, bill) = (Editor::start(&project), project.uri("bills/Bill"));
    let rate = editor.open_file(&project, "Rate");
    editor.settle();
    assert_eq!(
        (editor.shown.statuses(&rate), &editor.shown.tests[&rate]["version"]),
        ("passed passed".into(), &json!(1))
    );
    editor.shown.tests.clear();
    editor.replace(&rate, "\t2", "\t3");
    editor.settle();
    assert_eq!(editor.shown.tests.keys().collect::<Vec<_>>(), [&rate, &bill]);
    assert_eq!(editor.shown.statuses(&rate), "failed cached");
    assert_eq!(editor.shown.problems(&rate), ["1:1-9 TestFailed: expected: 2, got: 3"]);
    assert_eq!(editor.shown.problems(&bill), ["1:1-12 TestFailed: expected: 12, got: 13"]);
    assert_eq!(editor.shown.diagnostics[&rate]["version"], 2);
    let tests = editor.shown.tests_of(&rate);
    assert_eq!([&tests[0]["expected"], &tests[0]["actual"]], ["2", "3"]);
    assert!(tests[1]["ms"].as_f64().unwrap() > 0.0);
    editor.replace(&rate, "\t3", "\t3 +");
    editor.settle();
    assert_eq!([editor.shown.statuses(&rate), editor.shown.statuses(&bill)], ["skipped cached", "skipped"]);
    assert_eq!(editor.shown.problems(&rate), ["2:3-4 ParsingFailed: expected a value after `+`, but the line ends"]);
    editor.close(&rate);
    editor.settle();
    assert!(editor.shown.problems(&rate).is_empty() && editor.shown.problems(&bill).is_empty());
    assert_eq!(editor.shown.status["passed"], 5);
}

/// Its style rules run on another thread than its tests.
#[test]
fn a_long_document_gets_failures_and_issues_alike() {
    let (project, padding) = (shop(), format!("Long = \"{}\"\n", "a".repeat(20_000)));
    let mut editor = Editor::start(&project);
    let bill = editor.open_file(&project, "bills/Bill");
    editor.replace(&bill, "10 + Rate.Vat\n", &format!("11 + Rate.Vat\n{padding}"));
    editor.settle();
    let problems = editor.shown.problems(&bill).join("; ");
    assert!(problems.contains("got: 13") && problems.contains("CharacterCountMustBeWithinLimit"), "{problems}");
    editor.open(&project.uri("Rate"), &RATE.replace('2', "1"));
    editor.settle();
    assert_eq!(editor.shown.statuses(&bill), "passed");
}

#[test]
fn a_plain_client_gets_only_standard_messages() {
    let project = Project::new(&[("Rate", &RATE.replace("\t2", "\t3"))]);
    let editor =
        Editor::start_with(json!({ "rootUri": uri(&project.root), "capabilities": {}, "initializationOptions": null }));
    assert_eq!(
        editor.shown.log.iter().map(|(method, _)| method).collect::<Vec<_>>(),
        ["textDocument/publishDiagnostics"]
    );
}

#[test]
fn changes_on_disk_are_followed_without_the_client() {
    let project = shop();
    let (mut editor, bill) = (Editor::start(&project), project.uri("bills/Bill"));
    project.write("Rate", RATE.replace("\t2", "\t3"));
    editor.wait_until(|shown| shown.statuses(&bill) == "failed");
    project.write("bills/deep/Rate", RATE);
    editor.wait_until(|shown| shown.statuses(&bill) == "passed");
    fs::remove_dir_all(project.root.join("bills/deep")).unwrap();
    fs::remove_file(project.path("Rate")).unwrap();
    editor.wait_until(|shown| shown.tests.len() == 2 && shown.tests[&bill]["errors"] == 1);
    assert!(editor.shown.problems(&project.uri("Rate")).is_empty());
}

#[test]
fn a_file_that_a_test_reads_is_followed() {
    let note = "Words Text\n\tWords is \"old\"\n\tFile(\"data/note.txt\").ReadText\n";
    let project = Project::new(&[("Note", note), ("data/note.txt", "old")]);
    let (mut editor, note) = (Editor::start(&project), project.uri("Note"));
    assert_eq!(editor.shown.statuses(&note), "passed", "{:?}", editor.shown.problems(&note));
    project.write("data/note.txt", "new");
    editor.wait_until(|shown| shown.statuses(&note) == "failed");
}

#[test]
fn a_rule_follows_what_other_files_read() {
    let lamp = "has watts Number\nhas colour Text\nIsBright = watts > 60\n";
    let room = "Shade Text\n\tShade is \"red\"\n\t\"red\"\n";
    let project = Project::new(&[("Lamp", lamp), ("Room", room)]);
    let (mut editor, lamp) = (Editor::start(&project), project.uri("Lamp"));
    let unused = ["1:4-10 UnusedMemberMustBeRemoved: the member `colour` is never read"];
    assert_eq!(editor.shown.problems(&lamp), unused);
    let room = editor.open_file(&project, "Room");
    editor.replace(&room, "is \"red\"", "is Lamp(1, \"red\").colour");
    editor.settle();
    assert!(editor.shown.problems(&lamp).is_empty());
    editor.replace(&room, "Lamp(1, \"red\").colour", "\"red\"");
    editor.settle();
    assert_eq!(editor.shown.problems(&lamp), unused);
}

#[test]
fn an_error_that_only_another_file_meets_shows_where_it_is() {
    let generic = "Less(first Generic, second Generic) Generic\n\tLess(3, 1) is 2\n\tfirst / second - 1\n";
    let user = "Rest Number\n\tRest is 2\n\tMaths.Less(3, 1)\n";
    let project = Project::new(&[("Maths", generic), ("One", user), ("Two", user)]);
    let (mut editor, maths) = (Editor::start(&project), project.uri("Maths"));
    let users = ["One", "Two"].map(|name| editor.open_file(&project, name));
    users.iter().for_each(|user| editor.replace(user, "Maths.Less(3, 1)", "Maths.Less(true, true).Code.Length"));
    editor.settle();
    assert_eq!(editor.shown.problems(&maths).len(), 1, "{:#?}", editor.shown.diagnostics);
    for (user, left) in users.iter().zip([1, 0]) {
        editor.replace(user, "Maths.Less(true, true).Code.Length", "2");
        editor.settle();
        assert_eq!(editor.shown.problems(&maths).len(), left);
    }
}

#[test]
fn folders_come_and_go() {
    let (first, second) = (shop(), Project::new(&[("Bill", BILL)]));
    let folder = |path| json!({ "uri": uri(path), "name": "" });
    let inner = first.root.join("bills");
    let mut editor = Editor::start_with(json!({ "workspaceFolders": [folder(&first.root), folder(&inner)] }));
    assert_eq!(editor.shown.status["passed"], 5);
    let event = json!({ "added": [folder(&second.root)], "removed": [] });
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    editor.settle();
    // One folder does not see the types of another.
    assert_eq!((editor.shown.tests.len(), editor.shown.problems(&second.uri("Bill")).len()), (4, 1));
    let event = json!({ "added": [], "removed": [folder(&second.root), folder(&first.root)] });
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    editor.settle();
    assert_eq!(editor.shown.tests.keys().collect::<Vec<_>>(), [&first.uri("bills/Bill")]);
    assert!(editor.shown.problems(&second.uri("Bill")).is_empty());
}

#[test]
fn a_file_outside_any_folder_sees_its_neighbours() {
    let project = Project::new(&[("Rate", RATE), ("Bill", BILL)]);
    let mut editor = Editor::start_with(json!({}));
    let bill = editor.open_file(&project, "Bill");
    editor.settle();
    assert_eq!((editor.shown.statuses(&bill), editor.shown.tests.len()), ("passed".into(), 1));
    project.write("Rate", RATE.replace("\t2", "\t2 +"));
    editor.wait_until(|shown| shown.statuses(&bill) == "skipped");
    assert!(editor.shown.problems(&bill)[0].contains("Rate.strict, line 3: expected a value"));
    editor.close(&bill);
    editor.settle();
    assert!(editor.shown.tests.is_empty() && editor.shown.problems(&bill).is_empty());
}

#[test]
fn a_file_outside_any_folder_follows_new_files_in_its_repository() {
    let project = Project::new(&[("bills/Bill", BILL), ("rates/Other", RATE), (".git/HEAD", "")]);
    let mut editor = Editor::start_with(json!({}));
    let bill = editor.open_file(&project, "bills/Bill");
    editor.settle();
    assert_eq!(editor.shown.statuses(&bill), "skipped");
    project.write("rates/Rate", RATE);
    editor.wait_until(|shown| shown.statuses(&bill) == "passed");
    project.write("Rate", RATE.replace("\t2", "\t3"));
    editor.wait_until(|shown| shown.statuses(&bill) == "failed");
}

#[test]
#[cfg_attr(windows, ignore = "Windows does not tell a watch that its own folder has moved")]
fn a_workspace_folder_that_comes_back_is_followed_again() {
    let project = shop();
    let (mut editor, rate) = (Editor::start(&project), project.uri("Rate"));
    fs::rename(&project.root, project.root.with_file_name("away")).unwrap();
    editor.wait_until(|shown| shown.tests.is_empty());
    assert!(editor.shown.log.iter().any(|(_, params)| params.to_string().contains("there is no file or folder")));
    project.write("Rate", RATE);
    editor.wait_until(|shown| shown.statuses(&rate) == "passed passed");
    project.write("Rate", RATE.replace("\t2", "\t3"));
    editor.wait_until(|shown| shown.statuses(&rate).starts_with("failed"));
}

#[test]
fn untitled_new_and_deleted_documents_are_tested() {
    let project = shop();
    let (mut editor, fresh) = (Editor::start(&project), project.uri("Fresh"));
    let bill = editor.open_file(&project, "bills/Bill");
    editor.open("untitled:Untitled-1", BILL);
    editor.open(&fresh, BILL);
    fs::remove_dir_all(project.root.join("bills")).unwrap();
    project.write("Rate", RATE.replace("\t2", "\t3"));
    editor.wait_until(|shown| ["untitled:Untitled-1", &fresh, &bill].iter().all(|uri| shown.statuses(uri) == "failed"));
    editor.replace(&bill, "is 12", "is 13");
    editor.wait_until(|shown| shown.statuses(&bill) == "passed");
    ["untitled:Untitled-1", &fresh, &bill].iter().for_each(|uri| editor.close(uri));
    editor.wait_until(|shown| shown.tests.len() == 2);
    let mut without_folder = Editor::start_with(json!({}));
    without_folder.open("untitled:Untitled-1", RATE);
    without_folder.wait_until(|shown| shown.statuses("untitled:Untitled-1") == "passed passed");
}

#[cfg(unix)]
#[test]
fn a_folder_behind_a_link_keeps_the_clients_names() {
    let project = shop();
    let link = project.root.with_file_name("link");
    std::os::unix::fs::symlink(&project.root, &link).unwrap();
    let mut editor = Editor::start_with(json!({ "rootUri": uri(&link) }));
    editor.open(&uri(&link.join("Rate.strict")), &RATE.replace("\t2", "\t3"));
    editor.settle();
    assert_eq!(
        (editor.shown.statuses(&uri(&link.join("bills/Bill.strict"))), editor.shown.tests.len()),
        ("failed".into(), 3)
    );
}

#[test]
fn a_setting_lifts_the_need_for_tests() {
    let project = Project::new(&[("Rate", "Vat Number\n\t2\n")]);
    let mut editor = Editor::start(&project);
    assert_eq!(editor.shown.problems(&project.uri("Rate")), ["0:0-10 MethodMustHaveTest: `Vat` has no test"]);
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "strict": { "allowUntested": true } } }));
    editor.settle();
    assert!(items(&editor.shown.diagnostics[&project.uri("Rate")]["diagnostics"]).is_empty());
}

#[test]
fn sources_that_are_not_tested_are_named() {
    let project = Project::new(&[("Rate", RATE), (".drafts/Rate", RATE)]);
    let mut editor = Editor::start(&project);
    let left_out = &editor.shown.status["leftOut"][0];
    assert!(left_out["uri"].as_str().unwrap().ends_with("/.drafts") && left_out["reason"].is_string(), "{left_out}");
    assert!(editor.shown.log.iter().any(|(_, params)| params.to_string().contains(".drafts is not tested")));
    fs::rename(project.root.join(".drafts"), project.root.join("drafts")).unwrap();
    editor.wait_until(|shown| shown.status["leftOut"].is_null() && shown.status["passed"] == 4);
}
