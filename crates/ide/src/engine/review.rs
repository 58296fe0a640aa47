//! Makes an editor's result of a tested file: it applies the style rules, and sorts the tests by method.

use std::cell::LazyCell;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use strict_analysis::index::{FileIndex, MethodIndex};
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::{Program, Test, TestForm};
use strict_project::cache::inputs::{Dependencies, SourceInputs};
use strict_project::{Entry, Status, TestResult};
use strict_rules::Project;
use strict_syntax::ast;
use strict_syntax::{LineIndex, Span};
use strict_workspace::{Files, Part, workers};

use super::FileState;

use crate::live::{FileResult, MethodBody, MethodResult, Remark};

/// Up to this many files, searching the project's texts for their names costs less than indexing its words.
const FEW_FILES: usize = 16;

pub(super) struct Reviewed {
    pub result: Arc<FileResult>,
    /// The rules look at code that no test reaches. Absent if the toolchain failed.
    pub inputs: Option<SourceInputs>,
    pub asks_project: bool,
    /// Where the result's remarks have those of the rules. Absent if more than its methods' conduct decides them.
    issues: Option<Range<usize>>,
    /// How many of the result's remarks the file met by itself. Those that other files met follow them.
    own_remarks: usize,
}

impl Reviewed {
    pub fn of_fault(files: &Files, file: FileId) -> Reviewed {
        let result = FileResult { has_crashed: true, ..FileResult::empty(files, file) };
        Reviewed { result: result.into(), inputs: None, asks_project: false, issues: None, own_remarks: 0 }
    }

    /// Nothing if an input has changed.
    pub fn check(&self, files: &Files, file: FileId) -> Option<Option<Dependencies>> {
        let dependencies = self.inputs.as_ref()?.check(files, file).ok()?;
        (self.result.has_byte_order_mark == files.has_byte_order_mark(file)).then_some(dependencies)
    }

    /// Nothing if more than its methods' conduct decides that.
    pub fn has_issues(&self) -> Option<bool> {
        self.issues.as_ref().map(|issues| !issues.is_empty())
    }

    /// What examining the file again would give, if only bodies in other files have changed and no method's conduct.
    /// The inputs are to include those that it had.
    pub fn examined_again(&self, inputs: &SourceInputs) -> Option<Examined> {
        let FileResult { path, text, methods, remarks, has_byte_order_mark, .. } = &*self.result;
        let result = FileResult {
            path: path.clone(),
            text: text.clone(),
            methods: methods.iter().map(MethodResult::without_tests).collect(),
            remarks: remarks[self.issues.clone()?].to_vec(),
            has_crashed: false,
            has_byte_order_mark: *has_byte_order_mark,
            sources: None,
        };
        let dependencies = Some(Dependencies::default());
        Some(Examined { result, inputs: inputs.clone(), dependencies, asks_project: false, has_templates: false })
    }

    pub fn has_passed_on(&self) -> bool {
        self.result.remarks.len() > self.own_remarks
    }

    /// Gives the result if these errors, which other files met, change it.
    pub fn pass_on(&mut self, met: impl Iterator<Item = Remark>) -> Option<&Arc<FileResult>> {
        let (own, earlier) = self.result.remarks.split_at(self.own_remarks);
        let is_known = |met: &Remark| own.iter().any(|own| (own.span, own.rule) == (met.span, met.rule));
        let met: Vec<_> = met.filter(|met| !is_known(met)).collect();
        if met == earlier {
            return None;
        }
        Arc::make_mut(&mut self.result).remarks.splice(self.own_remarks.., met);
        Some(&self.result)
    }
}

/// The project as far as the rules can need it for these files.
pub(super) fn project_for<'p>(files: &'p Files, reviewed: &'p [FileId]) -> Project<'p> {
    Project::new(move || {
        // A type is also named by its plural or singular, and in lower case.
        let stems = reviewed.iter().map(|&file| files.name(file).get(1..).unwrap_or_default().trim_end_matches('s'));
        let may_name = |&other: &FileId| stems.clone().any(|stem| files.source(other).text.contains(stem));
        files.project_files().into_iter().filter(|other| reviewed.len() > FEW_FILES || may_name(other)).collect()
    })
}

