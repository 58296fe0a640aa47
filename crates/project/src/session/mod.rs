//! One thread's work on a project: it checks files and runs their tests, and keeps what it finds.

pub mod batches;

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::{CheckedFile, Problem, Test};
use strict_driver::Runner;
use strict_runtime::Host;
use strict_syntax::ast::Method;
use strict_syntax::{Rule, Span, parse_outline};
use strict_testing::Recorded;
use strict_workspace::{EMBEDDED, Files, file_system::StandardInput};

use crate::access::sandbox::Sandbox;
use crate::access::test_host::TestHost;
use crate::cache::PassCache;
use crate::options::{Keep, Options, Record, Untested};
use crate::report::listing::{Listing, count};
use crate::report::problems::Problems;
use crate::report::{Entry, FileReport};

/// Slow tests may change files, so they run in a pass of their own, in order, after all others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Unit,
    /// A server gives them no standard input, which carries its protocol.
    Slow(StandardInput),
    /// No test runs. They are loaded and kept, slow ones too, to be compiled to native code.
    Gather,
}

#[derive(Default)]
pub struct Findings {
    pub reports: Vec<FileReport>,
    pub problems: Problems,
    /// The files whose slow tests are still to run.
    pub with_slow_tests: Vec<FileId>,
    pub recorded: Vec<Recorded>,
    /// Whether a test could not run for a compile error.
    any_blocked: bool,
}

impl Findings {
    pub fn of_report(report: FileReport) -> Findings {
        Findings { reports: vec![report], ..Findings::default() }
    }

    pub fn compiles(&self) -> bool {
        self.problems.is_empty() && !self.any_blocked
    }

    pub fn absorb(&mut self, other: Findings) {
        self.reports.extend(other.reports);
        self.problems.absorb(other.problems);
        self.with_slow_tests.extend(other.with_slow_tests);
        self.recorded.extend(other.recorded);
        self.any_blocked |= other.any_blocked;
    }

    pub fn into_reports(mut self, files: &Files) -> Vec<FileReport> {
        assert!(!self.any_blocked || !self.problems.is_empty(), "a test was skipped for an error that is not reported");
        self.reports.extend(self.problems.into_reports(files));
        self.reports
    }
}

pub struct Session<'a> {
    pub files: &'a Files,
    arena: &'a Bump,
    options: &'a Options<'a>,
    pass: Pass,
    hosts: Hosts<'a>,
    /// The folder that the runner's host was made for.
    host_folder: &'a str,
    pub runner: Runner<'a>,
    pub findings: Findings,
    pub(crate) cache: Option<PassCache<'a>>,
    pub gathered: Vec<(FileId, Test<'a>)>,
    pub on_checked: Option<OnChecked<'a>>,
}

/// Makes the outside world for the tests in a folder, which is given from the root.
type Hosts<'a> = Box<dyn Fn(&str) -> Box<dyn Host> + 'a>;

/// Gets a file's problems before its tests start.
type OnChecked<'a> = &'a dyn Fn(FileId, &Problems);

impl<'a> Session<'a> {
    pub fn new(files: &'a Files, arena: &'a Bump, options: &'a Options<'a>, pass: Pass) -> Self {
        let hosts = move |folder: &str| match pass {
            Pass::Unit | Pass::Gather => TestHost::in_project(files, folder, Box::new(Sandbox::of(files))),
            Pass::Slow(input) => {
                TestHost::in_project(files, folder, files.file_system().host(Some(files.root()), input))
            }
        };
        let mut session = Session::with_hosts(files, arena, options, pass, Box::new(hosts));
        if options.record != Record::Nothing {
            let only = options.recorded_file;
            let is_recorded = move |file: FileId| only.map_or(file.0 as usize >= EMBEDDED, |only| file == only);
            session.runner.start_recording(Box::new(is_recorded));
        }
        session
    }

    /// A session that tracks its inputs and reuses passes. Its reports list every test.
    pub(crate) fn with_cache(files: &'a Files, arena: &'a Bump, options: &Options<'a>, cache: PassCache<'a>) -> Self {
        let options = arena.alloc(Options { keep: Keep::All, ..*options });
        let log = cache.log.clone();
        let hosts = move |folder: &str| {
            TestHost::in_project(files, folder, Box::new(Sandbox::of(files).noting_reads_in(log.clone())))
        };
        let mut session = Session::with_hosts(files, arena, options, Pass::Unit, Box::new(hosts));
        session.runner.program().track_inputs();
        session.cache = Some(cache);
        session
    }

    pub(crate) fn with_hosts(
        files: &'a Files,
        arena: &'a Bump,
        options: &'a Options,
        pass: Pass,
        hosts: Hosts<'a>,
    ) -> Self {
        let mut runner = Runner::for_tests(files, arena, hosts(""));
        runner.stop_when(options.cancelled);
        let (host_folder, findings, cache, gathered, on_checked) = Default::default();
        Session { files, arena, options, pass, hosts, host_folder, runner, findings, cache, gathered, on_checked }
    }

    pub fn finish(mut self) -> Findings {
        self.findings.recorded.extend(self.runner.finish_recording());
        self.findings
    }

    pub fn test_file(&mut self, file: FileId) {
        self.test_methods(file, |_| true);
    }

