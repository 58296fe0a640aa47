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
        // Neither `check` nor `test` writes a source.
        let writers = (rule == Rule::FileUnwritable).then_some(["format"; 2]);
        let [check, test] = writers.unwrap_or(["check", "test"]);
        let (_, printed) = strict(folder.path(), &[check]);
        let raised: BTreeSet<_> =
            printed.lines().filter_map(|line| line.strip_prefix("error[")?.split(']').next()).collect();
        let stops_tests = !strict(folder.path(), &[test]).0;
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
    let folders = ["library", "examples", "bench/programs", "bench/data", "bench/unseen"];
    let outcomes = folders.map(|folder| strict(Path::new(REPOSITORY), &["check", "--base-library", folder]));
    assert_none(outcomes.into_iter().filter(|(passed, _)| !passed).map(|(_, printed)| printed));
}

#[test]
fn every_built_in_error_is_explained() {
    let is_explained = |name: &&&str| strict_rules::RUN_TIME_ERRORS.iter().any(|error| error.name == **name);
    let unexplained: Vec<_> = strict_runtime::BUILT_IN_ERRORS.iter().filter(|name| !is_explained(name)).collect();
    assert!(unexplained.is_empty(), "add {unexplained:?} to rules/src/run_time.rs");
}

/// The texts of the files with the extension, in and below the folder, each after its name.
fn texts_below(folder: &Path, extension: &str, texts: &mut Vec<String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            texts_below(&path, extension, texts);
        } else if path.extension().is_some_and(|found| found == extension) {
            texts.push(format!("\n{}\n{}", path.file_stem().unwrap().display(), fs::read_to_string(&path).unwrap()));
        }
    }
}

/// The names of several capitalised words that are a whole string, or start one before a colon.
fn quoted_names(text: &str) -> impl Iterator<Item = &str> {
    text.split('"').skip(1).filter_map(|piece| {
        let name = piece.split_once(": ").map_or(piece, |(name, _)| name);
        let word_starts =
            name.as_bytes().windows(2).filter(|two| two[0].is_ascii_uppercase() && two[1].is_ascii_lowercase());
        let is_name = name.starts_with(char::is_uppercase) && name.bytes().all(|letter| letter.is_ascii_alphabetic());
        (is_name && word_starts.count() > 1).then_some(name)
    })
}

#[test]
fn every_name_that_a_report_can_print_is_explained() {
    const NO_FINDINGS: [&str; 5] = ["BankAccount", "LeftOut", "LibraryCallInItsPlace", "NoTests", "TooCold"];
    let (mut library, mut toolchain) = (Vec::new(), Vec::new());
    texts_below(&Path::new(REPOSITORY).join("library"), "strict", &mut library);
    for entry in fs::read_dir(Path::new(REPOSITORY).join("crates")).unwrap() {
        // These two are full of example programs.
        let folder = entry.unwrap().path();
        if !folder.ends_with("generator") && !folder.ends_with("rules") {
            texts_below(&folder.join("src"), "rs", &mut toolchain);
        }
    }
    let mut names: BTreeSet<&str> = library.iter().chain(&toolchain).flat_map(|text| quoted_names(text)).collect();
    assert!(names.contains("PropertyGaveUp") && names.contains("MutationSurvived"), "the search misses names");
    let listed = strict(Path::new(REPOSITORY), &["explain"]).1;
    names.retain(|&name| {
        let is_type_or_method = library.iter().any(|text| text.contains(&format!("\n{name}")));
        !is_type_or_method && !NO_FINDINGS.contains(&name) && !listed.lines().any(|line| line == name)
    });
    assert!(names.is_empty(), "add {names:?} to rules/src/run_time.rs, or to NO_FINDINGS");
}
