//! One type's source, a row for each line: its number, mark, hits, code and values, and the tests behind it.

use std::fmt::{self, Write};

use strict_project::{Entry, LineCoverage};

use super::markup::{Escaped, counted, grouped, highlighted, time};
use super::totals::Totals;
use super::{Page, TestedType};
use crate::output::{mutants, text};

/// A line can be reached by every test of a project, and the page must not grow with lines times tests.
const MOST_TESTS: usize = 8;
/// A table can have thousands of rows that fail alike.
const MOST_FAULTS: usize = 5;

pub fn write(out: &mut String, tested: &TestedType, page: &Page) -> fmt::Result {
    let (TestedType { id, file, totals, .. }, name) = (tested, Escaped(tested.name()));
    writeln!(out, "<section id=t{id}><h2>{name} <small>{}</small></h2>", Escaped(&file.path))?;
    let (reached, lines) = (grouped(totals.reached), counted(totals.lines, "line"));
    writeln!(out, "<p>{} · {} · {reached} of {lines} reached</p>", totals.results(), time(totals.duration))?;
    let notes = if page.heat.is_some() { "Time" } else { "Values" };
    let class = if page.heat.is_some() { "'source timed'" } else { "source" };
    writeln!(out, "<table class={class}><thead><tr><th>Line<th><th>Hits<th>Code<th>{notes}<th>Reached by<tbody>")?;
    let mut last = 0;
    for (number, code) in (1..).zip(file.written_lines()) {
        row(out, tested, number, code, page)?;
        last = number;
    }
    // A file that cannot be read has an error but no lines.
    faults(out, tested, tested.entries_in(&(last + 1..=u32::MAX)))?;
    out.write_str("</table></section>\n")
}

fn row(out: &mut String, tested: &TestedType, number: u32, code: &str, page: &Page) -> fmt::Result {
    let (entries, line) = (tested.entries_in(&(number..=number)), tested.file.line(number));
    let totals = Totals::of(entries, &[]);
    let survivors = tested.survivors_in(&(number..=number));
    let is_header = tested.file.methods.binary_search_by_key(&number, |method| *method.lines.start()).is_ok();
    let (class, mark) = match line {
        _ if totals.counts.faults() > 0 => ("failed", "✗"),
        _ if !survivors.is_empty() => ("survived", "▲"),
        Some(line) if !line.has_run() => ("missed", "○"),
        Some(line) if line.tests.iter().any(|&test| page.coverage.test(test).has_failed) => ("suspect", "●"),
        Some(_) => ("reached", "●"),
        None if totals.counts.passed > 0 => ("passed", "✓"),
        None if totals.counts.skipped > 0 => ("skipped", "○"),
        None => ("", ""),
    };
    let header = if is_header { " header" } else { "" };
    let timed = page.heat.zip(line.and_then(|line| line.time));
    let hot = if timed.is_some_and(|(heat, time)| heat.is_hot(time)) { " hot" } else { "" };
    write!(out, "<tr id={} class='{class}{header}{hot}'><td>{number}<td>{mark}<td>", tested.anchor(number))?;
    if let Some(line) = line {
        write!(out, "{}", grouped(line.hits))?;
    }
    // A line that wraps stays right of its own indentation.
    let text = code.trim_start_matches('\t');
    let depth = fmt::from_fn(|out| match code.len() - text.len() {
        0 => Ok(()),
        tabs => write!(out, " style=--depth:{tabs}"),
    });
    write!(out, "<td class=code{depth}>{}<td class=note>", highlighted(code))?;
    match (line, totals.counts.passed + totals.counts.failed) {
        (Some(line), _) if line.has_run() => {
            match timed {
                Some((heat, time)) => write!(out, "{}<td>", heat.describe(time))?,
                None => write!(out, "<div tabindex=0>{}</div><td>", Escaped(&line.values.to_string()))?,
            }
            tests_behind(out, line, page)?;
        }
        (Some(_), _) => out.push_str("never ran<td>"),
        (None, 0) if totals.counts.skipped > 0 => out.push_str("skipped<td>"),
        (None, 0) => out.push_str("<td>"),
        (None, 1) => write!(out, "{}<td>", time(totals.duration))?,
        (None, rows) => write!(out, "{} in {}<td>", counted(rows, "row"), time(totals.duration))?,
    }
    out.push('\n');
    for mutant in survivors {
        fault_row(out, &mutants::explanation(mutant))?;
    }
    faults(out, tested, entries)
}

fn fault_row(out: &mut String, explanation: &str) -> fmt::Result {
    writeln!(out, "<tr class=fault><td colspan=3><td colspan=3><pre>{}</pre>", Escaped(explanation))
}

fn faults(out: &mut String, tested: &TestedType, entries: &[Entry]) -> fmt::Result {
    let mut faults = entries.iter().filter(|entry| entry.is_fault());
    for fault in faults.by_ref().take(MOST_FAULTS) {
        fault_row(out, &text::explanation(&tested.file.path, fault))?;
    }
    match faults.count() {
        0 => Ok(()),
        more => writeln!(out, "<tr class=fault><td colspan=3><td colspan=3>and {} more", grouped(more)),
    }
}

fn tests_behind(out: &mut String, line: &LineCoverage, page: &Page) -> fmt::Result {
    write!(out, "<details name=tests><summary>{}</summary><ul>", counted(line.tests.len(), "test"))?;
    let tests = line.tests.iter().map(|&test| page.coverage.test(test));
    let failed_first = tests.clone().filter(|test| test.has_failed).chain(tests.filter(|test| !test.has_failed));
    for test in failed_first.take(MOST_TESTS) {
        let class = if test.has_failed { " class=bad" } else { "" };
        write!(out, "<li{class}>{}", page.link(&test.path, test.line, &test.expression))?;
    }
    if line.tests.len() > MOST_TESTS {
        write!(out, "<li class=more>and {} more", grouped(line.tests.len() - MOST_TESTS))?;
    }
    out.write_str("</ul></details>")
}
