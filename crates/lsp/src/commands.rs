//! The commands of `workspace/executeCommand`, which `docs/protocol.md` describes. Each starts from current results.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use gen_lsp_types::{ExecuteCommandParams, Uri};
use lsp_server::ErrorCode;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use strict_ide::live::{Chosen, FileResult, SlowTests};
use strict_project::records::exact_milliseconds;
use strict_project::{Counts, Status, TestResult};
use strict_syntax::LineIndex;

use crate::actions;
use crate::dispatch::{Answer, Unanswered, encode, parse};
use crate::messages::{Line, LinesParams, TestPlace};
use crate::rounds::Stage;
use crate::server::Server;

pub const RUN_TESTS: &str = "strict.runTests";
const TIME_TESTS: &str = "strict.timeTests";
const TIME_LINES: &str = "strict.timeLines";
const TESTS_FOR_LINE: &str = "strict.testsForLine";
pub const APPLY_ACTION: &str = "strict.applyAction";
pub const NAMES: [&str; 5] = [RUN_TESTS, TIME_TESTS, TIME_LINES, TESTS_FOR_LINE, APPLY_ACTION];

const SLOWEST: usize = 20;
const MOST_TESTS_OF_A_LINE: usize = 1000;

#[derive(Default, Deserialize)]
struct Run {
    tests: Option<Vec<Choice>>,
    #[serde(default)]
    slow: bool,
}

#[derive(Deserialize)]
struct Choice {
    uri: Uri,
    line: Option<u32>,
}

/// The files that had chosen tests, with the new results in the place of the old ones.
type Ran = BTreeMap<PathBuf, Arc<FileResult>>;

pub fn execute(server: &mut Server, params: ExecuteCommandParams) -> Answer<Option<Value>> {
    let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
    let command = match params.command.as_str() {
        APPLY_ACTION => return actions::apply(server, &argument).map(Some),
        RUN_TESTS => run_tests,
        TIME_TESTS => time_tests,
        TIME_LINES => time_lines,
        TESTS_FOR_LINE => tests_for_line,
        other => return Err(Unanswered::Error(ErrorCode::InvalidParams, format!("there is no command {other}"))),
    };
    if server.rounds.stage < Stage::Finished {
        Err(Unanswered::Waiting(None))
    } else {
        command(server, &argument).map(Some)
    }
}

fn run_tests(server: &mut Server, argument: &Value) -> Answer<Value> {
    let run = parse::<Option<Run>>(argument)?.unwrap_or_default();
    let chosen = choose(server, run.tests);
    let slow = if run.slow { SlowTests::Run } else { SlowTests::Skipped };
    Err(run_chosen(server, chosen.clone(), slow, move |server, ran, _| {
        let mut files = Vec::new();
        for (path, result) in ran {
            let mut file = server.file_tests(path, result);
            for (shown, method) in file.methods.iter_mut().zip(&result.methods) {
                shown.tests.retain(|test| chosen[path].binary_search(&method.test_start(test.line + 1)).is_ok());
            }
            file.methods.retain(|method| !method.tests.is_empty());
            files.push(file);
        }
        json!({ "files": files })
    }))
}

fn time_tests(server: &mut Server, _: &Value) -> Answer<Value> {
    Err(run_chosen(server, choose(server, None), SlowTests::Skipped, slowest_tests))
}

fn slowest_tests(server: &Server, ran: &Ran, duration: Duration) -> Value {
    let (mut counts, mut timed) = (Counts::default(), Vec::new());
    for (path, result) in ran {
        for method in &result.methods {
            for test in &method.tests {
                let status = if method.is_slow { &Status::Skipped } else { &test.status };
                counts.count(status);
                if *status != Status::Skipped {
                    timed.push((path, test));
                }
            }
        }
    }
    timed.sort_by_key(|(_, test)| Reverse(test.duration));
    let mut slowest = Vec::new();
    for (path, TestResult { line, method, expression, status, duration, .. }) in timed.into_iter().take(SLOWEST) {
        let (uri, ms) = (server.documents.uri(path), exact_milliseconds(*duration));
        slowest.push(TestPlace { uri, line: line - 1, method, expression, status: status.name(), ms });
    }
    let (Counts { passed, failed, skipped, .. }, ms) = (counts, exact_milliseconds(duration));
    json!({ "ms": ms, "passed": passed, "failed": failed, "skipped": skipped, "slowest": slowest })
}

/// Without choices, all tests.
fn choose(server: &Server, choices: Option<Vec<Choice>>) -> Chosen {
    let mut chosen = Chosen::new();
    let mut add = |path: &PathBuf, result: &FileResult, line: Option<u32>| {
        let line = line.map(|line| line.saturating_add(1));
        for method in result.methods.iter().filter(|method| line.is_none_or(|line| method.lines.contains(&line))) {
            let starts = method.tests.iter().map(|test| method.test_start(test.line));
            let one = line.filter(|line| line != method.lines.start()).map(|line| method.test_start(line));
            for start in starts.filter(|&start| one.is_none_or(|one| one == start)) {
                chosen.entry(path.clone()).or_default().push(start);
            }
        }
    };
    for Choice { uri, line } in choices.iter().flatten() {
        let path = server.documents.path(uri);
        if let Some(result) = server.results.last(&path) {
            add(&path, result, *line);
            continue;
        }
        for (file, result) in server.results.all().filter(|(file, _)| file.starts_with(&path)) {
            add(file, result, None);
        }
    }
    if choices.is_none() {
        server.results.all().for_each(|(file, result)| add(file, result, None));
    }
    chosen.values_mut().for_each(|lines| lines.sort_unstable());
    chosen
}

