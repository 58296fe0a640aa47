//! All that an editor shows of one file after its tests have run. Lines count from 1.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use strict_analysis::sources::{FileId, Sources};
use strict_project::report::problems::Remark;
use strict_project::{Counts, TestResult};
use strict_syntax::{LineIndex, Span};
use strict_workspace::Files;

#[derive(Clone, Debug)]
pub struct FileResult {
    /// For a document that is no file, the path that it was tested under.
    pub path: PathBuf,
    /// What was tested, without a byte order mark. All spans count in it.
    pub text: Arc<str>,
    /// All methods of the outline, in order.
    pub methods: Vec<MethodResult>,
    pub remarks: Vec<Remark>,
    /// The toolchain itself failed on this file.
    pub has_crashed: bool,
    pub(crate) has_byte_order_mark: bool,
    /// Absent if they are too many to list.
    pub(crate) sources: Option<Vec<PathBuf>>,
}

#[derive(Clone, Debug)]
pub struct MethodResult {
    /// As reports show it, such as `Squared`, `+` or `to Text`.
    pub name: String,
    pub name_span: Span,
    /// From the header on.
    pub lines: RangeInclusive<u32>,
    pub is_slow: bool,
    /// Whether the header declares one.
    pub has_result: bool,
    pub body: MethodBody,
    /// The first line of each statement above the code.
    pub test_starts: Vec<u32>,
    /// Those of them that run together: the steps, and the claims that follow them.
    pub steps: Vec<u32>,
    pub tests: Vec<TestResult>,
}

#[derive(Clone, Debug)]
pub enum MethodBody {
    /// A header alone, or a broken one.
    None,
    /// `Name = value`, with the name of the value's type if that is known.
    Expression { value: Span, result: Option<String> },
    /// `start` is before the first line's indentation. `code` follows the tests, and is empty if there is none yet.
    Block { start: u32, code: Span },
}

impl FileResult {
    pub(crate) fn empty(files: &Files, file: FileId) -> FileResult {
        let source = files.source(file);
        FileResult {
            path: source.path.into(),
            text: source.text.into(),
            methods: Vec::new(),
            remarks: Vec::new(),
            has_crashed: false,
            has_byte_order_mark: files.has_byte_order_mark(file),
            sources: None,
        }
    }

    pub fn tests(&self) -> impl Iterator<Item = &TestResult> {
        self.methods.iter().flat_map(|method| &method.tests)
    }

    /// Issues of style are not counted.
    pub fn counts(&self) -> Counts {
        let errors = self.remarks.iter().filter(|remark| !remark.rule.is_style()).count();
        let mut counts = Counts { errors: errors + usize::from(self.has_crashed), ..Counts::default() };
        self.tests().for_each(|test| counts.count(&test.status));
        counts
    }

    /// Whether its tests may reach code of the other file.
    pub fn depends_on(&self, other: &Path) -> bool {
        self.sources.as_ref().is_none_or(|sources| sources.iter().any(|path| super::is_same_path(path, other)))
    }

    /// The position of the method that holds the line.
    pub fn method_at(&self, line: u32) -> Option<usize> {
        let position = self.methods.partition_point(|method| *method.lines.start() <= line).checked_sub(1)?;
        self.methods[position].lines.contains(&line).then_some(position)
    }

    /// The line without the blanks around it.
    pub fn code_of_line(&self, line: u32) -> Span {
        self.code_in(LineIndex::new(&self.text).line(line).unwrap_or_default())
    }

    /// The first line of each statement above a method's code, without the blanks around it.
    pub(crate) fn test_lines(&self, method: usize) -> impl Iterator<Item = &str> {
        let (lines, starts) = (LineIndex::new(&self.text), self.methods[method].test_starts.iter());
        starts.filter_map(move |&start| Some(lines.line(start)?.text(&self.text).trim()))
    }

    /// The span without the blanks around it.
    pub fn code_in(&self, span: Span) -> Span {
        let written = span.text(&self.text).trim_end();
        let end = span.start + written.len() as u32;
        Span { start: end - written.trim_start().len() as u32, end }
    }

    /// Takes these results in the place of those that the same tests had.
    pub fn add_tests(&mut self, tests: impl Iterator<Item = TestResult>) {
        let mut by_method = vec![Vec::new(); self.methods.len()];
        for test in tests {
            if let Some(method) = self.method_at(test.line) {
                by_method[method].push(test);
            }
        }
        for (method, mut tests) in self.methods.iter_mut().zip(by_method) {
            let mut starts: Vec<_> = tests.iter().map(|test| method.test_start(test.line)).collect();
            starts.sort_unstable();
            let earlier = std::mem::take(&mut method.tests).into_iter();
            tests.extend(earlier.filter(|test| starts.binary_search(&method.test_start(test.line)).is_err()));
            tests.sort_by_key(|test| method.test_start(test.line));
            method.tests = tests;
        }
    }
}

impl MethodResult {
    pub(crate) fn without_tests(&self) -> MethodResult {
        let MethodResult { name, lines, body, test_starts, steps, .. } = self;
        let (name, lines, body) = (name.clone(), lines.clone(), body.clone());
        let (test_starts, steps) = (test_starts.clone(), steps.clone());
        MethodResult { name, lines, body, test_starts, steps, tests: Vec::new(), ..*self }
    }

    /// The first line of the test that holds this one, which may lie in a table, a property or among steps.
    pub fn test_start(&self, line: u32) -> u32 {
        let above = &self.test_starts[..self.test_starts.partition_point(|&start| start <= line)];
        let statement = above.last().copied().unwrap_or(line);
        if self.steps.binary_search(&statement).is_ok() { self.steps[0] } else { statement }
    }

    /// The results of the test that holds this line. A table has one for each row, and steps one for each claim.
    pub fn rows_of(&self, line: u32) -> &[TestResult] {
        let start = self.test_start(line);
        let before = self.tests.partition_point(|test| self.test_start(test.line) < start);
        &self.tests[before..self.tests.partition_point(|test| self.test_start(test.line) <= start)]
    }

    pub fn duration(&self) -> Duration {
        self.tests.iter().map(|test| test.duration).sum()
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.tests.iter().for_each(|test| counts.count(&test.status));
        counts
    }

    /// Only then can a body be found from its tests.
    pub fn gives_value(&self) -> bool {
        self.has_result || self.name == "from"
    }

    /// It has tests, and no code for its value below them.
    pub fn lacks_code(&self) -> bool {
        let is_empty = matches!(self.body, MethodBody::Block { code, .. } if code.start == code.end);
        is_empty && self.gives_value() && !self.test_starts.is_empty()
    }
}
