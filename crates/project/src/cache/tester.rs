//! One thread's work on files whose earlier results may be reused.

use std::mem::take;
use std::ops::RangeInclusive;

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use strict_analysis::sources::{FileId, Origin, Sources};
use strict_analysis::tree::FunctionId;
use strict_workspace::{Digest, Files};

use super::inputs::{Cached, Dependencies, FileInputs, MethodInputs, ResultTable, SourceInputs};
use super::passes::{FileRun, PassCache, PassedTest, Passes};
use super::record::{FileRecord, Head, Program};
use super::{Caching, Miss, Reuse, program, store};
use crate::options::{Keep, Options};
use crate::report::{Counts, Entry, FileReport};
use crate::session::{Findings, Pass, Session};

/// The records of one run list about this many files in all, and each may list at least `LISTED_BY_EACH`.
const LISTED_IN_ALL: usize = 1 << 15;
const LISTED_BY_EACH: usize = 64;

/// The programs of a folder run may together be made of this many bytes of source, and some copies of the project.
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
    /// Whether results get their `methods`.
    pub tracks_methods: bool,
    pub session: Session<'a>,
}

/// The result of one file.
#[derive(Default)]
pub struct Tested {
    pub findings: Findings,
    pub record: Option<FileRecord>,
    /// Absent if they are too many to list.
    pub dependencies: Option<Dependencies>,
    /// Absent if the file can be tested only as a whole.
    pub methods: Option<MethodInputs>,
}

impl<'a> Tester<'a> {
    /// For a run of about `file_count` files, which is `usize::MAX` for those that a program uses.
    pub fn new(files: &'a Files, arena: &'a Bump, options: &'a Options<'a>, file_count: usize) -> Self {
        let session = Session::with_cache(files, arena, options, PassCache::new(files, options));
        let most_listed = (LISTED_IN_ALL / file_count.max(1)).max(LISTED_BY_EACH);
        Tester {
            files,
            options,
            most_listed,
            is_for_one_file: matches!(file_count, 1 | usize::MAX),
            tracks_methods: false,
            session,
        }
    }

