//! The machine as its users see it: load functions, then run them, each run by itself.

use strict_ir::{Function, FunctionId};
use strict_runtime::{
    Argument, Budget, Constants, Datum, Host, NONE, ResultKind, RunOutcome, Runtime, RuntimeId, Shape, ShapeId,
    Statics, Status, Word,
};

use crate::constants::Reader;
use crate::load::Loader;
use crate::program::{Details, Entry, Program};

/// The code that a function had at some time.
#[derive(Clone, Copy)]
pub struct Version {
    owner: RuntimeId,
    function: FunctionId,
    entry: Entry,
    details: Details,
}

// With the runtime first, one register serves the inner loop for both.
#[repr(C)]
pub struct Vm {
    pub(crate) runtime: Runtime,
    pub(crate) program: Program,
    pub(crate) constants: Constants,
    pub(crate) readers: Vec<Reader>,
    pub(crate) stack: Vec<Word>,
    /// A frame that starts above this needs a larger stack.
    pub(crate) last_frame: *mut Word,
    /// How many more calls may nest.
    pub(crate) depth_left: i64,
    /// The line of the instruction whose error is on its way.
    pub(crate) failed_line: u32,
    /// What the inner loop adds to its `Event`: the held callee, or the refused word.
    pub(crate) event_word: Word,
    pub(crate) most_constant_bytes: usize,
    /// The run began with constants of earlier ones.
    pub(crate) has_inherited_constants: bool,
    pub(crate) is_crowded: bool,
    loader: Loader,
    steps_taken: i64,
}

