//! Takes functions from analysis to the VM, and runs them there.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bumpalo::Bump;
use strict_analysis::sources::{FileId, Sources};
use strict_analysis::tree::FunctionId;
use strict_analysis::types::TypeId;
use strict_analysis::{Problem, Program};
use strict_ir::Lowering;
use strict_runtime::{Budget, ErrorReport, Host, Stop, until_interrupted};
use strict_testing::{Memory, Recording, TEST_BYTES, TEST_STEPS, restart_case, take_log};
use strict_vm::{Argument, Outcome, Value, Vm};

use crate::entries::Locals;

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

fn code_of_evaluation(value: Value) -> String {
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
    pub(crate) locals: Locals<'a>,
    copied_before: u64,
    cancelled: Option<&'a AtomicBool>,
    pub(crate) hosts: Option<Hosts<'a>>,
}

pub(crate) struct Hosts<'a> {
    pub for_file: Box<dyn Fn(FileId) -> Box<dyn Host> + 'a>,
    pub current: Option<FileId>,
}

impl<'a> Runner<'a> {
    pub fn new(sources: &'a dyn Sources, arena: &'a Bump, host: Box<dyn Host>) -> Self {
        let mut program = Program::new(sources, arena);
        // A test may expect a block to break a style rule.
        program.judge_style_with(strict_rules::is_raised_in_block);
        let (lowering, vm) = (Lowering::new(), Vm::new(host));
        Runner {
            sources,
            program,
            recording: None,
            lowering,
            vm,
            locals: Locals::default(),
            copied_before: 0,
            cancelled: None,
            hosts: None,
        }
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
            let path = self.program.path(function.file);
            // SAFETY: analysis has checked the function, and lowering counts its references.
            unsafe { self.vm.load(self.lowering.lower(function, id, path, self.program.types())) };
        }
        self.define_new_shapes();
        Ok(())
    }

    pub(crate) fn define_new_shapes(&mut self) {
        // SAFETY: lowering gives the shape of each type once.
        unsafe { self.vm.define_shapes(self.lowering.new_shapes(self.program.types())) };
    }

    /// Runs a loaded entry, and gives the number that `Run` ended in.
    pub fn run(&mut self, entry: FunctionId, arguments: &[String]) -> (Ending<f64>, Memory) {
        self.run_to_the_end(entry, &[Argument::Texts(arguments)], result_of_entry)
    }

    /// Runs a loaded evaluation, and gives the value's `Code`.
    pub fn evaluate(&mut self, evaluation: FunctionId) -> (Ending<String>, Memory) {
        self.run_to_the_end(evaluation, &[], code_of_evaluation)
    }

    /// The same within a test's budget. Also gives what was logged.
    pub fn evaluate_as_test(&mut self, evaluation: FunctionId) -> ((Ending<String>, Memory), String) {
        let outcome = self.call(evaluation, &[], Budget { steps: TEST_STEPS, bytes: Some(TEST_BYTES) });
        let log = take_log(self.vm.runtime_mut());
        ((Ending::of(outcome, code_of_evaluation), self.end_run("the expression")), log)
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
            restart_case(self.vm.runtime_mut());
            outcome = self.call_once(function, arguments, budget);
        }
        self.vm.limit_constants(None);
        outcome
    }

    #[inline]
    fn call_once(&mut self, function: FunctionId, arguments: &[Argument], budget: Budget) -> Outcome {
        assert!(self.takes(function, arguments), "the arguments do not have the types of the parameters");
        let (function, budget) = (strict_vm::FunctionId(function.0), self.unless_cancelled(budget));
        // SAFETY: the arguments have just been checked.
        let run = |vm: &mut Vm| unsafe { vm.run(function, arguments, budget) };
        match self.cancelled {
            Some(cancelled) => self.until_set(cancelled, run),
            None => run(&mut self.vm),
        }
    }

    /// It can vouch only for Numbers and lists of Texts.
    #[inline]
    pub(crate) fn takes(&self, function: FunctionId, arguments: &[Argument]) -> bool {
        let function = self.program.function(function);
        let fits =
            |pair| matches!(pair, (&Argument::Number(_), &TypeId::NUMBER) | (&Argument::Texts(_), &TypeId::TEXTS));
        arguments.len() == function.parameters as usize && arguments.iter().zip(function.locals).all(fits)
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
