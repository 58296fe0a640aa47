//! Compiles what an executable holds, once the types that it uses have passed their tests.

use std::path::Path;

use bumpalo::Bump;
use strict_analysis::sources::FileId;
use strict_native::{Emit, Loops, Mode, Processor};
use strict_runtime::native::{Image, Target};
use strict_workspace::workers::beside;
use strict_workspace::{Files, default_file_system};

use crate::Untested;
use crate::UsageError;
use crate::cache::{ImageCache, ImageKind, Tester};
use crate::commands::execute::{test_used_files, used_report};
use crate::native::{compiled_tests::GatheredTests, native_ids};
use crate::options::{Options, Selection};
use crate::report::TestReport;
use crate::session::{Pass, Session};

pub struct Build {
    /// Of the unit tests.
    pub report: TestReport,
    /// Absent if the report has a fault.
    pub product: Option<Product>,
}

/// It is the same on every computer, whichever tests were cached.
pub enum Product {
    /// Its one entry is `Run`.
    Program(Image),
    /// The file has no `Run`. These are its tests, for `test_built`.
    Tests(Vec<u8>),
    /// Either of those as text.
    Listing(String),
}

pub fn build(path: &Path, target: Target, options: &Options, emit: Option<Emit>) -> Result<Build, UsageError> {
    let processor = Processor::Any(target);
    let program = ImageKind { mode: Mode::Threaded(Loops::Heavy), processor };
    let (files, file) = Files::open(default_file_system(), path)?;
    let arena = Bump::new();
    let unit_options = Options { selection: Selection::Unit, ..*options };
    let mut tester = Tester::for_one_run(&files, &arena, &unit_options, usize::MAX);
    // After an edit no cache has the image, so another thread makes it while this one tests.
    let (early_image, mut findings) = if emit.is_some() || tester.have_used_files_passed(file) {
        (None, test_used_files(&mut tester, &files, file, options))
    } else {
        let compile = || compile_program(&files, file, options.untested, program);
        beside(compile, || test_used_files(&mut tester, &files, file, options))
    };
    let cache = ImageCache::of_source(&files, file, options.caching).filter(|_| emit.is_none());
    let early_image = early_image.flatten();
    let is_new = early_image.is_some();
    if let Some(image) = early_image.or_else(|| cache.as_ref()?.get(program)) {
        let report = used_report(path, findings.into_reports(&files));
        if report.counts.faults() > 0 {
            return Ok(Build { report, product: None });
        }
        if let Some(cache) = cache.filter(|_| is_new) {
            cache.insert(program, &image);
        }
        return Ok(Build { report, product: Some(Product::Program(image)) });
    }

    // Functions and shapes are numbered as they are met, so the product needs an analysis that no cache has shortened.
    let options = &Options { untested: options.untested, ..Options::default() };
    let mut session = Session::new(&files, &arena, options, Pass::Gather);
    let entry = session.runner.program().entry(file);
    match entry.map(|entry| session.runner.load(entry)) {
        Some(Ok(())) => {}
        Some(Err(problems)) => session.note_blocked(&problems),
        None => session.test_file(file),
    }
    session.findings.reports.clear();
    findings.absorb(std::mem::take(&mut session.findings));
    let report = used_report(path, findings.into_reports(&files));
    if report.counts.faults() > 0 {
        return Ok(Build { report, product: None });
    }
    let tests = GatheredTests::of(&mut session);
    let (entries, mode) = match entry {
        Some(entry) => (&native_ids(&[entry]), program.mode),
        None => (&tests.entries, Mode::CountingSteps),
    };
    let mut compile = || strict_native::compile(&mut session.runner, entries, mode, processor);
    let product = match emit {
        Some(emit) => Product::Listing(strict_native::list(&mut session.runner, entries, mode, processor, emit)?),
        None if entry.is_some() => {
            let image = compile()?;
            if let Some(cache) = cache {
                cache.insert(program, &image);
            }
            Product::Program(image)
        }
        None => {
            let image = compile()?;
            Product::Tests(tests.with_code(image).to_bytes(path))
        }
    };
    Ok(Build { report, product: Some(product) })
}

/// Gives nothing if there is no program that compiles. `build` then finds out why.
fn compile_program(files: &Files, file: FileId, untested: Untested, kind: ImageKind) -> Option<Image> {
    let (arena, options) = (Bump::new(), Options { untested, ..Options::default() });
    let mut runner = Session::new(files, &arena, &options, Pass::Gather).runner;
    let entry = runner.program().entry(file)?;
    runner.load(entry).ok()?;
    strict_native::compile(&mut runner, &native_ids(&[entry]), kind.mode, kind.processor).ok()
}
