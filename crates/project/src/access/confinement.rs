//! Keeps a process that works for someone else, such as a coding agent, inside one project.

use std::path::{Path, PathBuf};

use strict_driver::Runner;
use strict_workspace::{PathError, Place, default_file_system, treat_current_folder_as_workspace};

use crate::UsageError;
use crate::access::sandbox::{self, Sandbox};
use crate::commands::execute::{Execution, with_evaluation};

/// Proof that this process takes its current folder for a workspace: all paths in it belong to one project.
pub struct Confinement {
    folder: PathBuf,
}

impl Confinement {
    /// It lasts as long as the process.
    pub fn begin() -> Result<Confinement, UsageError> {
        treat_current_folder_as_workspace();
        let folder = default_file_system().current_folder().map_err(PathError::unreadable(Path::new(".")))?;
        Ok(Confinement { folder })
    }

    /// Whether the path leads to the current folder or below it. The answer tells nothing about what lies outside.
    pub fn admits(&self, path: &str) -> bool {
        Sandbox::new(default_file_system(), &self.folder).holds(path)
    }

    /// `evaluate` for a file in the folder, with the budget and the rights of a unit test. Gives the log as well.
    pub fn evaluate(&self, expression: &str, folder: &Path) -> Result<(Execution<String>, String), UsageError> {
        let (files, arena, mut logged) =
            (Place::new(default_file_system(), folder)?.files(), bumpalo::Bump::new(), String::new());
        let runner = Runner::for_tests(&files, &arena, sandbox::for_named_folder(&files));
        let execution = with_evaluation(&files, runner, expression, |runner, function| {
            let ending;
            (ending, logged) = runner.evaluate_as_test(function);
            ending
        });
        Ok((execution, logged))
    }
}
