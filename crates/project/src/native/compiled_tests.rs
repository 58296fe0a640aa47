//! Compiles the tests of many files to one image and runs them there, for `lines` and for a test executable.

use std::path::{Path, PathBuf};
use std::{env, io};

use bumpalo::Bump;
use serde::{Deserialize, Serialize};
use strict_analysis::Test;
use strict_analysis::sources::{FileId, Sources};
use strict_driver::NativeRunner;
use strict_native::{Mode, Processor};
use strict_runtime::native::{Image, Program, on_large_stack};
use strict_runtime::paths::real_path;
use strict_testing::{CompiledTest, Recorded, judge};
use strict_workspace::{Part, Place, default_file_system, file_system::StandardInput};

use crate::UsageError;
use crate::access::sandbox::Sandbox;
use crate::access::test_host::TestHost;
use crate::commands::suite::Results;
use crate::options::{BackEnd, Keep, Options, Record};
use crate::report::listing::Listing;
use crate::report::{FileReport, Scope, TestReport};
use crate::session::{Pass, Session};

/// The tests of one project.
pub(crate) struct NativeTests {
    image: Image,
    files: Vec<CompiledFile>,
}

#[derive(Serialize, Deserialize)]
struct CompiledFile {
    path: String,
    /// From the root.
    folder: String,
    /// Reports quote it.
    text: String,
    tests: Vec<CompiledTest>,
}

/// The tests that a session has gathered, before they are compiled.
pub(crate) struct GatheredTests {
    pub entries: Vec<strict_native::FunctionId>,
    files: Vec<CompiledFile>,
}

impl GatheredTests {
    pub fn of(session: &mut Session) -> GatheredTests {
        let mut entries = Vec::new();
        let describe_file = |gathered: &[(FileId, Test)]| {
            let source = session.files.source(gathered[0].0);
            let tests = gathered.iter().map(|(_, test)| CompiledTest::new(test, &mut session.runner, &mut entries));
            let folder = session.files.folder_from_root(gathered[0].0).into();
            CompiledFile { path: source.path.into(), folder, text: source.text.into(), tests: tests.collect() }
        };
        let files = session.gathered.chunk_by(|first, second| first.0 == second.0).map(describe_file).collect();
        GatheredTests { entries: super::native_ids(&entries), files }
    }

    pub fn with_code(self, image: Image) -> NativeTests {
        NativeTests { image, files: self.files }
    }
}

impl NativeTests {
    /// `path` is that of the tested file.
    pub fn to_bytes(&self, path: &Path) -> Vec<u8> {
        let head = postcard::to_allocvec(&(strict_runtime::paths::shown(path), &self.files));
        [head.expect("plain data always encodes"), self.image.to_bytes()].concat()
    }

    fn from_bytes(bytes: &[u8]) -> Option<(String, NativeTests)> {
        let ((path, files), image) = postcard::take_from_bytes(bytes).ok()?;
        Some((path, NativeTests { image: Image::from_bytes(image)?, files }))
    }
}

/// Runs the tests that `build` has given as `Product::Tests`. Of the selections it knows `All` and `Unit`.
///
/// # Safety
/// This very version of the toolchain has built the bytes, which hold machine code.
pub unsafe fn test_built(bytes: &[u8], options: &Options) -> Result<TestReport, UsageError> {
    let (path, tests) = NativeTests::from_bytes(bytes).ok_or(UsageError::DamagedExecutable)?;
    let executable = own_path().map_err(UsageError::CannotStart)?;
    let root = Place::new(default_file_system(), executable.parent().unwrap_or(&executable))?.root().to_owned();
    let (reports, _) = run(vec![(root, tests, None)], &Options { keep: Keep::All, ..*options })?;
    Ok(TestReport::new(path.as_ref(), Scope::File, reports))
}

/// Linux tells it through `/proc`, which an empty root lacks. There it is the path that the process was started by.
fn own_path() -> io::Result<PathBuf> {
    env::current_exe()
        .or_else(|error| env::args_os().next().and_then(|path| real_path(path.as_ref()).ok()).ok_or(error))
}

