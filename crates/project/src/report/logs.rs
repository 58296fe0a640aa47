//! Limits the logs of failed tests for a whole run.
//!
//! Logs stay whole, in the order of the report, until the first that does not fit. So cutting a part of a run early, to
//! save memory, takes nothing that the whole would have kept, and no report depends on the threads.

use std::path::Path;

use strict_testing::Failure;

use crate::report::{Entry, FileReport, Status, TestResult};

const MOST_BYTES: usize = 4 << 20;

/// Cuts the logs once they have passed the limit.
pub(super) fn add(failure: &mut Failure, logged_bytes: &mut usize) {
    *logged_bytes += failure.log.len() + failure.log_bytes_left_out;
    if *logged_bytes > MOST_BYTES {
        failure.log_bytes_left_out += std::mem::take(&mut failure.log).len();
    }
}

pub(super) fn limit<'r>(reports: impl Iterator<Item = &'r mut FileReport>) {
    let mut reports: Vec<_> = reports.filter(|report| report.logged_bytes > 0).collect();
    reports.sort_by(|first, second| Path::new(&first.path).cmp(Path::new(&second.path)));
    let mut logged_bytes = 0;
    for entry in reports.into_iter().flat_map(|report| &mut report.entries) {
        if let Entry::Test(TestResult { status: Status::Failed(failure), .. }) = entry {
            add(failure, &mut logged_bytes);
        }
    }
}

/// Keeps the logs of a growing list of reports within twice the limit.
#[derive(Default)]
pub(crate) struct LogLimit {
    reports_seen: usize,
    new_bytes: usize,
}

impl LogLimit {
    pub fn apply(&mut self, reports: &mut [FileReport]) {
        self.new_bytes += reports[self.reports_seen..].iter().map(|report| report.logged_bytes).sum::<usize>();
        self.reports_seen = reports.len();
        if self.new_bytes > MOST_BYTES {
            self.new_bytes = 0;
            limit(reports.iter_mut());
        }
    }
}