impl Vm {
    pub fn new(host: Box<dyn Host>) -> Vm {
        let runtime = Runtime::new(host);
        let constants = Constants::new(&runtime);
        Vm {
            runtime,
            program: Program::new(),
            constants,
            readers: Vec::new(),
            stack: Vec::new(),
            last_frame: std::ptr::null_mut(),
            depth_left: 0,
            failed_line: 0,
            event_word: 0,
            most_constant_bytes: usize::MAX,
            has_inherited_constants: false,
            is_crowded: false,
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
    ///
    /// # Safety
    /// As for `Runtime::define_shape`.
    pub unsafe fn define_shapes(&mut self, shapes: impl IntoIterator<Item = (ShapeId, Shape)>) {
        self.constants.check_runtime(&self.runtime);
        for (id, shape) in shapes {
            // SAFETY: the caller's promise is passed on.
            unsafe { self.runtime.define_shape(id, shape) };
        }
    }

    pub fn is_loaded(&self, function: FunctionId) -> bool {
        self.program.entries.get(function.0 as usize).is_some_and(|entry| entry.start != 0)
    }

    /// Adds a function, in any order, or replaces the one with its id. Then all constants are computed afresh.
    ///
    /// # Safety
    /// The function is well typed and correctly counted, as lowering makes it, and fits all others that are loaded.
    pub unsafe fn load(&mut self, function: &Function) {
        self.constants.check_runtime(&self.runtime);
        let replaces = self.is_loaded(function.id);
        if replaces {
            self.constants.forget_all(&mut self.runtime, |constant| self.program.forget_constant(constant));
        }
        self.loader.load(function, &mut self.program, &mut self.runtime);
        if replaces && let Some(name) = self.program.function_name(function.id.0) {
            self.runtime.define_function(function.id.0, name);
        }
    }

    /// Adds other code for a loaded function, which takes effect only through `restore`.
    ///
    /// # Safety
    /// As for `load`.
    pub unsafe fn load_aside(&mut self, function: &Function) -> Version {
        let current = self.version(function.id);
        self.loader.load(function, &mut self.program, &mut self.runtime);
        let added = self.version(function.id);
        self.restore(current);
        added
    }

    /// Its code now stays for as long as the machine, even if the function is discarded.
    pub fn version(&mut self, function: FunctionId) -> Version {
        self.constants.check_runtime(&self.runtime);
        self.program.newest = None;
        let Entry { start, forwarding, .. } = self.program.entries[function.0 as usize];
        let entry = Entry { start, forwarding, ..Entry::default() };
        Version { owner: self.runtime.id(), function, entry, details: self.program.details[function.0 as usize] }
    }

    /// Gives a function that code again. Then all constants are computed afresh.
    pub fn restore(&mut self, Version { owner, function, entry, details }: Version) {
        self.constants.forget_all(&mut self.runtime, |constant| self.program.forget_constant(constant));
        assert!(owner == self.runtime.id(), "the version is one of another machine");
        self.program.entries[function.0 as usize] = entry;
        self.program.details[function.0 as usize] = details;
    }

    /// Says that a function will not run again. If it was the last to be loaded, the next takes over its memory.
    pub fn discard(&mut self, function: FunctionId) {
        self.program.discard(function.0);
    }

    /// Runs a function. It panics if it reaches one that is not loaded.
    /// What it observes stays in the runtime until the next run.
    ///
    /// # Safety
    /// The arguments are values of the parameters' types.
    pub unsafe fn run(&mut self, function: FunctionId, arguments: &[Argument], budget: Budget) -> RunOutcome {
        let result = self.start(function, arguments, budget);
        // SAFETY: the function has handed over its result, unless the status says otherwise.
        unsafe { self.runtime.finish_run(result, self.program.details[function.0 as usize].result) }
    }

    /// Runs a function, and gives its result as `statics` hold it, unless it fails or touches the outside.
    ///
    /// # Safety
    /// The function has no parameters.
    pub unsafe fn compute_into(&mut self, function: FunctionId, budget: Budget, statics: &mut Statics) -> Option<Word> {
        self.runtime.set_touched_outside(false);
        let result = self.start(function, &[], budget);
        let kind = self.program.details[function.0 as usize].result;
        let is_known = self.runtime.is_running() && !self.runtime.touched_outside();
        // SAFETY: the function has handed over its result, unless the status says otherwise.
        unsafe {
            let value = if is_known { statics.add_constant(result, kind.is_counted()) } else { None };
            self.runtime.finish_run(result, kind);
            value
        }
    }

    /// Runs a function, and gives a copy of its result, unless it fails or has more than `most_parts` parts.
    ///
    /// # Safety
    /// As for `run`, and `shape` is that of the result.
    pub unsafe fn run_for_datum(
        &mut self,
        function: FunctionId,
        arguments: &[Argument],
        budget: Budget,
        (shape, most_parts): (ShapeId, usize),
    ) -> Option<Datum> {
        let result = self.start(function, arguments, budget);
        // SAFETY: the function has handed over its result, unless the status says otherwise.
        unsafe {
            let datum = self.runtime.is_running().then(|| self.runtime.datum(result, shape, most_parts)).flatten();
            let is_counted = self.program.details[function.0 as usize].result.is_counted();
            // Nobody reads the error, so it needs no report.
            let error = self.runtime.take_error();
            self.runtime.release(error);
            let kind = if is_counted && error == NONE { ResultKind::OtherCounted } else { ResultKind::OtherPlain };
            self.runtime.finish_run(result, kind);
            datum
        }
    }

    #[inline]
    pub(crate) fn start(&mut self, function: FunctionId, arguments: &[Argument], budget: Budget) -> Word {
        assert!(self.is_loaded(function), "function {} is not loaded", function.0);
        self.constants.start_run(&mut self.runtime, budget, |constant| self.program.forget_constant(constant));
        (self.has_inherited_constants, self.is_crowded) = (self.constants.are_any_kept(), false);
        let result = self.call_from_host(function.0, arguments);
        self.steps_taken = budget.steps - self.runtime.budget().steps.max(0);
        self.abandon_if_stopped();
        result
    }

    #[inline]
    pub(crate) fn abandon_if_stopped(&mut self) {
        if let Status::Stopped(_) = self.runtime.status() {
            self.readers.clear();
            self.constants.abandon(|constant| self.program.forget_constant(constant));
        }
    }

    /// From now on, a run stops once all constants together hold more than this.
    pub fn limit_constants(&mut self, bytes: Option<usize>) {
        self.most_constant_bytes = bytes.unwrap_or(usize::MAX);
    }

    /// Whether the last run stopped at that limit while constants of earlier runs took a part of it. They are gone now.
    pub fn was_crowded(&self) -> bool {
        self.is_crowded
    }

    /// The steps of the last run, without those of constants.
    pub fn steps_taken(&self) -> u64 {
        self.steps_taken as u64
    }

    /// The bytes that runs have leaked since the last call. This clears the observations.
    pub fn take_leaked_bytes(&mut self) -> usize {
        self.constants.take_leaked_bytes(&mut self.runtime, |constant| self.program.forget_constant(constant))
    }
}
