//! A test report as JUnit XML. It keeps to the elements and attributes that the schema of Jenkins allows.

use std::collections::HashSet;
use std::fmt::{self, Display, Write};
use std::path::{Component, Path};
use std::time::Duration;

use strict_project::{Counts, Detail, Entry, FileReport, Status, TestReport};

use super::{mutants, text};

pub fn report(report: &TestReport, duration: Duration) -> String {
    let mut out = String::new();
    write_report(&mut out, report, duration).expect("a string takes any text");
    out
}

fn write_report(out: &mut String, report: &TestReport, duration: Duration) -> fmt::Result {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="{}" {}>"#, Escaped(&report.path), totals(report.counts, duration))?;
    report.files.iter().filter(|file| !file.entries.is_empty()).try_for_each(|file| write_suite(out, file))?;
    write_survivors(out, report)?;
    writeln!(out, "</testsuites>")
}

fn write_survivors(out: &mut String, report: &TestReport) -> fmt::Result {
    let failed = mutants::survivors(report).count();
    if failed == 0 {
        return Ok(());
    }
    writeln!(
        out,
        r#"  <testsuite name="Mutants" {}>"#,
        totals(Counts { failed, ..Counts::default() }, Duration::ZERO)
    )?;
    for mutant in mutants::survivors(report) {
        let name = format!("{}:line {}: {}: {}", mutant.path, mutant.line, mutant.method, mutant.change);
        writeln!(out, r#"    <testcase classname="Mutants" name="{}">"#, Escaped(&name))?;
        let advice = mutant.advice().unwrap_or_default();
        writeln!(out, r#"      <failure type="MutationSurvived" message="{}"/>"#, Escaped(&advice))?;
        writeln!(out, "    </testcase>")?;
    }
    writeln!(out, "  </testsuite>")
}

fn totals(Counts { passed, failed, skipped, errors, .. }: Counts, duration: Duration) -> String {
    let tests = passed + failed + skipped + errors;
    format!(r#"tests="{tests}" failures="{failed}" errors="{errors}" time="{:.3}""#, duration.as_secs_f64())
}

/// A suite is a type. Readers take what stands before the last dot of its name for the package.
fn write_suite(out: &mut String, file: &FileReport) -> fmt::Result {
    let path = Path::new(&file.path).with_extension("");
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let class = parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join(".");
    let (class, path) = (Escaped(&class), Escaped(&file.path));
    let totals = totals(file.counts, file.entries.iter().map(duration).sum());
    writeln!(out, r#"  <testsuite name="{class}" file="{path}" {totals} skipped="{}">"#, file.counts.skipped)?;
    let mut names = HashSet::new();
    for entry in &file.entries {
        // Some readers keep only one of the cases that have the same name.
        let (mut name, place) = name_and_place(entry);
        if !names.insert(name.clone()) {
            name += &place;
        }
        let seconds = duration(entry).as_secs_f64();
        write!(out, r#"    <testcase classname="{class}" name="{}" time="{seconds:.3}""#, Escaped(&name))?;
        match outcome(&file.path, entry) {
            Some(child) => writeln!(out, ">\n      {child}\n    </testcase>")?,
            None => writeln!(out, "/>")?,
        }
    }
    writeln!(out, "  </testsuite>")
}

fn duration(entry: &Entry) -> Duration {
    if let Entry::Test(test) = entry { test.duration } else { Duration::ZERO }
}

fn name_and_place(entry: &Entry) -> (String, String) {
    match entry {
        Entry::Test(test) => {
            let mut name = format!("{}: {}", test.method, test.expression);
            if let Some(Detail::Row { number, .. }) = test.detail.as_deref() {
                name += &format!(" (row {number})");
            }
            (name, format!(" (line {})", test.line))
        }
        Entry::Diagnostic(found) => {
            (format!("error[{}] in line {}", found.rule.name(), found.line), format!(", column {}", found.column))
        }
    }
}

fn outcome(path: &str, entry: &Entry) -> Option<String> {
    let (element, kind, message) = match entry {
        Entry::Diagnostic(found) => ("error", found.rule.name(), found.message.clone()),
        Entry::Test(test) => match &test.status {
            Status::Passed => return None,
            Status::Skipped => return Some("<skipped/>".into()),
            Status::Failed(failure) => ("failure", "TestFailed", format!("got: {}", failure.got)),
        },
    };
    let lines: Vec<String> =
        text::entry(path, entry).trim_end().lines().map(|line| Escaped(line).to_string()).collect();
    Some(format!(r#"<{element} type="{kind}" message="{}">{}</{element}>"#, Escaped(&message), lines.join("\n")))
}

/// For an attribute or for content. What XML cannot hold in any form is written as an escape, such as `\u{1b}`.
#[derive(Clone, Copy)]
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\t' | '\n' | '\r' => write!(out, "&#{};", u32::from(character)),
            '\0'..' ' | '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => write!(out, "{}", character.escape_unicode()),
            _ => out.write_char(character),
        })
    }
}
