//! Writes code for the user by running theirs: expected values, a first test, and bodies that pass the tests.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use bumpalo::Bump;
use strict_analysis::sources::FileId;
use strict_analysis::{Program, Test, TestForm};
use strict_project::access::sandbox;
use strict_project::session::{Pass, Session};
use strict_project::{Entry, Options, Status, UsageError};
use strict_rules::{Edit, Fix, apply_fixes};
use strict_suggest::Draft;
use strict_syntax::lexer::{Lexer, TokenKind};
use strict_syntax::{LineIndex, Span};
use strict_workspace::Files;

use super::{FileResult, MethodBody, Workspace, examples};

/// What analysis writes in an example for a value that is no plain literal.
const NOT_PLAIN: &str = "...";

/// Why there is no edit.
#[derive(Debug, thiserror::Error)]
pub enum Unwritten {
    #[error(transparent)]
    Unusable(#[from] UsageError),
    #[error("the test cannot run: it is slow, or needs code that does not compile")]
    DoesNotRun,
    #[error("the test gave no value: {0}")]
    Stopped(&'static str),
    #[error("the value is too long to write down, or not the same in each run")]
    NoLiteral,
    #[error("the method has no body to put a test in")]
    NoPlace,
    #[error("the tests have this call already, and it has no values to vary")]
    NoOtherCall,
    #[error(
        "no values for a new call were found: its types must compile, and each trait needs a type that implements it"
    )]
    NoValues,
}

impl Workspace {
    /// Completes a test that ends in `is` with what its left side gives.
    pub fn fill_expected(&self, path: &Path, result: &FileResult, line: u32) -> Result<Fix, Unwritten> {
        let span = result.code_of_line(line);
        let left = span.text(&result.text).strip_suffix(" is").ok_or(Unwritten::DoesNotRun)?;
        let fix = |test: &str| {
            let kept = Span { start: span.start + left.len() as u32, end: span.end };
            Some(Fix { title: String::new(), edits: vec![Edit { span: kept, text: test[left.len()..].into() }] })
        };
        let (files, file) = self.open(path)?;
        TestWriter { files, file, options: self.options(None), result, fix: &fix }.complete(left)
    }

    /// Adds a test that calls the method on values that no test has, and expects what it gives now if it can run.
    pub fn write_test(&self, path: &Path, result: &FileResult, method: usize) -> Result<Fix, Unwritten> {
        let (files, file) = self.open(path)?;
        let (sketch, example) = Program::new(&files, &Bump::new()).example_test(file, method as u32);
        let tests: Vec<_> = result.test_lines(method).collect();
        let is_new = |call: &str| {
            let after = |test: &&str| test.strip_prefix("not ").unwrap_or(test).strip_prefix(call).map(str::to_owned);
            !tests.iter().filter_map(after).any(|rest| rest.is_empty() || rest.starts_with(" is"))
        };
        let is_plain = !sketch.contains(NOT_PLAIN);
        let made_new = |call: String| (0..=tests.len()).map(|round| varied(&call, round)).find(|call| is_new(call));
        let plain = is_plain.then_some(sketch).and_then(made_new);
        let fix = |test: &str| result.add_test(method, test, String::new());
        let mut writer = TestWriter { files, file, options: self.options(None), result, fix: &fix };
        if let Some(fix) = plain.as_ref().and_then(|call| writer.complete_with_value(call)) {
            return Ok(fix);
        }
        let generated = writer.generated_call(method, &is_new).and_then(made_new);
        if let Some(fix) = generated.as_ref().and_then(|call| writer.complete_with_value(call)) {
            return Ok(fix);
        }
        let call = plain.or(generated).ok_or(if is_plain { Unwritten::NoOtherCall } else { Unwritten::NoValues })?;
        let has_no_code =
            matches!(result.methods[method].body, MethodBody::Block { code, .. } if code.start == code.end);
        let expected = match writer.complete(&call) {
            Ok(fix) => return Ok(fix),
            // Where the code is still to be written, the user fills in the value. No other value may be made up.
            Err(_) if has_no_code && !example.contains(NOT_PLAIN) => &example,
            Err(_) => "not Error",
        };
        fix(&format!("{call} is {expected}")).ok_or(Unwritten::NoPlace)
    }

    /// Up to five bodies that pass the method's tests, smallest first.
    pub fn suggestions(
        &self,
        path: &Path,
        result: &FileResult,
        method: usize,
        cancelled: &AtomicBool,
    ) -> Result<Vec<Fix>, UsageError> {
        let (files, file) = self.open(path)?;
        let host = || sandbox::for_file(&files, file);
        let bodies = Draft::new(&files, &host, file, method as u32).map(|mut draft| {
            draft.cancelled = Some(cancelled);
            strict_suggest::suggest(&draft)
        });
        let fix = |body: &String| {
            let shown = body.lines().map(str::trim).collect::<Vec<_>>().join(" ⏎ ");
            result.replace_code(method, body, format!("Use the body `{shown}`"))
        };
        Ok(bodies.iter().flatten().filter_map(fix).collect())
    }
}

