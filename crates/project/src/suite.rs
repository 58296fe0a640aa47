//! Runs the tests of a file or a folder.

use std::path::Path;

use bumpalo::Bump;
use strict_analysis::sources::FileId;

use crate::files::{Files, Part, Target};
use crate::options::{Keep, Options, Selection};
use crate::report::{Scope, TestReport};
use crate::session::{Findings, Pass, Session};
use crate::wear::Wear;
use crate::{UsageError, workers};

/// Runs the tests of a file, or of a folder and its sub-folders.
pub fn test(path: &Path, options: &Options) -> Result<TestReport, UsageError> {
    let Target { scope, parts } = Target::open(path)?;
    let options = &Options { keep: if scope == Scope::File { Keep::All } else { options.keep }, ..*options };
    if let Some(progress) = options.progress {
        progress.expect_files(parts.iter().map(|part| part.covered.len()).sum());
    }
    let findings: Vec<_> = parts.iter().map(|part| unit_tests(part, options)).collect();
    let mut reports = Vec::new();
    for (part, mut findings) in parts.iter().zip(findings) {
        if !findings.with_slow_tests.is_empty() {
            findings.with_slow_tests.sort_unstable();
            let in_order = part.covered.iter().filter(|file| findings.with_slow_tests.binary_search(file).is_ok());
            findings.absorb(test_files(&part.files, in_order, options, Pass::Slow));
        }
        reports.extend(findings.into_reports(&part.files));
    }
    match options.selection {
        Selection::Method(name) if reports.is_empty() => Err(UsageError::NoSuchMethod(path.into(), name.into())),
        _ => Ok(TestReport::new(path.to_string_lossy().into(), scope, reports)),
    }
}

fn unit_tests(Part { files, covered }: &Part, options: &Options) -> Findings {
    let shares =
        workers::in_parallel(covered, options.jobs, |queue| test_files(files, queue.share(), options, Pass::Unit));
    let mut all = Findings::default();
    shares.into_iter().for_each(|findings| all.absorb(findings));
    all
}

fn test_files<'a>(files: &Files, covered: impl Iterator<Item = &'a FileId>, options: &Options, pass: Pass) -> Findings {
    let (mut arena, mut findings, mut covered) = (Bump::new(), Findings::default(), covered.peekable());
    while covered.peek().is_some() {
        let mut session = Session::new(files, &arena, options, pass);
        let mut wear = Wear::default();
        for &file in covered.by_ref() {
            wear.time(|| session.test_file(file));
            if wear.is_worth_renewing(&arena) {
                break;
            }
        }
        findings.absorb({ session }.findings);
        arena.reset();
    }
    findings
}
