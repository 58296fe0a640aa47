//! Each rule's examples through the real binary, the page made of them, and our own sources under `check`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use strict_project::Rule;
use strict_rules::{Example, Explanation};
use tempfile::TempDir;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Whether the command succeeded, and what it printed.
fn strict(folder: &Path, arguments: &[&str]) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_strict")).args(arguments).current_dir(folder).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

fn written(example: Example) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join(".git")).unwrap();
    for (path, text) in example.files() {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    if let Example::Command(command) = example {
        assert!(Command::new("bash").args(["-c", command]).current_dir(&folder).status().unwrap().success());
    }
    folder
}

fn explanations() -> impl Iterator<Item = (Rule, &'static Explanation)> {
    Rule::ALL.iter().map(|&rule| (rule, Explanation::of(rule).unwrap_or_else(|| panic!("{rule:?} has no explanation"))))
}

fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_wrong_example_raises_its_rule_and_no_other() {
    assert_none(explanations().filter_map(|(rule, explanation)| {
        let folder = written(explanation.wrong);
        // No permission keeps a privileged user from reading.
        if rule == Rule::FileUnreadable && fs::read(folder.path().join("Account.strict")).is_ok() {
            return None;
        }
        let (_, printed) = strict(folder.path(), &["check"]);
        let raised: BTreeSet<_> =
            printed.lines().filter_map(|line| line.strip_prefix("error[")?.split(']').next()).collect();
        let stops_tests = !strict(folder.path(), &["test"]).0;
        (raised != [rule.name()].into() || stops_tests == rule.is_style()).then(|| format!("{rule:?}\n{printed}"))
    }));
}

#[test]
fn a_right_example_passes_check_and_its_tests() {
    assert_none(explanations().flat_map(|(rule, explanation)| {
        let folder = written(explanation.right);
        let outcomes = ["check", "test"].map(|command| strict(folder.path(), &[command]));
        outcomes.into_iter().filter(|(passed, _)| !passed).map(move |(_, printed)| format!("{rule:?}\n{printed}"))
    }));
}

#[test]
fn a_promised_fix_turns_the_wrong_example_into_the_right_one() {
    for (rule, explanation) in explanations().filter(|(_, explanation)| explanation.text.contains("`--fix`")) {
        let folder = written(explanation.wrong);
        assert!(strict(folder.path(), &["check", "--fix"]).0, "{rule:?}");
        for (path, text) in explanation.right.files() {
            assert_eq!(fs::read_to_string(folder.path().join(path)).unwrap(), text, "{rule:?}");
        }
    }
}

#[test]
fn the_rule_reference_is_up_to_date() {
    let path = Path::new(REPOSITORY).join("docs/rules.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, strict_rules::reference()).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == strict_rules::reference(), "run this test with UPDATE_DOCS=1");
}

#[test]
fn our_own_sources_pass_check() {
    let folders = ["library", "examples", "bench/programs"];
    let outcomes = folders.map(|folder| strict(Path::new(REPOSITORY), &["check", "--base-library", folder]));
    assert_none(outcomes.into_iter().filter(|(passed, _)| !passed).map(|(_, printed)| printed));
}

#[test]
fn every_built_in_error_is_explained() {
    let is_explained = |name: &&&str| strict_rules::RUN_TIME_ERRORS.iter().any(|error| error.name == **name);
    let unexplained: Vec<_> = strict_runtime::BUILT_IN_ERRORS.iter().filter(|name| !is_explained(name)).collect();
    assert!(unexplained.is_empty(), "add {unexplained:?} to rules/src/run_time.rs");
}
