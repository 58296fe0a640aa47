//! Runs a program as native code.

pub(crate) mod compiled_tests;

use strict_analysis::tree::FunctionId;
use strict_native::{Compilation, Mode, Processor};
use strict_runtime::native::{LateCode, Machine, Program, Threads, on_large_stack_meanwhile};
use strict_runtime::{Argument, Budget, SystemHost};
use strict_testing::{Ending, Memory, Runner, result_of_entry};

pub(crate) struct NativeProgram {
    program: Program,
    /// What only threads need is compiled when a loop first wants them, while the program goes on.
    rest: Option<Compilation>,
}

/// Gives nothing where there can be no native code.
pub(crate) fn compile(runner: &mut Runner, entry: FunctionId, mode: Mode) -> Option<NativeProgram> {
    let mut compilation =
        Compilation::new(runner, &[strict_native::FunctionId(entry.0)], mode, Processor::This).ok()?;
    let program = Program::load(compilation.take_image().ok()?).ok()?;
    Some(NativeProgram { program, rest: Some(compilation).filter(|rest| !rest.is_whole()) })
}

/// Gives nothing, and has run nothing, if the system refuses a large enough stack.
pub(crate) fn run(
    NativeProgram { program, rest }: NativeProgram,
    arguments: &[String],
    threads: Threads,
    compiled_more: impl Fn(),
) -> Option<(Ending<f64>, Memory)> {
    let late_code = &LateCode::default();
    let start = |stack: &_| {
        late_code.while_running(|| {
            let mut machine = Machine::new(&program, Box::new(SystemHost::new()), stack);
            machine.expect_late_code(late_code);
            run_machine(machine, arguments, threads)
        })
    };
    let supply = |rest: Compilation| {
        late_code.supply(|| rest.late_code(late_code));
        if !late_code.has_ended() {
            compiled_more();
        }
    };
    on_large_stack_meanwhile([&program], start, || rest.into_iter().for_each(supply)).ok()
}

fn run_machine(mut machine: Machine, arguments: &[String], threads: Threads) -> (Ending<f64>, Memory) {
    machine.use_threads(threads);
    let outcome = machine.run(0, &[Argument::Texts(arguments)], Budget::UNLIMITED);
    let outcome = machine.runtime_mut().finish_program(outcome);
    let leaked_bytes = machine.take_leaked_bytes() as u64;
    debug_assert!(leaked_bytes == 0, "the program leaked {leaked_bytes} bytes");
    let (copied_bytes, shared_loops) = (machine.runtime().copied_bytes(), machine.shared_loops());
    (Ending::of(outcome, result_of_entry), Memory { copied_bytes, leaked_bytes, shared_loops, is_native_program: true })
}

#[cfg(test)]
mod tests;