/// What the rules have found, which needs no result of a test.
pub(super) struct Examined {
    result: FileResult,
    inputs: SourceInputs,
    dependencies: Option<Dependencies>,
    asks_project: bool,
    has_templates: bool,
}

pub(super) struct Reviewer<'a> {
    part: &'a Part,
    project: &'a Project<'a>,
    program: Program<'a>,
    most_listed: usize,
}

impl<'a> Reviewer<'a> {
    pub fn new(part: &'a Part, arena: &'a Bump, project: &'a Project<'a>, most_listed: usize) -> Self {
        let mut program = Program::new(&part.files, arena);
        program.judge_style_with(strict_rules::is_raised_in_block);
        program.record_index();
        program.track_inputs();
        Reviewer { part, project, program, most_listed }
    }

    pub fn examine(&mut self, file: FileId) -> Examined {
        let files = &self.part.files;
        self.program.start_work();
        let (checked, index) = self.program.index_file(file);
        // The result of a slow test holds only while all that it reaches does.
        for function in checked.tests.iter().filter(|test| test.slow).flat_map(|test| test.form.functions()) {
            self.program.is_sound(function);
        }
        // No rule need look into a slow method, but its conduct is kept up to date like that of any other.
        for &function in index.methods.iter().filter(|found| found.method.slow).flat_map(|found| &found.functions) {
            self.program.is_sound(function);
        }
        let mut issues = strict_rules::check(&mut self.program, &index, self.project, &[]);
        if files.has_byte_order_mark(file) {
            strict_rules::add_byte_order_mark(&mut issues);
        }
        let mut result = FileResult { methods: self.methods(&index, &checked.tests), ..FileResult::empty(files, file) };
        let of_style =
            checked.problems.iter().filter(|problem| problem.file == file && problem.diagnostic.rule.is_style());
        let of_style = of_style.map(|problem| Remark::of_diagnostic(problem.diagnostic));
        result.remarks = of_style.chain(issues.into_iter().map(Remark::from)).collect();
        let (inputs, dependencies) = SourceInputs::new(files, file, self.program.inputs_of_work(), self.most_listed);
        let has_templates = index.methods.iter().any(|method| method.is_template);
        Examined { result, inputs, dependencies, asks_project: self.project.was_asked_about(file), has_templates }
    }

    /// Moves the tests from `state` to the result, and adds to its dependencies those of the review.
    pub fn review(
        &self,
        file: FileId,
        examined: Examined,
        state: &mut FileState,
        earlier: Option<&Reviewed>,
    ) -> Reviewed {
        let (files, Examined { mut result, inputs, dependencies, asks_project, has_templates }) =
            (&self.part.files, examined);
        let issue_count = result.remarks.len();
        result.remarks.splice(..0, state.problems.remarks(file));
        let issues =
            (!asks_project && !has_templates).then(|| result.remarks.len() - issue_count..result.remarks.len());
        result.add_tests(take(&mut state.tests.entries).into_iter().filter_map(Entry::into_test));
        result.remarks.extend(self.errors_elsewhere(file, state, &result));
        if let Some(earlier) = earlier {
            keep_durations(&earlier.result, &mut result);
        }
        state.dependencies = Dependencies::union(state.dependencies.take(), dependencies);
        result.sources =
            state.dependencies.as_ref().map(|used| used.files.iter().map(|&file| files.shown(file).into()).collect());
        let own_remarks = result.remarks.len();
        Reviewed { result: result.into(), inputs: Some(inputs), asks_project, issues, own_remarks }
    }

