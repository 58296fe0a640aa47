//! Code that does not end holds up no later work, and being ready to stop it changes no verdict.

use std::process::Command;

use serde_json::json;

use super::editor::{Editor, Project};

#[test]
fn a_table_ends_after_three_endless_rows() {
    let text =
        "Spin(number) Number\n\tfor given in 1000000\n\t\tSpin(given) is 0\n\tfor as long as number > 0\n\t\t1\n";
    let project = Project::new(&[("Table", text)]);
    let editor = Editor::start(&project);
    assert_eq!(editor.shown.statuses(&project.uri("Table")), "passed failed failed failed");
    let last = editor.shown.tests_of(&project.uri("Table"))[3]["message"].as_str().unwrap();
    assert!(last.contains("only `strict test` runs the rest"), "{last}");
}

#[test]
fn the_budget_ends_at_the_same_step_as_on_the_command_line() {
    let tests: String = (9_999_997..=10_000_000).map(|rounds| format!("\tCount({rounds}) > 0\n")).collect();
    let project = Project::new(&[("Edge", &format!("Count(number) Number\n{tests}\tfor number\n\t\t1\n"))]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_strict"));
    let output = command.args(["test", "Edge.strict", "--no-cache"]).current_dir(&project.root).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let statuses: Vec<_> = report.lines().filter_map(|line| line.strip_prefix("Test ")?.split(':').next()).collect();
    assert_eq!([statuses[0], statuses[3]], ["passed", "failed"]);
    assert_eq!(Editor::start(&project).shown.statuses(&project.uri("Edge")), statuses.join(" "));
}

#[test]
fn cancelling_stops_a_slow_test_that_has_started() {
    let text = "Busy Number slow\n\tBusy is 0\n\tfor as long as true\n\t\tFile(\"beat\").Write(\"on\")\n\t\tSpin\n\
        Spin Number\n\tSpin > 0\n\tfor 100000\n\t\t1\n";
    let project = Project::new(&[("Worker", text)]);
    let (mut editor, beat) = (Editor::start(&project), project.root.join("beat"));
    let run = json!({ "command": "strict.runTests", "arguments": [{ "slow": true }] });
    let id = editor.ask("workspace/executeCommand", run);
    let is_beating = || {
        _ = std::fs::remove_file(&beat);
        std::thread::sleep(std::time::Duration::from_millis(300));
        beat.exists()
    };
    assert!((0..100).any(|_| is_beating()));
    editor.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(editor.response(&id).unwrap_err().code, -32800);
    // By itself it would go on for 10 billion steps.
    assert!((0..10).any(|_| !is_beating()));
}
