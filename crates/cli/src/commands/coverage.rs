//! The files that `--lcov` and `--html` ask for.

use std::path::Path;
use std::time::Duration;

use strict_project::{Keep, TestReport};

use crate::arguments::Test;
use crate::output::{html, lcov, write_file};

pub struct CoverageFiles<'a> {
    lcov: Option<&'a Path>,
    html: Option<&'a Path>,
}

impl<'a> CoverageFiles<'a> {
    pub fn of(arguments: &'a Test) -> Result<Self, String> {
        let (lcov, html) = (arguments.lcov.as_deref(), arguments.html.as_deref());
        for (option, path) in [("--lcov", lcov), ("--html", html)] {
            // `strict test --html Bill.strict` means to test that file, not to replace it.
            if let Some(source) = path.filter(|path| path.extension().is_some_and(|extension| extension == "strict")) {
                return Err(format!("{option} names the report to write, and `{}` is a source file", source.display()));
            }
        }
        if lcov.is_some() && lcov == html {
            return Err("--lcov and --html need different files".into());
        }
        Ok(CoverageFiles { lcov, html })
    }

    pub fn are_wanted(&self) -> bool {
        self.lcov.is_some() || self.html.is_some()
    }

    /// The page lists every test.
    pub fn keep(&self, otherwise: Keep) -> Keep {
        if self.html.is_some() { Keep::All } else { otherwise }
    }

    pub fn write(&self, report: &TestReport, duration: Duration) -> Result<(), String> {
        let Some(coverage) = &report.coverage else { return Ok(()) };
        let lcov = self.lcov.map_or(Ok(()), |path| write_file(path, &lcov::report(coverage)));
        lcov.and(self.html.map_or(Ok(()), |path| write_file(path, &html::report(report, coverage, duration))))
    }
}
