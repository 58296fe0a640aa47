//! A test report as JUnit XML, for GitLab, Jenkins and the reporters of GitHub Actions.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use strict_project::{Entry, Fate, FileReport, Mutant, Status, TestReport};

use super::html::markup::entity;
use super::{mutants, text};

struct Suite<'r> {
    /// Also the class of its cases. Readers take what stands before the last dot for the package.
    name: String,
    file: Option<&'r str>,
    cases: Vec<Case<'r>>,
}

struct Case<'r> {
    name: String,
    /// The file and the line.
    place: Option<(&'r str, u32)>,
    duration: Duration,
    outcome: Outcome,
}

enum Outcome {
    Passed,
    Skipped(&'static str),
    Failure(Fault),
    Error(Fault),
}

/// GitLab shows only the text, and an annotation on GitHub only the message.
struct Fault {
    kind: &'static str,
    message: String,
    text: String,
}

pub fn report(report: &TestReport, duration: Duration) -> String {
    let mut suites: Vec<_> = report.files.iter().map(type_suite).collect();
    suites.push(Suite::new("Mutants", report.mutants.iter().flatten().filter_map(mutant_case)));
    suites
        .push(Suite::new("LeftOut", report.left_out.iter().map(|left| Case::skipped(left.path.clone(), left.reason))));
    suites.retain(|suite| !suite.cases.is_empty());
    // Jenkins fails a build whose report has no case.
    if suites.is_empty() {
        suites.push(Suite::new("NoTests", [Case::skipped("No tests ran".into(), "there are no tests to run")]));
    }
    super::written(|out| write_report(out, &report.path, &suites, duration))
}

impl<'r> Suite<'r> {
    fn new(name: &str, cases: impl IntoIterator<Item = Case<'r>>) -> Self {
        Suite { name: name.into(), file: None, cases: cases.into_iter().collect() }
    }
}

impl Case<'_> {
    fn skipped(name: String, reason: &'static str) -> Self {
        Case { name, place: None, duration: Duration::ZERO, outcome: Outcome::Skipped(reason) }
    }
}

fn type_suite(file: &FileReport) -> Suite<'_> {
    let path = Path::new(&file.path).with_extension("");
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let name = parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join(".");
    let cases = file.entries.iter().map(|entry| entry_case(&file.path, entry)).collect();
    Suite { name, file: Some(&file.path), cases }
}

fn entry_case<'r>(path: &'r str, entry: &Entry) -> Case<'r> {
    let fault = |kind, message| Fault { kind, message, text: text::entry(path, entry) };
    let (name, duration, outcome) = match entry {
        Entry::Diagnostic(found) => {
            let name = format!("error[{}] in line {}", found.rule.name(), found.line);
            (name, Duration::ZERO, Outcome::Error(fault(found.rule.name(), found.message.clone())))
        }
        Entry::Test(test) => {
            let row = test.row().map(|number| format!(" (row {number})")).unwrap_or_default();
            let outcome = match &test.status {
                Status::Passed => Outcome::Passed,
                Status::Skipped => Outcome::Skipped("it is slow, or needs code that does not compile"),
                Status::Failed(failure) => Outcome::Failure(fault("TestFailed", format!("got: {}", failure.got))),
            };
            (format!("{}: {}{row}", test.method, test.expression), test.duration, outcome)
        }
    };
    Case { name, place: Some((path, entry.line())), duration, outcome }
}

/// Only for a survivor, or one that was skipped.
fn mutant_case(mutant: &Mutant) -> Option<Case<'_>> {
    let outcome = if mutant.fate.is_survivor() {
        let (message, text) = (mutant.advice().unwrap_or_default(), mutants::explanation(mutant));
        Outcome::Failure(Fault { kind: "MutationSurvived", message, text })
    } else if mutant.fate == Fate::Skipped {
        Outcome::Skipped("a test that reaches it fails or does not compile")
    } else {
        return None;
    };
    let name = format!("{}:line {}: {}: {}", mutant.path, mutant.line, mutant.method, mutant.change);
    Some(Case { name, place: Some((&mutant.path, mutant.line)), duration: Duration::ZERO, outcome })
}