    /// Examines the file on another thread while this one does `work`.
    pub fn examine_beside<T>(&self, file: FileId, work: impl FnOnce() -> T) -> (Option<Examined>, T) {
        let Reviewer { part, project, most_listed, .. } = *self;
        workers::beside(move || Reviewer::new(part, &Bump::new(), project, most_listed).examine(file), work)
    }

    fn methods(&mut self, index: &FileIndex<'a>, tests: &[Test]) -> Vec<MethodResult> {
        let places = self.program.method_places(index.file);
        let lines = LineIndex::new(index.source.text);
        let describe = |(found, name): (&MethodIndex, &str)| MethodResult {
            name: name.into(),
            name_span: found.method.name.span,
            lines: found.method.line..=lines.position(found.method.span.end).line,
            is_slow: found.method.slow,
            has_result: found.method.result.is_some(),
            body: self.body(index, found),
            test_starts: found.tests.iter().map(|test| test.line).collect(),
            steps: steps_of(found, tests),
            tests: Vec::new(),
        };
        index.methods.iter().zip(places.iter().map(|place| place.name)).map(describe).collect()
    }

    fn body(&self, index: &FileIndex, MethodIndex { method, code, .. }: &MethodIndex) -> MethodBody {
        match method.body {
            _ if method.problem.is_some() => MethodBody::None,
            ast::Body::Missing => MethodBody::None,
            ast::Body::Expression(value) => {
                let result = index.type_of(value.span).map(|ty| self.program.types().name(ty));
                MethodBody::Expression { value: value.span, result }
            }
            ast::Body::Block(block) => {
                let start = code.first().map_or(method.span.end, |first| first.span.start);
                MethodBody::Block { start: block.span.start, code: Span { start, end: method.span.end } }
            }
        }
    }

    /// An error in a file that is not tested would show nowhere, so it stands at the first test that it holds up.
    fn errors_elsewhere(&self, file: FileId, state: &FileState, result: &FileResult) -> Vec<Remark> {
        let (Part { files, covered }, mut remarks) = (self.part, Vec::new());
        for other in state.problems.files().filter(|other| *other != file && !covered.contains(other)) {
            let held_up = result.tests().find(|test| test.status == Status::Skipped);
            let span = held_up.map(|test| result.code_of_line(test.line)).unwrap_or_default();
            let source = files.source(other);
            remarks.extend(state.problems.remarks(other).take(1).map(|remark| {
                let line = LineIndex::new(source.text).position(remark.span.start).line;
                Remark { span, message: format!("in {}, line {line}: {}", source.path, remark.message), ..remark }
            }));
        }
        remarks
    }
}

/// The lines from the first step on, but for the tests that run by themselves. `tests` are in line order.
fn steps_of(method: &MethodIndex, tests: &[Test]) -> Vec<u32> {
    let own = &tests[tests.partition_point(|test| test.method_index < method.position)..];
    let own = &own[..own.partition_point(|test| test.method_index == method.position)];
    let Some(steps) = own.iter().find(|test| matches!(test.form, TestForm::Steps { .. })) else { return Vec::new() };
    let runs_alone = |line: u32| own.binary_search_by_key(&line, |test| test.line).is_ok();
    let below = method.tests.iter().map(|statement| statement.line).filter(|&line| line > steps.line);
    [steps.line].into_iter().chain(below.filter(|&line| !runs_alone(line))).collect()
}

/// A test that was reused keeps the duration of its last run.
fn keep_durations(earlier: &FileResult, result: &mut FileResult) {
    fn key(test: &TestResult) -> (&str, &str, Option<u32>) {
        (&test.method, &test.expression, test.row())
    }
    let durations = LazyCell::new(|| FxHashMap::from_iter(earlier.tests().map(|test| (key(test), test.duration))));
    let tests = result.methods.iter_mut().flat_map(|method| &mut method.tests);
    for test in tests.filter(|test| test.cached && test.duration.is_zero()) {
        test.duration = durations.get(&key(test)).copied().unwrap_or_default();
    }
}
