//! A patched mutant gets the verdict that the same edit gets in the source text, and its killing test does kill it.

use std::fs;
use std::path::{Path, PathBuf};

use strict_project::{Caching, Counts, Entry, Fate, Fixing, Mutant, Mutation, Options, Selection};
use tempfile::TempDir;

/// Of the killed mutants, and as many of the others.
const SAMPLE: usize = 40;

/// The short examples as a project. Each method keeps only its first test line, so that many mutants survive.
fn weakened_examples() -> TempDir {
    let project = tempfile::tempdir().unwrap();
    fs::create_dir(project.path().join(".git")).unwrap();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let applications = examples.with_file_name("tests/fixtures/applications");
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        fs::create_dir_all(project.path().join(&folder)).unwrap();
        for entry in fs::read_dir(examples.join(&folder)).unwrap() {
            let path = folder.join(entry.unwrap().file_name());
            if examples.join(&path).is_dir() && !applications.join(&path).with_extension("case").exists() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "strict") {
                fs::copy(examples.join(&path), project.path().join(&path)).unwrap();
            }
        }
    }
    let all = Options { keep: strict_project::Keep::All, ..unit_tests() };
    for file in strict_project::test(project.path(), &all).unwrap().files {
        let tests = file.entries.iter().filter_map(|entry| match entry {
            Entry::Test(test) if test.detail.is_none() && test.expression.contains(" is ") => Some(test),
            _ => None,
        });
        let tests: Vec<_> = tests.collect();
        let is_later = |line| tests.windows(2).any(|pair| pair[0].method == pair[1].method && pair[1].line == line);
        let text = fs::read_to_string(&file.path).unwrap();
        let kept = (1..).zip(text.split_inclusive('\n')).filter(|&(line, _)| !is_later(line));
        fs::write(&file.path, kept.map(|(_, line)| line).collect::<String>()).unwrap();
    }
    project
}

fn unit_tests() -> Options<'static> {
    Options { selection: Selection::Unit, ..Options::default() }
}

fn mutants(project: &Path, caching: Caching) -> Vec<Mutant> {
    let options = Options { mutation: Mutation::On, caching, ..unit_tests() };
    strict_project::test(project, &options).unwrap().mutants.expect("mutants were asked for")
}

/// Runs all tests afresh while the file holds the text.
fn counts_with(project: &Path, path: &str, text: &str) -> Counts {
    let original = fs::read(path).unwrap();
    fs::write(path, text).unwrap();
    let counts = strict_project::test(project, &unit_tests()).unwrap().counts;
    fs::write(path, original).unwrap();
    counts
}

/// The text with the line as the first test of the method that holds line `inside`, or else of the first method below.
fn with_test(text: &str, inside: u32, test: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let is_header = |&at: &usize| !lines[at - 1].starts_with('\t') && lines[at].starts_with('\t');
    let above = (1..inside as usize).rev().find(is_header);
    match above.or_else(|| (1..lines.len()).find(is_header)) {
        Some(position) => lines.insert(position, format!("\t{test}")),
        None => lines.extend(["Added".into(), format!("\t{test}"), "\tignore(0)".into()]),
    }
    lines.join("\n")
}

#[test]
fn an_edit_of_the_source_gets_the_verdict_of_its_mutant() {
    let project = weakened_examples();
    let mut all = mutants(project.path(), Caching::Off);
    fastrand::Rng::with_seed(6).shuffle(&mut all);
    let (killed, alive): (Vec<_>, Vec<_>) = all.iter().partition(|mutant| mutant.fate.is_killed());
    assert!(killed.len() >= SAMPLE && alive.len() >= SAMPLE, "{} killed, {} alive", killed.len(), alive.len());
    for mutant in killed[..SAMPLE].iter().chain(&alive[..SAMPLE]) {
        let real = fs::read_to_string(&mutant.path).unwrap();
        let mut edited = real.clone();
        edited.replace_range(mutant.replaced.clone(), &mutant.replacement);
        let counts = counts_with(project.path(), &mutant.path, &edited);
        assert_eq!((counts.errors, counts.failed > 0), (0, mutant.fate.is_killed()), "{mutant:?}");
        let Fate::Survived(test) = &mutant.fate else { continue };
        let [on_real, on_mutant] =
            [real, edited].map(|text| counts_with(project.path(), &mutant.path, &with_test(&text, mutant.line, test)));
        assert_eq!((on_real.faults(), on_mutant.errors, on_mutant.failed), (0, 0, 1), "{mutant:?}");
    }
}

#[test]
fn killing_tests_pass_check() {
    let project = weakened_examples();
    let issues = || {
        let files = strict_project::check(strict_project::target(project.path(), None).unwrap(), Fixing::Off, None)
            .issues
            .files;
        let entries = files.into_iter().flat_map(|file| file.entries);
        let issues = entries.filter_map(|entry| if let Entry::Diagnostic(issue) = entry { Some(issue) } else { None });
        issues.map(|issue| (issue.rule, issue.excerpt.map(|excerpt| excerpt.text))).collect::<Vec<_>>()
    };
    let (before, mut pasted) = (issues(), 0);
    // From the end, so that the lines above keep their numbers.
    for mutant in mutants(project.path(), Caching::Off).iter().rev() {
        let Fate::Survived(test) = &mutant.fate else { continue };
        let text = fs::read_to_string(&mutant.path).unwrap();
        fs::write(&mutant.path, with_test(&text, mutant.line, test) + "\n").unwrap();
        pasted += 1;
    }
    let mut added = issues();
    added.retain(|issue| !before.contains(issue));
    assert!(pasted >= SAMPLE && added.is_empty(), "{pasted} tests gave {added:#?}");
}

#[test]
fn cached_verdicts_equal_fresh_ones_while_tests_and_code_change() {
    let (project, mut random) = (weakened_examples(), fastrand::Rng::with_seed(7));
    let mut all = mutants(project.path(), Caching::ReadAndWrite);
    for round in 0..4 {
        let survivors = all.iter().filter_map(|mutant| match &mutant.fate {
            Fate::Survived(test) => Some((mutant, test)),
            _ => None,
        });
        let (mutant, test) = random.choice(survivors.collect::<Vec<_>>()).unwrap();
        let mut text = fs::read_to_string(&mutant.path).unwrap();
        match round % 2 {
            0 => text = with_test(&text, mutant.line, test),
            _ => text.replace_range(mutant.replaced.clone(), &mutant.replacement),
        }
        fs::write(&mutant.path, text).unwrap();
        all = mutants(project.path(), Caching::ReadAndWrite);
        let reused = all.iter().filter(|mutant| mutant.cached).count();
        assert!(reused > all.len() / 2 && reused < all.len(), "{reused} of {} were reused", all.len());
        let unmarked: Vec<_> = all.iter().map(|mutant| Mutant { cached: false, ..mutant.clone() }).collect();
        assert_eq!(unmarked, mutants(project.path(), Caching::Off), "round {round}");
    }
}
