//! One thread's work on files whose earlier results may be reused.

use std::mem::take;

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Origin, Sources};
use strict_workspace::{Digest, Files};

use super::basis::{Basis, Body};
use super::ledger::{Ledger, Page};
use super::record::{self, Head, Program, Record};
use super::{Caching, Miss, Reuse, store};
use crate::options::{Keep, Options};
use crate::report::{Counts, Entry, FileReport};
use crate::session::{Findings, Pass, Session};

/// The records of one run list about this many files in all, and each may list at least `LISTED_BY_EACH`.
const LISTED_IN_ALL: usize = 1 << 15;
const LISTED_BY_EACH: usize = 64;

/// The programs of a folder run may together take this many bytes in their caches, and some copies of the project.
const PROGRAM_BYTES_IN_ALL: usize = 8 << 20;
const COPIES_OF_PROJECT: usize = 4;
/// A program this small always has room.
const PROGRAM_BYTES_OF_EACH: usize = 4 << 10;

pub struct Tester<'a> {
    files: &'a Files,
    options: &'a Options<'a>,
    pub most_listed: usize,
    /// It tests one file, or what one program uses.
    is_for_one_file: bool,
    pub session: Session<'a>,
}

/// The result of one file.
pub struct Tested {
    pub findings: Findings,
    pub record: Option<Record>,
    /// The files on disk that it rests on, unless they are too many to list.
    pub sources: Option<Vec<FileId>>,
    /// The bodies of other files that it rests on, if it was analysed and has `sources`.
    pub bodies: Option<Vec<Body>>,
}

impl<'a> Tester<'a> {
    /// For a run of about `file_count` files, which is `usize::MAX` for those that a program uses.
    pub fn new(files: &'a Files, arena: &'a Bump, options: &'a Options<'a>, file_count: usize) -> Self {
        let session = Session::with_ledger(files, arena, options, Ledger::new(files, options.sampling));
        let most_listed = (LISTED_IN_ALL / file_count.max(1)).max(LISTED_BY_EACH);
        Tester { files, options, most_listed, is_for_one_file: matches!(file_count, 1 | usize::MAX), session }
    }

    /// For a run that keeps nothing in memory, and so need not track anything unless it has caches.
    pub fn for_one_run(files: &'a Files, arena: &'a Bump, options: &'a Options<'a>, file_count: usize) -> Self {
        match options.caching {
            Caching::Off => {
                let session = Session::new(files, arena, options, Pass::Unit);
                Tester { files, options, most_listed: 0, is_for_one_file: false, session }
            }
            Caching::Read | Caching::ReadAndWrite => Tester::new(files, arena, options, file_count),
        }
    }

