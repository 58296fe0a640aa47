//! The machine as its users see it: load functions, then run them, each run by itself.

use strict_ir::{Function, FunctionId, ResultKind};
use strict_runtime::{Budget, ErrorReport, Host, Runtime, Shape, ShapeId, Status, Stop, Word, read_text};

use crate::constants::Constants;
use crate::load::Loader;
use crate::program::Program;

#[derive(Clone, Copy, Debug)]
pub enum Argument<'a> {
    Number(f64),
    Text(&'a str),
    Texts(&'a [String]),
}

/// A function's result, as far as a host can read it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Boolean(bool),
    Text(String),
    /// Nothing, or a value of another type.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Returned(Value),
    Raised(ErrorReport),
    /// All values are gone, observed ones and constants too.
    Stopped(Stop),
}

// With the runtime first, one register serves the inner loop for both.
#[repr(C)]
pub struct Vm {
    pub(crate) runtime: Runtime,
    pub(crate) program: Program,
    pub(crate) constants: Constants,
    pub(crate) stack: Vec<Word>,
    /// A frame that starts above this needs a larger stack.
    pub(crate) last_frame: *mut Word,
    /// How many more calls may nest.
    pub(crate) depth_left: i64,
    /// The line of the instruction whose error is on its way.
    pub(crate) failed_line: u32,
    /// What the inner loop adds to its `Event`: the held callee, or the refused word.
    pub(crate) event_word: Word,
    loader: Loader,
    steps_taken: i64,
}

impl Vm {
    pub fn new(host: Box<dyn Host>) -> Vm {
        Vm {
            runtime: Runtime::new(host),
            program: Program::new(),
            constants: Constants::new(),
            stack: Vec::new(),
            last_frame: std::ptr::null_mut(),
            depth_left: 0,
            failed_line: 0,
            event_word: 0,
            loader: Loader::default(),
            steps_taken: 0,
        }
    }

    /// For the observations, output and copied bytes of a run.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub fn runtime_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    /// Every shape that loaded code names must be defined before it runs.
    pub fn define_shapes(&mut self, shapes: impl IntoIterator<Item = (ShapeId, Shape)>) {
        shapes.into_iter().for_each(|(id, shape)| self.runtime.define_shape(id, shape));
    }

    pub fn is_loaded(&self, function: FunctionId) -> bool {
        self.program.entries.get(function.0 as usize).is_some_and(|entry| entry.start != 0)
    }

    /// Adds a function, in any order, or replaces the one with its id. Then all constants are computed afresh.
    pub fn load(&mut self, function: &Function) {
        let replaces = self.is_loaded(function.id);
        if replaces {
            self.forget_all_constants();
        }
        self.loader.load(function, &mut self.program, &mut self.runtime);
        if replaces && let Some(name) = self.program.function_name(function.id.0) {
            self.runtime.define_function(function.id.0, name);
        }
    }

    /// Says that a function will not run again. If it was the last to be loaded, the next takes over its memory.
    pub fn discard(&mut self, function: FunctionId) {
        self.program.discard(function.0);
    }

    /// Runs a function, whose parameters must be those of the arguments. All that it can reach must be loaded.
    /// What it observes stays in the runtime until the next run.
    pub fn run(&mut self, function: FunctionId, arguments: &[Argument], budget: Budget) -> Outcome {
        assert!(self.is_loaded(function), "function {} is not loaded", function.0);
        self.end_last_run();
        self.set_constant_budget(budget);
        self.runtime.set_budget(budget);
        let result = self.call_from_host(function.0, arguments);
        self.steps_taken = budget.steps - self.runtime.steps.max(0);
        if let Status::Stopped(reason) = self.runtime.status {
            self.runtime.reset();
            self.abandon_constants();
            return Outcome::Stopped(reason);
        }
        match self.runtime.take_error_report() {
            Some(error) => Outcome::Raised(error),
            None => Outcome::Returned(self.take_result(result, self.program.details[function.0 as usize].result)),
        }
    }

    /// The steps of the last run, without those of constants.
    pub fn steps_taken(&self) -> u64 {
        self.steps_taken as u64
    }

    /// The bytes that runs have leaked since the last call. This clears the observations.
    pub fn take_leaked_bytes(&mut self) -> usize {
        self.end_last_run();
        let in_use = self.runtime.bytes_in_use();
        in_use.saturating_sub(std::mem::replace(&mut self.constants.bytes, in_use))
    }

    fn end_last_run(&mut self) {
        self.runtime.clear_observations();
        self.forget_constants_from_outside();
    }

    fn take_result(&mut self, word: Word, kind: ResultKind) -> Value {
        let value = match kind {
            ResultKind::Number => Value::Number(f64::from_bits(word)),
            ResultKind::Boolean => Value::Boolean(word != 0),
            // SAFETY: the function has returned a Text.
            ResultKind::Text => Value::Text(unsafe { read_text(word) }),
            ResultKind::OtherPlain | ResultKind::OtherCounted => Value::Other,
        };
        if kind.is_counted() {
            // SAFETY: the caller of a function owns its result.
            unsafe { self.runtime.release(word) };
        }
        value
    }
}
