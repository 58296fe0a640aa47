//! On generated programs, `format` gives one layout whatever the blanks were, and neither it nor `--fix` changes
//! what a program does. `STRICT_SEEDS=500` tries more programs.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use fastrand::Rng;
use strict_generator::{Program, Sources, Spelling};
use strict_syntax::Span;
use strict_syntax::lexer::{Lexer, TokenKind};
use tempfile::TempDir;

fn seeds() -> std::ops::Range<u64> {
    0..env::var("STRICT_SEEDS").map_or(8, |count| count.parse().expect("a number of seeds"))
}

fn strict(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_strict")).args(arguments).current_dir(folder).output().unwrap()
}

/// The program with each line changed.
fn written(sources: &Sources, mut change: impl FnMut(&str) -> String) -> TempDir {
    let folder = TempDir::new().unwrap();
    let files = sources.0.iter().map(|(name, text)| (name.clone(), text.lines().map(&mut change).collect()));
    Sources(files.collect()).write(folder.path()).unwrap();
    folder
}

fn texts(folder: &Path, sources: &Sources) -> Vec<String> {
    sources.0.iter().map(|(name, _)| fs::read_to_string(folder.join(name)).unwrap()).collect()
}

/// What the program logs, the error that ends it, and how many tests pass. Line numbers in traces are left out.
fn behaviour(folder: &Path) -> [String; 3] {
    let run = strict(folder, &["run", "--vm", "--no-cache", Program::ENTRY]);
    let tests = strict(folder, &["test", "--no-cache"]);
    let [log, error, report] = [&run.stdout, &run.stderr, &tests.stdout].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(tests.status.success(), "{report}");
    let counts = report.lines().last().and_then(|summary| summary.split('(').next());
    let line_number = regex_lite::Regex::new(":line [0-9]+").unwrap();
    [&*log, &*error, counts.unwrap()].map(|text| line_number.replace_all(text, "").into())
}

fn words(line: &str) -> Vec<&str> {
    Lexer::new(line, Span::of(0..line.len())).map(|token| token.span.text(line)).collect()
}

fn with_other_blanks(line: &str, level: &str, random: &mut Rng) -> String {
    let mut changed = level.repeat(line.len() - line.trim_start().len());
    let mut last = None::<Span>;
    for token in Lexer::new(line, Span::of(0..line.len())) {
        let word = token.span.text(line);
        if let Some(last) = last {
            let before = last.text(line);
            changed += match random.choice(["", "", " ", "   ", "\t"]).unwrap() {
                // In a header, the blank before a bracket tells a tuple result from parameters.
                _ if token.kind == TokenKind::Open && last.start == 0 => {
                    &line[last.end as usize..token.span.start as usize]
                }
                "" if words(&format!("{before}{word}")) != [before, word] => " ",
                gap => gap,
            };
        }
        changed += word;
        last = Some(token.span);
    }
    changed + random.choice(["\n", "\r\n", " \t\n", "\n\n", "\r\n  \r\n"]).unwrap()
}

#[test]
fn format_gives_one_layout_and_keeps_the_meaning() {
    for seed in seeds() {
        let (sources, mut random) = (Program::generate(seed).sources(Spelling::First), Rng::with_seed(seed));
        let level = random.choice(["\t", " ", "  ", "    "]).unwrap();
        let plain = written(&sources, |line| format!("{line}\n"));
        let untidy = written(&sources, |line| with_other_blanks(line, level, &mut random));
        let before = behaviour(untidy.path());
        assert!(!strict(untidy.path(), &["format", "--check"]).status.success(), "seed {seed}");
        for folder in [&plain, &untidy] {
            assert!(strict(folder.path(), &["format"]).status.success(), "seed {seed}");
        }
        assert_eq!(texts(untidy.path(), &sources), texts(plain.path(), &sources), "seed {seed}");
        assert!(strict(untidy.path(), &["format", "--check"]).status.success(), "seed {seed}");
        assert_eq!(behaviour(untidy.path()), before, "seed {seed}");
    }
}

/// Brings in issues that have a fix, on top of those that the generator makes by chance.
fn with_poor_style(line: &str, random: &mut Rng) -> String {
    let changed = match words(line)[..] {
        _ if !line.starts_with('\t') || random.bool() => line.into(),
        ["constant", ..] => line.replacen("constant", "let", 1),
        // A guard would stop guarding.
        ["if", ..] if !words(line).contains(&"is") => format!("{line} is true"),
        _ => line.into(),
    };
    changed + "\n"
}

#[test]
fn fixes_settle_and_keep_the_meaning() {
    let mut fixed_files = 0;
    for seed in seeds() {
        let (sources, mut random) = (Program::generate(seed).sources(Spelling::First), Rng::with_seed(seed));
        let folder = written(&sources, |line| with_poor_style(line, &mut random));
        let before = behaviour(folder.path());
        let report = String::from_utf8(strict(folder.path(), &["check", "--fix"]).stdout).unwrap();
        assert!(report.contains("Validation issues") && !report.contains("--fix` repairs"), "seed {seed}\n{report}");
        fixed_files += report.lines().filter(|line| line.starts_with("Fixed ")).count();
        assert_eq!(behaviour(folder.path()), before, "seed {seed}");
    }
    assert!(fixed_files >= seeds().count());
}
