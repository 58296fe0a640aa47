//! Line values, lenses, hover and the commands.

use serde_json::{Value, json};

use super::editor::{Editor, Project, items, uri};

const SUM: &str = "Total(limit Number) Number\n\tTotal(3) is 3\n\tmutable sum = 0\n\tfor limit\n\t\tsum = sum + value\n\
    \tif sum > 99\n\t\treturn 0\n\tsum\n";
const USER: &str = "Six Number\n\tSix is 6\n\tSum.Total(4)\n";

fn start() -> (Project, Editor, String) {
    let project = Project::new(&[("Sum", SUM), ("User", USER)]);
    let mut editor = Editor::start(&project);
    let sum = editor.open_file(&project, "Sum");
    (project, editor, sum)
}

pub fn hints(editor: &mut Editor, uri: &str) -> Vec<String> {
    editor.command("strict.testsForLine", json!({ "uri": uri, "line": 0 }));
    let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } });
    let hints = editor.request("textDocument/inlayHint", json!({ "textDocument": { "uri": uri }, "range": range }));
    let describe = |hint: &Value| {
        format!("{}:{} {}", hint["position"]["line"], hint["position"]["character"], hint["label"].as_str().unwrap())
    };
    items(&hints).iter().map(describe).collect()
}

#[test]
fn line_values_count_the_tests_of_other_files_too() {
    let (project, mut editor, sum) = start();
    let expected = [
        "2:16 2× sum = 0",
        "3:10 7× each: 0, 1, 2, 0, 1, 2, 3",
        "4:19 7× each: 0, 1, 3, 0, 1, 3, 6",
        "5:12 2× each: false, false",
        "6:10 never ran",
        "7:4 2× each: 3, 6",
    ];
    assert_eq!(hints(&mut editor, &sum), expected);
    let user = editor.open_file(&project, "User");
    editor.replace(&user, "Total(4)", "Total(5)");
    assert_eq!(hints(&mut editor, &sum)[5], "7:4 2× each: 3, 10");
    let last = json!({ "line": 7, "hits": 2, "value": "each: 3, 10", "tests": 2, "failed": 1 });
    assert_eq!(editor.shown.lines[&sum]["lines"][5], last);
    assert!(editor.shown.log.iter().any(|(method, _)| method == "workspace/inlayHint/refresh"));
    let tests = editor.command("strict.testsForLine", json!({ "uri": sum, "line": 7 }));
    assert_eq!([&tests[0]["uri"], &tests[0]["status"], &tests[1]["expression"]], [&user, "failed", "Total(3) is 3"]);
    let hover = editor.request_at("textDocument/hover", &sum, (7, 0));
    let expected = "This line ran 2 times in 2 tests.\n\n```strict\neach: 3, 10\n```\n\n\
        ```text\n✗ Six is 6  (User.strict:2)\n✓ Total(3) is 3  (Sum.strict:2)\n```";
    assert_eq!(hover["contents"]["value"], expected);
}

#[test]
fn the_users_text_stays_text_in_a_hover() {
    let mut editor = Editor::start(&Project::new(&[]));
    editor.open("untitled:1", "Fence Text\n\tFence is not \"\"\n\t\"``` [a](b) <i>\" + \"`\"\n");
    editor.command("strict.testsForLine", json!({ "uri": "untitled:1", "line": 2 }));
    let hover = editor.request_at("textDocument/hover", "untitled:1", (2, 0));
    let shown = hover["contents"]["value"].as_str().unwrap();
    assert!(shown.contains("\n````strict\n\"``` [a](b) <i>\" + \"`\" = \"``` [a](b) <i>`\"\n````\n"), "{shown}");
}

