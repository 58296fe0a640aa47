//! Runs the tests of a file or a folder.

use std::path::Path;

use strict_analysis::sources::FileId;
use strict_testing::Coverage;
use strict_workspace::file_system::StandardInput;
use strict_workspace::{Files, Part, Target, workers};

use crate::cache::{self, Caching, Tester};
use crate::options::{Keep, Mutation, Options, Record};
use crate::report::logs::LogLimit;
use crate::report::{FileReport, Scope, TestReport};
use crate::session::batches::in_batches;
use crate::session::{Findings, Pass, Session};
use crate::{Counts, Fate, Mutant, Selection, UsageError, mutants, native};

/// Runs the tests of a file, or of a folder and its sub-folders.
pub fn test(path: &Path, options: &Options) -> Result<TestReport, UsageError> {
    test_with(path, None, options)
}

/// If a text is given, the tests are those of a file with that text. It need not exist, and nothing is written.
pub fn test_with(path: &Path, unsaved: Option<&[u8]>, options: &Options) -> Result<TestReport, UsageError> {
    let caching = if unsaved.is_some() { options.caching.without_writing() } else { options.caching };
    test_target(crate::target(path, unsaved)?, &Options { caching, ..*options })
}

/// As `test`, on any file system.
pub fn test_target(target: Target, options: &Options) -> Result<TestReport, UsageError> {
    let Target { path, scope, parts, left_out } = target;
    let keep = if scope == Scope::File { Keep::All } else { options.keep };
    let has_cache = |Part { files, covered }: &Part| {
        covered.iter().any(|&file| files.file_system().info(&cache::store::path_for(files, file)).is_ok())
    };
    // Keeping track of inputs would cost more than the tests.
    let has_nothing_to_read = options.caching == Caching::Read && !parts.iter().any(has_cache);
    let caching = if options.record == Record::Lines || has_nothing_to_read { Caching::Off } else { options.caching };
    let options = &Options { keep, caching, ..*options };
    if let Some(progress) = options.progress {
        progress.expect_files(parts.iter().map(|part| part.covered.len()).sum());
    }
    let (mut reports, coverage) = test_parts(&parts, options)?;
    if let (Some(name), true) = (options.selection.method(), reports.is_empty()) {
        return Err(UsageError::NoSuchMethod(path, name.into()));
    }
    let mut mutants = (options.mutation == Mutation::On).then(Vec::new);
    if let Some(mutants) = &mut mutants {
        for part in &parts {
            let judged = mutants::judge(part, options);
            reports.extend(faults_that_block(&judged, part, options));
            mutants.extend(judged);
        }
    }
    let mut report = TestReport::new(&path, scope, reports);
    let fates = || mutants.iter().flatten().map(|mutant| &mutant.fate);
    report.counts.failed += fates().filter(|fate| fate.is_survivor()).count();
    // The test in the way may belong to another shard, or fail only now and then. That must not pass either.
    if report.counts.faults() == 0 {
        report.counts.failed = fates().filter(|&fate| *fate == Fate::Skipped).count();
    }
    Ok(TestReport { coverage, left_out, mutants, ..report })
}

/// The failures and errors in the files that the command does not cover, but whose tests had mutants skipped.
fn faults_that_block(mutants: &[Mutant], part: &Part, options: &Options) -> Vec<FileReport> {
    let mut blockers: Vec<_> = mutants.iter().filter_map(|mutant| mutant.blocker).collect();
    blockers.sort_unstable();
    blockers.dedup();
    blockers.retain(|file| !part.covered.contains(file));
    if blockers.is_empty() {
        return Vec::new();
    }
    let (selection, keep, caching, record) = (Selection::Unit, Keep::Notable, Caching::Off, Record::Nothing);
    let options = Options { selection, keep, caching, record, shard: None, progress: None, ..*options };
    let only_faults = |report: FileReport| {
        let Counts { failed, errors, .. } = report.counts;
        FileReport { counts: Counts { failed, errors, ..Counts::default() }, ..report }
    };
    let reports = unit_tests(&part.files, &blockers, &options).into_reports(&part.files);
    reports.into_iter().filter(|report| report.counts.faults() > 0).map(only_faults).collect()
}

/// The coverage is there if the options ask for a record.
pub type Results = (Vec<FileReport>, Option<Coverage>);

/// On the back end that the options ask for.
pub fn test_parts(parts: &[Part], options: &Options) -> Result<Results, UsageError> {
    native::run_tests(parts, options).unwrap_or_else(|| Ok(test_on_vm(parts, options)))
}

pub fn test_on_vm(parts: &[Part], options: &Options) -> Results {
    let findings: Vec<_> = parts.iter().map(|part| unit_tests(&part.files, &part.covered, options)).collect();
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

fn unit_tests(files: &Files, covered: &[FileId], options: &Options) -> Findings {
    let shares = workers::in_parallel(covered, options.jobs, |queue| {
        let (mut findings, mut logs) = (Findings::default(), LogLimit::default());
        in_batches(files, queue.share().take_while(|_| !options.is_cancelled()), |arena, batch| {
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
        let mut session = Session::new(files, arena, options, Pass::Slow(StandardInput::Inherited));
        batch.for_each(|&file| session.test_file(file));
        findings.absorb(session.finish());
    });
    findings
}
