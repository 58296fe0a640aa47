//! Keeps a process that works for someone else, such as a coding agent, inside one project.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use strict_testing::Runner;

use crate::UsageError;
use crate::access::sandbox::{self, Sandbox};
use crate::commands::execute::{Execution, with_evaluation};
use crate::files::Place;

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

/// Proof that this process takes its current folder for a workspace: all paths in it belong to one project.
pub struct Confinement {
    folder: PathBuf,
}

impl Confinement {
    /// It lasts as long as the process.
    pub fn begin() -> Result<Confinement, UsageError> {
        HAS_BEGUN.store(true, Relaxed);
        Ok(Confinement { folder: Path::new(".").canonicalize().map_err(UsageError::unreadable(Path::new(".")))? })
    }

    /// Whether the path leads to the current folder or below it. The answer tells nothing about what lies outside.
    pub fn admits(&self, path: &str) -> bool {
        Sandbox::new(&self.folder).holds(path)
    }

    /// `evaluate` for a file in the folder, with the budget and the rights of a unit test. Gives the log as well.
    pub fn evaluate(&self, expression: &str, folder: &Path) -> Result<(Execution<String>, String), UsageError> {
        let (files, arena, mut logged) = (Place::new(folder)?.files(), bumpalo::Bump::new(), String::new());
        let runner = Runner::for_tests(&files, &arena, sandbox::for_named_folder(&files));
        let execution = with_evaluation(&files, runner, expression, |runner, function| {
            let ending;
            (ending, logged) = runner.evaluate_as_test(function);
            ending
        });
        Ok((execution, logged))
    }
}

pub(crate) fn has_begun() -> bool {
    HAS_BEGUN.load(Relaxed)
}
