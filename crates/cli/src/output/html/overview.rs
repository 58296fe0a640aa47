//! What the page opens with: the run's figures, its faults, the lines that no test reaches, and the slowest tests.

use std::cmp::Reverse;
use std::fmt::{self, Write};
use std::time::Duration;

use strict_project::{CoveringTest, Entry, LeftOut};

use super::Page;
use super::markup::{Escaped, counted, grouped, time};
use super::totals::Totals;
use crate::output::{mutants, text};

const MOST_FAULTS: usize = 50;
const LONGEST_RANKING: usize = 10;

pub fn write(out: &mut String, page: &Page, duration: Duration) -> fmt::Result {
    out.push_str("<div id=overview>\n");
    figures(out, page, duration)?;
    faults(out, page)?;
    survivors(out, page)?;
    left_out(out, page)?;
    super::heat::ranking(out, page)?;
    least_reached(out, page)?;
    slowest(out, page)?;
    out.write_str("</div>\n")
}

fn figures(out: &mut String, page: &Page, duration: Duration) -> fmt::Result {
    let mut totals = Totals::default();
    page.types.iter().for_each(|tested| totals += tested.totals);
    totals.counts = page.report.counts;
    // Survivors count as failures of the run, but they are no tests.
    totals.counts.failed -= mutants::survivors(page.report).count();
    let tests = grouped(totals.counts.passed + totals.counts.failed + totals.counts.skipped);
    writeln!(out, "<dl><div><dt>Tests<dd>{tests}<dd>{}</div>", totals.results())?;
    let share = totals.percentage().map_or("–".into(), |share| format!("{share}%"));
    let (reached, lines) = (grouped(totals.reached), counted(totals.lines, "line"));
    writeln!(
        out,
        "<div><dt>Coverage<dd>{share}<dd>{reached} of {lines} in {}</div>",
        counted(page.types.len(), "type")
    )?;
    writeln!(
        out,
        "<div><dt>Time<dd>{}<dd>{} in tests, with recording</div></dl>",
        time(duration),
        time(totals.duration)
    )
}

fn survivors(out: &mut String, page: &Page) -> fmt::Result {
    let Some(all) = &page.report.mutants else { return Ok(()) };
    writeln!(out, "<h2>Mutants <small>{}</small></h2>", mutants::totals(all))?;
    mutants::remarks(all).iter().try_for_each(|remark| writeln!(out, "<p>{remark}</p>"))?;
    let mut survivors = mutants::survivors(page.report);
    for mutant in survivors.by_ref().take(MOST_FAULTS) {
        let place = format!("{}:line {}", mutant.path, mutant.line);
        let (link, explanation) = (page.link(&mutant.path, mutant.line, &place), mutants::explanation(mutant));
        writeln!(out, "<article>{link}<pre>{}</pre></article>", Escaped(&explanation))?;
    }
    match survivors.count() {
        0 => Ok(()),
        more => writeln!(out, "<p>and {} more, each at its line</p>", grouped(more)),
    }
}

fn faults(out: &mut String, page: &Page) -> fmt::Result {
    let mut faults = page.report.entries().filter(|(_, entry)| entry.is_fault()).peekable();
    if faults.peek().is_some() {
        out.push_str("<h2>Failures</h2>\n");
    }
    for (path, fault) in faults.by_ref().take(MOST_FAULTS) {
        let (line, explanation) = (fault.line(), text::explanation(path, fault));
        let title = match fault {
            Entry::Test(test) => &test.expression,
            Entry::Diagnostic(found) => found.rule.name(),
        };
        let link = page.link(path, line, title);
        write!(out, "<article><p>{link} <small>{}:{line}</small></p>", Escaped(path))?;
        writeln!(out, "<pre>{}</pre></article>", Escaped(&explanation))?;
    }
    match faults.count() {
        0 => Ok(()),
        more => writeln!(out, "<p>The tree marks {} more.</p>", grouped(more)),
    }
}

fn left_out(out: &mut String, page: &Page) -> fmt::Result {
    if page.report.left_out.is_empty() {
        return Ok(());
    }
    out.push_str("<h2>Left out</h2><ul>\n");
    for LeftOut { path, reason } in &page.report.left_out {
        writeln!(out, "<li>{}: {}", Escaped(path), Escaped(reason))?;
    }
    out.write_str("</ul>\n")
}

fn least_reached(out: &mut String, page: &Page) -> fmt::Result {
    let mut types: Vec<_> = page.types.iter().filter(|tested| tested.totals.missed() > 0).collect();
    if types.is_empty() {
        return Ok(());
    }
    types.sort_by_key(|tested| Reverse(tested.totals.missed()));
    out.push_str("<h2>Lines that no test reaches</h2><table class=ranking>\n");
    for tested in types.into_iter().take(LONGEST_RANKING) {
        let first = tested.file.lines.iter().find(|line| !line.has_run()).map_or(1, |line| line.line);
        let (link, path) = (page.link(&tested.file.path, first, tested.name()), Escaped(&tested.file.path));
        writeln!(out, "<tr><td>{link}<td>{path}:{first}<td>{}", counted(tested.totals.missed(), "line"))?;
    }
    out.write_str("</table>\n")
}

fn slowest(out: &mut String, page: &Page) -> fmt::Result {
    let mut tests: Vec<_> = page.coverage.tests.iter().collect();
    if tests.is_empty() {
        return Ok(());
    }
    tests.sort_by_key(|test| Reverse(test.duration));
    out.push_str("<h2>Slowest tests</h2><table class=ranking>\n");
    for CoveringTest { path, line, expression, duration, .. } in tests.into_iter().take(LONGEST_RANKING) {
        let link = page.link(path, *line, expression);
        writeln!(out, "<tr><td>{link}<td>{}:{line}<td>{}", Escaped(path), time(*duration))?;
    }
    out.write_str("</table>\n")
}