    fn ledger(&mut self) -> &mut Ledger<'a> {
        self.session.ledger.as_mut().expect("a tester's session has a ledger")
    }

    /// Tests the file with the help of its cache on disk, if the options allow that.
    pub fn test_file(&mut self, file: FileId) -> Tested {
        if self.session.ledger.is_none() {
            self.session.test_file(file);
            return Tested { findings: take(&mut self.session.findings), record: None, sources: None, bodies: None };
        }
        if self.options.caching == Caching::Off {
            return self.test(file, None, Reuse::NotTried);
        }
        let record = store::load(self.files.file_system(), &store::path_for(self.files, file));
        let whole = record.as_ref().map_err(Miss::clone).and_then(|record| self.reuse_whole(file, record));
        match whole {
            Ok((report, sources)) => {
                Tested { findings: Findings::of_report(report), record: record.ok(), sources, bodies: None }
            }
            Err(miss) => self.test(file, record.as_ref().ok(), Reuse::Missed(miss)),
        }
    }

    /// Checks that every input of the record is unchanged, and gives the files that it lists.
    pub fn confirm(&mut self, file: FileId, Record { head, .. }: &Record) -> Result<Option<Vec<FileId>>, Miss> {
        if head.options != self.options_digest() {
            return Err(Miss::OtherOptions);
        }
        let sources = head.basis.confirm(self.files, file)?;
        if self.has_moved(file, head) {
            return Err(Miss::Moved);
        }
        self.ledger().rereader.confirm(&head.reads)?;
        if head.is_repeatable { Ok(sources) } else { Err(Miss::NotRepeatable) }
    }

    /// Whether its tests would now try other paths beside the file than the record has.
    fn has_moved(&self, file: FileId, head: &Head) -> bool {
        !head.reads.is_empty() && head.folder != self.files.folder_from_root(file)
    }

    fn reuse_whole(&mut self, file: FileId, record: &Record) -> Result<(FileReport, Option<Vec<FileId>>), Miss> {
        let sources = self.confirm(file, record)?;
        if !self.wants_all_unit_tests() {
            return Err(Miss::SomeTestsOnly);
        }
        if record.head.has_slow_tests {
            return Err(Miss::SlowTests);
        }
        if record.head.program == Program::LeftOut && self.is_for_one_file {
            return Err(Miss::ProgramLeftOut);
        }
        let passes = if self.options.keep == Keep::All { record.passes()? } else { Vec::new() };
        let passed = record.head.passed as usize;
        if let Some(progress) = self.options.progress {
            progress.reuse_file(passed);
        }
        let report = FileReport {
            path: self.files.source(file).path.into(),
            entries: passes.into_iter().flat_map(record::Pass::into_results).map(Entry::Test).collect(),
            counts: Counts { passed, cached: passed, ..Counts::default() },
            reuse: Reuse::Whole,
            ..FileReport::default()
        };
        Ok((report, sources))
    }

    /// Analyses the file, runs the tests that `earlier` does not vouch for, and saves the cache if nothing failed.
    pub fn test(&mut self, file: FileId, earlier: Option<&Record>, reuse: Reuse) -> Tested {
        let mut passes = earlier.and_then(|record| record.passes().ok()).unwrap_or_default();
        if earlier.is_some_and(|record| self.has_moved(file, &record.head)) {
            passes.retain(|pass| pass.reads.is_empty());
        }
        self.ledger().page = Page::after(passes);
        self.session.runner.program().start_work();
        self.session.test_file(file);
        let mut findings = take(&mut self.session.findings);
        let is_partial = !self.wants_all_unit_tests() || self.options.is_cancelled();
        let mut bodies = Vec::new();
        let (record, sources) = if is_partial { (None, None) } else { self.record(file, &findings, &mut bodies) };
        let has_passed = findings.compiles() && findings.reports.iter().all(|report| report.counts.failed == 0);
        if let Some(record) = &record
            && has_passed
            && self.options.caching == Caching::ReadAndWrite
            && earlier != Some(record)
        {
            store::save(self.files.file_system(), &store::path_for(self.files, file), &record.encode());
        }
        if let Some(report) = findings.reports.first_mut() {
            report.reuse = reuse;
            if self.options.keep != Keep::All {
                *report = report.keeping(self.options.keep);
            }
        }
        Tested { findings, record, bodies: sources.is_some().then_some(bodies), sources }
    }

    fn record(
        &mut self,
        file: FileId,
        findings: &Findings,
        bodies: &mut Vec<Body>,
    ) -> (Option<Record>, Option<Vec<FileId>>) {
        let (files, program) = (self.files, self.session.runner.program());
        let entry = program.entry(file).filter(|&entry| program.is_sound(entry));
        let most_listed = if entry.is_some() { usize::MAX } else { self.most_listed };
        let (mut basis, mut sources) = Basis::new(files, file, program.inputs_of_work(), most_listed, bodies);
        let program = entry.and(sources.as_deref()).map_or(Program::None, |sources| self.program(sources));
        if program == Program::LeftOut && sources.take_if(|sources| sources.len() > self.most_listed).is_some() {
            basis = Basis::of_project(files, file);
        }
        let Page { passes, mut reads, any_unrepeatable, .. } = take(&mut self.ledger().page);
        reads.sort_unstable();
        reads.dedup();
        let counts = findings.reports.first().map_or(Counts::default(), |report| report.counts);
        let head = Head {
            options: self.options_digest(),
            basis,
            reads,
            folder: files.folder_from_root(file).into(),
            passed: counts.passed as u32,
            is_repeatable: !any_unrepeatable,
            has_slow_tests: counts.skipped > 0 || !findings.with_slow_tests.is_empty(),
            program,
        };
        (Some(Record::new(head, &passes)), sources)
    }

    /// Many programs that share large types would each hold a copy, so in a folder run they divide the room.
    fn program(&self, sources: &[FileId]) -> Program {
        if sources.iter().any(|&file| self.files.origin(file) != Origin::Project) {
            return Program::None;
        }
        let texts = sources.iter().map(|&file| self.files.source(file).text);
        let bytes: usize = texts.clone().map(str::len).sum();
        let share = || {
            let size = self.files.project_size();
            (PROGRAM_BYTES_IN_ALL + COPIES_OF_PROJECT * size.bytes) / size.programs.max(1)
        };
        let is_written = self.options.caching == Caching::ReadAndWrite;
        if self.is_for_one_file || bytes <= PROGRAM_BYTES_OF_EACH || (is_written && bytes <= share()) {
            Program::Texts(texts.map(String::from).collect())
        } else {
            Program::LeftOut
        }
    }

    fn wants_all_unit_tests(&self) -> bool {
        self.options.shard.is_none() && self.options.selection.method().is_none()
    }

    fn options_digest(&self) -> Digest {
        Digest::of((self.options.untested as u8, self.options.sampling))
    }
}
