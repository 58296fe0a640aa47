//! The files that `--lcov` and `--html` ask for.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use strict_project::{Keep, PathError, TestReport};

use crate::arguments::Test;
use crate::commands::report_file::{IsReport, ReportFile, is_our_page, is_tracefile};
use crate::output::{html, lcov};

pub struct CoverageFiles<'a> {
    lcov: Option<ReportFile<'a>>,
    html: Option<ReportFile<'a>>,
}

impl<'a> CoverageFiles<'a> {
    pub fn of(arguments: &'a Test, tested: &'a Path) -> Result<Self, Box<dyn Error>> {
        let (lcov, html) = (arguments.lcov.as_deref(), arguments.html.as_deref());
        for (option, path) in [("--lcov", lcov), ("--html", html)] {
            // `strict test --html Bill.strict` means to test that file, not to replace it.
            if let Some(source) = path.filter(|path| path.extension().is_some_and(|extension| extension == "strict")) {
                return Err(
                    format!("{option} names the report to write, and `{}` is a source file", source.display()).into()
                );
            }
        }
        if lcov.is_some() && lcov == html {
            return Err("--lcov and --html need different files".into());
        }
        let open = |path: Option<&'a Path>, is_report: IsReport| {
            path.map(|path| ReportFile::new(path, tested, is_report)).transpose()
        };
        Ok(CoverageFiles { lcov: open(lcov, is_tracefile)?, html: open(html, is_our_page)? })
    }

    pub fn are_wanted(&self) -> bool {
        self.lcov.is_some() || self.html.is_some()
    }

    /// The page lists every test.
    pub fn keep(&self, otherwise: Keep) -> Keep {
        if self.html.is_some() { Keep::All } else { otherwise }
    }

    pub fn write(&self, report: &TestReport, duration: Duration) -> Result<(), PathError> {
        let Some(coverage) = &report.coverage else { return Ok(()) };
        let lcov = self.lcov.as_ref().map_or(Ok(()), |file| file.write(&lcov::report(coverage)));
        lcov.and(self.html.as_ref().map_or(Ok(()), |file| file.write(&html::report(report, coverage, duration))))
    }
}
