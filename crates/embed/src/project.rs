//! A project's sources, checked, and its tests.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use strict_project::{Detail, Entry, Grants, Status, TestResult, UsageError, hosted};
use strict_runtime::TraceLine;
use strict_workspace::{Part, default_file_system};

use crate::{Error, Instance};

/// Sources that compile. They never change, a clone shares them, and any thread may use them.
#[derive(Clone)]
pub struct Project(Arc<Part>);

/// What became of a project's tests. Each row of a table counts as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestResults {
    /// How many passed.
    pub passed: usize,
    /// How many belong to `slow` methods, and so did not run.
    pub skipped: usize,
    /// By file and line.
    pub failed: Vec<FailedTest>,
}

/// A test that did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedTest {
    /// From the project's root.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// The line as it is written.
    pub expression: String,
    /// The `Code` of the left side, or of the error that ended the test.
    pub got: String,
    /// The names and the `Code` of the values in a table's row, or in the case that falsifies a property.
    pub values: Vec<(String, String)>,
    /// Where that error went, innermost first.
    pub trace: Vec<TraceLine>,
}

impl Project {
    /// Reads the `.strict` files in the folder and below it, except in hidden and git-ignored folders.
    pub fn from_folder(folder: impl AsRef<Path>) -> Result<Project, Error> {
        Project::checked(Part::copy_of_folder(default_file_system(), folder.as_ref()).map_err(UsageError::from)?)
    }

    /// Takes each file as its path, such as `Shapes/Circle.strict`, and its text or bytes.
    pub fn from_memory(
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) -> Result<Project, Error> {
        let files = Vec::from_iter(files);
        let sources = files.iter().map(|(path, bytes)| (path.as_ref(), bytes.as_ref()));
        Project::checked(Part::in_memory(sources).map_err(UsageError::from)?)
    }

    fn checked(project: Part) -> Result<Project, Error> {
        let report = hosted::compile_errors(&project);
        if report.counts.errors == 0 { Ok(Project(project.into())) } else { Err(Error::of_report(report)) }
    }

    /// Runs all tests but the `slow` ones, each within a test's budget. Whatever is granted, they change nothing.
    pub fn test(&self, grants: &Grants) -> TestResults {
        let (report, mut failed) = (hosted::test(&self.0, grants), Vec::new());
        for file in report.files {
            failed.extend(file.entries.into_iter().filter_map(|entry| match entry {
                Entry::Test(result) => FailedTest::new(&file.path, result),
                Entry::Diagnostic(_) => None,
            }));
        }
        TestResults { passed: report.counts.passed, skipped: report.counts.skipped, failed }
    }

    /// With the default limits, and nothing granted.
    pub fn instance(&self) -> Instance {
        Instance::new(self.0.clone())
    }
}

impl FailedTest {
    fn new(path: &str, TestResult { line, expression, status, detail, .. }: TestResult) -> Option<FailedTest> {
        let Status::Failed(failure) = status else { return None };
        let values = detail.and_then(|detail| match *detail {
            Detail::Row { values, .. } => Some(values),
            Detail::Cases { counterexample, .. } => counterexample.map(|case| case.values),
        });
        let values = values.into_iter().flatten().map(|value| (value.name, value.code)).collect();
        Some(FailedTest { path: path.into(), line, expression, got: failure.got, values, trace: failure.trace })
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_set().entries(self.0.covered.iter().map(|&file| self.0.files.shown(file))).finish()
    }
}

impl fmt::Display for FailedTest {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}: failed: {}", self.path, self.line, self.expression)?;
        self.values.iter().try_for_each(|(name, code)| write!(out, "\n  {name} = {code}"))?;
        write!(out, "\n  got: {}", self.got)?;
        self.trace.iter().try_for_each(|line| write!(out, "\n    {line}"))
    }
}

/// The failures, and then the counts.
impl fmt::Display for TestResults {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.failed.iter().try_for_each(|failed| writeln!(out, "{failed}"))?;
        write!(out, "{} passed, {} failed, {} skipped", self.passed, self.failed.len(), self.skipped)
    }
}
