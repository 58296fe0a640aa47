//! Finds the tests behind a line of which no run is recorded: a header, a constant, or code that slow tests use.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use strict_analysis::index::{FileIndex, MethodIndex};
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::{CheckedFile, Program, Subject, Test, TestForm};
use strict_navigate::{Access, Navigator};
use strict_project::commands::suite;
use strict_project::{Options, Record, UsageError};

use strict_syntax::{LineIndex, Span};
use strict_testing::{Coverage, FileCoverage};
use strict_workspace::{Files, Part};

use super::Workspace;
use super::background::with_users;

/// A method or a constant that a slow test can reach. Whether the test runs each of its lines is not known.
pub(super) struct SlowReach {
    pub file: FileId,
    pub lines: RangeInclusive<u32>,
    test: (FileId, u32),
}

pub(super) fn slow_reach(files: &Files, tested: &[FileId]) -> Vec<SlowReach> {
    let (arena, mut found) = (Bump::new(), Vec::new());
    let mut program = Program::new(files, &arena);
    let mut indices = FxHashMap::default();
    for &user in tested.iter().filter(|&&user| files.source(user).text.contains("slow")) {
        for test in program.check_file(user).tests.iter().filter(|test| test.slow) {
            if test.form.functions().any(|function| program.prepare(function).blocked) {
                continue;
            }
            for (file, subject, _) in program.subjects_reached(test.form.functions()) {
                let outline = program.outline(file);
                let (first, span) = match subject {
                    Subject::Constant(at) => (outline.members[at as usize].line, outline.members[at as usize].span),
                    Subject::Method(at) => (outline.methods[at as usize].line, outline.methods[at as usize].span),
                };
                let index = indices.entry(file).or_insert_with(|| LineIndex::new(files.source(file).text));
                found.push(SlowReach { file, lines: first..=index.position(span.end).line, test: (user, test.line) });
            }
        }
    }
    found
}

impl Workspace {
    /// The file and the first line of each test that runs the line, calls its method or reads its constant.
    pub fn tests_behind(
        &self,
        (path, line): (&Path, u32),
        users: &[PathBuf],
        cancelled: &AtomicBool,
    ) -> Result<BTreeSet<(PathBuf, u32)>, UsageError> {
        let (files, file) = self.open(path)?;
        let parts = [Part { covered: with_users(&files, file, users), files }];
        let options = Options { record: Record::Lines, cancelled: Some(cancelled), ..self.options(None) };
        let coverage = suite::test_on_vm(&parts, &options).1.unwrap_or_default();
        let ([Part { files, covered }], arena) = (&parts, Bump::new());
        let mut program = Program::new(files, &arena);
        program.record_index();
        let mut finder = TestFinder {
            files,
            coverage: &coverage,
            slow: slow_reach(files, covered),
            pending: vec![(file, line)],
            tests: BTreeSet::new(),
        };
        let (mut seen, mut indexed) = (FxHashSet::default(), FxHashMap::default());
        while let Some((file, line)) = finder.pending.pop() {
            if seen.insert((file, line)) {
                let (checked, index) = indexed.entry(file).or_insert_with(|| program.index_file(file));
                finder.visit(checked, index, line);
            }
        }
        // A document that is no file was tested under another path.
        let known_as = |shown: &str| if shown == files.shown(file) { path.into() } else { PathBuf::from(shown) };
        Ok(finder.tests.into_iter().map(|(shown, line)| (known_as(shown), line)).collect())
    }
}

/// Goes from a line to those that stand for it, until each is code with recorded tests, or a test.
struct TestFinder<'s> {
    files: &'s Files,
    coverage: &'s Coverage,
    slow: Vec<SlowReach>,
    pending: Vec<(FileId, u32)>,
    tests: BTreeSet<(&'s str, u32)>,
}

impl<'s> TestFinder<'s> {
    fn recorded(&self, file: FileId) -> Option<&'s FileCoverage> {
        self.coverage.files.iter().find(|recorded| recorded.path == self.files.shown(file))
    }

    fn visit(&mut self, checked: &CheckedFile, index: &FileIndex, line: u32) {
        let (file, files, coverage) = (index.file, self.files, self.coverage);
        if let Some(code) = self.recorded(file).and_then(|recorded| recorded.line(line)) {
            self.tests.extend(code.tests.iter().map(|&test| coverage.test(test)).map(|test| (&*test.path, test.line)));
            if code.tests.is_empty() {
                let slow = self.slow.iter().filter(|reach| reach.file == file && reach.lines.contains(&line));
                self.tests.extend(slow.map(|reach| (files.shown(reach.test.0), reach.test.1)));
            }
        } else if let Some(member) = index.outline.members.iter().find(|member| member.line == line) {
            self.follow_uses(file, member.declaration.name.span);
        } else if let Some(method) = index.methods.iter().rfind(|method| method.method.line <= line) {
            self.visit_method(checked, index, method, line);
        }
    }

    fn visit_method(&mut self, checked: &CheckedFile, index: &FileIndex, method: &MethodIndex, line: u32) {
        let (file, shown, text) = (index.file, self.files.shown(index.file), index.source.text);
        let lines = LineIndex::new(text);
        if lines.line(line).is_none_or(|span| span.text(text).trim().is_empty()) {
            return;
        }
        let rest = line..=lines.position(method.method.span.end).line;
        let mut code =
            self.recorded(file).into_iter().flat_map(|all| all.lines_in(&rest)).map(|code| (file, code.line));
        let mut own_tests = checked.tests.iter().filter(|test| test.method_index == method.position);
        if line == method.method.line && method.code.is_empty() {
            self.tests.extend(own_tests.map(|test| (shown, test.line)));
            self.follow_uses(file, method.method.name.span);
        } else if line == method.method.line {
            self.pending.extend(code);
        } else if method.code.first().is_some_and(|first| first.line <= line) {
            // An `else` is entered by the tests of its first line.
            self.pending.extend(code.next());
        } else if let Some(statement) = method.tests.iter().rfind(|statement| statement.line <= line) {
            let is_in_steps = |test: &&Test| matches!(test.form, TestForm::Steps { .. }) && test.line <= line;
            match (own_tests.clone().find(|test| test.line == statement.line), statement.locals()) {
                (Some(test), _) => _ = self.tests.insert((shown, test.line)),
                (None, Some((_, names))) => names.iter().for_each(|name| self.follow_uses(file, name.span)),
                (None, _) => self.tests.extend(own_tests.find(is_in_steps).map(|test| (shown, test.line))),
            }
        }
    }

    fn follow_uses(&mut self, file: FileId, name: Span) {
        let mut uses = Navigator::new(self.files, file).references(name.start);
        uses.retain(|mention| mention.access != Access::Declaration);
        for in_file in uses.chunk_by(|one, other| one.place.file == other.place.file) {
            let (file, text) = (in_file[0].place.file, self.files.source(in_file[0].place.file).text);
            let lines = LineIndex::new(text);
            self.pending.extend(in_file.iter().map(|mention| (file, lines.position(mention.place.span.start).line)));
        }
    }
}
