//! Runs the entries of a REPL, and holds their locals in between.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use strict_analysis::sources::FileId;
use strict_analysis::{Problem, ReplLocal};
use strict_runtime::{Budget, Kept};
use strict_vm::{ResultUse, Vm};

use crate::runner::{Ending, Runner};

#[derive(Default)]
pub(crate) struct Locals<'a> {
    declared: Vec<ReplLocal<'a>>,
    values: Option<Kept>,
}

impl<'a> Runner<'a> {
    /// Runs the statement that the file holds, and logs its value. The locals change only if it finishes.
    pub fn enter(&mut self, file: FileId, interrupt: &Arc<AtomicBool>) -> Result<Ending<()>, Vec<Problem<'a>>> {
        let entry = self.program.repl_entry(file, &self.locals.declared);
        self.load_or_explain(entry.function)?;
        let wanted = if entry.changed_locals.is_some() { ResultUse::Keep } else { ResultUse::Drop };
        let function = strict_vm::FunctionId(entry.function.0);
        let Locals { declared, values: before } = std::mem::take(&mut self.locals);
        // SAFETY: the entry was checked against the declarations that these values belong to, and `end_run` drops what
        // it has observed while they still live.
        let run = |vm: &mut Vm| unsafe { vm.run_on_kept(function, before.as_ref(), Budget::UNLIMITED, wanted) };
        let (outcome, after) = self.until_set(interrupt, run);
        let outcome = self.vm.runtime_mut().finish_program(outcome);
        self.end_run("the entry");
        self.locals = match (entry.changed_locals, after) {
            (Some(declared), Some(after)) => Locals { declared, values: Some(after) },
            _ => Locals { declared, values: before },
        };
        Ok(Ending::of(outcome, drop))
    }
}
