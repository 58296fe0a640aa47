//! Does the work of one call, in the process that was started for it.

use std::error::Error;
use std::path::Path;
use std::time::Duration;
use std::{io, process, thread};

use serde_json::{Value, json};
use strict_project::Dependents;
use strict_project::doc::Reference;
use strict_project::{
    Caching, Confinement, Ending, Execution, FileCoverage, Fixing, Keep, MethodAt, Mutation, Options, Record, Rule,
    Selection, TestReport, UsageError,
};

use crate::Pages;
use crate::answer::{Answer, failure, page};
use crate::catalogue::{Tool, USUAL_LIMIT};
use crate::messages::{whole_number, write_line};

type Outcome<T = Value> = Result<T, Box<dyn Error>>;

/// Reads a call's parameters as one line, and writes its result. The current folder is the project's.
pub fn answer_one_call(pages: &Pages) -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let parameters: Value = serde_json::from_str(&line)?;
    thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(0);
    });
    write_line(&answer(&parameters, pages).unwrap_or_else(|error| failure(&error.to_string())));
    Ok(())
}

fn answer(parameters: &Value, pages: &Pages) -> Outcome {
    let tool = parameters["name"].as_str().and_then(Tool::named).ok_or("there is no such tool")?;
    let call = Call { arguments: &parameters["arguments"], pages, confinement: Confinement::begin()? };
    match tool {
        Tool::Check => call.check(),
        Tool::Test => call.test(),
        Tool::Values => call.values(),
        Tool::Mutants => call.mutants(),
        Tool::Suggest => call.suggest(),
        Tool::TryCandidates => call.try_candidates(),
        Tool::Evaluate => call.evaluate(),
        Tool::Doc => call.doc(),
        Tool::Explain => Ok(page(&(pages.explanation)(call.given("rule"))?)),
    }
}

fn unit_tests() -> Options<'static> {
    Options { selection: Selection::Unit, ..Options::default() }
}

struct Call<'c> {
    arguments: &'c Value,
    pages: &'c Pages,
    confinement: Confinement,
}

/// The objects of the command line's JSON report.
struct Entries(Vec<Value>);

impl Entries {
    /// Without the fields that tell an agent nothing.
    fn of_type(&self, wanted: &str) -> Vec<Value> {
        let mut entries: Vec<_> = self.0.iter().filter(|entry| entry["type"] == wanted).cloned().collect();
        for fields in entries.iter_mut().filter_map(Value::as_object_mut) {
            fields.retain(|name, _| !matches!(name.as_str(), "type" | "ms" | "cached" | "tests"));
        }
        entries
    }

    fn count(&self, wanted: &str, status: &str) -> usize {
        self.0.iter().filter(|entry| entry["type"] == wanted && entry["status"] == status).count()
    }
}

