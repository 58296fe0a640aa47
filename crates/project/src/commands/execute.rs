//! Runs a program once the types that it uses have passed their tests, or evaluates an expression.

use std::path::Path;

use bumpalo::Bump;
use rustc_hash::FxHashSet;
use strict_analysis::sources::{FileId, Origin};
use strict_analysis::tree::FunctionId;
use strict_driver::{Ending, Runner, StoredRunner};
use strict_runtime::Host;
use strict_testing::Memory;
use strict_workspace::{Files, Place, default_file_system, file_system::StandardInput};

use crate::access::sandbox::Sandbox;
use crate::cache::{self, CachedProgram, Reuse, Tested, Tester};
use crate::native::Launch;
use crate::options::{Options, Selection};
use crate::report::problems::Problems;
use crate::report::{FileReport, Scope, TestReport};
use crate::session::{Findings, Session};
use crate::{UsageError, test};

#[derive(Debug)]
pub enum Execution<T> {
    /// The code did not start: a test failed, something does not compile, or the file has no `Run`.
    Tested(TestReport),
    Ran(Ending<T>, Memory),
}

impl<T> From<(Ending<T>, Memory)> for Execution<T> {
    fn from((ending, memory): (Ending<T>, Memory)) -> Self {
        Execution::Ran(ending, memory)
    }
}

/// Runs a file's `Run` in the real outside world, and gives its result.
///
/// `compiled` is called just before the program starts, and again if more was compiled while it is still running.
pub fn run(
    path: &Path,
    arguments: &[String],
    options: &Options,
    compiled: impl Fn(),
) -> Result<Execution<f64>, UsageError> {
    let launch = Launch { arguments, options, compiled: &compiled };
    if path.extension().is_some_and(|extension| extension == cache::EXTENSION) {
        return run_cache(path, &launch).map(Execution::from);
    }
    let (files, file) = Files::open(default_file_system(), path)?;
    let arena = Bump::new();
    let unit_options = Options { selection: Selection::Unit, ..*options };
    // How many files the program uses shows only as they are tested.
    let mut tester = Tester::for_one_run(&files, &arena, &unit_options, usize::MAX);
    if tester.have_used_files_passed(file)
        && let Some(ran) = launch.run_image_of_source(&files, file)
    {
        return Ok(ran.into());
    }
    let Some(entry) = tester.session.runner.program().entry(file) else {
        return test(path, &unit_options).map(Execution::Tested);
    };
    let loaded = tester.session.runner.load(entry);
    let findings = test_used_files(&mut tester, &files, file, options);
    let mut session = tester.session;
    session.findings.absorb(findings);
    if let Err(problems) = &loaded {
        problems.iter().for_each(|problem| session.add_problem(problem));
    }
    let Session { mut runner, findings, .. } = session;
    let report = used_report(path, findings.into_reports(&files));
    if loaded.is_err() || report.counts.faults() > 0 {
        assert!(report.counts.faults() > 0, "a program was stopped by an error that is not reported");
        return Ok(Execution::Tested(report));
    }
    // Tests that had to run again, such as those that read the clock, leave the image as good as it was.
    let ran = launch.run_image_of_source(&files, file);
    let ran = ran.or_else(|| launch.compile_and_run(&mut runner, entry, Some((&files, file))));
    let on_vm = || {
        compiled();
        runner.leave_tests(real_world());
        runner.run(entry, arguments)
    };
    Ok(ran.unwrap_or_else(on_vm).into())
}

/// Runs the program that a cache holds, without sources and without tests.
fn run_cache(path: &Path, launch: &Launch) -> Result<(Ending<f64>, Memory), UsageError> {
    let fs = default_file_system();
    let program = CachedProgram::open(fs, path)?;
    if let Some(ran) = launch.run_image_in_cache(path, &program) {
        return Ok(ran);
    }
    // SAFETY: the checksums rule out damage. For the rest the user vouches, by asking to run this file.
    let mut runner = unsafe { StoredRunner::new(program.decode()?, Box::new(Sandbox::new(fs, Path::new(".")))) };
    let entry = runner.entry();
    Ok(launch.compile_and_run(&mut runner, entry, None).unwrap_or_else(|| {
        (launch.compiled)();
        runner.run(real_world(), launch.arguments)
    }))
}

pub(crate) fn test_used_files(tester: &mut Tester, files: &Files, first: FileId, options: &Options) -> Findings {
    let mut used = vec![first];
    let mut known = FxHashSet::from_iter([first]);
    let mut add = |named: Vec<FileId>, used: &mut Vec<_>| {
        used.extend(named.into_iter().filter(|&other| files.origin(other) == Origin::Project && known.insert(other)));
    };
    let (mut findings, mut tested) = (Findings::default(), 0);
    while let Some(&file) = used.get(tested) {
        if let Some(progress) = options.progress {
            progress.expect_files(1);
        }
        let Tested { findings: found, dependencies, .. } = tester.test_file(file);
        let program = tester.session.runner.program();
        // A file that was reused whole has not been analysed, so its record must tell what it uses.
        match dependencies {
            _ if found.reports.iter().all(|report| report.reuse != Reuse::Whole) => {}
            Some(dependencies) if !dependencies.has_searched_all => add(dependencies.files, &mut used),
            _ => drop(program.check_file(file)),
        }
        findings.absorb(found);
        tested += 1;
        add(program.used_files(file), &mut used);
        if tested == used.len() {
            // A generic method is checked for each use, so a later file can make an earlier one name more types.
            (0..tested).for_each(|position| add(program.used_files(used[position]), &mut used));
        }
    }
    findings
}

/// Gives the `Code` of an expression's value, with the types in scope that a file in the current folder would see.
pub fn evaluate(expression: &str) -> Result<Execution<String>, UsageError> {
    let (files, arena) = (Place::new(default_file_system(), Path::new(""))?.files(), Bump::new());
    Ok(with_evaluation(&files, Runner::new(&files, &arena, real_world()), expression, Runner::evaluate))
}

/// Has `run` run the expression, if it compiles.
pub(crate) fn with_evaluation<'a>(
    files: &Files,
    mut runner: Runner<'a>,
    expression: &str,
    run: impl FnOnce(&mut Runner<'a>, FunctionId) -> (Ending<String>, Memory),
) -> Execution<String> {
    const SHOWN: &str = "<expression>";
    let file = files.add_unsaved("Expression", SHOWN, expression);
    let function = runner.program().evaluation(file);
    if let Err(found) = runner.load(function) {
        return Execution::Tested(Problems::report(&found, files, SHOWN));
    }
    run(&mut runner, function).into()
}

pub(crate) fn used_report(path: &Path, reports: Vec<FileReport>) -> TestReport {
    TestReport::new(path, Scope::Used, reports)
}

pub(crate) fn real_world() -> Box<dyn Host> {
    default_file_system().host(None, StandardInput::Inherited)
}
