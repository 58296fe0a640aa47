//! Runs the tests of a file or a folder.

use std::path::Path;

use strict_analysis::sources::FileId;
use strict_testing::Coverage;
use strict_workspace::{Files, Part, Target, default_file_system};

use crate::cache::{self, Caching, Tester};
use crate::options::{Keep, Mutation, Options, Record};
use crate::report::logs::LogLimit;
use crate::report::{FileReport, Scope, TestReport};
use crate::session::batches::in_batches;
use crate::session::workers;
use crate::session::{Findings, Pass, Session};
use crate::{UsageError, mutants, native};

/// Runs the tests of a file, or of a folder and its sub-folders.
pub fn test(path: &Path, options: &Options) -> Result<TestReport, UsageError> {
    test_target(Target::open(default_file_system(), path)?, options)
}

/// Runs the tests of a file as if it held `text`. It need not exist, and nothing is written.
pub fn test_unsaved(path: &Path, text: &[u8], options: &Options) -> Result<TestReport, UsageError> {
    let options = Options { caching: options.caching.without_writing(), ..*options };
    test_target(Target::open_unsaved(default_file_system(), path, text)?, &options)
}

/// As `test`, on any file system.
pub fn test_target(target: Target, options: &Options) -> Result<TestReport, UsageError> {
    let Target { path, scope, parts, left_out } = target;
    let keep = if scope == Scope::File { Keep::All } else { options.keep };
    let has_cache = |Part { files, covered }: &Part| {
        covered.iter().any(|&file| files.file_system().info(&cache::path_for(files, file)).is_ok())
    };
    // Keeping track of inputs would cost more than the tests.
    let has_nothing_to_read = options.caching == Caching::Read && !parts.iter().any(has_cache);
    let caching = if options.record == Record::Lines || has_nothing_to_read { Caching::Off } else { options.caching };
    let options = &Options { keep, caching, ..*options };
    if let Some(progress) = options.progress {
        progress.expect_files(parts.iter().map(|part| part.covered.len()).sum());
    }
    let (reports, coverage) = test_parts(&parts, options)?;
    if let (Some(name), true) = (options.selection.method(), reports.is_empty()) {
        return Err(UsageError::NoSuchMethod(path, name.into()));
    }
    let mut report =
        TestReport { coverage, left_out, ..TestReport::new(path.to_string_lossy().into(), scope, reports) };
    if options.mutation == Mutation::On {
        let mutants: Vec<_> = parts.iter().flat_map(|part| mutants::judge(part, options)).collect();
        report.counts.failed += mutants.iter().filter(|mutant| mutant.fate.is_survivor()).count();
        report.mutants = Some(mutants);
    }
    Ok(report)
}

/// The coverage is there if the options ask for a record.
pub type Results = (Vec<FileReport>, Option<Coverage>);

/// On the back end that the options ask for.
pub fn test_parts(parts: &[Part], options: &Options) -> Result<Results, UsageError> {
    native::run_tests(parts, options).unwrap_or_else(|| Ok(test_on_vm(parts, options)))
}

pub fn test_on_vm(parts: &[Part], options: &Options) -> Results {
    let findings: Vec<_> = parts.iter().map(|part| unit_tests(part, options)).collect();
    let (mut reports, mut recorded) = (Vec::new(), Vec::new());
    for (part, mut findings) in parts.iter().zip(findings) {
        if !findings.with_slow_tests.is_empty() {
            findings.with_slow_tests.sort_unstable();
            let in_order = part.covered.iter().filter(|file| findings.with_slow_tests.binary_search(file).is_ok());
            findings.absorb(slow_tests(&part.files, in_order, options));
        }
        recorded.append(&mut findings.recorded);
        reports.extend(findings.into_reports(&part.files));
    }
    (reports, (options.record == Record::Lines).then(|| Coverage::merge(recorded)))
}

fn unit_tests(Part { files, covered }: &Part, options: &Options) -> Findings {
    let shares = workers::in_parallel(covered, options.jobs, |queue| {
        let (mut findings, mut logs) = (Findings::default(), LogLimit::default());
        in_batches(files, queue.share(), |arena, batch| {
            let mut tester = Tester::for_one_run(files, arena, options, covered.len());
            for &file in batch {
                findings.absorb(tester.test_file(file).findings);
                logs.apply(&mut findings.reports);
            }
            findings.absorb(tester.session.finish());
        });
        findings
    });
    let mut all = Findings::default();
    shares.into_iter().for_each(|findings| all.absorb(findings));
    all
}

fn slow_tests<'a>(files: &Files, covered: impl Iterator<Item = &'a FileId>, options: &Options) -> Findings {
    let mut findings = Findings::default();
    in_batches(files, covered, |arena, batch| {
        let mut session = Session::new(files, arena, options, Pass::Slow);
        batch.for_each(|&file| session.test_file(file));
        findings.absorb(session.finish());
    });
    findings
}