    /// Only the methods at the chosen positions. Gives what checking them has found.
    pub(crate) fn test_methods(&mut self, file: FileId, is_chosen: impl Fn(u32) -> bool) -> CheckedFile<'a> {
        let source = self.files.source(file);
        let left_out = match self.options.selection.method().map(|name| other_methods(source.text, name, self.arena)) {
            Some(None) => {
                self.finish_file();
                return CheckedFile::default();
            }
            others => others.flatten().unwrap_or_default(),
        };
        let is_left_out = |span: Span| {
            let after = left_out.partition_point(|method| method.start <= span.start);
            after > 0 && span.start < left_out[after - 1].end && span.end > 0
        };
        self.enter_folder_of(file);
        let checked = self.runner.program().check_methods(file, is_chosen);
        self.runner.record_file(file);
        let wants_all = self.options.selection.skips_slow_tests();
        let is_selected =
            |problem: &&Problem| wants_all || problem.file != file || !is_left_out(problem.diagnostic.span);
        checked.problems.iter().filter(is_selected).for_each(|problem| self.add_problem(problem));
        if let Some(on_checked) = self.on_checked {
            on_checked(file, &self.findings.problems);
        }
        let mut report = FileReport { path: source.path.into(), ..FileReport::default() };
        let mut has_slow_tests = false;
        let shard = self.options.shard;
        let is_in_shard =
            |test: &Test| shard.is_none_or(|shard| shard.holds(source.name, test.method, test.span.text(source.text)));
        for test in checked.tests.iter().filter(|test| !is_left_out(test.span) && is_in_shard(test)) {
            match (self.pass, test.slow) {
                (Pass::Unit, false) | (Pass::Slow(_), true) => self.run((file, test), source.text, &mut report),
                (Pass::Unit | Pass::Gather, true) if self.options.selection.skips_slow_tests() => {
                    Listing::new(test, source.text, self.options, &mut report).skip()
                }
                (Pass::Gather, _) => {
                    let is_loaded = self.load(test, source.text, &mut report);
                    self.gathered.extend(is_loaded.then_some((file, *test)));
                }
                (Pass::Unit, true) => has_slow_tests = true,
                (Pass::Slow(_), false) => {}
            }
        }
        self.findings.reports.push(report);
        if has_slow_tests {
            self.findings.with_slow_tests.push(file)
        } else {
            self.finish_file()
        }
        checked
    }

    /// Runs those of the file's tests that are chosen and belong to the pass.
    pub fn run_chosen(&mut self, file: FileId, is_chosen: impl Fn(&Test) -> bool) -> FileReport {
        self.enter_folder_of(file);
        let (source, mut report) = (self.files.source(file), FileReport::default());
        let (tests, wants_slow) = (self.runner.program().check_file(file).tests, matches!(self.pass, Pass::Slow(_)));
        for test in tests.iter().filter(|test| test.slow == wants_slow && is_chosen(test)) {
            self.run((file, test), source.text, &mut report);
        }
        report
    }

    /// Lets the tests that follow find paths beside this file.
    fn enter_folder_of(&mut self, file: FileId) {
        let folder = self.files.folder_from_root(file);
        if std::mem::replace(&mut self.host_folder, folder) != folder {
            self.runner.replace_host((self.hosts)(folder));
        }
    }

    fn finish_file(&self) {
        if let Some(progress) = self.options.progress {
            progress.finish_file();
        }
    }

    pub fn add_problem(&mut self, problem: &Problem) {
        let rule = problem.diagnostic.rule;
        let is_lifted = rule == Rule::MethodMustHaveTest && self.options.untested == Untested::Allowed;
        if !rule.is_style() && !is_lifted {
            self.findings.problems.add(problem);
        }
    }

    /// Something cannot run because of these problems, or of those that were given before.
    pub fn note_blocked(&mut self, problems: &[Problem]) {
        problems.iter().for_each(|problem| self.add_problem(problem));
        self.findings.any_blocked = true;
    }

    /// Says whether the test can run, and skips it otherwise.
    fn load(&mut self, test: &Test, source: &str, report: &mut FileReport) -> bool {
        let Err(problems) = self.runner.load_test(test) else { return true };
        self.note_blocked(&problems);
        Listing::new(test, source, self.options, report).skip();
        false
    }

    fn run(&mut self, (file, test): (FileId, &Test), source: &str, report: &mut FileReport) {
        if self.options.is_cancelled() || !self.load(test, source, report) {
            return;
        }
        if let Some(recorded) = self.options.recorded_file.filter(|&recorded| recorded != file) {
            let reached = self.runner.program().subjects_reached(test.form.functions());
            if reached.iter().all(|&(home, ..)| home != recorded) {
                return;
            }
        }
        let (options, listed) = (self.options, report.entries.len());
        let cached = self.cache.as_mut().map(|cache| cache.get(&mut self.runner, test, source));
        if let Some(Ok(results)) = cached {
            for result in results {
                count(options, &result.status, report);
                report.counts.cached += 1;
                report.entries.push(Entry::Test(result));
            }
            return;
        }
        let mut listing = Listing::new(test, source, options, report);
        self.runner.test(test, source, options.sampling, &mut |judgement| listing.add(judgement));
        self.runner.record_test(|| listing.covering_test());
        if let (Some(cache), Some(Err(fingerprint))) = (&mut self.cache, cached) {
            cache.insert(fingerprint, &mut self.runner, test, &report.entries[listed..]);
        }
    }
}

/// The spans of the methods that are not called `name`, if the file has one that is.
fn other_methods(text: &str, name: &str, arena: &Bump) -> Option<Vec<Span>> {
    // Most files need no parsing.
    text.find(name.split(' ').next()?)?;
    let is_named = |method: &Method| is_named(method, text, name);
    let methods = parse_outline(text, arena).methods;
    let others = methods.iter().filter(|method| !is_named(method)).map(|method| method.span);
    methods.iter().any(is_named).then(|| others.collect())
}

/// Whether the method is called `name`, which for a conversion may include its type.
pub(crate) fn is_named(method: &Method, text: &str, name: &str) -> bool {
    let target = method.result.filter(|_| method.name.text == "to").map(|result| result.span.text(text));
    method.name.text == name || target.is_some_and(|target| name.strip_prefix("to ") == Some(target))
}
