//! Keeps a process that works for someone else, such as a coding agent, inside one project.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use strict_runtime::Host;
use strict_testing::Runner;

use crate::UsageError;
use crate::access::sandbox::Sandbox;
use crate::commands::execute::{Execution, with_evaluation};
use crate::files::Place;

static PROJECT: OnceLock<PathBuf> = OnceLock::new();

/// Proof that this process reads no source outside the project of its current folder.
pub struct Confinement {
    folder: PathBuf,
}

impl Confinement {
    /// It lasts as long as the process.
    pub fn begin() -> Result<Confinement, UsageError> {
        let root = Place::new(Path::new(""))?.files().root().to_owned();
        PROJECT.get_or_init(|| root);
        Ok(Confinement { folder: Path::new(".").canonicalize().map_err(UsageError::unreadable(Path::new(".")))? })
    }

    /// Whether the path leads to the current folder or below it. The answer tells nothing about what lies outside.
    pub fn admits(&self, path: &str) -> bool {
        !Sandbox::new(&self.folder).metadata(path).is_err_and(|failure| failure.name == "InputOutputMustBeSlow")
    }

    /// `evaluate` for a file in the folder, with the budget and the rights of a unit test. Gives the log as well.
    pub fn evaluate(&self, expression: &str, folder: &Path) -> Result<(Execution<String>, String), UsageError> {
        let (files, arena, mut logged) = (Place::new(folder)?.files(), bumpalo::Bump::new(), String::new());
        let runner = Runner::for_tests(&files, &arena, Box::new(Sandbox::new(files.root())));
        let execution = with_evaluation(&files, runner, expression, |runner, function| {
            let ending;
            (ending, logged) = runner.evaluate_as_test(function);
            ending
        });
        Ok((execution, logged))
    }
}

/// Folders are never entered through a link, so only a source that is itself one can lie outside.
pub(crate) fn allow_reading(source: &Path) -> io::Result<()> {
    match PROJECT.get() {
        Some(root) if source.is_symlink() && !source.canonicalize()?.starts_with(root) => {
            Err(io::Error::other("it is a link that leads out of the project"))
        }
        _ => Ok(()),
    }
}