impl Call<'_> {
    fn given(&self, name: &str) -> Option<&str> {
        self.arguments[name].as_str()
    }

    fn limit(&self) -> usize {
        whole_number(&self.arguments["limit"]).unwrap_or(USUAL_LIMIT) as usize
    }

    fn path(&self) -> Outcome<&Path> {
        let path = self.given("path").filter(|path| !path.is_empty()).unwrap_or(".");
        if !self.confinement.admits(path) {
            return Err(format!("`{path}` is not a file or folder within the folder that this server works in").into());
        }
        Ok(Path::new(path))
    }

    fn unsaved(&self) -> Outcome<Option<&[u8]>> {
        match (self.given("text"), self.given("path")) {
            (Some(_), None) => Err("`text` needs a `path` such as `Account.strict`, which names its type".into()),
            (text, _) => Ok(text.map(str::as_bytes)),
        }
    }

    /// Only those of the chosen method, if they belong to one.
    fn entries(&self, report: &TestReport) -> Entries {
        let lines = (self.pages.report)(report, Duration::ZERO);
        let entries = lines.lines().map(|line| serde_json::from_str::<Value>(line).expect("the report is JSON"));
        Entries(entries.filter(|entry| entry["method"].as_str().is_none_or(|name| self.is_chosen(name))).collect())
    }

    fn is_chosen(&self, method: &str) -> bool {
        self.given("method").is_none_or(|chosen| strict_project::is_called(method, chosen))
    }

    fn check(&self) -> Outcome {
        let report = match self.unsaved()? {
            Some(text) => {
                let mut report = strict_project::check_unsaved(self.path()?, text)?;
                Dependents::of(self.path()?, text)?.add_errors_to(&mut report.issues);
                report
            }
            None => strict_project::check(self.path()?, Fixing::Off, None)?,
        };
        let entries = self.entries(&report.issues);
        let mut diagnostics = entries.of_type("diagnostic");
        diagnostics.sort_by_cached_key(|each| each["rule"].as_str().and_then(Rule::named).is_some_and(Rule::is_style));
        let answer = Answer::new(diagnostics.is_empty(), self.limit()).with("issues", diagnostics.len());
        let answer = answer.with("fixable", report.fixable).listing("diagnostics", diagnostics);
        Ok(answer.listing("left_out", entries.of_type("left_out")).finish())
    }

    /// Runs the unit tests, and begins the answer with their counts and faults.
    fn run(&self, options: Options) -> Outcome<(TestReport, Entries, Answer)> {
        let (path, method) = (self.path()?, self.given("method"));
        let keep = if method.is_some() { Keep::All } else { Keep::Notable };
        let options = Options { caching: Caching::Read, keep, ..options };
        let unknown = |method| format!("`{}` has no method `{method}` with tests", path.display()).into();
        let report = match self.unsaved()? {
            Some(text) => strict_project::test_unsaved(path, text, &options),
            None => strict_project::test(path, &options),
        };
        let mut report = match report {
            Err(UsageError::NoSuchMethod(..)) => return Err(unknown(method.unwrap_or_default())),
            report => report?,
        };
        if let (Some(text), None) = (self.unsaved()?, method) {
            Dependents::of(path, text)?.add_tests_to(&mut report);
        }
        // No answer lists the tests of a line, which would be most of the report.
        let files = report.coverage.iter_mut().flat_map(|coverage| &mut coverage.files);
        files.flat_map(|file| &mut file.lines).for_each(|line| line.tests.clear());
        let entries = self.entries(&report);
        let (diagnostics, mut failures) = (entries.of_type("diagnostic"), entries.of_type("test"));
        // A method of one line has no tests, but those of others reach it.
        let recorded = report.coverage.iter().flat_map(|coverage| coverage.tested_files());
        let has_lines = recorded.flat_map(|file| &file.methods).any(|method| self.is_chosen(&method.name));
        let is_known = has_lines || !failures.is_empty() || !entries.of_type("mutant").is_empty();
        if let Some(method) = method.filter(|_| !is_known && diagnostics.is_empty()) {
            return Err(unknown(method));
        }
        failures.retain_mut(|test| {
            test.as_object_mut().and_then(|test| test.remove("status")).is_some_and(|is| is == "failed")
        });
        let (passed, skipped) = match method {
            Some(_) => (entries.count("test", "passed"), entries.count("test", "skipped")),
            None => (report.counts.passed, report.counts.skipped),
        };
        let open_mutants = entries.count("mutant", "survived") + entries.count("mutant", "skipped");
        let is_ok = diagnostics.is_empty() && failures.is_empty() && open_mutants == 0;
        let answer = (Answer::new(is_ok, self.limit()).with("passed", passed).with("failed", failures.len()))
            .with("skipped", skipped)
            .with("errors", diagnostics.len());
        let answer = if passed + failures.len() == 0 { answer.with("note", "no tests ran") } else { answer };
        let answer = answer.listing("diagnostics", diagnostics).listing("failures", failures);
        let answer = answer.listing("left_out", entries.of_type("left_out"));
        Ok((report, entries, answer))
    }

    fn test(&self) -> Outcome {
        let selection = self.given("method").map_or(Selection::Unit, Selection::UnitOf);
        Ok(self.run(Options { selection, ..Options::default() })?.2.finish())
    }

    fn values(&self) -> Outcome {
        if self.path()?.is_dir() {
            return Err(strict_project::PathError::NotASourceFile(self.path()?.into()).into());
        }
        let (report, entries, answer) = self.run(Options { record: Record::Lines, ..unit_tests() })?;
        let files = report.coverage.iter().flat_map(|coverage| coverage.tested_files());
        let lines = files.flat_map(|file| self.lines(file, entries.of_type("value")));
        Ok(answer.listing("lines", lines).finish())
    }

    /// Also the lines that never ran, which the report leaves out.
    fn lines(&self, file: &FileCoverage, executed: Vec<Value>) -> Vec<Value> {
        let source: Vec<&str> = file.written_lines().collect();
        let mut lines = Vec::new();
        for method in file.methods.iter().filter(|method| self.is_chosen(&method.name)) {
            for line in file.lines_in(&method.lines) {
                let found = executed.binary_search_by_key(&Some(line.line.into()), |each| each["line"].as_u64());
                let mut entry = found.map_or(json!({ "line": line.line, "hits": 0 }), |found| executed[found].clone());
                entry["code"] = source.get(line.line as usize - 1).map_or("", |code| code.trim()).into();
                entry.as_object_mut().map(|fields| fields.remove("file"));
                lines.push(entry);
            }
        }
        lines
    }

    fn mutants(&self) -> Outcome {
        let (_, entries, mut answer) =
            self.run(Options { mutation: Mutation::On, mutated_name: self.given("method"), ..unit_tests() })?;
        for status in ["killed", "survived", "undecided"] {
            answer = answer.with(status, entries.count("mutant", status));
        }
        let unjudged = entries.count("mutant", "skipped");
        answer = answer.with("unjudged", unjudged);
        if unjudged > 0 {
            answer = answer.with("note", "mutants that a failing test reaches are not judged; call `test` to see it");
        }
        let mut alive = entries.of_type("mutant");
        alive.retain(|mutant| mutant["status"] != "killed" && mutant["status"] != "skipped");
        alive.sort_by_key(|mutant| mutant["status"] != "survived");
        Ok(answer.listing("mutants", alive).finish())
    }

    fn method(&self) -> Outcome<MethodAt<'_>> {
        Ok(MethodAt { path: self.path()?, unsaved: self.unsaved()?, name: self.given("method").unwrap_or_default() })
    }

    fn suggest(&self) -> Outcome {
        let bodies = strict_project::suggest(self.method()?)?;
        if !bodies.is_empty() {
            return Ok(Answer::new(true, usize::MAX).listing("suggestions", bodies).finish());
        }
        // Running the tests finds the errors in the other files that they use too.
        let selection = Selection::UnitOf(self.method()?.name);
        let mut errors = self.run(Options { selection, ..Options::default() })?.1.of_type("diagnostic");
        errors.retain(|each| each["rule"] != Rule::ImplementationNotFound.name());
        let mut reason = format!("no body was found that passes the tests of `{}`. ", self.method()?.name);
        reason += match errors.is_empty() {
            true => {
                "The search tries only small expressions, conditionals and single loops, in the sandbox of unit \
                 tests. Check that the tests agree with each other, or write bodies and call `try_candidates`."
            }
            false => {
                "Mend the compile errors first: no body passes while the tests, or the code that they use, have one."
            }
        };
        Ok(Answer::new(false, self.limit()).with("reason", reason).listing("diagnostics", errors).finish())
    }

    fn try_candidates(&self) -> Outcome {
        let bodies: Vec<_> =
            self.arguments["candidates"].as_array().into_iter().flatten().flat_map(Value::as_str).collect();
        let (mut passing, mut failures) = (Vec::new(), Vec::new());
        for (number, verdict) in (1..).zip(strict_project::try_candidates(self.method()?, &bodies, None)?) {
            match verdict {
                Ok(()) => passing.push(number),
                Err(reason) => failures.push(json!({ "candidate": number, "reason": reason })),
            }
        }
        Ok(Answer::new(!passing.is_empty(), usize::MAX)
            .listing("passing", passing)
            .listing("failures", failures)
            .finish())
    }

    fn evaluate(&self) -> Outcome {
        let path = self.path()?;
        let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
        let folder = if folder == Path::new(".") { Path::new("") } else { folder };
        let (execution, log) = self.confinement.evaluate(self.given("expression").unwrap_or_default(), folder)?;
        let failed = Answer::new(false, self.limit());
        let answer = match execution {
            Execution::Tested(report) => failed.listing("diagnostics", self.entries(&report).of_type("diagnostic")),
            Execution::Ran(Ending::Finished(code), _) => Answer::new(true, 0).with("value", code),
            Execution::Ran(Ending::Stopped(reason), _) => failed.with("error", reason.name()),
            Execution::Ran(Ending::Raised(error), _) => {
                failed.with("error", error.name).listing("trace", error.trace.iter().map(ToString::to_string))
            }
        };
        Ok(if log.is_empty() { answer } else { answer.with("log", log) }.finish())
    }

    fn doc(&self) -> Outcome {
        let reference = Reference::open(Path::new(""))?;
        Ok(page(&match self.given("name") {
            None | Some("") => self.pages.language.into(),
            Some("*") => (self.pages.overview)(&reference.types()),
            Some(name) => (self.pages.types)(&reference.find(name)?),
        }))
    }
}
