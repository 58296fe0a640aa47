//! What the lines of a project did during its tests, as data that borrows nothing.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use strict_syntax::LineIndex;

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// The tests that ran, by folder, file and line, the slow ones last.
    pub tests: Vec<CoveringTest>,
    /// By path: the tested files, and the project's other files whose code the tests use.
    pub files: Vec<FileCoverage>,
}

/// A position in `Coverage::tests`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TestIndex(pub u32);

/// A test line, or a whole table or property.
#[derive(Clone, Debug)]
pub struct CoveringTest {
    pub path: String,
    /// Its first line, and the text of that.
    pub line: u32,
    pub expression: String,
    pub method: String,
    pub is_slow: bool,
    pub has_failed: bool,
    pub duration: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileCoverage {
    pub path: String,
    /// The source as it was tested.
    pub text: String,
    /// Whether the file's own tests were asked for.
    pub is_tested: bool,
    pub methods: Vec<MethodLines>,
    /// Every line of code in order, also those that never ran. Tests, headers and `else` are not among them.
    pub lines: Vec<LineCoverage>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodLines {
    pub name: String,
    /// From the header on.
    pub lines: RangeInclusive<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineCoverage {
    pub line: u32,
    /// How often the line was started. A selector's case counts when it is chosen; its pattern is tried by the tests
    /// of the `if` line.
    pub entries: u64,
    /// The same, but for a `for` line its rounds.
    pub hits: u64,
    pub values: Values,
    /// In order, with those that only read a constant which the line helped to compute.
    pub tests: Vec<TestIndex>,
    /// In a timed run, which records no values.
    pub time: Option<LineTime>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineTime {
    /// With the methods that the line calls, once even under recursion.
    pub total: Duration,
    /// The self time: without the project's methods that it calls.
    pub own: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Values {
    /// The line never ran, or has nothing to show.
    None,
    /// They were the same on every hit: `sum = 5 + 3 = 8`.
    Same(String),
    /// The first results, and how many there were in all.
    Each { first: Vec<String>, count: u64 },
}

/// `sum = 5 + 3 = 8`, `each: 2, 3, ...`, or nothing.
impl fmt::Display for Values {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Values::None => Ok(()),
            Values::Same(calculation) => out.write_str(calculation),
            Values::Each { first, count } => {
                write!(out, "each: {}{}", first.join(", "), if *count > first.len() as u64 { ", ..." } else { "" })
            }
        }
    }
}

impl Coverage {
    pub fn test(&self, index: TestIndex) -> &CoveringTest {
        &self.tests[index.0 as usize]
    }

    pub fn tested_files(&self) -> impl Iterator<Item = &FileCoverage> {
        self.files.iter().filter(|file| file.is_tested)
    }
}

impl FileCoverage {
    /// Each line of the text, without its line break.
    pub fn written_lines(&self) -> impl Iterator<Item = &str> {
        let index = LineIndex::new(&self.text);
        let lines = (1..).map_while(move |number| index.line(number));
        lines.filter(|line| (line.start as usize) < self.text.len()).map(|line| line.text(&self.text))
    }

    pub fn line(&self, number: u32) -> Option<&LineCoverage> {
        self.lines_in(&(number..=number)).first()
    }

    pub fn lines_in(&self, numbers: &RangeInclusive<u32>) -> &[LineCoverage] {
        let start = self.lines.partition_point(|line| line.line < *numbers.start());
        &self.lines[start..self.lines.partition_point(|line| line.line <= *numbers.end())]
    }
}

impl LineCoverage {
    pub fn has_run(&self) -> bool {
        self.entries > 0
    }
}