/// The code with other literals in each round but the first.
fn varied(code: &str, round: usize) -> String {
    let (mut varied, mut copied) = (String::new(), 0);
    for token in Lexer::new(code, Span::of(0..code.len())) {
        let other = match (token.kind, token.span.text(code)) {
            (TokenKind::Number, number) if let Ok(number) = number.parse::<usize>() => (number + round).to_string(),
            // It may stand for a Character.
            (TokenKind::Text, text) if let &[_, letter @ b'a'..=b'z', _] = text.as_bytes() => {
                format!("\"{}\"", char::from(b'a' + ((usize::from(letter - b'a') + round) % 26) as u8))
            }
            (_, "true") if round % 2 == 1 => "false".into(),
            _ => continue,
        };
        varied.extend([&code[copied..token.span.start as usize], &other]);
        copied = token.span.end as usize;
    }
    varied + &code[copied..]
}

/// Tries test lines at one place of a file.
struct TestWriter<'t> {
    files: Files,
    file: FileId,
    options: Options<'static>,
    result: &'t FileResult,
    /// Puts a line in, with one edit that ends on it or at the start of the next.
    fix: &'t dyn Fn(&str) -> Option<Fix>,
}

impl TestWriter<'_> {
    /// A call on values from the generators of properties.
    fn generated_call(&mut self, method: usize, is_new: &dyn Fn(&str) -> bool) -> Option<String> {
        let result = self.result;
        // Code that is missing or does not compile cannot be called, so the second try has other code.
        let stand_in = result.replace_code(method, "Error(\"Unwritten\")", String::new());
        let texts = [Some(result.text.to_string()), stand_in.map(|fix| apply_fixes(&result.text, [&fix]))];
        texts.into_iter().flatten().find_map(|text| {
            self.files.replace_text(self.file, text.as_bytes());
            examples::generated_call(&self.files, self.file, method as u32, is_new)
        })
    }

    /// Nothing if the left side gives an error.
    fn complete_with_value(&mut self, left: &str) -> Option<Fix> {
        let gives_value = matches!(self.run(&format!("{left} is not Error")), Ok(Status::Passed));
        gives_value.then(|| self.complete(left).ok())?
    }

    /// Only a line that has passed is given.
    fn complete(&mut self, left: &str) -> Result<Fix, Unwritten> {
        let tests = match self.run(&format!("{left} is Error"))? {
            Status::Failed(failure) => match failure.note.filter(|_| failure.is_over_budget()) {
                Some(budget) => return Err(Unwritten::Stopped(budget)),
                None if failure.got == "true" => vec![left.into(), format!("{left} is true")],
                None => vec![format!("{left} is {}", failure.got)],
            },
            _ => {
                let Status::Failed(failure) = self.run(&format!("{left} is not Error"))? else {
                    return Err(Unwritten::NoLiteral);
                };
                let name = failure.error_name.as_deref();
                name.into_iter().chain([&*failure.got, "Error"]).map(|error| format!("{left} is {error}")).collect()
            }
        };
        let passing = tests.iter().find(|test| matches!(self.run(test), Ok(Status::Passed)));
        passing.and_then(|test| (self.fix)(test)).ok_or(Unwritten::NoLiteral)
    }

    fn run(&mut self, test: &str) -> Result<Status, Unwritten> {
        let fix = (self.fix)(test).ok_or(Unwritten::NoPlace)?;
        let (text, edit) = (apply_fixes(&self.result.text, [&fix]), &fix.edits[0]);
        let line = LineIndex::new(&text).position(edit.span.start + edit.text.trim_end().len() as u32).line;
        self.files.replace_text(self.file, text.as_bytes());
        let arena = Bump::new();
        let mut session = Session::new(&self.files, &arena, &self.options, Pass::Unit);
        let headers = self.result.methods.iter().map(|method| *method.lines.start());
        let header = headers.take_while(|&header| header < line).last().unwrap_or_default();
        let may_hold_line = |test: &Test| {
            test.line == line || (matches!(test.form, TestForm::Steps { .. }) && (header..line).contains(&test.line))
        };
        let mut ran = session.run_chosen(self.file, may_hold_line).entries.into_iter().filter_map(Entry::into_test);
        let ran = ran.find(|test| test.line == line);
        ran.map(|test| test.status).filter(|status| *status != Status::Skipped).ok_or(Unwritten::DoesNotRun)
    }
}