#[test]
fn a_survivor_is_shown_until_a_test_anywhere_kills_it() {
    let project = Project::new(&[
        ("Size", "Big(number) Boolean\n\tBig(4)\n\tBig(2) is false\n\tnumber > 3\n"),
        ("User", "One = 1\n"),
    ]);
    let options = json!({ "results": true });
    let mut editor = Editor::start_with(json!({ "rootUri": uri(&project.root), "initializationOptions": options }));
    let size = editor.open_file(&project, "Size");
    editor.wait_until(|shown| shown.lines.get(&size).is_some_and(|lines| items(&lines["mutants"]).len() == 2));
    assert_eq!(editor.shown.lines[&size]["mutants"][0]["killingTest"], "Big(3) is false");
    assert_eq!(
        editor.shown.problems(&size)[0],
        "3:8-9 MutationSurvived: no test fails when Big is changed: replaced > with >="
    );
    editor.open(&project.uri("User"), "Three Boolean\n\tThree is false\n\tSize.Big(3)\n");
    editor.wait_until(|shown| shown.problems(&size).is_empty() && items(&shown.lines[&size]["mutants"]).is_empty());
}

/// Each test as its file's name and its line from 1, with a dash if it did not run.
pub fn tests_for(editor: &mut Editor, uri: &str, line: u32) -> String {
    let tests = editor.command("strict.testsForLine", json!({ "uri": uri, "line": line - 1 }));
    let describe = |test: &Value| {
        let name = test["uri"].as_str().unwrap().rsplit('/').next().unwrap().trim_end_matches(".strict");
        format!("{name}:{}{}", test["line"].as_u64().unwrap() + 1, if test["status"] == "skipped" { "-" } else { "" })
    };
    items(&tests).iter().map(describe).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_line_that_is_no_code_has_the_tests_that_read_or_call_it() {
    let fee = "has amount Number
constant Rate = 2
constant Double = Rate * 2
constant Unread = 3
Due Number
\tFee(5).Due is 10
\tFee(0).Due is 0
\tif amount > 0
\t\tamount * Rate
\telse
\t\t0
Dear Boolean
\tconstant high = Fee(9)
\thigh.Dear
\tfor (1, 2)
\t\tnot Fee(value).Dear
\tamount > 5
";
    let user = "Four Number\n\tFour is 4\n\tFour is 2 * Fee.Rate\n\tFee(1).Due is 2\n\t4\nMore Number\n\tMore is 4\n\tFee.Double\n";
    let project = Project::new(&[("Fee", fee), ("User", user)]);
    let mut editor = Editor::start(&project);
    let fee = editor.open_file(&project, "Fee");
    for (line, tests) in [
        (1, "Fee:6 Fee:7 Fee:14 Fee:15 User:4"),
        (2, "Fee:6 User:3 User:4 User:7"),
        (3, "User:7"),
        (4, ""),
        (5, "Fee:6 Fee:7 User:4"),
        (7, "Fee:7"),
        (10, "Fee:7"),
        (13, "Fee:14"),
        (16, "Fee:15"),
        (99, ""),
    ] {
        assert_eq!(tests_for(&mut editor, &fee, line), tests, "line {line}");
    }
}

#[test]
fn a_line_that_a_slow_test_may_run_is_not_said_to_be_unreached() {
    let text = "Saved Number slow\n\tSaved is 2\n\thelp\nhelp = 1 + 1\nIdle = 2 + 2\n";
    let project = Project::new(&[("Diary", text)]);
    let mut editor = Editor::start(&project);
    let diary = editor.open_file(&project, "Diary");
    for test in ["Diary:2-", "Diary:2"] {
        assert_eq!(hints(&mut editor, &diary), ["4:12 never ran"]);
        let slow: Vec<_> =
            items(&editor.shown.lines[&diary]["lines"]).iter().map(|line| line["slow"] == true).collect();
        assert_eq!(slow, [true, true, false]);
        assert!(editor.request_at("textDocument/hover", &diary, (2, 0)).to_string().contains("Only slow tests"));
        assert_eq!([1, 3, 4, 5].map(|line| tests_for(&mut editor, &diary, line)), [test, test, test, ""]);
        editor.command("strict.runTests", json!({ "slow": true }));
    }
}
