//! Lenses, and the commands that run and time tests.

use serde_json::{Value, json};

use super::editor::{Editor, Project, items, uri};
use super::results::shop;

const DIARY: &str = "Saved(text) Text slow\n\tSaved(\"a\") is \"a\"\n\tlogger.Log(\"saving\")\n\
    \tFile(\"diary.txt\").Write(text + Process.Input + Ending.Mark)\n\tFile(\"diary.txt\").ReadText\n\
    Twice(number) Number\n\tfor given, twice in ((1, 2), (2, 5))\n\t\tTwice(given) is twice\n\tTwice(0) is 0\n\tnumber * 2\n";

fn lenses(editor: &mut Editor, uri: &str) -> Vec<Value> {
    editor.settle();
    let lenses = editor.request("textDocument/codeLens", json!({ "textDocument": { "uri": uri } }));
    items(&lenses).iter().map(|lens| lens["command"].clone()).collect()
}

fn titles(editor: &mut Editor, uri: &str) -> Vec<String> {
    let time = regex_lite::Regex::new("[0-9.]+ ms").unwrap();
    lenses(editor, uri).iter().map(|lens| time.replace(lens["title"].as_str().unwrap(), "ms").into()).collect()
}

#[test]
fn a_slow_test_runs_only_on_request_and_its_pass_does_not_outlast_its_code() {
    let project = Project::new(&[("Diary", DIARY), ("Ending", "Mark = Blank.Empty\n"), ("Blank", "Empty = \"\"\n")]);
    let mut editor = Editor::start(&project);
    let diary = editor.open_file(&project, "Diary");
    editor.command("strict.runTests", Value::Null);
    assert_eq!(
        titles(&mut editor, &diary),
        ["Run 1 slow test", "✗ 1 failed, 2 passed · ms"],
        "{:?}",
        editor.shown.problems(&diary)
    );
    assert!(!project.path("diary.txt").exists());
    let lens = lenses(&mut editor, &diary).remove(0);
    let ran = editor.request("workspace/executeCommand", lens);
    assert_eq!(items(&ran["files"][0]["methods"]).len(), 1);
    assert_eq!(editor.shown.statuses(&diary), "passed passed failed passed");
    assert_eq!(std::fs::read_to_string(project.path("diary.txt")).unwrap(), "a");
    editor.open(&project.uri("Blank"), "Empty = \"!\"\n");
    assert_eq!(titles(&mut editor, &diary)[0], "Run 1 slow test");
}

#[test]
fn tests_are_chosen_by_folder_file_method_or_line() {
    let project = shop();
    project.write("Diary", DIARY.split_at(DIARY.find("Twice(number)").unwrap()).1);
    let (mut editor, diary) = (Editor::start(&project), project.uri("Diary"));
    for (choice, ids) in [
        (json!({ "uri": uri(&project.root.join("bills")) }), "Gross/0"),
        (json!({ "uri": project.uri("Rate") }), "Vat/0 Tip/0"),
        (json!({ "uri": project.uri("Rate"), "line": 3 }), "Tip/0"),
        (json!({ "uri": diary, "line": 2 }), "Twice/0 Twice/1"),
        (json!({ "uri": diary, "line": 3 }), "Twice/2"),
        (json!({ "uri": "file:///elsewhere.strict" }), ""),
    ] {
        let ran = editor.command("strict.runTests", json!({ "tests": [choice] }));
        let tests = items(&ran["files"])
            .iter()
            .flat_map(|file| items(&file["methods"]))
            .flat_map(|method| items(&method["tests"]));
        assert_eq!(tests.map(|test| test["id"].as_str().unwrap()).collect::<Vec<_>>().join(" "), ids);
    }
    assert_eq!(editor.shown.tests_of(&diary)[1]["message"], "expected: 5, got: 4\nrow 2: given = 2, twice = 5");
}

#[test]
fn timing_runs_all_tests_afresh() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let rate = editor.open_file(&project, "Rate");
    editor.replace(&rate, "\t2", "\t3");
    assert_eq!(titles(&mut editor, &rate), ["✗ 1 failed · ms", "✓ 1 passed · ms (cached)"]);
    let timed = editor.command("strict.timeTests", Value::Null);
    assert_eq!([&timed["passed"], &timed["failed"], &json!(items(&timed["slowest"]).len())], [3, 2, 5]);
    assert_eq!(editor.shown.statuses(&rate), "failed passed");
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn lines_are_timed_in_native_code_until_the_next_change() {
    let project = shop();
    let mut editor = Editor::start(&project);
    let bill = editor.open_file(&project, "bills/Bill");
    let timed = editor.command("strict.timeLines", json!({ "uri": bill }));
    assert_eq!(items(&timed["files"]).len(), 2);
    let line = &editor.shown.lines[&bill]["lines"][0];
    assert!(
        line["ms"].as_f64() >= line["selfMs"].as_f64() && line["ms"].is_f64() && line["value"].is_string(),
        "{line}"
    );
    editor.replace(&bill, "10 +", "5 + 5 +");
    editor.wait_until(|shown| shown.lines[&bill]["version"] == 2);
    assert!(editor.shown.lines[&bill]["lines"][0]["ms"].is_null());
}
