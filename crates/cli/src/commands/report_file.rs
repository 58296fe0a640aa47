//! The files that reports are written to. A report replaces only an earlier one of its kind.

use std::path::Path;

use strict_project::{OutputPath, PathError};

/// Every page that Strict has written starts so, and soon has this policy.
const PAGE_START: &str = "<!doctype html>\n<html lang=en><meta charset=utf-8>\n";
const PAGE_POLICY: &str = "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';";
const LCOV_KEYS: &str = "TN SF VER FN FNL FNA FNDA FNF FNH BRDA BRF BRH DA LF LH end_of_record";

/// Whether a file that starts with these bytes is an earlier report.
pub type IsReport = fn(&[u8]) -> bool;

pub struct ReportFile<'a> {
    path: &'a Path,
    /// The file or folder that the command names.
    subject: &'a Path,
    is_report: IsReport,
}

impl<'a> ReportFile<'a> {
    /// Refuses a wrong place before any work is done.
    pub fn new(path: &'a Path, subject: &'a Path, is_report: IsReport) -> Result<Self, PathError> {
        OutputPath::new(path, subject)?.check_report(is_report)?;
        Ok(ReportFile { path, subject, is_report })
    }

    /// Looks again, since a slow test may have put something there.
    pub fn write(&self, text: &str) -> Result<(), PathError> {
        OutputPath::new(self.path, self.subject)?.write_report(text, self.is_report)
    }
}

/// Whether it names a source file, and has only the lines of LCOV. The last line may be cut off.
pub fn is_tracefile(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let whole_lines = start.rsplit_once('\n').map_or("", |(whole, _)| whole);
    let keys: Vec<_> = whole_lines.lines().map(|line| line.split_once(':').map_or(line, |(key, _)| key)).collect();
    let has_records = keys.contains(&"DA") || keys.contains(&"FN") || keys.contains(&"end_of_record");
    keys.contains(&"SF") && has_records && keys.iter().all(|key| LCOV_KEYS.split(' ').any(|known| known == *key))
}

pub fn is_our_page(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    start.starts_with(PAGE_START) && start.contains(PAGE_POLICY)
}