    /// For a run that keeps nothing in memory, and so need not track anything unless it has caches.
    pub fn for_one_run(files: &'a Files, arena: &'a Bump, options: &'a Options<'a>, file_count: usize) -> Self {
        match options.caching {
            Caching::Off => {
                let session = Session::new(files, arena, options, Pass::Unit);
                Tester { files, options, most_listed: 0, is_for_one_file: false, tracks_methods: false, session }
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

    /// Whether the caches alone show that the unit tests of the file, and of all that it uses, still pass.
    pub(crate) fn have_used_files_passed(&mut self, first: FileId) -> bool {
        if self.options.caching == Caching::Off {
            return false;
        }
        let (files, mut pending, mut known) = (self.files, vec![first], FxHashSet::from_iter([first]));
        while let Some(file) = pending.pop() {
            let record = store::load(files.file_system(), &store::path_for(files, file));
            let Ok(Some(used)) = record.and_then(|record| self.check(file, &record)) else { return false };
            pending
                .extend(used.files.into_iter().filter(|&it| files.origin(it) == Origin::Project && known.insert(it)));
        }
        true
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
        Ok(Tested { findings: Findings::of_report(report), dependencies, ..Tested::default() })
    }

    /// Analyses the file, runs the tests that `earlier` does not vouch for, and saves the cache if nothing failed.
    pub fn test(&mut self, file: FileId, earlier: Option<&FileRecord>, reuse: Reuse) -> Tested {
        let mut passes = earlier.and_then(|record| record.passes().ok()).unwrap_or_default();
        if earlier.is_some_and(|record| record.inputs().has_moved(self.files, file)) {
            passes.retain(|(_, pass)| pass.reads.is_empty());
        }
        self.cache().earlier = ResultTable(passes.into_iter().collect());
        self.session.runner.program().start_work();
        let checked = self.session.test_methods(file, |_| true);
        let mut findings = take(&mut self.session.findings);
        let is_partial = !self.wants_all_unit_tests() || self.options.is_cancelled();
        let run = self.cache().finish_file();
        let has_passed = findings.compiles() && findings.reports.iter().all(|report| report.counts.failed == 0);
        let is_written = has_passed && self.options.caching == Caching::ReadAndWrite;
        let (record, dependencies) =
            (!is_partial).then(|| self.record(file, &findings, run, earlier, is_written)).unzip();
        if let Some(record) = &record
            && is_written
            && earlier != Some(record)
        {
            store::save_record(self.files.file_system(), &store::path_for(self.files, file), record, earlier);
        }
        if let Some(report) = findings.reports.first_mut() {
            report.reuse = reuse;
            if self.options.keep != Keep::All {
                *report = report.keeping(self.options.keep);
            }
        }
        let dependencies = dependencies.flatten();
        let methods = match &dependencies {
            Some(used) if self.tracks_methods && checked.problems.is_empty() => match used.files[..] {
                [_] => Some(MethodInputs::default()),
                _ => {
                    MethodInputs::new(self.session.runner.program(), (self.files, file), |_| true, &checked.tests, drop)
                }
            },
            _ => None,
        };
        Tested { findings, record, dependencies, methods }
    }

    /// Tests some methods again, where nothing but bodies in other files has changed since `earlier`, and only these
    /// methods read those. The findings are theirs alone. The record is the whole file's, also vouches for `more`, and
    /// is never to be written. Gives nothing if the whole file has to be tested after all.
    pub fn test_methods(
        &mut self,
        file: FileId,
        methods: &[u32],
        lines: &[RangeInclusive<u32>],
        (earlier, more): (&FileRecord, Option<&SourceInputs>),
    ) -> Option<Tested> {
        let (files, sources) = (self.files, &earlier.inputs().sources);
        let mut inputs = FxHashSet::from_iter(sources.inputs(files, file)?);
        if let Some(more) = more.filter(|&more| more != sources) {
            inputs.extend(more.inputs(files, file)?);
        }
        let is_rerun =
            |(_, pass): &(_, Cached<PassedTest>)| lines.iter().any(|lines| lines.contains(&pass.result.line));
        let (rerun, mut passes): (Passes, _) = earlier.passes().ok()?.into_iter().partition(is_rerun);
        self.cache().earlier = ResultTable(rerun.into_iter().collect());
        self.session.runner.program().start_work();
        let is_chosen = |method| methods.contains(&method);
        let checked = self.session.test_methods(file, is_chosen);
        let (findings, run) = (take(&mut self.session.findings), self.cache().finish_file());
        let program = self.session.runner.program();
        for input in program.inputs_of_work() {
            inputs.insert(input);
        }
        let methods =
            MethodInputs::new(program, (files, file), is_chosen, &checked.tests, |input| _ = inputs.insert(input));
        if methods.is_none() || !checked.problems.is_empty() || self.options.is_cancelled() {
            self.session.runner.program().give_problems_again();
            return None;
        }
        let (sources, dependencies) = SourceInputs::new(files, file, inputs.into_iter(), self.most_listed);
        let FileInputs { options, ref folder, .. } = *earlier.inputs();
        let (folder, is_repeatable) = (folder.clone(), !run.any_unrepeatable);
        let inputs = FileInputs { options, sources, reads: run.reads, folder, is_repeatable };
        passes.extend(run.passes);
        let record = FileRecord::new(Head { inputs, ..earlier.head }, &passes, Vec::new());
        Some(Tested {
            findings,
            record: Some(record),
            methods: methods.filter(|_| dependencies.is_some()),
            dependencies,
        })
    }

    fn record(
        &mut self,
        file: FileId,
        findings: &Findings,
        run: FileRun,
        earlier: Option<&FileRecord>,
        is_written: bool,
    ) -> (FileRecord, Option<Dependencies>) {
        let (files, program) = (self.files, self.session.runner.program());
        let entry = program.entry(file).filter(|&entry| program.is_sound(entry));
        let most_listed = if entry.is_some() { usize::MAX } else { self.most_listed };
        let (mut sources, mut dependencies) = SourceInputs::new(files, file, program.inputs_of_work(), most_listed);
        let is_of_project = |used: &&Dependencies| used.files.iter().all(|&file| files.origin(file) == Origin::Project);
        let with_same_code = earlier.filter(|earlier| !earlier.code.is_empty() && earlier.inputs().sources == sources);
        let (program, code) = match (entry.zip(dependencies.as_ref().filter(is_of_project)), with_same_code) {
            (None, _) => (Program::None, Vec::new()),
            // Functions are numbered as they are met, so new code could differ, and would cost the images.
            (Some(_), Some(earlier)) => (earlier.head.program, earlier.code.clone()),
            (Some((entry, used)), None) if is_written && self.has_room_for(&used.files) => self.compile(file, entry),
            (Some(_), None) => (Program::LeftOut, Vec::new()),
        };
        if program == Program::LeftOut && dependencies.take_if(|used| used.files.len() > self.most_listed).is_some() {
            sources = SourceInputs::of_project(files, file);
        }
        let (options, folder) = (self.cache().tracker.options, files.folder_from_root(file).into());
        let inputs = FileInputs { options, sources, reads: run.reads, folder, is_repeatable: !run.any_unrepeatable };
        let counts = findings.reports.first().map_or(Counts::default(), |report| report.counts);
        let has_slow_tests = counts.skipped > 0 || !findings.with_slow_tests.is_empty();
        let head = Head { inputs, passed: counts.passed as u32, has_slow_tests, program };
        (FileRecord::new(head, &run.passes, code), dependencies)
    }

    fn compile(&mut self, file: FileId, entry: FunctionId) -> (Program, Vec<u8>) {
        self.session.runner.load(entry).expect("the entry is sound");
        let code = program::encode(&mut self.session.runner, entry, self.files, file);
        (Program::Code(Digest::of_bytes(&code)), code)
    }

    /// Many programs that share large types would each hold a copy, so in a folder run they divide the room.
    fn has_room_for(&self, sources: &[FileId]) -> bool {
        let bytes: usize = sources.iter().map(|&file| self.files.source(file).text.len()).sum();
        let share = || {
            let size = self.files.project_size();
            (PROGRAM_BYTES_IN_ALL + COPIES_OF_PROJECT * size.bytes) / size.programs.max(1)
        };
        self.is_for_one_file || bytes <= PROGRAM_BYTES_OF_EACH || bytes <= share()
    }

    fn wants_all_unit_tests(&self) -> bool {
        self.options.shard.is_none() && self.options.selection.method().is_none()
    }
}
