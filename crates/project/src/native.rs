//! Runs a program as native code.

use strict_analysis::tree::FunctionId;
use strict_native::{Mode, Processor};
use strict_runtime::native::{Machine, Program, Threads, on_large_stack};
use strict_runtime::{Argument, Budget, SystemHost};
use strict_testing::{Ending, Memory, Runner, result_of_entry};

/// Gives nothing where there can be no native code.
pub(crate) fn compile(runner: &mut Runner, entry: FunctionId, mode: Mode) -> Option<Program> {
    let image = strict_native::compile(runner, &[strict_native::FunctionId(entry.0)], mode, Processor::This).ok()?;
    Program::load(image).ok()
}

/// Gives nothing, and has run nothing, if the system refuses a large enough stack.
pub(crate) fn run(program: &Program, arguments: &[String], threads: Threads) -> Option<(Ending<f64>, Memory)> {
    let ran = on_large_stack(|stack| {
        let mut machine = Machine::new(program, Box::new(SystemHost::new()), stack);
        machine.use_threads(threads);
        let outcome = machine.run(0, &[Argument::Texts(arguments)], Budget::UNLIMITED);
        let outcome = machine.runtime_mut().finish_program(outcome);
        let leaked_bytes = machine.take_leaked_bytes() as u64;
        debug_assert!(leaked_bytes == 0, "the program leaked {leaked_bytes} bytes");
        let (copied_bytes, shared_loops) = (machine.runtime().copied_bytes(), machine.shared_loops());
        (Ending::of(outcome, result_of_entry), Memory { copied_bytes, leaked_bytes, shared_loops })
    });
    ran.ok()
}

#[cfg(test)]
mod tests;
