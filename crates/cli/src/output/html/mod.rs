//! A run and its coverage as one page, which loads nothing. Links choose the type that it shows.

mod heat;
pub(super) mod markup;
mod overview;
mod source;
mod totals;
mod tree;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fmt::{self, Display, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use strict_project::{Coverage, Entry, FileCoverage, Mutant, TestReport};

use heat::Heat;
use markup::Escaped;
use totals::Totals;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
pub(super) const COLOURS: &str = include_str!("colours.css");
pub(super) const OPENING: &str = "<!doctype html>
<html lang=en><meta charset=utf-8>
<meta name=\"generator\" content=\"Strict\">
<meta name=viewport content='width=device-width, initial-scale=1'>
<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">
";
/// In characters. A test line can hold a very long literal, and is linked from every line that it reaches.
const LONGEST_LINK: usize = 120;

struct Page<'r> {
    report: &'r TestReport,
    coverage: &'r Coverage,
    heat: Option<Heat>,
    types: Vec<TestedType<'r>>,
    /// Positions in `types`, by path.
    ids: HashMap<&'r str, usize>,
}

struct TestedType<'r> {
    id: usize,
    file: &'r FileCoverage,
    entries: &'r [Entry],
    /// In line order.
    survivors: Vec<&'r Mutant>,
    totals: Totals,
}

/// The report must list every test.
pub fn report(report: &TestReport, coverage: &Coverage, duration: Duration) -> String {
    let entries: HashMap<_, _> = report.files.iter().map(|file| (file.path.as_str(), &file.entries[..])).collect();
    let mut survivors = HashMap::<_, Vec<_>>::new();
    for mutant in super::mutants::survivors(report) {
        survivors.entry(mutant.path.as_str()).or_default().push(mutant);
    }
    let types = coverage.tested_files().enumerate().map(|(id, file)| {
        let entries = entries.get(file.path.as_str()).copied().unwrap_or_default();
        let survivors = survivors.remove(file.path.as_str()).unwrap_or_default();
        let totals = Totals { survivors: survivors.len(), ..Totals::of(entries, &file.lines) };
        TestedType { id, file, entries, survivors, totals }
    });
    let types: Vec<_> = types.collect();
    let ids = types.iter().map(|tested| (tested.file.path.as_str(), tested.id)).collect();
    let page = Page { report, coverage, heat: Heat::of(coverage), types, ids };
    super::written(|out| page.write(out, duration))
}

impl Page<'_> {
    fn write(&self, out: &mut String, duration: Duration) -> fmt::Result {
        let (class, verdict) = match self.report.counts.faults() {
            0 if self.report.counts.passed == 0 => ("notable", "No tests ran"),
            0 => ("good", "All tests passed"),
            faults if faults == super::mutants::survivors(self.report).count() => ("bad", "Mutants survived"),
            _ => ("bad", "Tests failed"),
        };
        let path = Path::new(&self.report.path);
        let whole_path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let name = whole_path.file_name().map_or(self.report.path.as_str().into(), OsStr::to_string_lossy);
        let name = Escaped(&name);
        out.push_str(OPENING);
        writeln!(out, "<title>{name}: {verdict}</title>\n<style>\n{COLOURS}{STYLE}</style>")?;
        writeln!(
            out,
            "<header><h1>{name}</h1><strong class={class}>{verdict}</strong><a href=#overview>Overview</a></header>"
        )?;
        out.push_str("<nav>\n");
        tree::write(out, self)?;
        out.push_str(if self.types.len() == 1 { "</nav>\n<main class=one-type>\n" } else { "</nav>\n<main>\n" });
        overview::write(out, self, duration)?;
        if let [only] = &self.types[..] {
            source::write(out, only, self)?;
        } else {
            for tested in &self.types {
                write!(out, "<noscript id=t{}-source>", tested.id)?;
                source::write(out, tested, self)?;
                out.push_str("</noscript>\n");
            }
        }
        writeln!(out, "</main>\n<script>\n{SCRIPT}</script>")
    }

    /// The text, leading to a line if its file is on the page.
    fn link(&self, path: &str, line: u32, text: &str) -> impl Display {
        let end = text.char_indices().nth(LONGEST_LINK).map_or(text.len(), |(end, _)| end);
        let (shown, dots) = (Escaped(&text[..end]), if end < text.len() { "…" } else { "" });
        fmt::from_fn(move |out| match self.ids.get(path) {
            Some(&id) => write!(out, "<a href=#{}>{shown}{dots}</a>", self.types[id].anchor(line)),
            None => write!(out, "{shown}{dots}"),
        })
    }
}

impl TestedType<'_> {
    fn name(&self) -> &str {
        Path::new(&self.file.path).file_stem().and_then(OsStr::to_str).unwrap_or(&self.file.path)
    }

    fn anchor(&self, line: u32) -> impl Display {
        fmt::from_fn(move |out| write!(out, "t{}-{line}", self.id))
    }

    fn survivors_in(&self, lines: &RangeInclusive<u32>) -> &[&Mutant] {
        let start = self.survivors.partition_point(|mutant| mutant.line < *lines.start());
        &self.survivors[start..self.survivors.partition_point(|mutant| mutant.line <= *lines.end())]
    }

    fn entries_in(&self, lines: &RangeInclusive<u32>) -> &[Entry] {
        let start = self.entries.partition_point(|entry| entry.line() < *lines.start());
        &self.entries[start..self.entries.partition_point(|entry| entry.line() <= *lines.end())]
    }
}
