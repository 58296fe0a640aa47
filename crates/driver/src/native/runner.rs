//! Runs compiled tests on native code, and may count and time their lines.

use std::cell::RefCell;
use std::rc::Rc;

use strict_analysis::tree::FunctionId;
use strict_runtime::native::{self, LargeStack, Program};
use strict_runtime::{Argument, Budget, Host, RunOutcome, Runtime};
use strict_testing::{CoveringTest, Machine, Memory, Recorded};

use super::stopwatch::Stopwatch;

pub struct NativeRunner<'a> {
    machine: native::Machine<'a>,
    /// The machine's line hook shares the stopwatch.
    timing: Option<(Recorded, Rc<RefCell<Stopwatch>>)>,
    copied_before: u64,
}

impl<'a> NativeRunner<'a> {
    /// To time lines, give what the runner that compiled the program has recorded.
    ///
    /// # Safety
    /// The runner is only ever asked to run tests that were compiled into this program, since an image does not say
    /// what its entries take.
    pub unsafe fn new(
        program: &'a Program,
        host: Box<dyn Host>,
        stack: &'a LargeStack,
        lines: Option<Recorded>,
    ) -> Self {
        let mut machine = native::Machine::new(program, host, stack);
        machine.runtime_mut().capture_output();
        let timing = lines.map(|mut recorded| {
            recorded.name_constants_by_slot(program.image().constants.len() as u32);
            let stopwatch = Rc::new(RefCell::new(Stopwatch::new(recorded.paths(), &program.image().trace_names)));
            let shared = Rc::clone(&stopwatch);
            machine
                .set_line_hook(Box::new(move |event, function, line| shared.borrow_mut().note(event, function, line)));
            machine.runtime_mut().start_recording();
            (recorded, stopwatch)
        });
        NativeRunner { machine, timing, copied_before: 0 }
    }

    pub fn replace_host(&mut self, host: Box<dyn Host>) {
        self.runtime().replace_host(host);
    }

    /// As `Runner::record_test`.
    pub fn record_test(&mut self, test: impl FnOnce() -> CoveringTest) {
        if let Some((recorded, _)) = &mut self.timing {
            recorded.add_test(test(), self.machine.runtime_mut());
        }
    }

    pub fn finish_timing(mut self) -> Option<(Recorded, Stopwatch)> {
        let (recorded, stopwatch) = self.timing?;
        let recorded = recorded.with_tallies_of(self.machine.runtime_mut())?;
        drop(self.machine);
        Some((recorded, Rc::into_inner(stopwatch)?.into_inner()))
    }
}

impl Machine for NativeRunner<'_> {
    fn call(&mut self, entry: FunctionId, arguments: &[Argument], budget: Budget) -> RunOutcome {
        // SAFETY: whoever has made the runner vouches for the tests.
        let outcome = unsafe { self.machine.run(entry.0 as usize, arguments, budget) };
        if let Some((_, stopwatch)) = &self.timing {
            stopwatch.borrow_mut().end_run();
        }
        outcome
    }

    fn steps_taken(&self) -> u64 {
        self.machine.steps_taken()
    }

    fn runtime(&mut self) -> &mut Runtime {
        self.machine.runtime_mut()
    }

    fn end_run(&mut self, what: &str) -> Memory {
        Memory::of_run(what, self.machine.take_leaked_bytes(), self.machine.runtime(), &mut self.copied_before)
    }
}
