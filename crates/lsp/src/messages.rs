//! The messages beyond the standard, which `docs/protocol.md` describes.

use std::path::Path;

use gen_lsp_types::{Range, Uri};
use rustc_hash::FxHashMap;
use serde::Serialize;
use strict_ide::live::{FileLines, FileResult, MethodResult};
use strict_project::records::exact_milliseconds;
use strict_project::{LineCoverage, TestResult, Values};
use strict_syntax::Span;

use crate::diagnostics::failure_message;
use crate::positions::Positions;
use crate::server::Server;

pub const TESTS: &str = "strict/tests";
pub const LINES: &str = "strict/lines";
pub const STATUS: &str = "strict/status";
/// In characters.
const LONGEST_SUMMARY: usize = 80;
/// Of those that passed, and of those that failed. It can have a million.
const MOST_ROWS_OF_A_TABLE: usize = 500;

#[derive(Serialize)]
pub struct TestsParams<'r> {
    pub files: Vec<FileTests<'r>>,
    pub removed: Vec<Uri>,
}

#[derive(Serialize)]
pub struct FileTests<'r> {
    uri: Uri,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i32>,
    package: String,
    r#type: String,
    errors: usize,
    pub methods: Vec<Method<'r>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Method<'r> {
    id: String,
    name: &'r str,
    header: &'r str,
    line: u32,
    end_line: u32,
    ms: f64,
    pub tests: Vec<Test<'r>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Test<'r> {
    id: String,
    pub line: u32,
    expression: &'r str,
    status: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    slow: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cached: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_rows: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actual: Option<&'r str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StatusParams<'r> {
    pub running: bool,
    pub outdated: Vec<&'r Uri>,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub errors: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut<'r>>,
}

#[derive(Serialize)]
pub struct LeftOut<'r> {
    pub uri: Uri,
    pub reason: &'r str,
}

#[derive(Serialize)]
pub struct LinesParams {
    pub uri: Uri,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    pub lines: Vec<Line>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutants: Option<Vec<Mutant>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    line: u32,
    hits: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    slow: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    tests: usize,
    failed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_ms: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mutant {
    line: u32,
    range: Range,
    method: String,
    change: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    killing_test: Option<String>,
}

#[derive(Serialize)]
pub struct TestPlace<'r> {
    pub uri: Uri,
    pub line: u32,
    pub method: &'r str,
    pub expression: &'r str,
    pub status: &'static str,
    pub ms: f64,
}

/// On one line, and short enough to stand beside the code.
pub fn summary(values: &Values) -> Option<String> {
    let whole = values.to_string().replace(char::is_control, " ");
    match whole.char_indices().nth(LONGEST_SUMMARY - 1) {
        Some((cut, last)) if cut + last.len_utf8() < whole.len() => Some(format!("{}…", &whole[..cut])),
        _ => Some(whole).filter(|whole| !whole.is_empty()),
    }
}

impl Server {
    pub fn file_tests<'r>(&self, path: &Path, result: &'r FileResult) -> FileTests<'r> {
        let mut overloads = FxHashMap::default();
        let method = |method: &'r MethodResult| {
            let id = match *overloads.entry(&method.name).and_modify(|count| *count += 1).or_insert(1) {
                1 => method.name.clone(),
                count => format!("{}#{count}", method.name),
            };
            let tests = Test::all(&id, method);
            let ms = exact_milliseconds(method.duration());
            let (line, end_line) = (method.lines.start() - 1, method.lines.end() - 1);
            let header = result.text[method.name_span.start as usize..].split(['\n', '\r']).next().unwrap_or_default();
            Method { id, name: &method.name, header: header.trim_end(), line, end_line, ms, tests }
        };
        FileTests {
            uri: self.documents.uri(path),
            version: self.documents.at(path).map(|document| document.version),
            package: self.documents.package(path),
            r#type: result.path.file_stem().unwrap_or_default().to_string_lossy().into(),
            errors: result.counts().errors,
            methods: result.methods.iter().map(method).collect(),
        }
    }
}

impl<'r> Test<'r> {
    /// Where a table is cut short, the last row that is listed counts those with its status that are not.
    fn all(method_id: &str, method: &'r MethodResult) -> Vec<Self> {
        let mut listed = Vec::<Test>::new();
        // For each table and status, the positions in `listed`.
        let mut rows = FxHashMap::<_, Vec<usize>>::default();
        for (position, test) in method.tests.iter().enumerate() {
            if test.row().is_some() {
                let alike = rows.entry((method.test_start(test.line), test.failure().is_some())).or_default();
                if let Some(&last) = alike.get(MOST_ROWS_OF_A_TABLE - 1) {
                    *listed[last].more_rows.get_or_insert(0) += 1;
                    continue;
                }
                alike.push(listed.len());
            }
            listed.push(Test::new(format!("{method_id}/{position}"), test, method));
        }
        listed
    }

    fn new(id: String, test: &'r TestResult, method: &MethodResult) -> Self {
        let expected = test.expected();
        Test {
            id,
            line: test.line - 1,
            expression: &test.expression,
            status: test.status.name(),
            slow: method.is_slow,
            cached: test.cached,
            ms: (!test.duration.is_zero()).then(|| exact_milliseconds(test.duration)),
            detail: test.row_or_cases().into_iter().next(),
            more_rows: None,
            message: failure_message(test),
            expected,
            actual: expected.and(test.failure()).map(|failure| &*failure.got),
        }
    }
}

impl Line {
    /// The times may come from another run.
    pub fn all(lines: &FileLines, timed: Option<&FileLines>) -> Vec<Line> {
        let describe = |line: &LineCoverage| {
            let time = timed.and_then(|timed| timed.line(line.line)?.time);
            Line {
                line: line.line - 1,
                hits: line.hits,
                slow: lines.is_left_to_slow_tests(line),
                value: summary(&line.values),
                tests: line.tests.len(),
                failed: lines.tests_of(line).filter(|test| test.has_failed).count(),
                ms: time.map(|time| exact_milliseconds(time.total)),
                self_ms: time.map(|time| exact_milliseconds(time.own)),
            }
        };
        lines.lines.iter().map(describe).collect()
    }
}

impl Mutant {
    pub fn new(mutant: &strict_project::Mutant, positions: &Positions) -> Mutant {
        Mutant {
            line: mutant.line - 1,
            range: positions.range(Span::of(mutant.replaced.clone())),
            method: mutant.method.clone(),
            change: mutant.change.clone(),
            killing_test: mutant.killing_test().map(String::from),
        }
    }
}
