//! Shows where the time of a timed run went: beside each line, and in a ranking of the hottest.

use std::cmp::Reverse;
use std::fmt::{self, Display, Write};
use std::time::Duration;

use strict_project::{Coverage, LineTime};

use super::Page;
use super::markup::{Escaped, time};

/// A line is hot from this share of all self time, in percent.
const HOT: f64 = 10.0;
const LONGEST_RANKING: usize = 10;

/// The self time of all lines together.
#[derive(Clone, Copy)]
pub struct Heat(Duration);

impl Heat {
    /// Gives nothing for a run that was not timed.
    pub fn of(coverage: &Coverage) -> Option<Heat> {
        let times = coverage.files.iter().flat_map(|file| &file.lines).filter_map(|line| line.time);
        times.map(|time| time.own).reduce(|sum, own| sum + own).map(Heat)
    }

    fn percentage(self, line: LineTime) -> f64 {
        100.0 * line.own.div_duration_f64(self.0.max(Duration::from_nanos(1)))
    }

    pub fn is_hot(self, line: LineTime) -> bool {
        self.percentage(line) >= HOT
    }

    pub fn describe(self, line: LineTime) -> impl Display {
        let (share, total, own) = (self.percentage(line), time(line.total), time(line.own));
        fmt::from_fn(move |out| {
            write!(
                out,
                "<span class=heat style='--share:{share:.0}%'>{share:.0}%</span> {total} <small>self {own}</small>"
            )
        })
    }
}

pub fn ranking(out: &mut String, page: &Page) -> fmt::Result {
    let Some(heat) = page.heat else { return Ok(()) };
    let files = page.coverage.files.iter();
    let lines = files.flat_map(|file| file.lines.iter().filter_map(move |line| Some((file, line.line, line.time?))));
    let mut lines: Vec<_> = lines.filter(|(.., time)| !time.own.is_zero()).collect();
    if lines.is_empty() {
        return Ok(());
    }
    lines.sort_by_key(|(.., time)| Reverse(time.own));
    out.push_str("<h2>Hottest lines <small>by self time</small></h2><table class=ranking>\n");
    for (file, line, spent) in lines.into_iter().take(LONGEST_RANKING) {
        let link = page.link(&file.path, line, file.written_lines().nth(line as usize - 1).unwrap_or_default().trim());
        let (path, share) = (Escaped(&file.path), heat.percentage(spent));
        writeln!(out, "<tr><td>{link}<td>{path}:{line}<td>{share:.0}% · {}", time(spent.own))?;
    }
    out.write_str("</table>\n")
}
