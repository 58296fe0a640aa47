//! Runs the entries of a REPL, and holds their locals in between.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use strict_analysis::sources::FileId;
use strict_analysis::{Problem, ReplLocal};
use strict_runtime::{Budget, Kept};
use strict_vm::ResultUse;

use crate::runner::{Ending, Runner};

#[derive(Default)]
pub struct Locals<'a> {
    declared: Vec<ReplLocal<'a>>,
    values: Option<Kept>,
}

impl<'a> Runner<'a> {
    /// Runs the statement that the file holds, and logs its value. The locals change only if it finishes.
    pub fn enter(
        &mut self,
        file: FileId,
        locals: &mut Locals<'a>,
        interrupt: &Arc<AtomicBool>,
    ) -> Result<Ending<()>, Vec<Problem<'a>>> {
        let entry = self.program.repl_entry(file, &locals.declared);
        self.load_or_explain(entry.function)?;
        let wanted = if entry.changed_locals.is_some() { ResultUse::Keep } else { ResultUse::Drop };
        let function = strict_vm::FunctionId(entry.function.0);
        let (outcome, values) =
            self.until_set(interrupt, |vm| vm.run_on_kept(function, locals.values.as_ref(), Budget::UNLIMITED, wanted));
        let outcome = self.vm.runtime_mut().finish_program(outcome);
        self.end_run("the entry");
        if let (Some(declared), Some(_)) = (entry.changed_locals, &values) {
            *locals = Locals { declared, values };
        }
        Ok(Ending::of(outcome, drop))
    }
}
