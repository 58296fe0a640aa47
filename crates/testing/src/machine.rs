//! What tests need of the back end that runs them. The `driver` crate implements these traits.

use std::ops::AddAssign;

use strict_analysis::tree::FunctionId;
use strict_analysis::{Cases, Problem, Program, Test};
use strict_runtime::{Budget, Runtime};
use strict_vm::{Argument, Outcome};

use crate::mutation::{Patch, Side, Variants};
use crate::notation::Notation;

/// A back end with loaded code.
pub trait Machine {
    fn call(&mut self, function: FunctionId, arguments: &[Argument], budget: Budget) -> Outcome;
    /// Those of the last call.
    fn steps_taken(&self) -> u64;
    fn runtime(&mut self) -> &mut Runtime;
    /// Releases what the last calls observed, and accounts for their memory.
    fn end_run(&mut self, what: &str) -> Memory;
    /// The function will not be called again.
    fn discard(&mut self, _: FunctionId) {}
    /// How to write the values of a property's names.
    fn notation_of(&mut self, _: &Test, _: &Cases) -> Notation {
        Notation::default()
    }
    /// Whether more counts than passing or failing: the values of rows, the rows after a failure, and shrinking.
    fn wants_details(&self) -> bool {
        true
    }
}

/// A machine that can compile more code between two runs, as mutants and generated examples need.
pub trait Loader<'a>: Machine {
    fn program(&mut self) -> &mut Program<'a>;
    /// Makes a function ready to run. If it reaches a broken one, gives the problems that were not given before.
    fn load(&mut self, function: FunctionId) -> Result<(), Vec<Problem<'a>>>;
    /// Loads the variants beside the real functions, which stay in effect.
    fn patch(&mut self, variants: &Variants<'a>) -> Patch<'a>;
    /// The machine forgets its constants, since they may have been computed by the other side.
    fn switch_to(&mut self, side: Side, patch: &Patch<'a>);
    /// The next runs are those of a test in the same file as this function.
    fn use_host_of(&mut self, function: FunctionId);
}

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
    pub fn of_run(what: &str, leaked_bytes: usize, runtime: &Runtime, copied_before: &mut u64) -> Memory {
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
