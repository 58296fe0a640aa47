//! A program's IR as plain data, which runs without sources and without analysis.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use strict_analysis::sources::FileId;
use strict_analysis::tree;
use strict_ir::{Function, FunctionId, Lowering, Stage};
use strict_runtime::{Budget, Host, Shape, ShapeId};
use strict_testing::Memory;
use strict_vm::{Argument, Vm};

use crate::runner::{Ending, Runner, result_of_entry};

/// All that an entry can reach, and so no test.
#[derive(Serialize, Deserialize)]
pub struct StoredProgram {
    entry: FunctionId,
    /// At `Stage::Counted`.
    for_vm: Vec<Function>,
    /// The same functions at `Stage::HintsChosen`, where lowering also tells what only the optimiser can use.
    for_optimiser: Vec<Function>,
    shapes: Vec<(ShapeId, Shape)>,
}

impl Runner<'_> {
    /// For a loaded entry. `path_of` says how traces are to show a file.
    pub fn store(&mut self, entry: tree::FunctionId, path_of: impl Fn(FileId) -> String) -> StoredProgram {
        // The runner's own has given some shapes before, and others that only tests need.
        let mut lowering = Lowering::new();
        let (mut reached, mut known) = (vec![entry], FxHashSet::from_iter([entry]));
        let (mut for_vm, mut for_optimiser, mut paths) = (Vec::new(), Vec::new(), FxHashMap::default());
        while let Some(&id) = reached.get(for_vm.len()) {
            let function = self.program.function(id);
            reached.extend(function.uses.iter().filter(|&&used| known.insert(used)));
            let path = paths.entry(function.file).or_insert_with(|| path_of(function.file));
            for (stage, functions) in [(Stage::Counted, &mut for_vm), (Stage::HintsChosen, &mut for_optimiser)] {
                functions.push(lowering.lower_to(stage, function, id, path, self.program.types()).clone());
            }
        }
        let shapes = lowering.new_shapes(self.program.types());
        StoredProgram { entry: FunctionId(entry.0), for_vm, for_optimiser, shapes }
    }
}

/// A VM that has loaded a stored program.
pub struct StoredRunner {
    entry: FunctionId,
    #[cfg(not(target_family = "wasm"))]
    pub(crate) functions: FxHashMap<FunctionId, Function>,
    pub(crate) vm: Vm,
    copied_before: u64,
}

impl StoredRunner {
    /// The host serves the constants that a native back end has computed ahead. What they log is dropped.
    ///
    /// # Safety
    /// The program is just as `Runner::store` gave it, in this version of the compiler.
    pub unsafe fn new(program: StoredProgram, host: Box<dyn Host>) -> Self {
        let mut vm = Vm::new(host);
        vm.runtime_mut().capture_output();
        // SAFETY: analysis has checked the functions, lowering has counted their references, and each shape comes once.
        unsafe {
            for function in program.for_vm.iter().rev() {
                vm.load(function);
            }
            vm.define_shapes(program.shapes);
        }
        StoredRunner {
            entry: program.entry,
            #[cfg(not(target_family = "wasm"))]
            functions: program.for_optimiser.into_iter().map(|function| (function.id, function)).collect(),
            vm,
            copied_before: 0,
        }
    }

    pub fn entry(&self) -> tree::FunctionId {
        tree::FunctionId(self.entry.0)
    }

    /// Runs the program on the VM with this host, and gives the number that `Run` ended in.
    pub fn run(mut self, host: Box<dyn Host>, arguments: &[String]) -> (Ending<f64>, Memory) {
        self.vm.runtime_mut().replace_host(host);
        self.vm.runtime_mut().stop_capturing_output();
        // SAFETY: an entry takes the command line.
        let outcome = unsafe { self.vm.run(self.entry, &[Argument::Texts(arguments)], Budget::UNLIMITED) };
        let outcome = self.vm.runtime_mut().finish_program(outcome);
        (Ending::of(outcome, result_of_entry), self.end_run("the program"))
    }

    pub(crate) fn end_run(&mut self, what: &str) -> Memory {
        Memory::of_run(what, self.vm.take_leaked_bytes(), self.vm.runtime(), &mut self.copied_before)
    }
}
