//! Runs programs and tests as native code.

pub(crate) mod compiled_tests;

use std::path::Path;

use strict_analysis::sources::FileId;
use strict_analysis::tree::FunctionId;
use strict_driver::{Ending, result_of_entry};
use strict_native::{Compilation, Loops, Mode, Processor, Source};
use strict_runtime::native::{Image, LateCode, Machine, Program, Threads, on_large_stack_meanwhile};
use strict_runtime::{Argument, Budget, SystemHost};
use strict_testing::Memory;
use strict_workspace::{Files, default_file_system};

use crate::cache::{CachedProgram, ImageCache, ImageKind};
use crate::{BackEnd, Options};
pub(crate) use compiled_tests::run_tests;

/// One start of a program as native code. Its methods give nothing, and have run nothing, if the options ask for the
/// VM or there can be no native code.
pub(crate) struct Launch<'a> {
    pub arguments: &'a [String],
    pub options: &'a Options<'a>,
    pub compiled: &'a dyn Fn(),
}

type Ran = Option<(Ending<f64>, Memory)>;

impl Launch<'_> {
    /// Runs the image in the cache of a source, if there is one.
    pub fn run_image_of_source(&self, files: &Files, file: FileId) -> Ran {
        let kind = self.kind()?;
        self.run(ImageCache::of_source(files, file, self.options.caching)?.get(kind)?, None)
    }

    /// The same for a cache that the user has named.
    pub fn run_image_in_cache(&self, path: &Path, program: &CachedProgram) -> Ran {
        self.run(ImageCache::of_program(default_file_system(), path, program).get(self.kind()?)?, None)
    }

    /// If the entry's file is given, its cache gets the image.
    pub fn compile_and_run(&self, source: &mut dyn Source, entry: FunctionId, file: Option<(&Files, FileId)>) -> Ran {
        let (kind, entries) = (self.kind()?, native_ids(&[entry]));
        let cache = file.and_then(|(files, file)| ImageCache::of_source(files, file, self.options.caching));
        if let Some(cache) = cache.filter(ImageCache::is_written) {
            // It is written before the program starts, which may never end, or may look at its own folder.
            let image = strict_native::compile(source, &entries, kind.mode, kind.processor).ok()?;
            cache.insert(kind, &image);
            return self.run(image, None);
        }
        let mut compilation = Compilation::new(source, &entries, kind.mode, kind.processor).ok()?;
        self.run(compilation.take_image().ok()?, Some(compilation).filter(|rest| !rest.is_whole()))
    }

    fn kind(&self) -> Option<ImageKind> {
        let mode = match self.options.back_end {
            BackEnd::Native if self.options.threads.is_one() => Mode::Optimised,
            BackEnd::Native => Mode::Threaded(Loops::Heavy),
            BackEnd::Threads => Mode::Threaded(Loops::Eligible),
            BackEnd::Unoptimised => Mode::CountingSteps,
            BackEnd::Vm => return None,
        };
        Some(ImageKind { mode, processor: Processor::This })
    }

    /// `rest` has what only threads need, unless the image is whole. It is compiled when a loop first wants them,
    /// while the program goes on. This also gives nothing if the system refuses a large enough stack.
    fn run(&self, image: Image, rest: Option<Compilation>) -> Ran {
        let Options { back_end, threads, .. } = *self.options;
        let (threads, arguments) =
            (if back_end == BackEnd::Threads { threads.forced() } else { threads }, self.arguments);
        // SAFETY: this toolchain has compiled it for this computer, just now or under the user's signature, and `rest`
        // supplies what it lacks.
        let program = unsafe { Program::load(image) }.ok()?;
        (self.compiled)();
        let (late_code, is_whole) = (&LateCode::default(), rest.is_none());
        let start = |stack: &_| {
            late_code.while_running(|| {
                let mut machine = Machine::new(&program, Box::new(SystemHost::new()), stack);
                if !is_whole {
                    // SAFETY: it comes from the rest of the same compilation.
                    unsafe { machine.expect_late_code(late_code) };
                }
                run_machine(machine, arguments, threads)
            })
        };
        let supply = || {
            let Some(rest) = rest else { return };
            late_code.supply(|| rest.late_code(late_code));
            if !late_code.has_ended() {
                (self.compiled)();
            }
        };
        on_large_stack_meanwhile([&program], start, supply).ok()
    }
}

/// The same functions, as the native back end names them.
pub(crate) fn native_ids(functions: &[FunctionId]) -> Vec<strict_native::FunctionId> {
    functions.iter().map(|function| strict_native::FunctionId(function.0)).collect()
}

fn run_machine(mut machine: Machine, arguments: &[String], threads: Threads) -> (Ending<f64>, Memory) {
    machine.use_threads(threads);
    // SAFETY: the image's first entry is the program's, which takes the command line.
    let outcome = unsafe { machine.run(0, &[Argument::Texts(arguments)], Budget::UNLIMITED) };
    let outcome = machine.runtime_mut().finish_program(outcome);
    let leaked_bytes = machine.take_leaked_bytes() as u64;
    debug_assert!(leaked_bytes == 0, "the program leaked {leaked_bytes} bytes");
    let (copied_bytes, shared_loops) = (machine.runtime().copied_bytes(), machine.shared_loops());
    (Ending::of(outcome, result_of_entry), Memory { copied_bytes, leaked_bytes, shared_loops, is_native_program: true })
}

#[cfg(test)]
mod tests;
