//! A REPL without its terminal: entries go in, and share their locals.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bumpalo::Bump;
use strict_driver::{Ending, Runner};
use strict_workspace::{Files, Place, default_file_system};

use super::execute::real_world;
use crate::report::problems::Problems;
use crate::{TestReport, UsageError};

const SHOWN: &str = "<entry>";

pub struct Repl<'a> {
    files: &'a Files,
    runner: Runner<'a>,
}

impl Repl<'_> {
    /// Lends a REPL that sees the types which a file in the current folder would.
    pub fn open<T>(converse: impl FnOnce(&mut Repl) -> T) -> Result<T, UsageError> {
        let (files, arena) = (Place::new(default_file_system(), Path::new(""))?.files(), Bump::new());
        let runner = Runner::new(&files, &arena, real_world());
        Ok(converse(&mut Repl { files: &files, runner }))
    }

    /// Runs a statement, or prints an expression's value. Setting the flag stops it as `TestTookTooLong`.
    pub fn enter(&mut self, text: &str, interrupt: &Arc<AtomicBool>) -> Result<Ending<()>, Box<TestReport>> {
        let file = self.files.add_unsaved("Entry", SHOWN, text);
        let entered = self.runner.enter(file, interrupt);
        entered.map_err(|found| Box::new(Problems::report(&found, self.files, SHOWN)))
    }
}
