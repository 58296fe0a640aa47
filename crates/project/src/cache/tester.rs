//! One thread's work on files whose earlier results may be reused.

use std::mem::take;

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Origin, Sources};
use strict_workspace::Files;

use super::inputs::{Dependencies, FileInputs, ResultTable, SourceInputs};
use super::passes::{FileRun, PassCache};
use super::record::{FileRecord, Head, Program};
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
#[derive(Default)]
pub struct Tested {
    pub findings: Findings,
    pub record: Option<FileRecord>,
    /// Absent if they are too many to list.
    pub dependencies: Option<Dependencies>,
}

impl<'a> Tester<'a> {
    /// For a run of about `file_count` files, which is `usize::MAX` for those that a program uses.
    pub fn new(files: &'a Files, arena: &'a Bump, options: &'a Options<'a>, file_count: usize) -> Self {
        let session = Session::with_cache(files, arena, options, PassCache::new(files, options));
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

    fn cache(&mut self) -> &mut PassCache<'a> {
        self.session.cache.as_mut().expect("a tester that keeps records has a cache")
    }

    /// Tests the file with the help of its cache on disk, if the options allow that.
    pub fn test_file(&mut self, file: FileId) -> Tested {
        if self.session.cache.is_none() {
            self.session.test_file(file);
            return Tested { findings: take(&mut self.session.findings), ..Tested::default() };
        }
        if self.options.caching == Caching::Off {
            return self.test(file, None, Reuse::NotTried);
        }
        let record = store::load(self.files.file_system(), &store::path_for(self.files, file));
        let whole = record.as_ref().map_err(Miss::clone).and_then(|record| self.reuse_whole(file, record));
        match whole {
            Ok(tested) => Tested { record: record.ok(), ..tested },
            Err(miss) => self.test(file, record.as_ref().ok(), Reuse::Missed(miss)),
        }
    }

    /// Checks that every input of the record is unchanged.
    pub fn check(&mut self, file: FileId, record: &FileRecord) -> Result<Option<Dependencies>, Miss> {
        record.inputs().check(file, &mut self.cache().tracker)
    }

    fn reuse_whole(&mut self, file: FileId, record: &FileRecord) -> Result<Tested, Miss> {
        let dependencies = self.check(file, record)?;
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
            entries: passes.into_iter().flat_map(|(_, pass)| pass.result.into_results()).map(Entry::Test).collect(),
            counts: Counts { passed, cached: passed, ..Counts::default() },
            reuse: Reuse::Whole,
            ..FileReport::default()
        };
        Ok(Tested { findings: Findings::of_report(report), record: None, dependencies })
    }

    /// Analyses the file, runs the tests that `earlier` does not vouch for, and saves the cache if nothing failed.
    pub fn test(&mut self, file: FileId, earlier: Option<&FileRecord>, reuse: Reuse) -> Tested {
        let mut passes = earlier.and_then(|record| record.passes().ok()).unwrap_or_default();
        if earlier.is_some_and(|record| record.inputs().has_moved(self.files, file)) {
            passes.retain(|(_, pass)| pass.reads.is_empty());
        }
        self.cache().earlier = ResultTable(passes.into_iter().collect());
        self.session.runner.program().start_work();
        self.session.test_file(file);
        let mut findings = take(&mut self.session.findings);
        let is_partial = !self.wants_all_unit_tests() || self.options.is_cancelled();
        let run = self.cache().finish_file();
        let (record, dependencies) = (!is_partial).then(|| self.record(file, &findings, run)).unzip();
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
        Tested { findings, record, dependencies: dependencies.flatten() }
    }

    fn record(&mut self, file: FileId, findings: &Findings, run: FileRun) -> (FileRecord, Option<Dependencies>) {
        let (files, program) = (self.files, self.session.runner.program());
        let entry = program.entry(file).filter(|&entry| program.is_sound(entry));
        let most_listed = if entry.is_some() { usize::MAX } else { self.most_listed };
        let (mut sources, mut dependencies) = SourceInputs::new(files, file, program.inputs_of_work(), most_listed);
        let program = entry.and(dependencies.as_ref()).map_or(Program::None, |used| self.program(&used.files));
        if program == Program::LeftOut && dependencies.take_if(|used| used.files.len() > self.most_listed).is_some() {
            sources = SourceInputs::of_project(files, file);
        }
        let (options, folder) = (self.cache().tracker.options, files.folder_from_root(file).into());
        let inputs = FileInputs { options, sources, reads: run.reads, folder, is_repeatable: !run.any_unrepeatable };
        let counts = findings.reports.first().map_or(Counts::default(), |report| report.counts);
        let has_slow_tests = counts.skipped > 0 || !findings.with_slow_tests.is_empty();
        let head = Head { inputs, passed: counts.passed as u32, has_slow_tests, program };
        (FileRecord::new(head, &run.passes), dependencies)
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
}
