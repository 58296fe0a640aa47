//! Checks a body as real source: the file with that body in place is compiled afresh, and the method's tests run.

use std::sync::atomic::AtomicBool;

use bumpalo::Bump;
use strict_analysis::Problem;
use strict_analysis::sources::{FileId, Lookup, Reach, Source, Sources};
use strict_driver::Runner;
use strict_runtime::Host;
use strict_syntax::parse_outline;
use strict_testing::{Sampling, Verdict};

/// Makes the sandbox for a run of tests.
pub type HostMaker<'a> = &'a (dyn Fn() -> Box<dyn Host> + Sync);

/// A method whose code is open to change. The file itself is never written.
pub struct Draft<'a> {
    pub(crate) sources: &'a dyn Sources,
    pub(crate) host: HostMaker<'a>,
    pub(crate) file: FileId,
    pub(crate) method: u32,
    /// The text up to the end of the method's tests, and from the end of the method.
    before: &'a str,
    after: &'a str,
    /// One level, as the method's lines have it.
    indentation: &'a str,
    /// Once another thread sets this, a search ends soon, and its result means nothing.
    pub cancelled: Option<&'a AtomicBool>,
}

impl<'a> Draft<'a> {
    /// Nothing if the method has no tests.
    pub fn new(sources: &'a dyn Sources, host: HostMaker<'a>, file: FileId, method: u32) -> Option<Draft<'a>> {
        let (arena, text) = (Bump::new(), sources.source(file).text);
        let end_of_tests = strict_analysis::Program::new(sources, &arena).end_of_tests(file, method)? as usize;
        let declared = parse_outline(text, &arena).methods[method as usize];
        let first_line =
            text[declared.header.end as usize..].split(['\n', '\r']).find(|line| !line.trim().is_empty())?;
        let indentation = &first_line[..first_line.len() - first_line.trim_start().len()];
        let (before, after) = (&text[..end_of_tests], &text[declared.span.end as usize..]);
        Some(Draft { sources, host, file, method, before, after, indentation, cancelled: None })
    }

    pub fn has_code(&self) -> bool {
        self.before.len() + self.after.len() < self.sources.source(self.file).text.len()
    }

    /// Lines that are indented by tabs or evenly by spaces, as they would stand in the method.
    pub(crate) fn indented(&self, lines: &str) -> String {
        let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let lines = || lines.lines().filter(|line| !line.trim().is_empty());
        let outermost = lines().map(depth).min().unwrap_or(0);
        let level = lines().map(|line| depth(line) - outermost).filter(|&depth| depth > 0).min().unwrap_or(1);
        let indent = |line: &str| {
            format!("\n{}{}", self.indentation.repeat(1 + (depth(line) - outermost).div_ceil(level)), line.trim())
        };
        lines().map(indent).collect()
    }

    /// The first reason why the body does not pass.
    pub fn judge(&self, body: &str, arena: &mut Bump) -> Result<(), String> {
        let text = [self.before, &self.indented(body), self.after].concat();
        self.judge_text(&text, self.method, arena)
    }

    /// Runs the tests of one method in another text of the file.
    pub(crate) fn judge_text(&self, text: &str, method: u32, arena: &mut Bump) -> Result<(), String> {
        arena.reset();
        let sources = Edited { sources: self.sources, file: self.file, text };
        let mut runner = Runner::for_tests(&sources, arena, (self.host)());
        runner.stop_when(self.cancelled);
        let reason = |problem: &Problem| format!("{}: {}", problem.diagnostic.rule.name(), problem.diagnostic.message);
        let checked = runner.program().check_one_method(self.file, method);
        if let Some(problem) = checked.problems.first() {
            return Err(reason(problem));
        }
        for test in &checked.tests {
            for function in test.form.functions() {
                runner
                    .load_or_explain(function)
                    .map_err(|problems| problems.first().map(reason).unwrap_or_default())?;
            }
            let mut first_failure = None;
            runner.test(test, text, Sampling::default(), &mut |judgement| {
                if let (Verdict::Failed(failure), None) = (judgement.verdict, &first_failure) {
                    first_failure = Some(format!("{}, got: {}", judgement.span.text(text), failure.got));
                }
            });
            first_failure.map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}

/// The project with another text for one file.
struct Edited<'a> {
    sources: &'a dyn Sources,
    file: FileId,
    text: &'a str,
}

impl Sources for Edited<'_> {
    fn source(&self, file: FileId) -> Source<'_> {
        let source = self.sources.source(file);
        if file == self.file { Source { text: self.text, ..source } } else { source }
    }

    fn base_type(&self, name: &str) -> Option<FileId> {
        self.sources.base_type(name)
    }

    fn find_type(&self, from: FileId, name: &str, reach: Reach) -> Lookup {
        self.sources.find_type(from, name, reach)
    }

    fn find_in_package(&self, from: FileId, package: &str, name: &str) -> Lookup {
        self.sources.find_in_package(from, package, name)
    }

    fn type_names(&self, from: FileId) -> &[String] {
        self.sources.type_names(from)
    }
}
