//! The figures of a method, a type, a package or the whole run.

use std::fmt::{self, Display};
use std::ops::AddAssign;
use std::time::Duration;

use strict_project::{Counts, Entry, LineCoverage};

use super::markup::{counted, grouped, time};

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub counts: Counts,
    pub duration: Duration,
    pub lines: usize,
    pub reached: usize,
    /// The mutants that no test noticed.
    pub survivors: usize,
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Totals) {
        self.counts += other.counts;
        self.duration += other.duration;
        self.lines += other.lines;
        self.reached += other.reached;
        self.survivors += other.survivors;
    }
}

impl Totals {
    pub fn of(entries: &[Entry], lines: &[LineCoverage]) -> Totals {
        let reached = lines.iter().filter(|line| line.has_run()).count();
        let mut totals = Totals { lines: lines.len(), reached, ..Totals::default() };
        for entry in entries {
            match entry {
                Entry::Diagnostic(_) => totals.counts.errors += 1,
                Entry::Test(test) => {
                    totals.counts.count(&test.status);
                    totals.duration += test.duration;
                }
            }
        }
        totals
    }

    pub fn needs_attention(&self) -> bool {
        self.counts.faults() > 0 || self.survivors > 0
    }

    pub fn missed(&self) -> usize {
        self.lines - self.reached
    }

    /// Rounded down, so that only full coverage is 100.
    pub fn percentage(&self) -> Option<usize> {
        (100 * self.reached).checked_div(self.lines)
    }

    pub fn bar(self) -> impl Display {
        fmt::from_fn(move |out| match self.percentage() {
            Some(share) => write!(out, "<span class=bar style=--share:{share}%>{share}%</span>"),
            None => out.write_str("<span></span>"),
        })
    }

    /// The columns of a row of the tree.
    pub fn cells(self) -> impl Display {
        fmt::from_fn(move |out| {
            let Counts { passed, skipped, .. } = self.counts;
            match self.counts.faults() {
                0 if self.survivors > 0 => {
                    write!(out, "<span class=bad title='Mutants that survived'>▲ {}</span>", grouped(self.survivors))?
                }
                0 if passed > 0 => write!(out, "<span class=good>✓ {}</span>", grouped(passed))?,
                0 if skipped > 0 => write!(out, "<span>○ {}</span>", grouped(skipped))?,
                0 => out.write_str("<span></span>")?,
                faults => write!(out, "<span class=bad>✗ {}</span>", grouped(faults))?,
            }
            match passed + self.counts.failed {
                0 => write!(out, "{}<span></span>", self.bar()),
                _ => write!(out, "{}<span>{}</span>", self.bar(), time(self.duration)),
            }
        })
    }

    /// `3 passed, 1 failed`.
    pub fn results(self) -> impl Display {
        fmt::from_fn(move |out| {
            let Counts { passed, failed, skipped, errors, .. } = self.counts;
            write!(out, "{} passed", grouped(passed))?;
            if failed > 0 {
                write!(out, ", <span class=bad>{} failed</span>", grouped(failed))?;
            }
            if skipped > 0 {
                write!(out, ", {} skipped", grouped(skipped))?;
            }
            if errors > 0 {
                write!(out, ", <span class=bad>{}</span>", counted(errors, "error"))?;
            }
            if self.survivors > 0 {
                write!(out, ", <span class=bad>{} survived</span>", counted(self.survivors, "mutant"))?;
            }
            Ok(())
        })
    }
}
