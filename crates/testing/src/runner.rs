//! Takes functions from analysis to the VM, and runs them there.

use std::any::Any;
use std::ops::AddAssign;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::tree::FunctionId;
use strict_analysis::{Problem, Program};
use strict_ir::Lowering;
use strict_runtime::{Budget, ErrorReport, Host, Runtime, Stop, until_interrupted};
use strict_vm::{Argument, Outcome, Value, Vm};

use crate::failure::take_log;
use crate::recording::Recording;
use crate::sampling::Case;
use crate::test::TEST_STEPS;

/// What one run did with memory and threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// Copied because a value to be changed had another owner.
    pub copied_bytes: u64,
    /// Still in use after the end. Any is a fault of the toolchain.
    pub leaked_bytes: u64,
    /// How often several threads ran rounds of a loop.
    pub shared_loops: u64,
    /// A program ran as native code, and did not fall back to the VM.
    pub is_native_program: bool,
}

impl Memory {
    /// `copied_before` is what the runtime had copied by the end of the run before, and is brought up to date.
    pub(crate) fn of_run(what: &str, leaked_bytes: usize, runtime: &Runtime, copied_before: &mut u64) -> Memory {
        debug_assert!(leaked_bytes == 0, "{what} leaked {leaked_bytes} bytes");
        let copied = runtime.copied_bytes();
        let copied_bytes = copied - std::mem::replace(copied_before, copied);
        Memory { copied_bytes, leaked_bytes: leaked_bytes as u64, ..Memory::default() }
    }
}

impl AddAssign for Memory {
    fn add_assign(&mut self, other: Memory) {
        self.copied_bytes += other.copied_bytes;
        self.leaked_bytes += other.leaked_bytes;
        self.shared_loops += other.shared_loops;
    }
}

/// How a program or an expression ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending<T> {
    Finished(T),
    Raised(ErrorReport),
    Stopped(Stop),
}

impl<T> Ending<T> {
    pub fn of(outcome: Outcome, read: impl FnOnce(Value) -> T) -> Ending<T> {
        match outcome {
            Outcome::Returned(value) => Ending::Finished(read(value)),
            Outcome::Raised(error) => Ending::Raised(error),
            Outcome::Stopped(reason) => Ending::Stopped(reason),
        }
    }
}

/// The number that `Run` ended in.
pub fn result_of_entry(value: Value) -> f64 {
    match value {
        Value::Number(number) => number,
        _ => unreachable!("an entry gives a Number"),
    }
}

pub(crate) fn code_of_evaluation(value: Value) -> String {
    match value {
        Value::Text(code) => code,
        _ => unreachable!("an evaluation gives a Text"),
    }
}

/// One thread's analysis and VM. Each function is analysed and loaded once, when something first reaches it.
pub struct Runner<'a> {
    pub(crate) sources: &'a dyn Sources,
    pub(crate) program: Program<'a>,
    pub(crate) recording: Option<Box<Recording<'a>>>,
    pub(crate) lowering: Lowering,
    pub(crate) vm: Vm,
    copied_before: u64,
    cancelled: Option<&'a AtomicBool>,
    hosts: Option<Hosts<'a>>,
}

struct Hosts<'a> {
    for_file: Box<dyn Fn(FileId) -> Box<dyn Host> + 'a>,
    current: Option<FileId>,
}

impl<'a> Runner<'a> {
    pub fn new(sources: &'a dyn Sources, arena: &'a Bump, host: Box<dyn Host>) -> Self {
        let mut program = Program::new(sources, arena);
        program.judge_style_with(strict_rules::is_raised_in_block);
        let (lowering, vm) = (Lowering::new(), Vm::new(host));
        Runner { sources, program, recording: None, lowering, vm, copied_before: 0, cancelled: None, hosts: None }
    }

    /// A runner that keeps what is logged, to show it with a failure.
    pub fn for_tests(sources: &'a dyn Sources, arena: &'a Bump, host: Box<dyn Host>) -> Self {
        let mut runner = Runner::new(sources, arena, host);
        runner.vm.runtime_mut().capture_output();
        runner
    }

    /// Once the flag is set, the call that is running is soon out of steps, and every later one at once.
    pub fn stop_when(&mut self, cancelled: Option<&'a AtomicBool>) {
        self.cancelled = cancelled;
    }

    pub(crate) fn unless_cancelled(&self, budget: Budget) -> Budget {
        if self.cancelled.is_some_and(|cancelled| cancelled.load(Relaxed)) {
            Budget { steps: 0, ..budget }
        } else {
            budget
        }
    }

    pub fn replace_host(&mut self, host: Box<dyn Host>) {
        self.vm.runtime_mut().replace_host(host);
    }

    /// For mutants, which the tests of several files judge in turn.
    pub fn choose_hosts_with(&mut self, for_file: impl Fn(FileId) -> Box<dyn Host> + 'a) {
        self.hosts = Some(Hosts { for_file: Box::new(for_file), current: None });
    }

