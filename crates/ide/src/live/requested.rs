//! Runs the tests that a user has chosen, afresh.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use strict_analysis::sources::FileId;
use strict_project::session::batches::in_batches;
use strict_project::session::{Pass, Session};
use strict_project::{Entry, Options, TestResult, UsageError};
use strict_workspace::file_system::StandardInput;
use strict_workspace::{Files, SourcePath, workers};

use super::Workspace;

/// For each file, the first lines of its chosen tests, in order.
pub type Chosen = BTreeMap<PathBuf, Vec<u32>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlowTests {
    Skipped,
    /// They may do anything, but find standard input empty.
    Run,
}

type Task<'c> = (&'c PathBuf, FileId, &'c [u32]);

impl Workspace {
    /// The results of the tests that ran, by file. Once `cancelled` is set, they are not to be trusted.
    pub fn run_tests(
        &self,
        chosen: &Chosen,
        slow: SlowTests,
        cancelled: &AtomicBool,
    ) -> Result<BTreeMap<PathBuf, Vec<TestResult>>, UsageError> {
        let options = &Options { cancelled: Some(cancelled), ..self.options(None) };
        let projects = self.projects(chosen)?;
        let mut ran = Vec::new();
        for (files, tasks) in &projects {
            ran.extend(workers::in_parallel(tasks, None, |queue| run(files, queue.share(), options, Pass::Unit)));
        }
        if slow == SlowTests::Run {
            ran.extend(
                projects
                    .iter()
                    .map(|(files, tasks)| run(files, tasks.iter(), options, Pass::Slow(StandardInput::Empty))),
            );
        }
        let mut results = BTreeMap::<_, Vec<_>>::new();
        ran.into_iter().flatten().for_each(|(path, tests)| results.entry(path).or_default().extend(tests));
        Ok(results)
    }

    /// The files of one folder share their sources.
    fn projects<'c>(&self, chosen: &'c Chosen) -> Result<Vec<(Files, Vec<Task<'c>>)>, UsageError> {
        let mut projects = BTreeMap::<&Path, (Files, Vec<Task>)>::new();
        for (path, lines) in chosen {
            let source = SourcePath::of_real(path).filter(|source| source.has_folder(&self.fs));
            let folder = path.parent().filter(|_| source.is_some()).unwrap_or(path);
            match projects.get_mut(folder) {
                Some((files, tasks)) => {
                    tasks.extend(source.and_then(|source| files.find(&source)).map(|file| (path, file, &lines[..])))
                }
                None => {
                    let (files, file) = self.open(path)?;
                    projects.insert(folder, (files, vec![(path, file, lines)]));
                }
            }
        }
        Ok(projects.into_values().collect())
    }
}

fn run<'c>(
    files: &Files,
    tasks: impl Iterator<Item = &'c Task<'c>>,
    options: &Options,
    pass: Pass,
) -> Vec<(PathBuf, Vec<TestResult>)> {
    let mut results = Vec::new();
    in_batches(files, tasks, |arena, batch| {
        let mut session = Session::new(files, arena, options, pass);

        for &(path, file, lines) in batch {
            let report = session.run_chosen(file, |test| lines.binary_search(&test.line).is_ok());
            results.push((path.clone(), report.entries.into_iter().filter_map(Entry::into_test).collect()));
        }
    });
    results
}