/// Gives nothing if the options ask for the VM.
pub(crate) fn run_tests(parts: &[Part], options: &Options) -> Option<Result<Results, UsageError>> {
    let mode = match (options.record, options.test_back_end) {
        (Record::Times, _) => Mode::TellingLines,
        (Record::Nothing, Some(BackEnd::Native | BackEnd::Threads)) => Mode::Optimised,
        (Record::Nothing, Some(BackEnd::Unoptimised)) => Mode::CountingSteps,
        _ => return None,
    };
    Some(test_parts(parts, options, mode))
}

fn test_parts(parts: &[Part], options: &Options, mode: Mode) -> Result<Results, UsageError> {
    let (mut projects, mut reports) = (Vec::new(), Vec::new());
    for Part { files, covered } in parts {
        let arena = Bump::new();
        let mut session = Session::new(files, &arena, options, Pass::Gather);
        covered.iter().for_each(|&file| session.test_file(file));
        if options.is_cancelled() {
            return Ok(Default::default());
        }
        let tests = GatheredTests::of(&mut session);
        let image = strict_native::compile(&mut session.runner, &tests.entries, mode, Processor::This)?;
        let mut findings = session.finish();
        projects.push((files.root().into(), tests.with_code(image), findings.recorded.pop()));
        reports.extend(findings.into_reports(files));
    }
    let (results, coverage) = run(projects, options)?;
    reports.extend(results);
    Ok((reports, coverage))
}

/// Runs the unit tests of all projects, each below its root, and then the slow tests.
fn run(projects: Vec<(PathBuf, NativeTests, Option<Recorded>)>, options: &Options) -> Result<Results, UsageError> {
    let (mut loaded, mut lines) = (Vec::new(), Vec::new());
    for (root, NativeTests { image, files }, recorded) in projects {
        // SAFETY: the compiler has made the image, in this process or for `test_built`.
        let program = unsafe { Program::load(image) }.map_err(UsageError::CannotStart)?;
        loaded.push((root, program, files));
        lines.push(recorded);
    }
    let sandbox = |root: &Path| Box::new(Sandbox::new(default_file_system(), root));
    let ran = on_large_stack(loaded.iter().map(|(_, program, _)| program), |stack| {
        let (mut runners, mut reports) = (Vec::new(), Vec::new());
        for ((root, program, files), lines) in loaded.iter().zip(lines) {
            // SAFETY: it gets only the tests of the files that were compiled with its program.
            let mut runner = unsafe { NativeRunner::new(program, sandbox(root), stack, lines) };
            for file in files {
                runner.replace_host(TestHost::without_sources(&file.folder, sandbox(root)));
                reports.push(run_file(&mut runner, file, Pass::Unit, options));
            }
            runners.push(runner);
        }
        for ((root, _, files), runner) in loaded.iter().zip(&mut runners) {
            for file in files {
                let system = default_file_system().host(Some(root), StandardInput::Inherited);
                runner.replace_host(TestHost::without_sources(&file.folder, system));
                reports.push(run_file(runner, file, Pass::Slow(StandardInput::Inherited), options));
            }
        }
        let timings = runners.into_iter().filter_map(NativeRunner::finish_timing);
        (reports, (options.record == Record::Times).then(|| strict_driver::merge_timed(timings)))
    });
    ran.map_err(UsageError::CannotStart)
}

fn run_file(runner: &mut NativeRunner, file: &CompiledFile, pass: Pass, options: &Options) -> FileReport {
    let arena = Bump::new();
    let mut report = FileReport { path: file.path.clone(), ..FileReport::default() };
    for compiled in &file.tests {
        let test = &compiled.test(&arena);
        if test.slow == (pass == Pass::Unit) || options.is_cancelled() {
            continue;
        }
        let mut listing = Listing::new(test, &file.text, options, &mut report);
        if test.slow && options.selection.skips_slow_tests() {
            listing.skip();
            continue;
        }
        judge(runner, (test, compiled.inspiration()), &file.text, options.sampling, &mut |judged| listing.add(judged));
        runner.record_test(|| listing.covering_test());
    }
    report
}
