//! Runs programs and tests as native code.

pub(crate) mod compiled_tests;

use strict_analysis::tree::FunctionId;
use strict_driver::{Ending, Runner, result_of_entry};
use strict_native::{Compilation, Loops, Mode, Processor};
use strict_runtime::native::{LateCode, Machine, Program, Threads, on_large_stack_meanwhile};
use strict_runtime::{Argument, Budget, SystemHost};
use strict_testing::Memory;

use crate::{BackEnd, Options};
pub(crate) use compiled_tests::run_tests;

/// Gives nothing, and has run nothing, if the options ask for the VM or there can be no native code.
pub(crate) fn run_program(
    runner: &mut Runner,
    entry: FunctionId,
    arguments: &[String],
    options: &Options,
    compiled: impl Fn(),
) -> Option<(Ending<f64>, Memory)> {
    let threads = if options.back_end == BackEnd::Threads { options.threads.forced() } else { options.threads };
    let program = match options.back_end {
        BackEnd::Native if threads.is_one() => compile(runner, entry, Mode::Optimised),
        BackEnd::Native => compile(runner, entry, Mode::Threaded(Loops::Heavy)),
        BackEnd::Threads => compile(runner, entry, Mode::Threaded(Loops::Eligible)),
        BackEnd::Unoptimised => compile(runner, entry, Mode::CountingSteps),
        BackEnd::Vm => None,
    };
    compiled();
    program.and_then(|program| run(program, arguments, threads, compiled))
}

/// The same functions, as the native back end names them.
pub(crate) fn native_ids(functions: &[FunctionId]) -> Vec<strict_native::FunctionId> {
    functions.iter().map(|function| strict_native::FunctionId(function.0)).collect()
}

struct NativeProgram {
    program: Program,
    /// What only threads need is compiled when a loop first wants them, while the program goes on.
    rest: Option<Compilation>,
}

/// Gives nothing where there can be no native code.
fn compile(runner: &mut Runner, entry: FunctionId, mode: Mode) -> Option<NativeProgram> {
    let mut compilation = Compilation::new(runner, &native_ids(&[entry]), mode, Processor::This).ok()?;
    let image = compilation.take_image().ok()?;
    // SAFETY: it has just been compiled, and `run` supplies what it lacks.
    let program = unsafe { Program::load(image) }.ok()?;
    Some(NativeProgram { program, rest: Some(compilation).filter(|rest| !rest.is_whole()) })
}

/// Gives nothing, and has run nothing, if the system refuses a large enough stack.
fn run(
    NativeProgram { program, rest }: NativeProgram,
    arguments: &[String],
    threads: Threads,
    compiled_more: impl Fn(),
) -> Option<(Ending<f64>, Memory)> {
    let late_code = &LateCode::default();
    let start = |stack: &_| {
        late_code.while_running(|| {
            let mut machine = Machine::new(&program, Box::new(SystemHost::new()), stack);
            // SAFETY: it comes from the rest of the same compilation.
            unsafe { machine.expect_late_code(late_code) };
            run_machine(machine, arguments, threads)
        })
    };
    let supply = || {
        let Some(rest) = rest else { return };
        late_code.supply(|| rest.late_code(late_code));
        if !late_code.has_ended() {
            compiled_more();
        }
    };
    on_large_stack_meanwhile([&program], start, supply).ok()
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
