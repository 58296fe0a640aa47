//! The commands that get a user started: `new` and `completions`.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use strict_runtime::paths;

use crate::arguments::Arguments;
use crate::commands::{Outcome, print};
use crate::output::Printable;

pub fn new(folder: &Path) -> Outcome {
    let project = strict_project::new_project(folder)?;
    let shown = |path: &Path| Printable(&paths::shown(path)).to_string();
    let kept: String = project.kept.iter().map(|path| format!("Kept {}\n", shown(path))).collect();
    let file = shown(Path::new(project.program.file_name().unwrap_or_default()));
    let next = format!("In its folder, `strict test` tests it and `strict {file}` runs it.");
    print(&format!("{kept}Created {}\n{next}\n", shown(&project.program)))
}

pub fn completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "strict", &mut script);
    print(&String::from_utf8(script)?)
}
