//! Does the work of one call, in the process that was started for it.

use std::error::Error;
use std::path::Path;
use std::{io, process, thread};

use serde_json::{Value, json};
use strict_project::Dependents;
use strict_project::doc::Reference;
use strict_project::{
    Caching, Confinement, Ending, Execution, Fate, Fixing, Keep, MethodAt, Mutation, Options, Record, Rule, Selection,
    UsageError,
};

use crate::Pages;
use crate::answer::{Answer, failure, page};
use crate::catalogue::{Tool, USUAL_LIMIT};
use crate::findings::{Findings, diagnostics};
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
    let call = ToolCall { arguments: &parameters["arguments"], pages, confinement: Confinement::begin()? };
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

struct ToolCall<'c> {
    arguments: &'c Value,
    pages: &'c Pages,
    confinement: Confinement,
}

impl ToolCall<'_> {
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

    fn check(&self) -> Outcome {
        let (unsaved, path) = (self.unsaved()?, self.path()?);
        let mut report = strict_project::check(strict_project::target(path, unsaved)?, Fixing::Off, None);
        if let Some(text) = unsaved {
            Dependents::of(path, text)?.add_errors_to(&mut report.issues);
        }
        let mut errors_first = diagnostics(&report.issues, |found| !found.rule.is_style());
        errors_first.extend(diagnostics(&report.issues, |found| found.rule.is_style()));
        Ok(Answer::new(errors_first.is_empty(), self.limit())
            .with("issues", errors_first.len())
            .with("fixable", report.fixable)
            .listing("diagnostics", errors_first)
            .listing("left_out", &report.issues.left_out)
            .finish())
    }

    fn run_tests(&self, options: Options) -> Outcome<Findings<'_>> {
        let (path, method) = (self.path()?, self.given("method"));
        let keep = if method.is_some() { Keep::All } else { Keep::Notable };
        let options = Options { caching: Caching::Read, keep, ..options };
        let unknown = |method| format!("`{}` has no method `{method}` with tests", path.display()).into();
        let mut report = match strict_project::test_with(path, self.unsaved()?, &options) {
            Err(UsageError::NoSuchMethod(..)) => return Err(unknown(method.unwrap_or_default())),
            report => report?,
        };
        if let (Some(text), None) = (self.unsaved()?, method) {
            Dependents::of(path, text)?.add_tests_to(&mut report);
        }
        let findings = Findings { report, method };
        match method {
            Some(method) if findings.lacks_method() => Err(unknown(method)),
            _ => Ok(findings),
        }
    }

    fn test(&self) -> Outcome {
        let selection = self.given("method").map_or(Selection::Unit, Selection::UnitOf);
        let findings = self.run_tests(Options { selection, ..Options::default() })?;
        Ok(findings.summary(self.limit()).finish())
    }

    fn values(&self) -> Outcome {
        if self.path()?.is_dir() {
            return Err(strict_project::PathError::NotASourceFile(self.path()?.into()).into());
        }
        let findings = self.run_tests(Options { record: Record::Lines, ..unit_tests() })?;
        Ok(findings.summary(self.limit()).listing("lines", findings.lines()).finish())
    }

    fn mutants(&self) -> Outcome {
        let options = Options { mutation: Mutation::On, mutated_name: self.given("method"), ..unit_tests() };
        let findings = self.run_tests(options)?;
        let mut answer = findings.summary(self.limit());
        for name in ["killed", "survived", "undecided"] {
            answer = answer.with(name, findings.count_mutants(|fate| fate.name() == name));
        }
        let unjudged = findings.count_mutants(|fate| *fate == Fate::Skipped);
        answer = answer.with("unjudged", unjudged);
        if unjudged > 0 {
            answer = answer.with("note", "mutants that a failing test reaches are not judged; call `test` to see it");
        }
        Ok(answer.listing("mutants", findings.living_mutants()).finish())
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
        let findings = self.run_tests(Options { selection, ..Options::default() })?;
        let errors = diagnostics(&findings.report, |found| found.rule != Rule::ImplementationNotFound);
        let advice = if errors.is_empty() {
            "The search tries only small expressions, conditionals and single loops, in the sandbox of unit \
             tests. Check that the tests agree with each other, or write bodies and call `try_candidates`."
        } else {
            "Mend the compile errors first: no body passes while the tests, or the code that they use, have one."
        };
        let reason = format!("no body was found that passes the tests of `{}`. {advice}", self.method()?.name);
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
            Execution::Tested(report) => failed.listing("diagnostics", diagnostics(&report, |_| true)),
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
