//! A file that many others use: its edits test only those that they reach, and questions about it are asked in groups.

use serde_json::json;

use super::editor::{Editor, Project, items};
use super::marked::Marked;
use super::rename::outcome;

const COMMON: &str = "has number\nScaled Number\n\tCommon(2).Scaled is 4\n\tnumber * 2\n\
    Lonely Number\n\tCommon(2).Lonely is 5\n\tnumber + 3\nRefused Number\n\tCommon(2).Refused is Error\n\tError\n";
const USER: &str = "Total(common) Number\n\tTotal(Common(1)) is 3\n\tcommon.Scaled + 1\n";
const USERS: usize = 60;

fn with_users<T>(more: &[(&str, &str)], work: impl FnOnce(&[(&str, &str)]) -> T) -> T {
    let names: Vec<_> = (0..USERS).map(|number| format!("User{number:02}")).collect();
    let users = names.iter().map(|name| (name.as_str(), USER));
    work(&users.chain([("Common", COMMON)]).chain(more.iter().copied()).collect::<Vec<_>>())
}

#[test]
fn typing_in_a_body_tests_only_the_files_that_reach_it() {
    let failing = "One Number\n\tOne is 1\n\tCommon(1).Refused\n";
    let project = with_users(&[("Failing", failing)], Project::new);
    let mut editor = Editor::start(&project);
    let common = editor.open_file(&project, "Common");
    let mut tested_after = |old: &str, new: &str| {
        editor.settle();
        editor.shown.tests.clear();
        editor.replace(&common, old, new);
        editor.settle();
        let trace = editor.shown.tests_of(&project.uri("Failing"))[0]["message"].as_str().unwrap().to_owned();
        (editor.shown.tests.len(), editor.shown.status["failed"].as_u64().unwrap() as usize, trace)
    };
    let (tested, failed, trace) = tested_after("number + 3", "let three = 3\n\tnumber + three");
    assert_eq!((tested, failed), (2, 1));
    assert!(trace.contains("Common.strict:line 11"), "a trace follows the lines that moved: {trace}");
    for (old, new, expected) in [
        ("* 2", "* 3", (USERS + 2, USERS + 2)),
        ("* 3", "* 2", (USERS + 2, 1)),
        ("Lonely Number", "Lonely  Number", (USERS + 2, 1)),
        ("number + three", "three + number", (2, 1)),
    ] {
        let (tested, failed, _) = tested_after(old, new);
        assert_eq!((tested, failed), expected, "{new}");
    }
}

#[test]
fn lines_count_just_the_tests_that_reach_them() {
    let project = with_users(&[], Project::new);
    let mut editor = Editor::start(&project);
    let common = editor.open_file(&project, "Common");
    for (line, tests) in [(3, USERS + 1), (6, 1)] {
        assert_eq!(items(&editor.command("strict.testsForLine", json!({ "uri": common, "line": line }))).len(), tests);
    }
}

/// Only a file without the name passes a `Common` to the template.
const TEMPLATE: [(&str, &str); 2] =
    [("Zone", "Of(generic) = generic.Scaled\n"), ("Zoo", "Four Number\n\tFour is 4\n\tZone.Of(Common(2))\n")];

#[test]
fn references_come_in_order_with_or_without_a_template() {
    let users: Vec<_> = (0..USERS).map(|number| format!("User{number:02}:3 Scaled")).collect();
    for (more, last) in [(&[][..], ""), (&TEMPLATE, ", Zone:1 Scaled")] {
        let mut marked = with_users(more, Marked::new);
        let found = marked.ask("references", marked.point_at("User07", "¦Scaled")).unwrap();
        assert_eq!(marked.listed(&found), format!("Common:3 Scaled, {}{last}", users.join(", ")));
    }
}

#[test]
fn a_rename_reaches_all_groups_and_any_can_refuse_it() {
    let rename = |more: &[(&str, &str)], place, name| with_users(more, |files| outcome(files, "User07", place, name));
    assert_eq!(rename(&[], "¦Scaled", "Twice").matches("common.Twice + 1").count(), USERS);
    assert_eq!(rename(&[], "¦Common", "Shared").matches("shared.Scaled + 1").count(), USERS);
    assert!(rename(&TEMPLATE, "¦Scaled", "Twice").ends_with("Of(generic) = generic.Twice"));
    let union = [("Wide", "Scaled = 7\n"), ("Zone", "Of(either Common or Wide) = either.Scaled\n")];
    assert!(rename(&union, "¦Scaled", "Twice").ends_with("Twice = 7; Of(either Common or Wide) = either.Twice"));
    let broken = [("Zone", "Of = missing.Scaled\n")];
    assert_eq!(
        rename(&broken, "¦Scaled", "Twice"),
        "an error hides what `Scaled` means at Zone.strict:1; mend that first"
    );
}
