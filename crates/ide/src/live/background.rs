//! What an editor finds out about an open file when typing pauses: line values, mutants and duplicates.
//!
//! `users` are the files whose tests may reach the file. Once `cancelled` is set, an answer is incomplete.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use strict_analysis::sources::{FileId, Origin};
use strict_driver::Runner;
use strict_project::access::sandbox;
use strict_project::commands::suite;
use strict_project::{Mutant, Options, Record, UsageError, mutants};
use strict_rules::{Project, Replacement};
use strict_suggest::Replacements;
use strict_syntax::Rule;
use strict_testing::{Coverage, CoveringTest, FileCoverage, LineCoverage};
use strict_workspace::{Files, Part, SourcePath};

use super::reaching::slow_reach;
use super::{FileResult, Remark, Workspace};

/// What the lines of one file did.
#[derive(Clone, Debug, Default)]
pub struct FileLines {
    /// Every line of code, in order.
    pub lines: Vec<LineCoverage>,
    tests: Arc<[CoveringTest]>,
    /// The methods and constants that slow tests can reach.
    slow: Vec<RangeInclusive<u32>>,
}

impl FileLines {
    pub fn line(&self, number: u32) -> Option<&LineCoverage> {
        self.lines.binary_search_by_key(&number, |line| line.line).ok().map(|position| &self.lines[position])
    }

    /// Whether only a slow test may run the line. Those are not recorded, so nothing is known about it.
    pub fn is_left_to_slow_tests(&self, line: &LineCoverage) -> bool {
        !line.has_run() && self.slow.iter().any(|lines| lines.contains(&line.line))
    }

    pub fn tests_of<'l>(&'l self, line: &'l LineCoverage) -> impl Iterator<Item = &'l CoveringTest> + Clone {
        line.tests.iter().map(|test| &self.tests[test.0 as usize])
    }
}

impl Workspace {
    /// One thread, so that the others are free for the next keystroke.
    fn in_background<'a>(&self, cancelled: &'a AtomicBool) -> Options<'a> {
        Options { cancelled: Some(cancelled), ..self.options(Some(NonZeroUsize::MIN)) }
    }

    pub fn lines(&self, path: &Path, users: &[PathBuf], cancelled: &AtomicBool) -> Result<FileLines, UsageError> {
        let (files, file) = self.open(path)?;
        let (shown, covered) = (files.shown(file).to_owned(), with_users(&files, file, users));
        let options = Options { record: Record::Lines, recorded_file: Some(file), ..self.in_background(cancelled) };
        let parts = [Part { files, covered }];
        let (_, coverage) = suite::test_on_vm(&parts, &options);
        if options.is_cancelled() {
            return Ok(FileLines::default());
        }
        let mut all = by_file(coverage.unwrap_or_default(), &parts[0], &shown, path).into_iter();
        Ok(all.find(|(other, _)| other == path).map(|(_, lines)| lines).unwrap_or_default())
    }

    /// Runs the file's unit tests as native code, and gives the lines of each file that they use, with times.
    pub fn timed_lines(&self, path: &Path, cancelled: &AtomicBool) -> Result<Vec<(PathBuf, FileLines)>, UsageError> {
        let (files, file) = self.open(path)?;
        let (shown, options) = (
            files.shown(file).to_owned(),
            Options { record: Record::Times, cancelled: Some(cancelled), ..self.options(None) },
        );
        let parts = [Part { files, covered: vec![file] }];
        let (_, coverage) = suite::test_parts(&parts, &options)?;
        Ok(by_file(coverage.unwrap_or_default(), &parts[0], &shown, path))
    }

    /// The mutants of the file that no test notices.
    pub fn survivors(&self, path: &Path, users: &[PathBuf], cancelled: &AtomicBool) -> Result<Vec<Mutant>, UsageError> {
        let (files, file) = self.open(path)?;
        let tested = with_users(&files, file, users);
        let mut all = mutants::judge_by(&Part { files, covered: vec![file] }, &tested, &self.in_background(cancelled));
        all.retain(|mutant| mutant.fate.is_survivor());
        Ok(all)
    }

    /// The issues of `MethodAlreadyExists`, which runs code, each with the fix that puts the call in.
    pub fn duplicates(
        &self,
        path: &Path,
        result: &FileResult,
        cancelled: &AtomicBool,
    ) -> Result<Vec<Remark>, UsageError> {
        let ((files, file), arena) = (self.open(path)?, Bump::new());
        if files.origin(file) != Origin::Project {
            return Ok(Vec::new());
        }
        let sandbox = || sandbox::for_file(&files, file);
        let (mut runner, mut finder) = (Runner::for_tests(&files, &arena, sandbox()), Replacements::default());
        runner.stop_when(Some(cancelled));
        runner.program().record_index();
        let (_, index) = runner.program().index_file(file);
        let find =
            |method| Some(Replacement { method, call: finder.find(&mut runner, &files, &sandbox, file, method)? });
        let found: Vec<_> = (0..index.methods.len() as u32).filter_map(find).collect();
        let issues = strict_rules::check(runner.program(), &index, &Project::new(Vec::new), &found);
        let issues = issues.into_iter().filter(|issue| issue.rule == Rule::MethodAlreadyExists);
        let with_fix = |(issue, Replacement { method, call }): (_, &Replacement)| {
            let fix = result.replace_code(*method as usize, call, format!("Use `{call}`"));
            Remark { fix, ..Remark::from(issue) }
        };
        Ok(issues.zip(&found).map(with_fix).collect())
    }
}

pub(super) fn with_users(files: &Files, file: FileId, users: &[PathBuf]) -> Vec<FileId> {
    let found = users.iter().filter(|user| user.has_root()).filter_map(|user| files.find(&SourcePath::of_real(user)?));
    let mut all: Vec<_> = found.chain([file]).collect();
    // The recorder needs the tests in the order of a whole run.
    all.sort_by_key(|&file| (Path::new(files.shown(file)).parent(), files.name(file)));
    all.dedup();
    all
}

/// The file that was tested as `shown` goes by `path` again.
fn by_file(mut coverage: Coverage, part: &Part, shown: &str, path: &Path) -> Vec<(PathBuf, FileLines)> {
    coverage
        .tests
        .iter_mut()
        .filter(|test| test.path == shown)
        .for_each(|test| test.path = path.to_string_lossy().into());
    let (tests, files): (Arc<[_]>, _) = (coverage.tests.into(), coverage.files);
    let reached = slow_reach(&part.files, &part.covered);
    let describe = |file: FileCoverage| {
        let reached = reached.iter().filter(|reach| part.files.shown(reach.file) == file.path);
        let slow: FxHashSet<_> = reached.map(|reach| reach.lines.clone()).collect();
        let path = if file.path == shown { path.into() } else { file.path.into() };
        (path, FileLines { lines: file.lines, tests: tests.clone(), slow: slow.into_iter().collect() })
    };
    files.into_iter().map(describe).collect()
}
