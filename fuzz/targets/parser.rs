//! Any bytes as source files: through the parser, the formatter, analysis and the rules, and on to the VM.
//!
//! An input is `Sample.strict`, and then more files, each after a line `--- Name.strict` as in a fixture.
#![no_main]

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use libfuzzer_sys::fuzz_target;
use strict_analysis::TestForm;
use strict_analysis::sources::Sources;
use strict_analysis::tree::FunctionId;
use strict_driver::Runner;
use strict_fuzz::{seed, texts};
use strict_project::Grants;
use strict_project::report::problems::Problems;
use strict_runtime::{Budget, Datum};
use strict_syntax::{Rule, Span};
use strict_workspace::Part;

const BUDGET: Budget = Budget { steps: 3000, bytes: Some(1 << 20) };

fuzz_target!(init: seed("parser", seeds()), |bytes: &[u8]| {
    let files = files(bytes);
    let Some(project) = open(&files) else { return };
    let findings = findings(&project);
    let Some(formatted) = formatted(&project) else { return };
    if formatted != files {
        assert_eq!(self::findings(&open(&formatted).unwrap()), findings, "formatting has changed the meaning");
    }
});

type Files = Vec<(PathBuf, Vec<u8>)>;

fn files(bytes: &[u8]) -> Files {
    let mut files: Files = vec![("Sample.strict".into(), Vec::new())];
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_prefix(b"--- ") {
            Some(path) => files.push((String::from_utf8_lossy(path).trim().into(), Vec::new())),
            None => files.last_mut().unwrap().1.extend(line),
        }
    }
    files.sort_by_key(|(path, _)| (path.parent().map(Path::to_owned), path.clone()));
    files
}

fn open(files: &Files) -> Option<Part> {
    Part::in_memory(files.iter().map(|(path, bytes)| (&**path, &**bytes))).ok()
}

/// The files in the one layout, if all of them parse.
fn formatted(project: &Part) -> Option<Files> {
    let arena = Bump::new();
    let file = |&file| {
        let source = project.files.source(file);
        let text = strict_format::format(source.text, &arena).ok().filter(|_| source.unreadable.is_none())?;
        assert_eq!(strict_format::format(&text, &arena).as_ref(), Ok(&text), "formatting does not settle");
        let visible = |text: &str| text.replace([' ', '\t', '\r', '\n'], "");
        assert_eq!(visible(&text), visible(source.text), "formatting has changed more than blanks");
        Some((source.path.into(), text.into_bytes()))
    };
    project.covered.iter().map(file).collect()
}

/// The rules that the errors break, and what each test line gives.
fn findings(project: &Part) -> (Vec<Rule>, Vec<Option<Datum>>) {
    let (arena, sources) = (Bump::new(), &project.files);
    let mut runner = Runner::for_tests(sources, &arena, Grants::default().host());
    runner.program().record_index();
    let others = strict_rules::Project::new(|| project.covered.clone());
    let (mut problems, mut results, mut any_blocked) = (Vec::new(), Vec::new(), false);
    for &file in &project.covered {
        let (checked, index) = runner.program().index_file(file);
        problems.extend(checked.problems);
        let issues = strict_rules::check(runner.program(), &index, &others, &[]);
        issues.iter().for_each(|issue| assert_marks(sources, file, issue.span));
        let tested = checked.tests.iter().flat_map(|test| test.form.functions().map(|function| (function, test.form)));
        let entry = runner.program().entry(file).map(|entry| (entry, None));
        for (function, form) in tested.map(|(function, form)| (function, Some(form))).chain(entry) {
            match (runner.load_for_data(function), form) {
                (Ok(()), Some(TestForm::Line(_))) => results.push(call(&mut runner, function, &[])),
                (Ok(()), None) => drop(call(&mut runner, function, &[&Datum::List(Vec::new())])),
                (Ok(()), _) => {}
                (Err(found), _) => (any_blocked, ()) = (true, problems.extend(found)),
            }
        }
    }
    assert!(!any_blocked || !problems.is_empty(), "code is refused without an error");
    problems.iter().for_each(|problem| assert_marks(sources, problem.file, problem.diagnostic.span));
    assert_eq!(Problems::report(&problems, sources, "").counts.errors == 0, problems.is_empty());
    let mut rules: Vec<Rule> = problems.iter().map(|problem| problem.diagnostic.rule).collect();
    rules.sort_unstable();
    (rules, results)
}

fn call(runner: &mut Runner, function: FunctionId, arguments: &[&Datum]) -> Option<Datum> {
    // SAFETY: the only argument ever is an empty list.
    let result = unsafe { runner.call_with_data(function, arguments, BUDGET, 1) };
    assert_eq!(runner.end_run("the call").leaked_bytes, 0);
    // A trace has line numbers, which formatting may change.
    result.filter(|_| !runner.take_unrepeatable())
}

fn assert_marks(sources: &dyn Sources, file: strict_analysis::sources::FileId, span: Span) {
    assert!(sources.source(file).text.get(span.range()).is_some(), "{span:?} is no part of its file");
}

/// The sources of each case of the fixtures, and each file of the library and the examples.
fn seeds() -> Vec<String> {
    let mut seeds = Vec::new();
    for (_, cases) in texts("tests/fixtures", "case") {
        for case in cases.split("\n=== ") {
            let mut is_source = false;
            let lines = case.split_inclusive('\n').filter(|line| {
                if line.starts_with("--- ") || line.starts_with("$ ") {
                    is_source = line.starts_with("--- ") && line.ends_with(".strict\n");
                }
                is_source
            });
            seeds.push(lines.collect());
        }
    }
    let named = |(path, text): (PathBuf, _)| format!("--- {}\n{text}", path.file_name().unwrap().display());
    seeds.extend(texts("library", "strict").chain(texts("examples", "strict")).map(named));
    seeds
}
