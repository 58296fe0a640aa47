//! Tests in steps, and methods that hold tests alone.

use serde_json::{Value, json};

use super::editor::{Editor, Project, items};
use super::lines::{hints, tests_for};

const COUNTER: &str = "mutable Count = 0
Advance
	mutable counter = Counter
	counter.Advance
	counter.Count is 1
	for 3
		counter.Advance
	counter.Count is 4
	Count = Count + 1
Accepts
	Counter(2).Count is 2
	Counter(3).Count is 3
Waits slow
	mutable counter = Counter(7)
	counter.Advance
	counter.Count is 8
	counter.Count < 9
";

/// Each test as its line from 1 and its status.
fn listed(tests: Vec<&Value>) -> String {
    let describe =
        |test: &Value| format!("{} {}", test["line"].as_u64().unwrap() + 1, test["status"].as_str().unwrap());
    tests.into_iter().map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_claim_is_a_test_that_can_be_run_and_found() {
    let project = Project::new(&[("Counter", COUNTER)]);
    let mut editor = Editor::start(&project);
    let counter = editor.open_file(&project, "Counter");
    assert_eq!(hints(&mut editor, &counter), ["8:18 4× each: 1, 2, 3, 4"]);
    assert_eq!(listed(editor.shown.tests_of(&counter)), "5 passed, 8 passed, 11 passed, 12 passed, 14 skipped");
    assert_eq!(editor.shown.problems(&counter), [""; 0]);
    for (line, ran) in [(8, "5 passed, 8 passed"), (10, "11 passed, 12 passed"), (13, "16 passed, 17 passed")] {
        let choice = json!({ "tests": [{ "uri": counter, "line": line - 1 }], "slow": true });
        let answer = editor.command("strict.runTests", choice);
        assert_eq!(listed(items(&answer["files"][0]["methods"][0]["tests"]).iter().collect()), ran);
    }
    assert_eq!([&editor.shown.status["passed"], &editor.shown.status["skipped"]], [6, 0]);
    for (line, tests) in [(3, "Counter:5"), (7, "Counter:5"), (9, "Counter:5"), (10, "Counter:11 Counter:12")] {
        assert_eq!(tests_for(&mut editor, &counter, line), tests, "line {line}");
    }
    editor.replace(&counter, "Count is 4", "Count is 5");
    assert_eq!(tests_for(&mut editor, &counter, 9), "Counter:8");
    assert_eq!(editor.shown.problems(&counter), ["7:1-19 TestFailed: expected: 5, got: 4"]);
}

#[test]
fn no_body_is_offered_for_tests_that_stand_alone() {
    let mut editor = Editor::start_with(json!({}));
    editor.open("untitled:1", "Accepts\n\t1 + 1 is 3\n");
    editor.settle();
    assert_eq!(editor.shown.statuses("untitled:1"), "failed");
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 1, "character": 0 } });
    let params = json!({ "textDocument": { "uri": "untitled:1" }, "range": range, "context": { "diagnostics": [] } });
    assert_eq!(editor.request("textDocument/codeAction", params), json!([]));
}