    /// The next runs are those of a test in the same file as this function.
    pub(crate) fn use_host_of(&mut self, function: FunctionId) {
        let file = self.program.function(function).file;
        if let Some(hosts) = self.hosts.as_mut().filter(|hosts| hosts.current != Some(file)) {
            hosts.current = Some(file);
            self.vm.runtime_mut().replace_host((hosts.for_file)(file));
        }
    }

    /// From now on, code reaches this host, and what it logs does too.
    pub fn leave_tests(&mut self, host: Box<dyn Host>) {
        self.replace_host(host);
        self.vm.runtime_mut().stop_capturing_output();
    }

    /// Whether the code that ran since the last call saw the clock, the environment, `Random` or a trace.
    pub fn take_unrepeatable(&mut self) -> bool {
        self.vm.runtime_mut().take_unrepeatable()
    }

    pub fn program(&mut self) -> &mut Program<'a> {
        &mut self.program
    }

    /// Makes a function ready to run. If it reaches a broken one, gives the problems that were not given before.
    pub fn load(&mut self, function: FunctionId) -> Result<(), Vec<Problem<'a>>> {
        let prepared = self.program.prepare(function);
        if prepared.blocked {
            return Err(prepared.problems);
        }
        // The function itself comes last, so that the VM can take back its memory.
        for id in prepared.new_functions.into_iter().rev() {
            if let (Some(recording), Some(recorder)) = (&mut self.recording, self.vm.runtime_mut().recorder()) {
                self.lowering.probe_next(recording.probes(id, &mut self.program, self.sources, recorder));
            }
            let function = self.program.function(id);
            let path = self.sources.source(function.file).path;
            self.vm.load(self.lowering.lower(function, id, path, self.program.types()));
        }
        self.vm.define_shapes(self.lowering.new_shapes(self.program.types()));
        Ok(())
    }

    /// Runs a loaded entry, and gives the number that `Run` ended in.
    pub fn run(&mut self, entry: FunctionId, arguments: &[String]) -> (Ending<f64>, Memory) {
        self.run_to_the_end(entry, &[Argument::Texts(arguments)], result_of_entry)
    }

    /// Runs a loaded evaluation, and gives the value's `Code`.
    pub fn evaluate(&mut self, evaluation: FunctionId) -> (Ending<String>, Memory) {
        self.run_to_the_end(evaluation, &[], code_of_evaluation)
    }

    fn run_to_the_end<T>(
        &mut self,
        function: FunctionId,
        arguments: &[Argument],
        read: impl FnOnce(Value) -> T,
    ) -> (Ending<T>, Memory) {
        let outcome = self.call(function, arguments, Budget::UNLIMITED);
        let outcome = self.vm.runtime_mut().finish_program(outcome);
        (Ending::of(outcome, read), self.end_run("the program"))
    }

    /// The constants that a unit test reads share one budget of memory. Those of other tests must not decide its
    /// verdict, so it starts over if they were in its way. A slow test cannot, since it may have changed something.
    pub(crate) fn call(&mut self, function: FunctionId, arguments: &[Argument], budget: Budget) -> Outcome {
        self.vm.limit_constants(budget.bytes.filter(|_| budget.steps <= TEST_STEPS));
        let mut outcome = self.call_once(function, arguments, budget);
        if self.vm.was_crowded() {
            self.forget_run();
            outcome = self.call_once(function, arguments, budget);
        }
        self.vm.limit_constants(None);
        outcome
    }

    #[cold]
    fn forget_run(&mut self) {
        let runtime = self.vm.runtime_mut();
        take_log(runtime);
        let mut chooser = runtime.replace_chooser(None);
        if let Some(case) = chooser.as_deref_mut().and_then(|chooser| (chooser as &mut dyn Any).downcast_mut::<Case>())
        {
            case.restart();
        }
        runtime.replace_chooser(chooser);
    }

    #[inline]
    fn call_once(&mut self, function: FunctionId, arguments: &[Argument], budget: Budget) -> Outcome {
        let (function, budget) = (strict_vm::FunctionId(function.0), self.unless_cancelled(budget));
        match self.cancelled {
            Some(cancelled) => self.until_set(cancelled, |vm| vm.run(function, arguments, budget)),
            None => self.vm.run(function, arguments, budget),
        }
    }

    pub(crate) fn until_set<T>(&mut self, flag: &AtomicBool, run: impl FnOnce(&mut Vm) -> T) -> T {
        let (result, steps_held_back) = until_interrupted(flag, || run(&mut self.vm));
        self.vm.runtime_mut().steps += steps_held_back;
        result
    }

    /// Releases what the last run observed, and accounts for its memory.
    pub fn end_run(&mut self, what: &str) -> Memory {
        Memory::of_run(what, self.vm.take_leaked_bytes(), self.vm.runtime(), &mut self.copied_before)
    }
}