fn write_report(out: &mut String, path: &str, suites: &[Suite], duration: Duration) -> fmt::Result {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let totals = totals(suites.iter().flat_map(|suite| &suite.cases), duration);
    writeln!(out, r#"<testsuites name="{}" {totals}>"#, Escaped(path))?;
    let mut uses = HashMap::new();
    for Suite { name, file, cases } in suites {
        write!(out, r#"  <testsuite name="{}""#, Escaped(name))?;
        if let Some(file) = file {
            write!(out, r#" file="{}""#, Escaped(&plain_path(file)))?;
        }
        let totals = self::totals(cases.iter(), cases.iter().map(|case| case.duration).sum());
        writeln!(out, " {totals}>")?;
        for case in cases {
            write_case(out, name, &unique_name(name, &case.name, &mut uses), case)?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn totals<'c>(cases: impl Iterator<Item = &'c Case<'c>>, duration: Duration) -> String {
    let (mut tests, mut failures, mut errors, mut skipped) = (0, 0, 0, 0);
    for case in cases {
        tests += 1;
        match case.outcome {
            Outcome::Passed => {}
            Outcome::Skipped(_) => skipped += 1,
            Outcome::Failure(_) => failures += 1,
            Outcome::Error(_) => errors += 1,
        }
    }
    let seconds = duration.as_secs_f64();
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" time="{seconds:.3}" skipped="{skipped}""#)
}

/// GitLab keeps only one of the cases with the same class and name. No name of its own ends in `#` and a number.
fn unique_name<'s>(class: &'s str, name: &'s str, uses: &mut HashMap<(&'s str, &'s str), usize>) -> String {
    let count = uses.entry((class, name)).or_default();
    *count += 1;
    if *count == 1 { name.into() } else { format!("{name} #{count}") }
}

fn write_case(out: &mut String, class: &str, name: &str, case: &Case) -> fmt::Result {
    write!(out, r#"    <testcase classname="{}" name="{}""#, Escaped(class), Escaped(name))?;
    write!(out, r#" time="{:.3}""#, case.duration.as_secs_f64())?;
    if let Some((file, line)) = case.place {
        write!(out, r#" file="{}" line="{line}""#, Escaped(&plain_path(file)))?;
    }
    let child = match &case.outcome {
        Outcome::Passed => return writeln!(out, "/>"),
        Outcome::Skipped(reason) => format!(r#"<skipped message="{0}">{0}</skipped>"#, Escaped(reason)),
        Outcome::Failure(fault) => fault_element("failure", fault),
        Outcome::Error(fault) => fault_element("error", fault),
    };
    writeln!(out, ">\n      {child}\n    </testcase>")
}

fn fault_element(element: &str, Fault { kind, message, text }: &Fault) -> String {
    let lines: Vec<String> = text.trim_end().lines().map(|line| Escaped(line).to_string()).collect();
    format!(r#"<{element} type="{kind}" message="{}">{}</{element}>"#, Escaped(message), lines.join("\n"))
}

/// Without a leading `./`, since readers look the path up in the repository as it is written.
fn plain_path(path: &str) -> String {
    let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
    strict_runtime::paths::shown(&parts.collect::<PathBuf>())
}

/// For an attribute or for content. What XML cannot hold in any form is written as an escape, such as `\u{1b}`.
#[derive(Clone, Copy)]
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            _ if let Some(entity) = entity(character) => out.write_str(entity),
            '\t' | '\n' | '\r' => write!(out, "&#{};", u32::from(character)),
            '\0'..' ' | '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => write!(out, "{}", character.escape_unicode()),
            _ => out.write_char(character),
        })
    }
}