fn run_chosen(
    server: &mut Server,
    chosen: Chosen,
    slow: SlowTests,
    answer: impl FnOnce(&Server, &Ran, Duration) -> Value + Send + 'static,
) -> Unanswered {
    let before: Ran =
        chosen.keys().filter_map(|path| Some((path.clone(), server.results.last(path)?.clone()))).collect();
    let workspace = server.workspace.clone();
    let work = move |cancelled: &_| {
        let started = Instant::now();
        workspace.run_tests(&chosen, slow, cancelled).map(|tests| (tests, started.elapsed()))
    };
    server.delegate(work, move |server, done| {
        let ((mut tests, duration), mut ran) = (done.map_err(Unanswered::failed)?, before.clone());
        for (path, result) in &mut ran {
            Arc::make_mut(result).add_tests(tests.remove(path).into_iter().flatten());
            // A file that has been tested again since keeps that result.
            if server.results.last(path).is_some_and(|last| Arc::ptr_eq(last, &before[path])) {
                server.results.put(path.clone(), Arc::clone(result));
            }
        }
        server.rounds.stage = server.rounds.stage.min(Stage::Finished);
        server.publish();
        Ok(answer(server, &ran, duration))
    })
}

fn time_lines(server: &mut Server, argument: &Value) -> Answer<Value> {
    let path = server.documents.path(&parse::<Choice>(argument)?.uri);
    if server.results.last(&path).is_none() {
        return Err(Unanswered::failed("only an open file, or one of the workspace, can be timed"));
    }
    if server.documents.at(&path).is_some() && server.lines(&path).is_none() {
        return Err(Unanswered::Waiting(None));
    }
    let (workspace, changed) = (server.workspace.clone(), server.rounds.flag());
    Err(server.delegate(
        move |cancelled| workspace.timed_lines(&path, cancelled),
        move |server, timed| {
            if changed.load(Relaxed) {
                return Err(Unanswered::failed("the sources changed while their lines were timed"));
            }
            let describe = |(path, timed): (PathBuf, _)| {
                let (uri, version) = (server.documents.uri(&path), server.documents.at(&path).map(|open| open.version));
                let lines = Line::all(&timed, Some(&timed));
                server.add_times(&path, timed);
                LinesParams { uri, version, lines, mutants: None }
            };
            Ok(json!({ "files": timed.map_err(Unanswered::failed)?.into_iter().map(describe).collect::<Vec<_>>() }))
        },
    ))
}

fn tests_for_line(server: &mut Server, argument: &Value) -> Answer<Value> {
    let Choice { uri, line } = parse(argument)?;
    let document = server.documents.get(&uri).ok_or(Unanswered::failed("the file is not open"))?;
    if !server.workspace.documents.contains_key(&document.path) {
        return Err(Unanswered::failed("this file shows the library, whose lines are not recorded"));
    }
    let lines = server.lines(&document.path).ok_or(Unanswered::Waiting(None))?;
    let (path, line) = (document.path.clone(), line.map_or(0, |line| line.saturating_add(1)));
    if let Some(recorded) = lines.line(line).filter(|recorded| !recorded.tests.is_empty()) {
        return Ok(test_places(server, lines.tests_of(recorded).map(|test| (PathBuf::from(&test.path), test.line))));
    }
    let (workspace, users, changed) = (server.workspace.clone(), server.users(&path), server.rounds.flag());
    Err(server.delegate(
        move |cancelled| workspace.tests_behind((&path, line), &users, cancelled),
        move |server, found| {
            if changed.load(Relaxed) {
                return Err(Unanswered::failed("the sources changed while their tests were looked for"));
            }
            Ok(test_places(server, found.map_err(Unanswered::failed)?.into_iter()))
        },
    ))
}

/// The tests that start at these lines, failed ones first. A table counts as one, and so do steps.
fn test_places(server: &Server, starts: impl Iterator<Item = (PathBuf, u32)>) -> Value {
    let mut positions = FxHashMap::default();
    let place = |(path, line): (PathBuf, u32)| {
        let result = server.results.last(&path)?;
        let method = &result.methods[result.method_at(line)?];
        let rows = method.rows_of(line);
        let telling = rows.iter().find(|row| row.failure().is_some()).or(rows.first())?;
        let (uri, status) = (server.documents.uri(&path), telling.status.name());
        // A claim says more than the step that it starts with.
        let line = if method.steps.contains(&line) { telling.line } else { line };
        let lines = positions.entry(path).or_insert_with(|| LineIndex::new(&result.text));
        let expression = lines.line(line)?.text(&result.text).trim();
        let ms = exact_milliseconds(rows.iter().map(|row| row.duration).sum());
        Some(TestPlace { uri, line: line - 1, method: &method.name, expression, status, ms })
    };
    let mut places: Vec<_> = starts.filter_map(place).collect();
    places.sort_by_key(|place| place.status != "failed");
    places.truncate(MOST_TESTS_OF_A_LINE);
    encode(places)
}
